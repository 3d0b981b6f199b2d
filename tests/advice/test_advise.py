import json
import random
import re
from pathlib import Path

import numpy as np
import pytest

import simlab
from simlab import advice as advising
from simlab.advice import playouts
from simlab.games import fashion, miss_magix
from tests.engine.support import strategy_for
from tests.terminal.facts import says

POSITIONS = Path(__file__).parents[2] / "scenarios" / "positions"
SIMPLE = {"play": "random", "pick": "leader", "lock": {"name": "fixed", "month": 6}}
FASHION = {
    "game": "fashion",
    "players": 3,
    "month": 3,
    "hand": {"yellow": 2, "green": 2, "red": 4, "blue": 2},
    "row": "blue red green",
    "rows": ["red red blue green pink", ["blue", "yellow", "blue", "yellow", "pink"]],
    "locked": {2: "green"},
    "rivals": "robust",
    "me": "robust",
    "samples": 2000,
}
TOTALS = {
    "rows": None,
    "points": {"yellow": 2, "green": 0, "red": 2, "blue": 1, "pink": 1},
    "seen": {"yellow": 2, "green": 1, "red": 2, "blue": 3, "pink": 2},
}
MAGIX = {
    "game": "miss_magix",
    "players": 3,
    "display": "orange orange pink turquoise",
    "scores": [2, 1, 0],
    "taken": {"pink": 3},
    "rivals": "by_shape",
    "me": "by_shape",
    "samples": 2000,
}


def shares(position):
    return simlab.advise(position).moves.set_index("move")


def why_of(advice):
    (why,) = (remark for remark in advice.remarks if remark.startswith("Why:"))
    return why


@pytest.mark.slow
def test_the_example_ranks_every_card_with_waiting_or_each_free_colour(monkeypatch):
    monkeypatch.setattr(playouts, "_LEARNED", 45_000)
    advice = simlab.advise(POSITIONS / "fashion.yaml")
    moves = advice.moves
    assert len(moves) == 4 * (1 + 4)
    assert "green" not in set(moves["lock"])
    assert moves["win_share"].is_monotonic_decreasing
    assert (moves["ci_low"] <= moves["win_share"]).all()
    assert advice.verdict.startswith(f"Best: {moves['move'][0]}.")
    assert "rivals play as expert" in "\n".join(advice.lines())
    assert "`rows` and `lock_months` are made up" in "\n".join(advice.assumptions)
    assert [m["move"] for m in json.loads(advice.to_json())["moves"]] == list(moves["move"])


@pytest.mark.slow
def test_weak_moves_get_fewer_games_and_all_intervals_still_cover(monkeypatch):
    position = FASHION | {"rivals": SIMPLE, "me": SIMPLE}
    truth = shares(position | {"samples": 40_000})["win_share"]
    monkeypatch.setattr(playouts, "_COMPILED", 30_000)
    monkeypatch.setattr(advising, "_against_others", lambda *_: [])
    del position["samples"]
    errors = []
    for seed in range(60):
        found = shares(position | {"seed": seed}).loc[truth.index]
        widths = found["ci_high"] - found["ci_low"]
        errors.append((found["win_share"] - truth) / widths * 4)
    assert widths.max() > 2 * widths[truth.idxmax()]
    # In standard errors. The moves share their luck, so only the seeds count as independent.
    assert np.abs(np.mean(errors, axis=0)).max() < 4.5 / 60**0.5 + 0.3  # and the truth's own error
    assert np.mean(np.abs(errors) < 2) > 0.92


def test_miss_magix_says_where_the_rivals_go():
    (why,) = (r for r in simlab.advise(MAGIX | {"rivals": "random"}).remarks if "Why" in r)
    alone, usual = map(int, re.findall(r"(\d+)%", why))
    assert (alone, usual) == (pytest.approx(400 / 9, abs=5), pytest.approx(100 / 3, abs=4))


def test_rows_and_their_totals_are_the_same_position():
    assert shares(FASHION).equals(shares(FASHION | TOTALS))


def test_a_last_round_of_miss_magix_has_the_odds_worked_out_by_hand():
    # The greedy rival goes for the pair. A duel over it is won, lost or void a third each.
    position = {
        "game": "miss_magix",
        "players": 2,
        "rules": {"deck": [2, 1, 1]},
        "display": [2, 1, 1],
        "rivals": "greedy",
    }
    moves = shares(position)
    assert moves.loc["go for orange", "win_share"] == pytest.approx(0.5, abs=0.004)
    assert moves.loc["go for pink", "win_share"] == 0
    assert moves.loc["go for orange", "equilibrium"] == pytest.approx(1)


