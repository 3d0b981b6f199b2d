"""The gallery's games against values that were worked out elsewhere."""

import itertools
from fractions import Fraction

import pyspiel
import pytest
from open_spiel.python import policy
from open_spiel.python.algorithms.expected_game_score import policy_value
from open_spiel.python.algorithms.exploitability import exploitability

import simlab
from simlab.engine.block import WHOLE_WIN
from tests.engine.support import SIGMAS, assert_near, play
from tests.kit.shipped import match_of, played, scenario


def as_seated(game, lineup, deals, **changes):
    return play(match_of(game, lineup=lineup, rotate_seats=False, **changes), deals)


@pytest.mark.parametrize(
    "limits, chance", [((20, 20), 0.534698), ((25, 25), 0.529756), ((25, 20), 0.543482)]
)
def test_the_first_players_chance_at_pig(limits, chance):
    counts = as_seated("pig", [{"name": "hold_at", "limit": n} for n in limits], 2_000_000)
    assert_near(counts["seat_share"][0] / WHOLE_WIN, counts["deals"], chance)


def test_random_tic_tac_toe():
    table = scenario("tic_tac_toe", lineup=["random"] * 2, rotate_seats=False, games=2_000_000)
    results = simlab.sweep(table)
    draws = results.cells["tie_rate"].iloc[0]
    found = [*(results.seats["win_share"] - draws / 2), draws]
    for rate, exact in zip(found, (737 / 1260, 363 / 1260, 160 / 1260), strict=True):
        assert rate == pytest.approx(exact, abs=SIGMAS * (exact * (1 - exact) / 2_000_000) ** 0.5)


# The chance to bet or call with a jack, queen and king, after each history of passes and bets.
KUHN = {
    "random": dict.fromkeys(["", "p", "b", "pb"], (0.5, 0.5, 0.5)),
    "honest": dict.fromkeys(["", "p", "b", "pb"], (0, 0, 1)),
    "maniac": dict.fromkeys(["", "p", "b", "pb"], (1, 1, 1)),
    "equilibrium": {
        "": (0.2, 0, 0.6),
        "p": (1 / 3, 0, 1),
        "b": (0, 1 / 3, 1),
        "pb": (0, 8 / 15, 1),
    },
}


def in_open_spiel(name):
    table = policy.TabularPolicy(pyspiel.load_game("kuhn_poker"))
    for history, chances in KUHN[name].items():
        for card, chance in enumerate(chances):
            table.policy_for_key(f"{card}{history}")[:] = 1 - chance, chance
    return table


@pytest.mark.parametrize("pair", [*itertools.product(KUHN, repeat=2)], ids="-".join)
def test_kuhn_poker_gives_open_spiels_returns(pair):
    policies = list(map(in_open_spiel, pair))
    exact = policy_value(policies[0].game.new_initial_state(), policies)[0]
    lineup = [{"name": name, "label": f"seat {seat}"} for seat, name in enumerate(pair)]
    counts = as_seated("kuhn_poker", lineup, 1_000_000)
    first, second = counts["role_score"].reshape(2, -1)
    assert (first == -second).all()
    assert_near(first, counts["deals"], exact)


def test_the_equilibrium_is_one():
    table = in_open_spiel("equilibrium")
    assert exploitability(table.game, table) == pytest.approx(0, abs=1e-12)
    value = policy_value(table.game.new_initial_state(), [table] * 2)[0]
    assert value == pytest.approx(Fraction(-1, 18))


def scripted(match, cards, moves):
    cards, moves = list(cards), list(moves)

    def answer(game, decision, seat, legal):
        mover, move, *allowed = moves.pop(0)
        assert (mover, legal[move]) == (seat, True)
        assert not allowed or [each for each, flag in enumerate(legal) if flag] == allowed[0]
        return move

    ended = played(match, 0, answer=answer, _drawn=lambda *_: cards.pop(0))
    assert not cards and not moves
    return ended


def test_a_game_of_no_thanks():
    match = match_of("no_thanks", rules={"chips": 1, "removed": 29})
    # The 10 goes round until the first seat has no chip left. It takes the 11 too, and passes the
    # 35, which the second seat must take. That one passes the 3, which the third seat must take.
    moves = [(0, False), (1, False), (2, False), (0, True), (0, False), (1, False)]
    ended = scripted(match, [n - 3 for n in (10, 11, 35, 3)], moves)
    assert ended.game.score == [10 - 2, 35 - 0, 3 - 1]
    assert ended.game.forced_takes == [1, 1, 1] and ended.winners == 0b100


@pytest.mark.parametrize("trumps, scores, winners", [(True, [1, 1], 0b10), (False, [2, 0], 0b01)])
def test_a_game_of_tricks(trumps, scores, winners):
    ace_of_clubs, ace_of_hearts, nine_of_clubs, nine_of_spades = 5, 17, 0, 18
    moves = [
        (0, ace_of_clubs, [ace_of_clubs, ace_of_hearts]),
        (1, nine_of_clubs, [nine_of_clubs]),
        (0, ace_of_hearts),
        (1, nine_of_spades),
    ]
    match = match_of("tricks", players=2, rules={"hand": 2, "trumps": trumps})
    ended = scripted(match, [ace_of_clubs, ace_of_hearts, nine_of_clubs, nine_of_spades], moves)
    assert (ended.game.score, ended.winners, ended.game.trumped) == (scores, winners, trumps)
