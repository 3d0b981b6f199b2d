"""Locking now against waiting: the table `reversals`, and the report's reason for its lock rule."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import simlab
from simlab.games.fashion import reversal
from simlab.games.fashion.sections.locking import reason
from simlab.run.threads import Threads
from tests.report.runs import MAGIX, column, played

pytestmark = pytest.mark.slow

SECOND = {"name": "casual", "lock": {"name": "fixed", "month": 2}}
TABLE = {"game": "fashion", "players": 3, "hero": SECOND, "field": SECOND}


def recording(games, **more):
    return {"games": games, "record": {"games": games, "reversals": True, **more}}


@cache
def by_month():
    return played(TABLE | recording(1500) | {"sweep": {"hero.lock.month": [1, 2, 3]}})


def test_each_play_out_is_the_very_game_of_a_hero_who_locks_in_that_month():
    results = by_month()
    shares = results.games.query("role == 'hero'").pivot(
        index="game", columns="hero_lock_month", values="win_share"
    )
    own = results.reversals.query("role == 'hero' and hero_lock_month == 2")
    first, second = (own[own["month"] == month] for month in (1, 2))
    assert len(own) == 2 * 1500 and second["locked"].all() and not first["locked"].any()
    assert first["locking"].tolist() == shares[1].tolist()
    assert first["waiting"].tolist() == second["locking"].tolist() == shares[2].tolist()
    assert second["waiting"].tolist() == shares[3].tolist() != shares[2].tolist()


def test_a_position_is_what_the_player_saw():
    results = played(TABLE | {"field": "casual"} | recording(50, decisions=True))
    asked = results.decisions.query("decision == 'lock'").to_dict("records")
    for move, row in zip(asked, results.reversals.itertuples(), strict=True):
        taken = [move["rival_1_colour"], move["rival_2_colour"]]
        cards = [move[f"row_{place}"] for place in range(move["row_length"])]
        free = [colour for colour in range(5) if colour not in taken]
        counts = sorted(
            move[f"points_{c}"] + move[f"hand_{c}"] + (cards.count(c) > 1) for c in free
        )
        assert (row.game, row.seat, row.role) == (move["game"], move["seat"], move["role"])
        assert (row.month, row.turn, row.locked) == (move["month"], len(cards) - 1, move["choice"])
        assert (row.lead, row.unlocked) == (counts[-1] - counts[-2], len(free) - 3)
        looks = {c: move[f"points_{c}"] - move[f"seen_before_{c}"] / 2 for c in free}
        assert row.looks == max((looks[c] + move[f"hand_{c}"], looks[c]) for c in free)[1]


def test_a_colour_is_taken_if_a_rival_has_it_in_the_game_of_a_hero_who_waits():
    results = by_month()
    games = {month: results.games.query(f"hero_lock_month == {month}") for month in (2, 3)}
    wanted = games[2].query("role == 'hero'")["colour"].to_numpy()
    rivals = games[3].query("role == 'field'")["colour"].to_numpy().reshape(-1, 2)
    rows = results.reversals.query("role == 'hero' and hero_lock_month == 2 and month == 2")
    assert rows["taken"].tolist() == (rivals == wanted[:, None]).any(axis=1).tolist()
    assert 0.1 < rows["taken"].mean() < 0.9


def test_the_table_is_stored_and_the_same_as_python(tmp_path):
    results = played(TABLE | recording(4), out=tmp_path, report=False, compiled=False)
    pd.testing.assert_frame_equal(simlab.load(tmp_path).reversals, results.reversals)
    pd.testing.assert_frame_equal(played(TABLE | recording(4)).reversals, results.reversals)


@pytest.mark.parametrize(
    ("scenario", "cause"),
    [
        (MAGIX | recording(10), "not for Miss Magix"),
        (TABLE | {"hero": "rollout"} | recording(10), "search"),
        (TABLE | recording(1_000_000), "chance to lock"),
    ],
)
def test_what_cannot_be_reversed_is_refused(scenario, cause):
    with pytest.raises(simlab.InputError, match=cause):
        simlab.sweep(scenario)


def chances(risk=0.5, gain=0.1, loss=0.1, seed=1):
    """Where the rule locks, where it waits, and once all rivals have locked."""
    generator, kind = np.random.default_rng(seed), np.arange(9000) % 3

    def happens(*shares):
        return generator.random(len(kind)) < np.take(shares, kind)

    rows = {"deal": np.arange(len(kind)), "unlocked": kind < 2, "locked": kind == 0, "looks": 2}
    rows |= {"taken": happens(risk, 0.2, 0), "waiting": 0.4}
    return pd.DataFrame(rows | {"locking": happens(0.4 + gain, 0.3, 0.4 - loss)})


def test_the_reason_gives_the_figures_of_its_test():
    rows = chances()
    locks = rows.query("locked")
    assert f"next turn in {locks['taken'].mean():.0%} of games" in reason(rows)
    assert f"wins {100 * (locks['locking'].mean() - 0.4):.0f} more" in reason(rows)


@pytest.mark.parametrize("untrue", [{"risk": 0.2}, {"gain": 0}, {"loss": 0}])
def test_a_reason_that_is_untrue_is_not_printed(untrue):
    # Copies of a deal's positions are no further evidence.
    found = [reason(pd.concat([chances(**untrue, seed=seed)] * 9)) for seed in range(20)]
    assert sum(map(bool, found)) <= 1  # each has a chance of 1 in 120


def test_the_report_opens_with_the_rule_beside_the_best_month_and_the_expert():
    months = {"hero": {"name": "expert", "lock": "fixed"}, "hero.lock.month": [2, 4, 11]}
    rule = {
        "hero": {"name": "expert", "lock": "crib"},
        "record": {"games": 3000, "reversals": True},
    }
    table = {"game": "fashion", "players": 3, "field": "expert", "games": 6000}
    results = played(table | {"sweep": [months, rule, {"hero": "expert"}]})
    opening, shares = results._outline().opening, results.win_rates.query("role == 'hero'")
    *fixed, own, experts = (f"{share:.1%}" for share in shares["win_share"])
    assert "beats every fixed month" in opening.answer
    assert opening.remark.startswith("Why:")
    assert column(opening.table, "This rule") == [own]
    assert column(opening.table, "The expert’s timing") == [experts]
    assert column(opening.table, "Best fixed month")[0].startswith(fixed[1])
    assert "lock" in results.figures


@pytest.fixture
def replays(monkeypatch):
    """The number of games of each match whose reversals were played."""
    calls, play = [], reversal._play

    def counted(runner, match, games):
        calls.append(games)
        return play(runner, match, games)

    monkeypatch.setattr(reversal, "_play", counted)
    return calls


def test_a_second_run_plays_nothing_unless_it_is_fresh(tmp_path, replays, monkeypatch):
    scenario = TABLE | recording(50, decisions=True)
    first = simlab.sweep(scenario, out=tmp_path, report=False)
    with monkeypatch.context() as patch:
        patch.setattr(Threads, "submit", lambda *_: pytest.fail("games were played again"))
        second = simlab.sweep(scenario | {"name": "Renamed"}, out=tmp_path, report=False)
    assert replays == [50]
    fresh = simlab.sweep(scenario, out=tmp_path, report=False, fresh=True)
    assert replays == [50, 50]
    for table in "reversals", "games", "decisions":
        pd.testing.assert_frame_equal(getattr(second, table), getattr(first, table))
        pd.testing.assert_frame_equal(getattr(fresh, table), getattr(first, table))


@pytest.mark.parametrize(
    "edit",
    [{"seed": 7}, {"rules": {"points": [3, 1]}}, {"field": "casual"}, recording(20), recording(40)],
)
def test_an_edit_of_the_scenario_plays_the_reversals_again(tmp_path, replays, edit):
    scenario = TABLE | recording(30)
    simlab.sweep(scenario, out=tmp_path, report=False)
    edited = simlab.sweep(scenario | edit, out=tmp_path, report=False)
    assert len(replays) == 2
    pd.testing.assert_frame_equal(edited.reversals, simlab.sweep(scenario | edit).reversals)


def test_an_edit_of_a_strategy_plays_the_reversals_again(tmp_path):
    for month in 2, 3:
        plugin = tmp_path / "mine.py"
        plugin.write_text(
            "from simlab.games import fashion\n"
            f"@fashion.lock\ndef mine(view):\n    return view.month >= {month}\n"
        )
        own = {"plugins": [str(plugin)], "hero": {"name": "casual", "lock": "mine"}}
        results = simlab.sweep(TABLE | recording(30) | own, out=tmp_path / "out", report=False)
        assert set(results.reversals.query("role == 'hero' and locked")["month"]) == {month}


def test_saved_reversals_take_the_labels_of_the_new_run(tmp_path, replays):
    for label in "early", "eager":
        lineup = [SECOND | {"label": label}, "casual"]
        scenario = {"game": "fashion", "lineup": lineup} | recording(10)
        results = simlab.sweep(scenario, out=tmp_path, report=False)
        assert set(results.reversals["role"]) == {label, "casual"}
    assert replays == [10]
