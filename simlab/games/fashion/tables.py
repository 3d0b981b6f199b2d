"""The tables that only Fashion has."""

from simlab.analysis.frames import Columns, Tabulator, numbered
from simlab.analysis.intervals import rate_interval, ratio
from simlab.analysis.sums import Sums
from simlab.engine.block import WHOLE_WIN


def locks(sums: Sums) -> Columns:
    locked, deals = sums.lanes("role_locks"), sums.lanes("role_deals")[:, :, None]
    how_often = rate_interval(locked, sums.lanes("role_seats")[:, :, None], deals)
    won = rate_interval(sums.lanes("role_lock_share") / WHOLE_WIN, locked, deals)
    return {
        "role": sums.roles[..., None],
        "strategy": sums.strategies[..., None],
        "month": numbered(locked.shape[2]),
        "locks": sums.total("role_locks"),
        **how_often.columns("lock_rate", "lock"),
        **won.columns("win_share"),
        "mean_score": ratio(sums.lanes("role_lock_score").sum(-1), locked.sum(-1)),
    }


def leaders(sums: Sums) -> Columns:
    alone = sums.lanes("sole_leaders")
    on_top = rate_interval(sums.lanes("leaders_on_top"), alone, sums.lanes("deals")[:, None])
    return {
        "month": numbered(alone.shape[1]),
        "sole_leaders": sums.total("sole_leaders"),
        "sole_leader_rate": alone.sum(-1) / sums.lanes("games").sum(-1, keepdims=True),
        **on_top.columns("on_top_rate"),
    }


TABLES: dict[str, Tabulator] = {"locks": locks, "leaders": leaders}
