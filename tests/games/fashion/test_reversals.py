"""Locking now against waiting: the table `reversals`, and its section of the report."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import simlab
from simlab.games.fashion.sections.waiting import worth
from tests.report.runs import MAGIX, played, sections_of, tables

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


def test_the_table_is_stored_and_the_same_as_python(tmp_path):
    results = played(TABLE | recording(4), out=tmp_path, report=False, compiled=False)
    pd.testing.assert_frame_equal(simlab.load(tmp_path).reversals, results.reversals)
    pd.testing.assert_frame_equal(played(TABLE | recording(4)).reversals, results.reversals)
    assert "too few" in sections_of(results)["waiting"].answer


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


def test_the_report_gives_the_heros_gains_and_verdicts():
    results = by_month()
    # Locking is made to win in month 2 on a lead, and to lose otherwise.
    rows = results.reversals.query("hero_lock_month == 3")
    rows = pd.concat([rows] * 9)
    good = (rows["month"] > 1) & (rows["lead"] > 1) & (rows["role"] == "hero")
    rows = rows.assign(locking=good * 0.5, waiting=0.25)
    changed = simlab.Results(results._plan, results.tables | {"reversals": rows}, {})
    section = sections_of(changed)["waiting"]
    assert "lock only from month 2, at 2 or more" in section.answer
    chosen = rows.query("locked and role == 'hero'")
    assert f"{100 * (chosen['locking'] - 0.25).mean():+.1f} ±".replace("-", "−") in section.body[-1]
    for row in tables(section)[0].rows:
        later = "wait\n−25.0" if row["Your lead"] == "0 or 1" else "LOCK\n+25.0"
        assert row["Month 1"] in ("", "wait\n−25.0 ±0.0")
        assert row["Month 2 to 3"] in ("", f"{later} ±0.0")


def test_copies_of_a_deals_positions_do_not_narrow_the_interval():
    wins = np.random.default_rng(1).integers(0, 2, 6400)
    once = pd.DataFrame({"month": 1, "deal": range(6400), "locking": wins, "waiting": 0})
    margins = [worth(found, ["month"])["margin"][0] for found in (once, pd.concat([once] * 9))]
    assert margins[0] == pytest.approx(margins[1])
    assert margins[0] == pytest.approx(1.96 * 0.5 / 80, rel=0.3)


def test_luck_alone_rarely_gives_a_verdict():
    generator, size = np.random.default_rng(2), 20 * 640
    places = {"month": np.arange(size) // 640, "deal": np.arange(size), "waiting": 0.5}
    found = (
        worth(pd.DataFrame(places | {"locking": generator.integers(0, 2, size)}), ["month"])
        for _ in range(40)
    )
    # Without the allowance for 20 figures, about 26 tables would have one. With it, 2 ± 1.4.
    assert sum(figures["side"].any() for figures in found) <= 7
