"""Scenario files as people type them."""

import codecs
import decimal
import re

import pytest

from simlab.scenario import read_plan
from tests.scenario.samples import FASHION, MAGIX, essence, games_of


@pytest.mark.parametrize(
    "typed",
    [
        "1e6",
        "1E+6",
        "1_000_000",
        "1,000,000",
        "1M",
        "1 million",
        "1000k",
        "1.000.000",
        "1 000 000",
        "1\u202f000\u202f000",
        "1'000'000",
        "'1000000'",
        "1000000.0",
        "0,001b",
    ],
)
def test_a_million_games(read, typed):
    assert games_of(read(f"{MAGIX}games: {typed}").cells[0]) == 1_000_000


@pytest.mark.parametrize(
    "typed", ["1.5", "-3", "0", "1,5", "10,00", "lots", ".inf", "nan", "0x10", "1e999", "yes", ""]
)
def test_games_that_are_no_count(refusal, typed):
    assert refusal(f"{MAGIX}games: {typed}").startswith("study.yaml, line 5: games: ")


@pytest.mark.parametrize("typed", ["3:2:1", "[3, 2, 1]", "[3,2,1]", "3, 2, 1", "3-2-1", "3/2/1"])
def test_a_die_is_not_read_in_base_sixty(read, typed):
    assert read(f"{MAGIX}rules:\n  die: {typed}").cells[0].rules.die == (3, 2, 1)


def test_mappings_are_read_by_name_in_any_order(read):
    rules = "{die: {Heart: 4, star: 1, logo: 2}, deck: {pink: 0, turquoise: 5, Orange: 7}}"
    found = read(f"{MAGIX}rules: {rules}").cells[0].rules
    assert (found.die, found.deck) == ((1, 2, 4), (7, 0, 5))


def test_seeds_are_decimal_and_keep_every_digit(read):
    assert read(f"{MAGIX}seed: 010").seed == 10
    with decimal.localcontext(prec=3):
        assert read(f"{MAGIX}seed: {2**63 - 1}").seed == 2**63 - 1


@pytest.mark.parametrize("name", ["no", "010", "1e3", "2024-01-02", "3:2:1", "1.50", "true"])
def test_a_name_stays_text(read, name):
    plan = read(f"{MAGIX}name: {name}")
    assert plan.name == read_plan(plan.document).name == name


def test_yes_is_not_one_player(refusal):
    message = refusal(MAGIX.replace("players: 2", "players: yes"))
    assert message == 'study.yaml, line 2: players: expected a whole number, not "yes".'
    with pytest.raises(ValueError, match="players: expected a whole number, not True"):
        read_plan({"game": "fashion", "players": True, "hero": "robust", "field": "robust"})


def test_names_match_in_any_case_and_spelling(read):
    loose = "Game: Miss Magix\nplayers: 2\nhero: {Name: Any-Pile}\nfield: Greedy\nRotate seats: No"
    strict = MAGIX.replace("proportional", "any_pile") + "rotate_seats: false"
    assert essence(read(loose)) == essence(read(strict))
    assert (
        read(FASHION + "rules: {one_color_month: Both}").cells[0].rules.one_colour_month == "both"
    )


@pytest.mark.parametrize(
    ("extra", "lines"),
    [
        ("players: 3", (2, 5)),
        ("Players: 3", (2, 5)),
        ("rules:\n  display: 3\n  prize: one\n  display: 4", (6, 8)),
        ("sweep:\n  hero.power: [1]\n  Hero.Power: [2]", (6, 7)),
    ],
)
def test_a_key_given_twice(refusal, extra, lines):
    assert "is given twice, on line {} and on line {}.".format(*lines) in refusal(MAGIX + extra)


@pytest.mark.parametrize(
    ("text", "start", "nearest"),
    [
        (MAGIX + "gmaes: 5", "line 5: gmaes", "games"),
        (MAGIX.replace("miss_magix", "miss magic"), "line 1: game", "miss_magix"),
        (MAGIX.replace("greedy", "gredy"), "line 4: field", "greedy"),
        (MAGIX.replace("greedy", "\n  name: learner\n  pior: 1"), "line 6: field.pior", "prior"),
        (MAGIX + "rules:\n  dispaly: 3", "line 6: rules.dispaly", "display"),
        (MAGIX + "rules:\n  ending: lastdraw", "line 6: rules.ending", "last_draw"),
        (MAGIX + "sweep:\n  hero.powr: [1, 2]", "line 6: hero.powr", "power"),
        (MAGIX + "sweep:\n  plyers: [2]", "line 6: sweep.plyers", "players"),
        (MAGIX + "sweep:\n  die: [3:2:1]", "line 6: sweep.die", "rules.die"),
        (MAGIX + "sweep:\n  rules.die.stars: [1]", "line 6: rules.die.stars", "star"),
        (FASHION + "sweep:\n  month: [1]", "line 6: sweep.month", "hero.lock.month"),
        (FASHION + "sweep:\n  hero.lead: [1]", "line 6: hero.lead", "lock.lead"),
        (MAGIX.replace("greedy", "gredy") + "sweep: {field: [random]}", "line 4: field", "greedy"),
    ],
)
def test_a_misspelling_is_answered_with_the_nearest_name(refusal, text, start, nearest):
    message = refusal(text)
    assert message.startswith(f"study.yaml, {start}: ")
    assert f"Did you mean {nearest}?" in message


