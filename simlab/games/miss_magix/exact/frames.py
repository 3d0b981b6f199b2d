"""The tables of exact answers."""

import contextlib

import pandas as pd

from simlab.analysis.frames import with_cells
from simlab.errors import InputError
from simlab.games.miss_magix.equilibrium import OnProgress
from simlab.games.miss_magix.exact.evaluation import ShareSolver, check_cell
from simlab.games.miss_magix.exact.habits import habits
from simlab.games.miss_magix.exact.size import count_positions
from simlab.games.miss_magix.options import Rules
from simlab.plan import Cell, Plan


def build_tables(plan: Plan, progress: OnProgress) -> dict[str, pd.DataFrame]:
    cells = [cell for cell in plan.cells if cell.exact]
    for cell in cells:
        check_cell(cell)
    # Cells with the same rules go together, to share the numbering of their positions.
    games: dict[tuple[Rules, int], list[Cell]] = {}
    for cell in cells:
        games.setdefault((cell.rules, cell.players), []).append(cell)

    evaluator, perfect = ShareSolver(), []
    rows: list[dict[str, float]] = []
    for (rules, players), alike in games.items():
        for cell in alike:
            told = _within(progress, f"cell {len(rows) + 1} of {len(cells)}")
            rows.append(_exact_row(cell, evaluator, told))
        # Rules under which `nash` is too large to keep still have their exact answers.
        with contextlib.suppress(InputError):
            if players == 2 and count_positions(rules, players):
                perfect.append(habits(rules, progress).assign(cell=alike[0].index))
    tables = {"exact": pd.DataFrame(rows)} if rows else {}
    if perfect:
        tables["perfect_play"] = pd.concat(perfect, ignore_index=True)
    return {name: with_cells(plan, table) for name, table in tables.items()}


def _within(progress: OnProgress, place: str) -> OnProgress:
    return lambda detail: progress(f"{place}: {detail}")


def _exact_row(cell: Cell, evaluator: ShareSolver, progress: OnProgress) -> dict[str, float]:
    match = cell.fixtures[0].match
    shares = evaluator.shares(match, progress)
    return {
        "cell": cell.index,
        "hero_win_share": shares.hero,
        "best_reply_share": shares.best_reply,
        "positions": count_positions(cell.rules, cell.players),
    }
