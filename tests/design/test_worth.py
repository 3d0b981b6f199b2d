"""`worth` finds the planted cards."""

import numpy as np
import pytest

import simlab
from tests.design.market import ROUNDS
from tests.design.support import die, scenario, section_of, total
from tests.engine.support import SIGMAS
from tests.kit import shipped
from tests.run.support import games_played, same_tables, store

MARKET = scenario("market", hero="keen", field="keen", worth="buy")


def score_chances(with_dragon, otherwise):
    """If a player gains so much in a round that offers a dragon, and so much in any other."""
    gains = np.bincount([with_dragon, otherwise]) / 2
    return total(*[die(6), gains] * ROUNDS)


def exact_loss(*gains):
    both = np.outer(score_chances(*gains), score_chances(4, 1))
    return 0.5 - np.tril(both, -1).sum() - np.trace(both) / 2


def verdicts(results, decision="buy"):
    rows = section_of(results, f"worth {decision}").table.rows
    return {row["Option"]: row["Verdict"] for row in rows}


@pytest.fixture(scope="module")
def market():
    return simlab.sweep(MARKET | {"record": 2000})


def test_the_losses_are_the_exact_ones(market):
    worth = market.worth.set_index("option")
    exact = {"dragon": exact_loss(1, 1), "apple": exact_loss(4, 0), "pebble": 0, "crown": 0}
    assert set(worth.index) == set(exact)
    for option, loss in exact.items():
        assert worth["ci_low"][option] <= loss <= worth["ci_high"][option]
    assert (worth["ci_high"] - worth["ci_low"]).max() < 0.02


def test_offers_and_choices_are_counted_for_one_game(market):
    worth, error = market.worth.set_index("option"), SIGMAS * np.sqrt(0.75 / 8192)
    assert worth["offered"]["apple"] == ROUNDS
    assert worth["chosen"]["pebble"] == 0
    assert worth["chosen"]["dragon"] == worth["offered"]["dragon"] == pytest.approx(1.5, abs=error)


def test_a_card_that_only_winners_get_is_worth_nothing(market):
    assert market.games.query("bought_crown > 0")["win_share"].mean() == 1
    assert market.worth.set_index("option")["loss"]["crown"] == 0
    assert verdicts(market) == {
        "dragon": "cannot do without it",
        "apple": "cannot do without it",
        "crown": "never worth taking",
        "pebble": "never takes it",
    }
    assert "dragon" in market.findings[0]
    assert "crown" in market.findings[0]


def test_in_a_game_for_score_the_loss_is_in_points():
    worth = simlab.sweep(MARKET | {"game": "scored_market"}).worth.set_index("option")
    for option, loss in {"dragon": 4.5, "apple": 1.5, "crown": 0}.items():
        assert worth["ci_low"][option] <= loss <= worth["ci_high"][option]


@pytest.mark.slow
def test_the_intervals_hold_for_all_options_together():
    seeds = 200
    worth = simlab.sweep(MARKET | {"games": 1000, "sweep": {"seed": list(range(seeds))}}).worth
    exact = worth["option"].map({"dragon": exact_loss(1, 1), "apple": exact_loss(4, 0)}).fillna(0)
    holds = exact.between(worth["ci_low"], worth["ci_high"]).groupby(worth["cell"]).all()
    assert len(holds) == seeds
    assert holds.mean() >= 0.95 - 3 * np.sqrt(0.95 * 0.05 / seeds)


@pytest.mark.slow
def test_an_expert_finds_the_useless_card_and_practises_without_the_others(tmp_path):
    learned = MARKET | {"hero": {"name": "expert", "training": "60k"}}
    results = store(learned, tmp_path)
    same_tables(results, simlab.sweep(learned))
    found = verdicts(results)
    assert found["dragon"] == "cannot do without it"
    assert found["crown"] == "never worth taking"
    # It knows to take an apple instead. One that took a pebble would lose 45 points, and not 33.
    loss = results.worth.set_index("option")["loss"]["dragon"]
    assert loss == pytest.approx(exact_loss(1, 1), abs=0.03)
    assert results.worth.set_index("option")["loss"]["crown"] == 0  # no luck of practice in it
    assert len(list((tmp_path / "networks").glob("practice-*"))) >= 3


