"""The charts under "Who wins most?": bars, or lines or a grid along numeric axes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from simlab.plan import Axis, AxisValue, Cell
from simlab.report import words
from simlab.report.blocks import MOST_PANELS, MOST_SERIES, Chart
from simlab.report.contests import Contest, Entry, entry_labels
from simlab.report.study import Study, grouped

_IDLE = re.compile(r"games_asked|precision|record|(.*_)?seed")  # axes that change no table


def charts(study: Study, choices: list[Contest], lone: list[Entry], key: str) -> Iterator[Chart]:
    every = [entry for contest in choices for entry in contest.entries] + lone
    scored, best = every[0].scored, {entry for contest in choices for entry in contest.best}
    label = every[0].metric.name
    blank = Chart(key, words.capital(label), "bars", pd.DataFrame(), label, percent=not scored)
    by_case, drawn = grouped(every, lambda entry: entry.case), set()
    for grid, cells in grouped(study.cells, lambda cell: cell.grid).items():
        own = {e: cell for cell in cells for e in by_case.get(study.case_of[cell.index], ())}
        if own and (chart := _along_an_axis(study.plan.grids[grid], own, best, blank)):
            drawn |= set(own)
            yield chart
    left = [contest for contest in choices if not drawn >= set(contest.entries)]
    base = [contest for contest in left if contest.leader.case.rules == study.base_rules]
    caption = ""
    if base and len(left) > max(MOST_PANELS, len(base)):
        left, caption = base, "“The best at each table” has the other rules."
    if left:
        shared, panels = words.told_apart([contest.leader.setting for contest in left])
        rows = [
            entry.point(x=entry.name, series=entry.name, panel=panel, best=entry in best)
            for panel, contest in zip(panels, left, strict=True)
            for entry in contest.entries
            # Of those that a curve has shown, the highest is enough.
            if entry not in drawn or entry is next(e for e in contest.entries if e in drawn)
        ]
        title = words.commas(blank.title, shared)
        yield replace(blank, title=title, rows=pd.DataFrame(rows), caption=caption)
    if lone := [entry for entry in lone if entry not in drawn]:
        shared, labels = entry_labels(lone)
        rows = [e.point(x=x or e.name, series=e.name) for e, x in zip(lone, labels, strict=True)]
        yield replace(blank, title=words.commas(blank.title, shared), rows=pd.DataFrame(rows))


def _along_an_axis(
    grid: Sequence[Axis], cells: dict[Entry, Cell], best: set[Entry], blank: Chart
) -> Chart | None:
    """Lines along a numeric axis, or a grid of two long ones."""
    axes = {a.column: a.values for a in grid if a.values[1:] and not _IDLE.fullmatch(a.column)}
    numeric = [c for c, values in axes.items() if set(map(type, values)) <= {int, float}]
    numeric = [column for column in numeric if column != "players" and len(axes[column]) > 2]
    if not numeric:
        return None
    x = next((column for column in numeric if column.startswith(("hero", "lineup"))), numeric[0])
    rest = [column for column in axes if column not in (x, "players")]
    long = [column for column in numeric if column != x and len(axes[column]) > MOST_SERIES]
    by_name = len({entry.case for entry in cells}) < len(cells)
    series = [] if by_name else long[:1] or [c for c in rest if c.startswith("hero")] or rest[:1]
    is_grid = bool(long) and not by_name
    named = by_name or not (series or x.startswith(("hero", "lineup")))

    def told(cell: Cell, columns: Sequence[str]) -> str:
        return words.settings({column: cell.values[column] for column in columns})

    def line(entry: Entry, cell: Cell) -> AxisValue:
        return cell.values[long[0]] if is_grid else entry.name if named else told(cell, series)

    panels = [column for column in axes if column != x and column not in series]
    rows = [
        entry.point(x=cell.values[x], series=line(entry, cell), panel=told(cell, panels))
        | {"best": entry in best}
        for entry, cell in cells.items()
    ]
    return replace(
        blank,
        title=words.commas(f"{blank.title} by {words.axis_name(x)}", entry_labels(list(cells))[0]),
        kind="grid" if is_grid else "lines",
        rows=pd.DataFrame(rows),
        x_label=words.axis_name(x),
        series_label=words.axis_name(long[0]) if is_grid else "",
    )