@pytest.mark.parametrize(
    ("axes", "cause"),
    [
        ("field.power: [1, 2]", "unknown parameter of greedy"),
        ("hero: [proportional, random], hero.power: [1, 2]", "unknown parameter of random"),
        ("lineup.2.power: [1]", "cannot be used with hero"),
        ("name: [a, b]", "cannot be swept"),
        ("games.each: [1]", "holds one value"),
        ("rules.display.size: [1]", "expected a whole number"),
        ("players: []", "has no values"),
        ("players: 3-4", "a range is written"),
        ("players: [2, 02]", "has the value 2 twice"),
        ("rules.die: [3, 2, 1]", "An axis is a list of such lists"),
        ("rules.die: [3:2:1], rules.die.star: [1, 2]", "a deeper axis replaces"),
        ("rules: {die: [3:2:1]}", "name the axis rules.die"),
    ],
)
def test_axes_that_cannot_be_meant(refusal, axes, cause):
    assert cause in refusal(f"{MAGIX}sweep: {{{axes}}}")


def test_all_bad_cells_are_refused_at_once(refusal):
    axes = "sweep:\n  players:\n    - 2\n    - 6\n    - 1\n  rules.die.star: [3, 18]\nsed: 1"
    heading, *problems = refusal(MAGIX + axes).splitlines()
    assert heading.startswith("4 ")
    cells = ".*".join(f"players {players}, rules.die.star 18" for players in (2, 6, 1))
    facts = [
        rf"line 10: rules\.die: .*1 to 20 faces.* 21\b.*{cells}",
        r"line 11: sed: unknown .* seed\?$",
        r"line 8: players: Miss Magix .*2 to 4 .* 6\.$",
        r"line 9: players: Miss Magix .*2 to 4 .* 1\.$",
    ]
    for problem, fact in zip(sorted(problems), facts, strict=True):
        assert re.match(rf"  study\.yaml, {fact}", problem)


@pytest.mark.parametrize(
    ("text", "path"),
    [
        (MAGIX.replace("players: 2", "players: [2, 3]"), "players"),
        (MAGIX.replace("players: 2", "players: 2, 3"), "players"),
        (MAGIX.replace("greedy", "[greedy, random]"), "field"),
        (MAGIX.replace("proportional", "{name: proportional, power: [1, 2]}"), "hero.power"),
        (MAGIX + "rules: {die: [[3, 2, 1], [2, 2, 2], [4, 1, 1]]}", "rules.die"),
        (MAGIX + "rules: {die: [3:2:1, 2:2:2]}", "rules.die"),
        (MAGIX + "rules: {prize: [all, one]}", "rules.prize"),
        (FASHION.replace("robust", "{name: robust, lock: [fixed, margin]}"), "hero.lock"),
    ],
)
def test_a_list_outside_sweep_is_shown_how_to_sweep(refusal, text, path):
    assert f"`sweep: {{{path}: [...]}}`" in refusal(text)


@pytest.mark.parametrize(
    ("hero", "power"),
    [
        ("\n  name: proportional\n  power: 0,5", 0.5),
        ("{name: proportional, power: 0,5}", 0.5),
        ("{power: -1,25, name: proportional}", -1.25),
        ("{name: proportional, power: 0,125}", 0.125),
        ("{power: 2,name: proportional}", 2),
        ("{name: proportional, power: 50%}", 0.5),
        ("{name: proportional, power: \u22122}", -2),
    ],
)
def test_a_decimal_comma_is_read_where_it_is_certain(read, hero, power):
    player = read(MAGIX.replace("proportional", hero)).cells[0].entrants[0]
    assert player.parts[0].parameters == {"power": power}


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ("sweep: {games: [1,000]}", "the comma in 1,000"),
        ("sweep: {games: [1,500, 2,500]}", "the comma in 1,500"),
        ("games: [1,000]", "the comma in 1,000"),
        ("sweep: {hero.power: [0,5]}", "the comma in 0,5"),
        ("sweep: {hero.power: [1,5, 2,5]}", "the comma in 1,5"),
        ("sweep:\n  hero.power:\n  - 1,500", "could mean 1500 or 1.5"),
        ("games: 1.000", "could mean 1000 or 1"),
        ("games: 1,500k", "thousands or decimals"),
    ],
)
def test_a_doubtful_comma_is_named(refusal, extra, cause):
    assert cause in refusal(MAGIX + extra)


