"""Exact answers for Miss Magix, by dynamic programming.

Every scenario is checked against this module, so it leaves its heavy parts until they are used.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

from simlab.games.miss_magix import equilibrium, strategies
from simlab.games.miss_magix.options import Rules
from simlab.kit.strategy import Strategy
from simlab.plan import Cell, Plan

if TYPE_CHECKING:
    import pandas as pd


def check_seat(strategy: Strategy, rules: Rules, players: int) -> None:
    """Refuse a strategy that cannot play at this table."""
    if strategy is strategies.nash:
        equilibrium.check(rules, players)


def check(cell: Cell) -> None:
    """Refuse, without solving anything, a cell that has no exact answer."""
    from simlab.games.miss_magix.exact.evaluation import check_cell

    check_cell(cell)


def table_names(plan: Plan) -> list[str]:
    """All that `tables` may give."""
    players = {cell.players for cell in plan.cells if cell.exact}
    if 2 in players:
        return ["exact", "perfect_play"]
    return ["exact"] if players else []


def tables(plan: Plan, progress: Callable[[str], None]) -> dict[str, "pd.DataFrame"]:
    from simlab.games.miss_magix.exact.frames import build_tables

    return build_tables(plan, progress)
