"""The `spread` table, the measures by card, and what the report says of them."""

import numpy as np
import pandas as pd
import pytest

import simlab
from simlab.kit import measure
from simlab.run.threads import Threads
from tests.design.support import assert_counts_fit, die, reaches, scenario, section_of, total
from tests.kit import shipped
from tests.run.support import same_tables, store

CLIMB = scenario("climb", players=1, games=200_000)
LENGTHS = {day: reaches(20, day) - reaches(20, day - 1) for day in range(1, 10)}
LENGTHS[10] = 1 - reaches(20, 9)


def histogram(results, name):
    return results.spread[results.spread["measure"] == name]


def test_lengths_follow_their_exact_distribution():
    results = simlab.sweep(CLIMB)
    assert_counts_fit(histogram(results, "rounds"), LENGTHS)
    below = np.cumsum(list(LENGTHS.values()))
    low, high = 1 + np.searchsorted(below, [0.05, 0.95])
    assert f"Nine games in ten last {low} to {high} rounds" in section_of(results, "spread").answer


def test_scores_and_measures_follow_theirs():
    results = simlab.sweep(CLIMB | {"rules": {"top": 99, "days": 5, "stride": 1000}})
    scores = {(height - 22) * 1000: p for height, p in enumerate(total(*[die(6)] * 5))}
    assert_counts_fit(histogram(results, "score"), scores)
    assert_counts_fit(histogram(results, "sixes"), dict(enumerate(total(*[[5 / 6, 1 / 6]] * 5))))
    assert (results.spread["width"] == 1).all()


def test_many_values_are_binned_and_no_game_is_lost():
    results = simlab.sweep(scenario("lottery", games=5000, record=5000))
    bins = histogram(results, "score")
    (width,) = bins["width"].unique()
    assert 128 < len(bins) <= 256
    expected = (results.games["score"] // width * width).value_counts().sort_index()
    assert bins.set_index("value")["games"].to_dict() == expected.to_dict()


def test_neither_workers_nor_pieces_change_the_bins(monkeypatch, tmp_path):
    lottery = scenario("lottery", games=3000)
    whole = simlab.sweep(lottery, workers=1)
    same_tables(whole, simlab.sweep(lottery, compiled=False))
    monkeypatch.setattr(Threads, "task_seconds", 1e-9)
    same_tables(whole, simlab.sweep(lottery, workers=3))
    store(lottery | {"games": 100}, tmp_path)  # too few values to be binned
    same_tables(whole, store(lottery, tmp_path))


@pytest.mark.slow
@pytest.mark.parametrize("game", shipped.PLUGINS)
def test_it_agrees_with_the_recorded_games_in_every_shipped_game(game):
    results = simlab.sweep(shipped.scenario(game, games=240, record=240))
    names = {"rounds", "score", *shipped.usual_match(game).game.measures}
    assert set(results.spread["measure"]) == names
    for (name, role), rows in results.spread.groupby(["measure", "role"], dropna=False):
        games = results.games.query("seat == 1" if pd.isna(role) else "role == @role")
        expected = games[name].value_counts().to_dict()
        assert rows.set_index("value")["games"].to_dict() == expected, name


def test_a_tournament_has_the_means_of_its_other_tables():
    entrants = ["greedy", "random", "proportional"]
    results = simlab.sweep({"game": "miss_magix", "players": 3, "tournament": entrants})
    rounds = histogram(results, "rounds")
    mean = np.average(rounds["value"], weights=rounds["games"])
    assert mean == pytest.approx(results.cells["mean_rounds"][0])


def test_a_measure_by_card_is_a_measure_for_each():
    results = simlab.sweep(scenario("market", hero="keen", field="random"))
    dragons = histogram(results, "bought_dragon")
    assert_counts_fit(dragons.query("role == 'hero'"), dict(enumerate(total(*[[0.5, 0.5]] * 3))))
    field = results.measures.query("measure == 'bought_dragon' and role == 'field'").iloc[0]
    assert field["ci_low"] <= 0.5 <= field["ci_high"]
    assert "by-card-bought" in results.figures


@pytest.mark.parametrize("cards", [[], "witch", {"a", "b"}, 5])
def test_by_needs_cards_in_order(cards):
    with pytest.raises(simlab.GameError, match="list of cards"):
        measure(by=cards)


@pytest.mark.parametrize("game", ["climb", "lottery"])
def test_each_bar_names_the_values_that_it_counts(game):
    results = simlab.sweep(scenario(game, players=1, games=3000, record=3000))
    charts = section_of(results, "spread").body
    bars = next(chart.rows for chart in charts if chart.name == "spread-score")
    for bar in bars[1:-1].itertuples():  # the outer ones lose the rarest games
        ends = [int(end) for end in bar.span.replace("−", "-").replace(",", "").split(" to ")]
        assert results.games["score"].between(ends[0], ends[-1]).mean() == pytest.approx(bar.value)
        assert bar.x < ends[0] <= ends[-1] < bar.x + bar.width