def test_commas_without_spaces_are_fine_where_nothing_else_can_be_meant(read):
    plan = read(FASHION + "rules: {points: [0,1], deck: [5,100,5, 5,5]}\nsweep: {seed: [0,1]}")
    assert (plan.cells[0].rules.points, plan.cells[0].rules.deck) == ((0, 1), (5, 100, 5, 5, 5))
    assert plan.grids[0][0].values == (0, 1)


CLEAN = f"""{MAGIX}name: "Zoë's «duel»"  # “quoted”
rules:
  prize: 'one'
sweep:
  hero.label:
    - "a: b"
"""
SAVED = {
    "byte-order mark": codecs.BOM_UTF8 + CLEAN.encode(),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "UTF-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 BE": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "UTF-16 unmarked": CLEAN.encode("utf-16-le"),
    "UTF-32": CLEAN.encode("utf-32"),
    "tabs": CLEAN.replace("  ", "\t").replace("players: ", "players:\t"),
    "non-breaking spaces": CLEAN.replace(" ", "\u00a0"),
    "zero-width spaces": CLEAN.replace("greedy", "gre\u200bedy"),
    "curly quotes": CLEAN.replace(' "', " “").replace('"', "”").replace("'one'", "‘one’"),
    "separate accents": CLEAN.replace("ë", "e\u0308"),
    "code fence": f"```yaml\n{CLEAN}```\n",
    "document marks": f"---\n{CLEAN}...\n",
}


@pytest.mark.parametrize("how", SAVED)
def test_files_as_editors_save_them(read, how):
    plan = read(SAVED[how])
    assert plan.name == "Zoë's «duel»"
    assert essence(plan) == essence(read(CLEAN))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("“quoted”", "").encode("cp1252"), "line 5: is not UTF-8 text"),
        (CLEAN.replace("  prize", "\tprize"), "line 7: is indented with a tab"),
        (MAGIX + "name: a\x1b[31m", "line 5: has the control character U+001B"),
        (MAGIX + 'name: "a\\e[31m"', "line 5: name: must be one line, without control"),
        (MAGIX + "seed:3\ngames: 4", "line 5: is not valid YAML: could not find expected ':'"),
        (MAGIX + "rules: {display:3}", "Write a colon and a space"),
        (MAGIX + "sweep: {players: [2, 3}\n\n", "line 5: is not valid YAML"),
        (MAGIX + 'plugins: ["C:\\Users\\me.py"]', "backslashes in 'single quotes'"),
        (MAGIX + "---\n" + MAGIX, "line 5: starts a second document"),
        (MAGIX + "display: 3", "Indent it under `rules:`"),
        (MAGIX + "hero.power: 3", "Indent it under `sweep:`"),
        ("# nothing yet", "is empty"),
        ("- game: fashion", "holds a list"),
    ],
)
def test_what_cannot_be_read_is_named(refusal, content, message):
    assert message in refusal(content)


@pytest.mark.parametrize("label", ["[bold]x[/] <b>&amp; $a_1$", "“so-called” best", "it’s, ’tis"])
def test_markup_stays_as_typed(read, label):
    plan = read(MAGIX.replace("greedy", f"{{name: greedy, label: '{label}'}}") + f'name: "{label}"')
    assert plan.name == plan.cells[0].entrants[1].label == label


def test_anchors_and_merges(read):
    seats = "hero: &base {name: proportional, power: 2}\nfield: {<<: *base, Power: 3}"
    cell = read(f"game: miss_magix\nplayers: 2\n{seats}").cells[0]
    assert [player.parts[0].parameters["power"] for player in cell.entrants] == [2, 3]


def test_a_missing_file_and_a_folder(tmp_path):
    (tmp_path / "duel.yaml").touch()
    with pytest.raises(ValueError, match=r"no such scenario file\. Did you mean .*duel\.yaml"):
        read_plan(tmp_path / "duel.yml")
    with pytest.raises(ValueError, match="cannot read the scenario"):
        read_plan(tmp_path)