def test_it_is_stored_and_not_played_again(tmp_path):
    first = store(MARKET, tmp_path, report=True)
    assert "dragon" in (tmp_path / "report.html").read_text()
    again, played = games_played(MARKET, tmp_path)
    assert played == 0
    same_tables(first, again)
    same_tables(first, simlab.load(tmp_path))


@pytest.mark.slow
def test_lanes_and_python_agree():
    for decision in "show", "agree", "point", "offer":
        signs = scenario("signs", hero="random", field="random", games=90, worth=decision)
        same_tables(simlab.sweep(signs), simlab.sweep(signs, compiled=False))


@pytest.mark.slow
@pytest.mark.parametrize("game", ["miss_magix", "pig", "love_letter", "hanabi"])
def test_choices_add_up_to_the_recorded_decisions(game):
    decision, games = shipped.usual_match(game).game.decisions[0], 120
    recorded = {"games": games, "record": {"games": games, "decisions": True}, "worth": decision}
    results = simlab.sweep(shipped.scenario(game, **recorded))
    made = results.decisions.query("role == 'hero' and decision == @decision")
    assert results.worth["chosen"].sum() == pytest.approx(len(made) / games)
    assert (results.worth["chosen"] <= results.worth["offered"]).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"worth": "bye"}, "buy"),
        ({"hero": None, "field": None, "tournament": ["keen", "random"]}, "hero"),
    ],
)
def test_what_cannot_be_tried_is_refused(change, message):
    with pytest.raises(simlab.InputError, match=message):
        simlab.sweep({k: v for k, v in (MARKET | change).items() if v is not None})


def test_options_that_replace_each_other_are_not_called_useless():
    results = simlab.sweep(scenario("signs", hero="random", field="random", worth="agree"))
    assert (results.worth["loss"] == 0).all()
    assert results.findings[0].startswith("No option is missed")


@pytest.mark.slow
def test_it_says_so_if_the_decision_never_comes_up():
    results = simlab.sweep(shipped.scenario("deck_builder", games=100, worth="play"))
    assert results.worth.empty
    assert "never asked" in results.findings[0]


def test_a_forced_choice_is_no_judgement_of_an_option():
    parts = dict.fromkeys(["agree", "point", "offer"], "random") | {"show": "shuns_rock"}
    results = simlab.sweep(scenario("signs", hero=parts, field="random", worth="show"))
    rock = results.worth.set_index("option").loc["rock"]
    assert rock["chosen"] == rock["forced"] == pytest.approx(0.25, abs=SIGMAS * 0.004)
    assert verdicts(results, "show")["rock"] == "never takes it"


def test_an_option_that_the_hero_already_does_without_is_left_out():
    results = simlab.sweep(MARKET | {"hero": {"name": "keen", "never": ["dragon"]}})
    assert set(results.worth["option"]) == {"apple", "pebble", "crown"}


def test_losses_of_score_and_of_win_share_are_kept_apart():
    results = simlab.sweep(MARKET | {"sweep": {"game": ["market", "scored_market"]}})
    assert "Loss of score" in section_of(results, "worth buy, for score").table.headings
    assert "Loss of score" not in section_of(results, "worth buy").table.headings


def test_each_decision_of_a_sweep_has_its_own_options():
    axes = {"seed": [1, 2], "worth": ["show", "point"]}
    results = simlab.sweep(scenario("signs", hero="random", field="random", games=900, sweep=axes))
    assert set(verdicts(results, "show")) == {"rock", "paper", "scissors"}
    assert set(verdicts(results, "point")) == {"seat 1", "seat 2", "seat 3"}