def test_no_move_beats_the_equilibrium_and_those_in_its_mix_equal_it():
    position = {
        "game": "miss_magix",
        "players": 2,
        "rules": {"deck": [4, 4, 4]},
        "display": [2, 1, 1],
        "scores": [2, 1],
        "taken": [1, 1, 1],
    }
    advice = simlab.advise(position)
    value = float(advice.remarks[0].split("at least ")[1].split("%")[0]) / 100
    for move in advice.moves.itertuples():
        margin = 2 * (move.ci_high - move.ci_low) / 2 + 0.0005
        assert move.win_share < value + margin
        assert move.equilibrium < 1e-6 or move.win_share > value - margin


@pytest.mark.slow
def test_fashion_agrees_with_a_plain_simulation_of_the_last_two_months():
    rules = {"months": 2, "deck": [3, 3, 2, 2, 2]}
    position = {"game": "fashion", "players": 2, "rules": rules, "month": 1, "hand": "yellow red"}
    position |= {"row": "green yellow blue", "me": SIMPLE | {"lock": {"name": "fixed", "month": 2}}}
    found = shares(position | {"rivals": position["me"]}).loc["lock yellow and play red"]

    rng, total, games = random.Random(1), 0.0, 20_000
    for _ in range(games):
        rival_first, rival_last, *deck = rng.sample([0, 1, 1, 2, 3, 4, 4], 7)
        points, theirs = [0] * 5, None
        for row in [1, 0, 3, 2, rival_first], [*deck[:3], rival_last, 0]:
            order = sorted(set(row), key=lambda c, r=row: (r.count(c), -r[::-1].index(c)))
            for colour, gain in zip(order[::-1], (2, 1), strict=False):
                points[colour] += gain
            theirs = theirs or max(range(1, 5), key=lambda c: (points[c], rng.random()))
        total += (points[0] > points[theirs]) + (points[0] == points[theirs]) / 2
    assert found["win_share"] == pytest.approx(total / games, abs=4 * 0.5 / games**0.5)


def test_equal_moves_are_said_to_be_equal():
    advice = simlab.advise(MAGIX | {"display": [2, 2, 0], "scores": None, "taken": None})
    assert set(advice.moves["colour"][advice.moves["contender"]]) == {"orange", "pink"}
    assert "cannot be told apart" in advice.verdict
    assert "orange" in advice.verdict and "pink" in advice.verdict


def test_a_forced_lock_offers_only_colours():
    position = {"game": "fashion", "players": 2, "rules": {"months": 2}, "month": 2, "hand": "red"}
    moves = shares(position | {"rows": ["red red red blue pink"], "locked": {2: "blue"}})
    assert list(moves.index[:1]) == ["lock red"]
    assert set(moves["lock"]) == {"yellow", "green", "red", "pink"}


@pytest.mark.parametrize(
    ("position", "fact"),
    [
        (FASHION | {"hand": {"red": 10}}, "13 red cards; the deck has 12"),
        (FASHION | {"locked": {1: "green", 2: "green"}}, "green is taken twice"),
        (FASHION | {"hand": "red red"}, r"has 2 cards\b.* month 3 .*hold 10"),
        (FASHION | {"row": "red"}, "from 2 to 4 cards"),
        (FASHION | {"row": "red blue gren"}, "green"),
        (FASHION | {"seat": 2}, r"seat 1 .*card 4 .*month 3"),
        (FASHION | {"locked": {4: "red"}}, "no seat 4"),
        (FASHION | {"month": 13}, "12 months"),
        (FASHION | {"rows": ["red red red red red"]}, "follows 2 rows, not 1"),
        (FASHION | {"points": [6, 0, 0, 0, 0]}, "does not fit"),
        (FASHION | TOTALS | {"points": [2, 0, 2, 1, 0]}, "add up to 5"),
        (FASHION | TOTALS | {"points": [0, 4, 2, 0, 0]}, "green cannot have 4 points"),
        (FASHION | TOTALS | {"seen": [2, 2, 2, 3, 2]}, "has 11 cards"),
        (FASHION | {"rivals": "rollout"}, "too slow"),
        (FASHION | {"hnad": 1}, "hand"),
        (MAGIX | {"display": "pink pink"}, "has 2 cards"),
        (MAGIX | {"scores": [9, 0, 0], "taken": {"pink": 9}}, "10 pink cards"),
        (MAGIX | {"scores": [1, 2]}, "2 scores for 3 players"),
        (MAGIX | {"scores": [1, 1, 0]}, "add up to 2"),
        (MAGIX | {"taken": None}, "taken: is missing"),
        (MAGIX | {"banned": {1: "pink", 2: "orange"}}, "so many colours"),
        (MAGIX | {"round": 1}, "in round 1 nobody"),
        (MAGIX | {"display": [4, 0, 0], "banned": {1: "turquoise"}}, "no turquoise card"),
        (MAGIX | {"rivals": "learner"}, "earlier rounds"),
    ],
)
def test_an_impossible_position_names_the_fact(position, fact):
    with pytest.raises(simlab.InputError, match=fact):
        simlab.advise(position)


