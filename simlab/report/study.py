"""A run as the sections of a report see it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from simlab.plan import Cell, Plan
from simlab.report import words
from simlab.report.panels import is_numeric


@dataclass(frozen=True, eq=False)
class Study:
    """Some or all of a run's cells. Those that have no games yet are left out."""

    plan: Plan
    tables: Mapping[str, pd.DataFrame]
    cells: tuple[Cell, ...]

    @classmethod
    def of(cls, plan: Plan, tables: Mapping[str, pd.DataFrame]) -> "Study":
        played = tables.get("cells", pd.DataFrame())
        indices = played["cell"][played["games"] > 0] if len(played) else ()
        return cls(plan, tables, tuple(plan.cells[index] for index in indices))

    def only(self, cells: Iterable[Cell]) -> "Study":
        return Study(self.plan, self.tables, tuple(cells))

    @cached_property
    def grids(self) -> list["Study"]:
        """One study for each grid of the sweep."""
        by_grid: dict[int, list[Cell]] = {}
        for cell in self.cells:
            by_grid.setdefault(cell.grid, []).append(cell)
        return [self] if len(by_grid) == 1 else [self.only(cells) for cells in by_grid.values()]

    def table(self, name: str) -> pd.DataFrame:
        """These cells' rows of a table, with the `fair` share. Empty if there is no such table."""
        if name not in self.tables:
            return pd.DataFrame()
        rows = self.tables[name]
        rows = rows[rows["cell"].isin(self._indices)]
        return rows.assign(fair=1 / rows["players"].astype(float))

    @cached_property
    def _indices(self) -> list[int]:
        return [cell.index for cell in self.cells]

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The `cells` table."""
        return self.table("cells")

    @cached_property
    def heroes(self) -> pd.DataFrame:
        """The hero's rows of `win_rates`, with its `rivals` by name."""
        rivals = {c.index: c.entrants[1].label for c in self.cells if c.seating == "hero"}
        rows = self.table("win_rates")
        rows = rows[(rows["role"] == "hero") & rows["cell"].isin(rivals)]
        return rows.assign(rivals=rows["cell"].map(rivals))

    @cached_property
    def axes(self) -> list[str]:
        """The columns of the axes that vary among these cells, in the order written."""
        return [c for c in self.plan.columns if self.frame[c].nunique(dropna=False) > 1]

    @cached_property
    def hero_axes(self) -> list[str]:
        """Those that change the hero's strategy."""
        return [axis for axis in self.axes if axis.partition("_")[0] == "hero"]

    @cached_property
    def seat_axes(self) -> list[str]:
        """Those that change who sits at the table."""
        seats = "players", "hero", "field", "lineup", "tournament"
        return [axis for axis in self.axes if axis.partition("_")[0] in seats]

    def is_numeric(self, column: str) -> bool:
        values = self.frame[column]
        return is_numeric(values) and bool(values.notna().all())

    def describe(self, cell: int, without: Iterable[str] = ()) -> str:
        """What sets a cell apart from the others: 3 players, die 3:2:1."""
        values = self.plan.cells[cell].values
        return words.settings({axis: values[axis] for axis in self.axes if axis not in without})

    @property
    def players(self) -> str:
        """3 players; 2 to 4 players."""
        return words.runs({cell.players for cell in self.cells}, "or") + " players"

    def names(self, entrant: int) -> list[str]:
        """The labels of the heroes (0) or of their rivals (1)."""
        return list(dict.fromkeys(cell.entrants[entrant].label for cell in self.cells))

    def seated(self, cell: int) -> str:
        """Who plays in a cell: greedy against random."""
        seating, entrants = self.plan.cells[cell].seating, self.plan.cells[cell].entrants
        labels = [entrant.label for entrant in entrants]
        if len(set(labels)) == 1:
            return f"all playing {labels[0]}"
        if seating == "hero":
            return " against ".join(labels)
        return "line-ups of " * (seating == "tournament") + words.listing(labels)

    def introduce(self, cell: int) -> str:
        """All that a figure from one cell rests on: 3 players, greedy against random, die 3:2:1."""
        chosen = self.plan.cells[cell]
        parts = f"{chosen.players} players", self.seated(cell), self.describe(cell, self.seat_axes)
        return ", ".join(filter(None, parts))

    def rule_values(self, option: str) -> list[Any]:
        """The values that a rule option takes."""
        return list(dict.fromkeys(getattr(cell.rules, option) for cell in self.cells))
