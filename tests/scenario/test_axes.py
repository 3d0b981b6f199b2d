"""Sweeps and overrides."""

import json
from itertools import permutations

import numpy as np
import pytest

from simlab.scenario import read_plan
from tests.scenario.samples import FASHION, MAGIX, essence, games_of


def column(plan, name):
    return [cell.values[name] for cell in plan.cells]


def test_no_sweep_is_one_cell_named_after_its_file(read):
    plan = read(FASHION + "games: 10")
    assert (plan.name, plan.columns, len(plan.cells)) == ("study", [], 1)
    assert games_of(plan.cells[0]) == 12


def test_a_swept_setting_needs_no_other_value(read):
    plan = read("game: miss_magix\nsweep: {players: [2, 4], hero: [random], field: [greedy]}")
    assert [cell.players for cell in plan.cells] == [2, 4]


@pytest.mark.parametrize(
    ("bounds", "expected"),
    [
        ("{from: 1, to: 3}", [1, 2, 3]),
        ("{from: 0, to: 1, step: 0.1}", [n / 10 for n in range(11)]),
        ("{from: 0.1, to: 0.3, step: 0,1}", [0.1, 0.2, 0.3]),
        ("{from: 0, to: 1, step: 0.4}", [0, 0.4, 0.8]),
        ("{from: 1, to: -1, step: -1}", [1, 0, -1]),
        ("{from: 2, to: 2}", [2]),
    ],
)
def test_ranges_include_their_end_and_do_not_drift(read, bounds, expected):
    assert column(read(f"{MAGIX}sweep: {{hero.power: {bounds}}}"), "hero_power") == expected


@pytest.mark.parametrize(
    "bounds", ["{from: 3, to: 1}", "{from: 1, to: 3, step: 0}", "{from: 1}", "{from: 0, to: 0.5}"]
)
def test_ranges_that_go_nowhere(refusal, bounds):
    assert "line 5: sweep.hero.power: " in refusal(f"{MAGIX}sweep: {{hero.power: {bounds}}}")


@pytest.mark.parametrize("typed", ["2-4", "2..4", "2 to 4"])
def test_a_range_in_shorthand_is_shown_in_full(refusal, typed):
    assert "{from: 2, to: 4}" in refusal(f"{MAGIX}sweep: {{players: {typed}}}")


def test_axis_values_are_canonical(read):
    dice = "[[4, 1, 1], {heart: 2, logo: 2, star: 2}]"
    plan = read(f"{MAGIX}sweep: {{Rules.Die: {dice}, games: [1k], rules.empty_duels: [no]}}")
    assert [cell.values for cell in plan.cells] == [
        {"rules_die": die, "games_asked": 1000, "rules_empty_duels": False}
        for die in ("4:1:1", "2:2:2")
    ]
    assert plan.columns == list(plan.cells[0].values)


def test_one_face_or_colour_leaves_the_others(read):
    axes = "sweep: {rules.die.star: [1, 5], rules.deck.pink: [0]}"
    cells = read(f"{MAGIX}rules: {{die: 3:4:5}}\n{axes}").cells
    assert [(c.rules.die, c.rules.deck) for c in cells] == [
        ((1, 4, 5), (8, 0, 8)),
        ((5, 4, 5), (8, 0, 8)),
    ]


def test_whole_sets_of_rules_add_to_the_outer_ones(read):
    plan = read(MAGIX + "rules: {display: 3}\nsweep: {rules: [{}, {prize: one}]}")
    assert column(plan, "rules") == ["display=3", "display=3, prize=one"]


def test_seats_of_a_lineup_count_from_one(read):
    plan = read("game: miss_magix\nlineup: [greedy, proportional]\nsweep: {lineup.2.power: [3]}")
    assert [player.label for player in plan.cells[0].entrants] == [
        "greedy",
        "proportional(power=3)",
    ]


def test_a_seat_and_its_parameter_can_both_be_swept(read):
    axes = "sweep: {lineup.2: [proportional, for_the_lead], lineup.2.power: [2, 3]}"
    plan = read(f"game: miss_magix\nlineup: [greedy, random]\n{axes}")
    assert column(plan, "lineup_2") == ["proportional"] * 2 + ["for_the_lead"] * 2


def test_a_seed_axis_reaches_the_matches(read):
    plan = read(MAGIX + "sweep: {seed: [5, 6]}")
    assert [cell.fixtures[0].match.seed for cell in plan.cells] == [5, 6]


