"""What `simlab.sweep` and `simlab.load` return."""

import difflib
import html
import numbers
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from simlab.analysis.comparisons import Difference, difference
from simlab.errors import InputError, ResultsError
from simlab.files import write_atomically
from simlab.plan import Plan

_SHOWN_ROWS = 12
# What a scenario must say to get each optional table.
_GATHERED_BY = {
    "games": "`record: 10000`",
    "exact": "`exact: true`",
    "perfect_play": "`exact: true` and two players",
    "balance": "`balance: true`",
    "payoffs": "a `tournament`",
    "rankings": "a `tournament`",
    "tournaments": "a `tournament`",
}


class Results:
    """A run's tables, each an attribute: `results.win_rates`, `results.seats` and so on."""

    def __init__(
        self,
        plan: Plan,
        tables: Mapping[str, pd.DataFrame],
        manifest: Mapping[str, Any],
        partial: bool = False,
    ) -> None:
        self._plan = plan
        self.tables = dict(tables)
        self.manifest = dict(manifest)
        self.partial = partial

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name.startswith("_") or name == "tables":  # copy and pickle ask before __init__ has run
            raise AttributeError(name)
        if name not in self.tables:
            raise AttributeError(self._why_missing(name))
        return self.tables[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    @property
    def findings(self) -> list[str]:
        """The sentences that the report opens with."""
        from simlab.report import findings

        return findings(self._plan, self.tables)

    def compare(
        self, cell_a: int, cell_b: int, role: str | None = None, role_b: str | None = None
    ) -> Difference:
        """A role's win share in one cell minus that in another, paired by deal.

        Without `role`, each cell's first role is taken: the hero, if there is one.
        `role_b` names another role for the second cell.
        """
        last = len(self._plan.cells) - 1
        for cell in cell_a, cell_b:
            whole = isinstance(cell, numbers.Real) and not isinstance(cell, bool) and cell % 1 == 0
            if not (whole and 0 <= cell <= last):
                raise InputError(f"there is no cell {cell!r}: cells are numbered from 0 to {last}")
        if "batches" not in self.tables:
            raise ResultsError("this run was interrupted before it had played any cell")
        return difference(self.batches, cell_a, cell_b, role, role_b)

    def report(self, path: str | os.PathLike[str]) -> Path:
        """Write the report, one HTML file that needs no other."""
        from simlab.report import render

        target = Path(path).expanduser()
        if target.is_dir():
            raise ResultsError(
                f"{target} is a folder; name a file, such as {target / 'report.html'}"
            )
        page = render(self._plan, self.tables, self.manifest, self.partial)
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(target, page.encode())
        except OSError as error:
            raise ResultsError(f"cannot write {target}: {error.strerror}") from error
        return target

    def __repr__(self) -> str:
        return f"<Results {self._plan.name!r}: {self._summary()}; tables: {', '.join(self.tables)}>"

    def _repr_html_(self) -> str:
        names = ", ".join(f"<code>{html.escape(name)}</code>" for name in self.tables)
        title = f"<strong>{html.escape(self._plan.name)}</strong>: {html.escape(self._summary())}"
        shares = ""
        if "win_rates" in self.tables:
            shares = self.win_rates.to_html(
                index=False, max_rows=_SHOWN_ROWS, float_format="{:.4g}".format, na_rep=""
            )
        # Jupyter would otherwise typeset $...$ in a label.
        plain = "tex2jax_ignore mathjax_ignore"
        return f'<div class="{plain}"><p>{title}</p>{shares}<p>Tables: {names}</p></div>'

    def _summary(self) -> str:
        cells, games = len(self._plan.cells), self.cells["games"].sum()
        played = f"{games:,} game{'s' * int(games != 1)} in {cells:,} cell{'s' * (cells != 1)}"
        return f"{self._plan.game.title}, {played}{' (partial)' * self.partial}"

    def _why_missing(self, name: str) -> str:
        problem = f"this run of {self._plan.game.title} has no table {name!r}"
        if self.partial:
            problem += " (it was interrupted, and running it again goes on)"
        if name in _GATHERED_BY:
            return f"{problem}; a scenario gathers it with {_GATHERED_BY[name]}"
        nearest = difflib.get_close_matches(name, self.tables, n=1)
        hint = f"did you mean {nearest[0]!r}? It" if nearest else "it"
        return f"{problem}; {hint} has {', '.join(self.tables)}"