def test_a_file_given_to_the_wrong_command_is_sent_to_the_right_one():
    with pytest.raises(simlab.InputError, match="Give it to `simlab sweep`"):
        simlab.advise(POSITIONS.parent / "duel.yaml")
    with pytest.raises(simlab.InputError, match="or add --follow"):
        simlab.advise("fashion")
    for position in POSITIONS.iterdir():
        with pytest.raises(simlab.InputError, match="Give it to `simlab advise`"):
            simlab.sweep(position)


def test_an_error_in_a_file_gives_its_line(tmp_path):
    text = (POSITIONS / "fashion.yaml").read_text().replace("red: 4", "red: 5")
    (tmp_path / "now.yaml").write_text(text)
    with pytest.raises(simlab.InputError, match=r"now\.yaml, line 7: hand"):
        simlab.advise(tmp_path / "now.yaml")


def test_a_rival_that_reads_the_round_is_told_it_also_when_i_play_nash():
    def late_bloomer(view, colour):
        return view.display[colour] * (1 if view.round > 1 else -1)

    rival = strategy_for(miss_magix.strategy, late_bloomer)
    position = {"game": "miss_magix", "players": 2, "rules": {"deck": [2, 1, 1]}, "rivals": rival}
    with pytest.raises(simlab.InputError, match="late_bloomer reads the number of the round"):
        simlab.advise(position | {"display": [2, 1, 1]})
    first, third = (shares(position | {"display": [2, 1, 1], "round": n}) for n in (1, 3))
    assert (first["win_share"].max(), round(third["win_share"].max(), 1)) == (1, 0.5)


@pytest.mark.slow
@pytest.mark.parametrize(("position", "rival"), [(MAGIX, "greedy"), (FASHION, "robust")])
def test_rivals_who_always_make_mistakes_are_random_ones(position, rival):
    clumsy = shares(position | {"rivals": {"name": rival, "mistakes": 1}})
    random_ones = shares(position | {"rivals": "random"}).loc[clumsy.index]
    # Twice the width of a 95% interval is over five standard errors of the difference.
    allowed = 2 * (random_ones["ci_high"] - random_ones["ci_low"])
    assert ((clumsy["win_share"] - random_ones["win_share"]).abs() < allowed).all()


def test_colours_may_be_initials_and_keys_may_be_set():
    short = {"hand": "yyggrrrrbb", "row": "b r g", "locked": {2: "g"}, "rows": None}
    short |= {"points": dict(zip("ygrbp", [2, 0, 2, 1, 1], strict=True)), "seen": "yygrrbbbpp"}
    assert shares(FASHION | short).equals(shares(FASHION))
    changed = simlab.advise(FASHION, set={"locked.2": "red", "rivals": "casual"}).moves
    assert changed.equals(simlab.advise(FASHION | {"locked": {2: "r"}, "rivals": "casual"}).moves)


def test_points_that_the_cards_cannot_have_given_are_refused():
    position = FASHION | {"month": 2, "hand": "yyyrrrbbbpp", "rows": None, "seen": "ggggy"}
    with pytest.raises(simlab.InputError, match="can have given"):
        simlab.advise(position | {"points": [2, 1, 0, 0, 0]})
    assert len(shares(position | {"points": [1, 2, 0, 0, 0]}))


