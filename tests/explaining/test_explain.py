"""`simlab.explain` finds known rules again, and its plug-in wins what it says."""

import warnings
from functools import cache
from pathlib import Path

import pytest
from click.testing import CliRunner

import simlab
from simlab.cli import main

pytestmark = pytest.mark.slow

GAMES = Path(__file__).parents[2] / "scenarios" / "games"
PIG = {"game": "pig", "plugins": [str(GAMES / "pig.py")], "players": 2, "field": "hold_at"}
KUHN = {"game": "kuhn_poker", "plugins": [str(GAMES / "kuhn_poker.py")], "players": 2}
MARKET = {"game": "market", "plugins": [str(Path(__file__).with_name("market.py"))]}
MARKET |= {"players": 2, "field": "random", "games": 4000}
MAGIX = {"game": "miss_magix", "players": 3, "field": "greedy", "games": 3000}


def swept(scenario, explanation, folder, **settings):
    """The hero's row, when it plays by the plug-in."""
    (folder / "card.py").write_text(explanation.source, encoding="utf-8")
    plugins = [*scenario.get("plugins", ()), str(folder / "card.py")]
    return simlab.sweep(scenario | {"plugins": plugins} | settings).win_rates.iloc[0]


@cache
def pigs_expert():
    return simlab.explain(
        PIG | {"hero": {"name": "expert", "training": "150k"}}, lines=3, games=30_000
    )


def test_it_finds_a_limit_again():
    found = simlab.explain(PIG | {"hero": {"name": "hold_at", "limit": 23}}, games=10_000)
    assert found.card == {"hold": ["Hold if the pot is 23 or more."]}
    card, hero = found.win_rates.itertuples()
    assert (card.strategy, hero.strategy) == ("explained", "hold_at(limit=23)")
    assert card.win_share == hero.win_share


def test_three_lines_of_pigs_expert_beat_holding_at_20(tmp_path):
    assert len(pigs_expert().card["hold"]) <= 3
    fresh = swept(PIG, pigs_expert(), tmp_path, hero="explained", games=2_000_000, seed=77)
    assert fresh["ci_low"] >= 0.535


def test_its_figures_are_those_of_its_plug_in(tmp_path):
    again = swept(PIG, pigs_expert(), tmp_path, hero="explained", games=30_000)
    assert again["win_share"] == pigs_expert().win_rates["win_share"][0]


def test_every_line_is_worth_something():
    worth = pigs_expert().worth
    assert worth["line"].tolist() == list(range(1, len(pigs_expert().card["hold"]) + 1))
    assert (worth["ci_high"] > 0).all()
    assert worth["ci_low"][0] > 0.3  # holding at random is hopeless


def test_it_gives_the_chances_of_kuhns_equilibrium():
    scenario = KUHN | {"hero": "equilibrium", "field": "equilibrium"}
    found = simlab.explain(scenario, games=4000)
    assert "bet one time in three" in " ".join(found.card["bet"])
    names = {}
    exec(found.source, names)
    for (seat, card), chance in {
        (1, 0): 0.2,
        (1, 1): 0,
        (1, 2): 0.6,
        (2, 0): 1 / 3,
        (2, 2): 1,
    }.items():
        view = type("View", (), {"seat": seat, "card": card})
        assert names["explained_bet"](view) == pytest.approx(chance)


@pytest.fixture(autouse=True)
def _no_strategies_left_behind(monkeypatch):
    monkeypatch.setattr(simlab.kit.registry.defined, "strategies", [])


def test_a_yes_or_no_can_speak_of_the_best_option():
    found = simlab.explain(MARKET | {"hero": {"shop": "picky", "stall": "smallest"}})
    assert found.card["stall"] == ["Count for each: the offer for it. Choose the lowest."]
    (line,) = found.card["shop"]
    assert line.startswith("Shop if the offer for your best stall is 6 or more. Your best stall")
    assert found.win_rates["win_share"].nunique() == 1


def test_a_game_gives_its_terms_better_words():
    found = simlab.explain(MARKET | {"hero": {"shop": "when_rich", "stall": "largest"}}, "shop")
    assert found.card["shop"] == ["Shop if you are rich."]


def test_a_hero_that_runs_as_python_is_explained_too():
    scenario = MARKET | {"hero": {"shop": "in_python", "stall": "largest"}, "games": 300}
    assert simlab.explain(scenario, "shop").card == {"shop": ["Shop if your purse is 2 or more."]}


@pytest.mark.parametrize(
    ("hero", "line"),
    [
        ("greedy", "Count for each: its cards. Choose the highest."),
        ("proportional", "Choose at random, in proportion to its cards."),
        ("random", "Choose at random."),
    ],
)
def test_it_finds_the_fixed_strategies_of_miss_magix(hero, line):
    assert simlab.explain(MAGIX | {"hero": hero}).card == {"choose": [line]}


def test_the_same_seed_gives_the_same_card_on_any_number_of_threads():
    scenario = MAGIX | {"hero": "for_the_lead"}
    one, two = (simlab.explain(scenario, lines=2, workers=workers) for workers in (1, 2))
    assert one.source == two.source
    assert one.win_rates.equals(two.win_rates)


@pytest.mark.parametrize(
    ("changes", "keywords", "message"),
    [
        ({"hero": "greedy"}, {"decision": "chose"}, "choose"),
        ({"hero": "greedy"}, {"lines": 0}, "from 1 to 12"),
        ({"hero": "greedy"}, {"lines": 13}, "from 1 to 12"),
        ({"hero": "rollout"}, {}, "too slow"),
        ({"sweep": {"hero": ["greedy", "random"]}}, {}, "one hero"),
    ],
)
def test_what_cannot_be_explained_is_refused(changes, keywords, message):
    with pytest.raises(simlab.InputError, match=message):
        simlab.explain(MAGIX | changes, **keywords)


def test_the_command_writes_a_page_and_a_plug_in_and_keeps_earlier_ones(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scenario = f"game: pig\nplugins: ['{GAMES / 'pig.py'}']\nplayers: 2\ngames: 2000\n"
    Path("pig.yaml").write_text(scenario + "field: hold_at\nhero: {name: hold_at, label: <b>}")
    folder = Path("reports", "pig-card")
    for limit in 20, 25:
        done = CliRunner().invoke(main, ["explain", "pig.yaml", "--set", f"hero.limit={limit}"])
        assert f"1. Hold if the pot is {limit} or more." in done.stdout
    page = (folder / "card.html").read_text(encoding="utf-8")
    assert "Hold if the pot is 25 or more." in page
    assert "<b>" not in page
    assert ">= 25" in (folder / "explained.py").read_text(encoding="utf-8")
    assert ">= 20" in (folder / "earlier-1" / "explained.py").read_text(encoding="utf-8")
    refused = CliRunner().invoke(main, ["explain", "pig.yaml", "--out", "pig.yaml/card"])
    assert (refused.exit_code, "not a folder" in refused.stderr) == (2, True)


def test_a_choice_among_many_options_stays_compiled():
    """Any note that it runs as Python would fail this."""
    scenario = {"game": "tricks", "plugins": [str(GAMES / "tricks.py")], "players": 2}
    with warnings.catch_warnings(action="error", category=simlab.SimlabWarning):
        found = simlab.explain(scenario | {"hero": "highest", "field": "random"}, games=1000)
    line = "Count for each: its place among 9, 10, jack, queen, king, ace. Choose the highest."
    assert found.card == {"card": [line]}
