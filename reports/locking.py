"""What locking now is worth against waiting, among experts, as a table for findings.py."""

from typing import Any

import numpy as np
import pandas as pd

from simlab.analysis.intervals import critical_value, linearise, sum_of_squares
from simlab.games.fashion import Fashion
from simlab.games.fashion.reversal import positions
from simlab.kit.description import describe
from simlab.report import words
from simlab.report.blocks import Table
from simlab.scenario.library import Library
from simlab.scenario.players import read_player

BATCHES, GAMES, FEWEST = 64, 6000, 400  # games for each number of players; positions in a cell
# Each group's name, and the last number in it.
MONTHS = {"Month 1": 1, "2 to 3": 3, "4 to 5": 5, "6 to 8": 8}
LEADS = {"0 to 1": 1, "2": 2, "3": 3, "4 or more": np.inf}
UNLOCKED = {"0": 0, "1": 1, "2": 2, "3 or 4": 4}


def among_experts() -> pd.DataFrame:
    game = describe(Fashion)
    expert, last = read_player("expert", Library(game), game.rules()), max(MONTHS.values())
    return pd.concat(positions(expert, players, GAMES, last) for players in game.players)


def worth(found: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Locking less waiting, with a 95% interval. All the positions of a deal are in one batch."""
    found = found.assign(gain=found["locking"] - found["waiting"], batch=found["deal"] % BATCHES)
    gains = found.groupby([*by, "batch"], observed=True)["gain"]
    sums, counts = (each.unstack(fill_value=0) for each in (gains.sum(), gains.size()))
    value, errors = linearise(sums.to_numpy(), counts.to_numpy())
    margin = critical_value(np.count_nonzero(counts, axis=1)) * np.sqrt(sum_of_squares(errors))
    columns = {"value": value, "margin": margin, "positions": counts.sum(axis=1)}
    return pd.DataFrame(columns).reset_index()


def told(found: pd.DataFrame) -> tuple[str, Table, str]:
    """How to read the table, the table, and its method."""
    groups = {"unlocked": UNLOCKED, "lead": LEADS, "month": MONTHS}
    named = {
        column: pd.cut(found[column], [-1, *ends.values()], labels=list(ends))
        for column, ends in groups.items()
    }
    cells = worth(found.assign(**named), list(groups))
    rows = []
    for (unlocked, lead), row in cells[cells["positions"] >= FEWEST].groupby(
        ["unlocked", "lead"], observed=True
    ):
        texts = dict.fromkeys(MONTHS, "") | {cell.month: _text(cell) for cell in row.itertuples()}
        rows.append({"Rivals unlocked": unlocked, "Your lead": lead} | texts)
    reading = (
        "Count each free colour’s points plus the cards of it in your hand. Your lead is the "
        "highest count less the next. The table gives the percentage points of win share that "
        "locking now gains over waiting, for an expert among experts. The crib card’s rule was "
        "tuned against robust instead."
    )
    method = (
        f"These are {len(found):,} positions from games among experts, with "
        f"{words.runs(found['players'])} players taken together. Each was played out twice on the "
        "same cards: once locking the colour that the expert picks, and once waiting, after which "
        "the expert decides. Later months hold only players who had chosen to wait until then. "
        "± is a 95% interval that allows for the positions of one deal being alike, and “lock” or "
        f"“wait” stands where it leaves out 0. A cell with under {FEWEST} positions is empty."
    )
    return reading, Table("", rows), method


def _text(cell: Any) -> str:
    verdict = ("lock\n" if cell.value > 0 else "wait\n") * bool(abs(cell.value) > cell.margin)
    gain = "+" * (cell.value > 0) + words.points(cell.value).removesuffix(" points")
    return f"{verdict}{gain}\u00a0±{100 * cell.margin:.1f}"