def test_each_rival_can_have_a_style_of_its_own():
    def shy(view, colour):
        return -view.display[colour]

    shy = strategy_for(miss_magix.strategy, shy)
    position = MAGIX | {"display": [2, 1, 0], "taken": [0, 3, 0]}
    position |= {"rules": {"deck": [2, 4, 0], "display": 3}, "scores": [1, 2, 0], "samples": 20_000}
    # I take the single card and have two. Seat 2 has four if it is the one that takes the pair.
    for rivals, share in ({2: "greedy", 3: shy}, 0), ([shy, "greedy"], 1 / 3):
        assert shares(position | {"rivals": rivals})["win_share"]["go for pink"] == pytest.approx(
            share, abs=0.01
        )
    with pytest.raises(simlab.InputError, match="no rival has seat 1"):
        simlab.advise(position | {"rivals": {1: "greedy"}})


def test_it_says_when_other_rivals_would_change_the_move():
    # It is the last round, and I am two cards ahead.
    def for_pink(view, colour):
        return colour == 1

    position = {"game": "miss_magix", "players": 2, "rules": {"deck": [4, 2, 2]}, "me": "greedy"}
    position |= {"display": [2, 1, 1], "scores": [3, 1], "taken": [2, 1, 1], "samples": 8000}
    advice = simlab.advise(position | {"rivals": strategy_for(miss_magix.strategy, for_pink)})
    assert advice.verdict.startswith("These moves cannot be told apart")
    assert "Why: orange is worth 2 cards" in advice.remarks[1]
    # A duel over the pair is lost a third of the time, and then the scores are level.
    gap = re.search(r"greedy\D* better\D*([\d.]+) points", advice.remarks[2])
    assert float(gap[1]) == pytest.approx(100 / 6, abs=2.5)


def test_it_says_what_the_last_card_of_a_month_gives():
    position = FASHION | {"row": "blue red green red", "locked": {1: "green", 2: "red"}}
    advice = simlab.advise(position | {"hand": {"pink": 10}})
    assert advice.verdict == "Your only move: play pink."
    advice = simlab.advise(position | {"hand": {"pink": 5, "yellow": 5}})
    card = advice.moves["play"][0]
    assert says(advice.remarks[0], f"Why: … after {card} … your red 2 … {card} 1; … rival takes")


def test_the_reason_comes_from_the_play_outs_against_these_rivals():
    def plays(colour):
        return SIMPLE | {"play": strategy_for(fashion.play, lambda view, card: card == colour)}

    # One rival plays after me, and nearly always holds the colour that it likes.
    position = FASHION | {"hand": {"pink": 5, "yellow": 5}, "row": "blue green red", "me": SIMPLE}
    for colour, name in (1, "green"), (3, "blue"):
        why = why_of(simlab.advise(position | {"rivals": plays(colour)}))
        assert float(re.search(rf"gives (?:your )?{name} ([\d.]+)", why)[1]) > 1.7


def test_a_lock_is_explained_by_what_waiting_risks():
    at_once = SIMPLE | {"lock": {"name": "fixed", "month": 1}}
    position = FASHION | {"rows": ["ggbrr", "ppyrr"], "hand": "rrrrrrrrgy", "row": "byg"}
    advice = simlab.advise(position | {"rivals": at_once, "me": SIMPLE})
    assert advice.moves["lock"][0] == "red"
    assert says(why_of(advice), "wait … rival takes red … 100%")


@pytest.mark.parametrize("position", [FASHION, MAGIX], ids=["fashion", "miss_magix"])
def test_everybody_is_an_expert_unless_one_would_have_to_be_trained(position):
    few = position | {"samples": 64, "rivals": None, "me": None}
    assert simlab.advise(few).assumptions[0].count("expert") == 2
    other = {"points": [3, 1]} if position is FASHION else {"die": [2, 2, 2]}
    assert "expert" not in simlab.advise(few | {"rules": other}).assumptions[0]


def test_advice_says_what_the_crib_card_does_and_why_it_may_differ():
    def about_the_card(**changes):
        remarks = simlab.advise(FASHION | {"samples": 20_000} | changes).remarks
        return [remark for remark in remarks if "crib card" in remark]

    # Red has looks of 1 and four cards in hand: 6 + 8 + month 3 + 2, and no 3 as red is in the row.
    assert about_the_card()[0].startswith("The crib card says wait")
    # With three, and none in the row, it is 20. But among rivals who wait until forced, I can wait.
    idle, me = (SIMPLE | {"lock": {"name": "fixed", "month": month}} for month in (12, 8))
    hand = {"yellow": 2, "green": 2, "red": 3, "blue": 2, "pink": 1}
    (remark,) = about_the_card(row="bpg", hand=hand, locked=None, rivals=idle, me=me)
    assert says(remark, "crib card says lock … one rule … all positions")
    assert about_the_card(rules={"points": "3:1"}) == []
