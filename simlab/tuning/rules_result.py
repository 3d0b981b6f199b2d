"""What a search of rule options found, and how that reads."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from simlab.report import words
from simlab.scenario.choices import as_typed
from simlab.terminal.output import wrap
from simlab.tuning.candidates import as_yaml

_MOST_ROWS = 24  # of what was tried


@dataclass(frozen=True, repr=False)
class RuleTuning:
    """The rule options that came nearest to the target."""

    parameters: dict[str, float]  # by path
    rules: dict[str, object]  # as a scenario's `rules`
    measure: str
    target: float
    result: pd.DataFrame  # by cell: the winner's measure, on deals that the search never played
    tried: pd.DataFrame  # the same for every candidate, on the search's deals
    win_rates: pd.DataFrame  # the winner's, as in a sweep
    exams: pd.DataFrame | None  # of the winner's experts
    _whose: str  # the role whose measure it is, if roles differ in it
    _games: int
    _is_rate: bool
    _is_scored: bool
    _at_an_end: list[str]  # the paths whose value is at an end of its range

    @property
    def is_in_range(self) -> bool:
        """False if, in some cell, the winner clearly misses and no try got past the target."""
        return not (self._is_always("above") | self._is_always("below")).any()

    def _is_always(self, side: str) -> pd.Series:
        """For each cell, whether every setting tried stays on this side of the target."""
        figures = self.tried.groupby("cell")["value"]
        if side == "above":
            return (self.result["ci_low"] > self.target) & (figures.min() > self.target)
        return (self.result["ci_high"] < self.target) & (figures.max() < self.target)

    @property
    def verdict(self) -> str:
        if self.exams is not None and not self.exams["passed"].all():
            return self._withheld(self.exams[~self.exams["passed"]])
        settings = words.listing(f"{path} {as_typed(v)}" for path, v in self.parameters.items())
        figures, target = self.result, self._figure(self.target)
        found = words.span(figures["value"], self._figure)
        found = self._with_interval(figures.iloc[0]) if len(figures) == 1 else found
        whose = f" of “{self._whose}”" if self._whose else ""
        nearest = f"With {settings}, {self.measure}{whose} is {found}."
        count = words.count(len(self.tried) // len(figures), "setting")
        if not self.is_in_range and self._is_rate and self.target in (0, 1):
            end = "most" if self.target else "least"
            return f"{nearest} That is the {end} of the {count} tried; none reaches {target}."
        if not self.is_in_range:
            side = "above" if self._is_always("above").any() else "below"
            where = "" if self._is_always(side).all() else " in some cells"
            return (
                f"The target of {target} is out of the range: {self.measure} stays {side} it"
                f"{where} in the {count} tried. {nearest}"
            )
        if ((figures["ci_low"] <= self.target) & (self.target <= figures["ci_high"])).all():
            return f"{nearest} That meets the target of {target}, as far as these games can tell."
        return f"{nearest} Of the settings tried, that comes nearest to the target of {target}."

    def _withheld(self, failures: pd.DataFrame) -> str:
        worst = failures.loc[failures["gain"].idxmax()]
        gain = words.number(worst["gain"]) if self._is_scored else words.points(worst["gain"])
        return (
            f"No verdict: under the nearest rules the expert failed its exam, as "
            f"{worst['challenger']} gains {gain} in seat {worst['seat']}. Give it a `base`, more "
            "`training`, or `features`."
        )

    def lines(self) -> list[str]:
        lines = wrap(self.verdict)
        if self._at_an_end and not self.is_in_range:
            paths = ", ".join(self._at_an_end)
            lines += wrap(f"At the end of its range, so a wider one may do better: {paths}.")
        if self.exams is not None and self.exams["passed"].all():
            lines.append("The expert passed its exam under these rules.")
        fresh = f"In {self._games:,} fresh games for each cell, which the search never played:"
        lines += ["", fresh, "", *self._table(self.result.assign(**self.parameters))]
        nearest = (self.tried["value"] - self.target).abs().nsmallest(_MOST_ROWS).index
        heading = (
            "What the search tried" if len(nearest) == len(self.tried) else "Its nearest tries"
        )
        lines += ["", f"{heading}:", "", *self._table(self.tried.loc[sorted(nearest)])]
        return [*lines, "", "To paste into a scenario:", "", *as_yaml("rules", self.rules)]

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def _table(self, figures: pd.DataFrame) -> list[str]:
        names = [*self.result.columns[1:-3], *self.parameters]
        rows = [
            [*(as_typed(row[name]) for name in names), self._with_interval(row)]
            for row in figures.to_dict("records")
        ]
        return words.columns([[*names, f"{self.measure} (95%)"], *rows])

    def _figure(self, value: float) -> str:
        return words.percent(value) if self._is_rate else words.number(value)

    def _with_interval(self, row: Mapping[str, float]) -> str:
        write = words.share if self._is_rate else words.mean
        return write(row["value"], row["ci_low"], row["ci_high"])
