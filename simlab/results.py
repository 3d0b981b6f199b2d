"""What `simlab.sweep` and `simlab.load` return."""

import difflib
import html
import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from simlab.analysis.cell_lookup import cell_index
from simlab.analysis.comparisons import Batches, Difference, Shares, difference
from simlab.errors import InputError, ResultsError
from simlab.files import write_atomically
from simlab.plan import Plan
from simlab.store import plan_file
from simlab.store.manifest import FORMAT

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from simlab.report.outline import Outline
    from simlab.report.study import Study

_SHOWN_ROWS = 12
# File names that promise another format than HTML, and how to get that.
_OTHER_FORMATS = {
    "pdf ps": "Print the page from a browser, or save one of results.figures",
    "png jpg jpeg gif webp tif tiff svg eps": "For a picture, save one of results.figures",
    "xlsx xls ods csv tsv parquet json xml yaml yml": "For numbers, save a table such as "
    "results.win_rates with pandas",
    "doc docx odt rtf ppt pptx md rst tex txt ipynb": "For its text, take results.findings",
}
# What a scenario must say to get each optional table.
_GATHERED_BY = {
    "games": "`record: 10000`",
    "decisions": "`record: {games: 10000, decisions: true}`",
    "reversals": "`record: {games: 10000, reversals: true}`, in Fashion",
    "exact": "`exact: true`",
    "perfect_play": "`exact: true` and two players",
    "measures": "a game that declares a `measure`",
    "exams": "an `expert`",
    "worth": "`worth:` and the name of a decision",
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
        if name.startswith("_") or name == "tables":
            raise AttributeError(name)
        if name not in self.tables:
            raise AttributeError(self._why_missing(name))
        return self.tables[name]

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle the plan as it is stored, without code, so that any process can read it."""
        return _unpickled, (plan_file.encode(self._plan), self.tables, self.manifest, self.partial)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    @property
    def findings(self) -> list[str]:
        """The sentences that the report opens with, its one answer first."""
        return self._outline().findings

    @cached_property
    def figures(self) -> "dict[str, Figure]":
        """The report's figures by name, each with its title and legend."""
        from simlab.report.figures import figures_of

        return figures_of(self._outline())

    def compare(
        self,
        cell_a: int | Mapping[str, object],
        cell_b: int | Mapping[str, object],
        role: str | None = None,
        role_b: str | None = None,
        *,
        other: "Results | None" = None,
        measure: str = "win_share",
    ) -> Difference:
        """A figure of one cell minus that of another, paired by deal.

        Args:
            cell_a, cell_b: A number, or some axes' values: `{"hero": "greedy", "players": 3}`.
            role: Whose figure; by default each cell's first role, which is the hero if it has one.
            role_b: Another role for the second cell.
            other: The run that the second cell belongs to, if not this one.
            measure: `win_share`, `mean_score`, `tie_rate`, `seat_advantage`, `mean_rounds`,
                `comeback_rate`, `skill_edge`, or a measure of the game's own.
        """
        if not isinstance(other, Results | None):
            raise InputError(f"other must be Results, as simlab.load gives them, not {other!r}")
        first = self._figure(measure, cell_a, role)
        second = (other or self)._figure(measure, cell_b, role if role_b is None else role_b)
        return difference(first, second, measure)

    def _figure(self, measure: str, cell: object, role: str | None) -> Shares:
        index = cell_index(self._plan, cell)
        if "batches" not in self.tables:
            raise ResultsError("this run was interrupted before it had played any cell")
        own = {name: t[t["cell"] == index] for name, t in self.tables.items() if "batch" in t}
        return Batches(own | {"cells": self.cells}).of(measure, index, role)

    def _study(self) -> "Study":
        from simlab.report.study import Study

        return Study(self._plan, self.tables)

    def _outline(self) -> "Outline":
        from simlab.report.outline import outline

        return outline(self._study(), self.partial)

    def report(self, path: str | os.PathLike[str]) -> Path:
        """Write the report, one HTML file that needs no other."""
        from simlab.report.page import render

        target = Path(path).expanduser()
        if target.is_dir():
            raise ResultsError(
                f"{target} is a folder; name a file, such as {target / 'report.html'}"
            )
        for formats, instead in _OTHER_FORMATS.items():
            if target.suffix[1:].lower() in formats.split():
                raise InputError(
                    f"the report is HTML, so it cannot be {target.name}; name it "
                    f"{target.stem}.html. {instead}."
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
        played = "1 game" if games == 1 else f"{games:,} games"
        where = "1 cell" if cells == 1 else f"{cells:,} cells"
        summary = f"{self._plan.game.title}, {played} in {where}"
        return f"{summary} (partial)" if self.partial else summary

    def _why_missing(self, name: str) -> str:
        problem = f"this run of {self._plan.game.title} has no table {name!r}"
        if self.partial:
            problem += " (it was interrupted, and running it again goes on)"
        if name in _GATHERED_BY:
            return f"{problem}; a scenario gathers it with {_GATHERED_BY[name]}"
        nearest = difflib.get_close_matches(name, self.tables, n=1)
        hint = f"did you mean {nearest[0]!r}? It" if nearest else "it"
        return f"{problem}; {hint} has {', '.join(self.tables)}"


def _unpickled(
    plan: bytes, tables: dict[str, pd.DataFrame], manifest: dict[str, Any], partial: bool
) -> Results:
    import simlab.games  # noqa: F401 (registers the built-in games)

    # The plan was just encoded, so it never has the layout of format 1. Its tables may be old.
    stored = {"format": max(manifest.get("format", FORMAT), 2)}
    return Results(plan_file.decode(plan, stored), tables, manifest, partial)