def test_the_order_of_axes_never_matters(read):
    axes = ["hero: [robust, casual]", "hero.lock: [fixed]", "hero.lock.month: [2, 3]"]
    found = []
    for order in permutations([*axes, "hero.mistakes: [0.5]"]):
        cells = read(f"{FASHION}sweep: {{{', '.join(order)}}}").cells
        found.append({(c.values["hero"], c.values["hero_lock_month"]): c.fixtures for c in cells})
        assert {cell.values["hero_lock"] for cell in cells} == {"fixed"}
    assert set(found[0]) == {(name, month) for name in ("robust", "casual") for month in (2, 3)}
    assert all(cells == found[0] for cells in found)


GRIDS = """sweep:
  - {hero.lock: [fixed], hero.lock.month: [3], seed: [9]}
  - {hero: [casual, robust], players: [2]}
  - {}
"""


def test_a_grid_without_an_axis_shows_the_value_in_force(read):
    plan = read(FASHION + GRIDS)
    assert [cell.grid for cell in plan.cells] == [0, 1, 1, 2]
    assert column(plan, "hero_lock_month") == [3, 6, None, None]
    assert column(plan, "hero_lock") == ["fixed", "fixed", "margin", "margin"]
    assert column(plan, "players") == [3, 2, 2, 3]
    assert column(plan, "seed") == [9, 1, 1, 1]
    assert plan.cells[2].entrants[0] is plan.cells[3].entrants[0]
    assert len({id(cell.rules) for cell in plan.cells}) == 1


@pytest.mark.parametrize(
    "overrides", [None, {"games": "2k", "players": 4}, {"hero.mistakes": 0.5, "rules.deck.red": 20}]
)
def test_the_document_gives_the_same_plan_again(read, overrides):
    plan = read(FASHION + GRIDS, overrides)
    assert essence(read_plan(json.loads(json.dumps(plan.document)))) == essence(plan)


def test_python_values_and_the_callers_dict():
    sweep = {"players": range(2, 4), "hero.power": np.linspace(0, 1, 3), "rules.die": [(1, 2, 3)]}
    scenario = {"game": "miss_magix", "hero": {"name": "proportional"}, "field": "greedy"}
    plan = read_plan(scenario | {"games": np.float64(1e3), "sweep": sweep}, {"hero.mistakes": 1})
    assert column(plan, "hero_power") == [0, 0.5, 1] * 2
    assert scenario["hero"] == {"name": "proportional"}


def test_overrides_apply_in_any_order(read):
    overrides = {
        "hero.prior": "3",
        "hero": "learner",
        "rules.die.heart": 0,
        "rules": {"display": 2},
    }
    cell = read(MAGIX + "rules: {prize: one}", overrides).cells[0]
    assert cell.entrants[0].label == "learner(prior=3)"
    assert (cell.rules.die, cell.rules.display, cell.rules.prize) == ((3, 2, 0), 2, "one")


def test_overriding_an_axis_pins_it(read):
    plan = read(MAGIX + "sweep: {games: [10, 20], players: [2, 4]}", {"games": 8})
    assert [games_of(cell) for cell in plan.cells] == column(plan, "games_asked") == [8, 8]


def test_an_override_below_an_axis_reaches_each_of_its_values(read):
    plan = read(FASHION + GRIDS, {"hero.mistakes": "0.25"})
    assert {t.mistakes for cell in plan.cells for t in cell.entrants[0].parts} == {0.25}


def test_an_axis_can_be_set(read):
    plan = read(MAGIX + "sweep: {hero.power: [1]}", {"sweep.hero.power": [2, 3]})
    assert column(plan, "hero_power") == [2, 3]


@pytest.mark.parametrize(
    ("axes", "overrides", "message"),
    [
        ("rules.die.star: [1]", {"rules.die": "2:2:2"}, "override: rules.die: the axis"),
        ("hero.power: [1]", {"hero": {"name": "proportional", "power": 2}}, "override: hero: the"),
        ("players: [2]", {"players": 9}, "override: players: Miss Magix is for 2 to 4"),
        ("", {"power": 2}, "override: power: unknown key. Did you mean hero.power?"),
        ("", {"hero.powr": 2}, "override: hero.powr: unknown parameter"),
        ("", {"lineup.2.power": 2}, "cannot be used with hero"),
    ],
)
def test_no_override_is_lost(refusal, axes, overrides, message):
    assert message in refusal(f"{MAGIX}sweep: {{{axes}}}", overrides)
