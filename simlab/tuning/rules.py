"""Searches rule options for a target, one option at a time, on a grid that grows finer.

A candidate may need its own compiling and training, so few are played, and all on the same deals.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from simlab.analysis.comparisons import MEASURE, MEASURES, RATES, Batches
from simlab.analysis.exams import exams_table, has_exams
from simlab.analysis.frames import with_cells
from simlab.errors import InputError
from simlab.inputs.names import one_of
from simlab.inputs.problems import Invalid, invalid, under
from simlab.learn.neighbours import Neighbours
from simlab.plan import Plan
from simlab.scenario.paths import put_rule
from simlab.scenario.ranges import Goal, Range
from simlab.scenario.settings import MOST_GAMES
from simlab.tuning.candidates import FINAL_ROUND, CandidateRunner, Values, typeable
from simlab.tuning.rules_result import RuleTuning

_GRID, _FINALISTS, _LINES_FOR_AN_OPTION = 9, 3, 4
_NEED_BALANCE = "comeback_rate", "skill_edge"


class _Line(NamedTuple):
    """The settings that differ in one option: the values of those before it, and after it."""

    before: Values
    after: Values


class RuleSearch:
    def __init__(self, runner: CandidateRunner, ranges: list[Range], goal: Goal) -> None:
        runner.refuse_axes("game", *(".".join(["rules", *span.keys]) for span in ranges))
        self._runner, self._ranges, self._target = runner, ranges, goal.target
        self._cells = len(runner.plan.cells)
        try:
            self._measure, self._is_rate = under("tune", under, "goal", _checked, goal, runner.plan)
            self._start = tuple(min(max(s.start, s.least), s.most) for s in ranges)
            self._refuse_axes_that_replace_values()
        except Invalid as error:
            raise runner.scenario.document.error(error.problems) from None
        self._tried: dict[Values, np.ndarray] = {}  # by cell, a figure and its interval
        self._experts = Neighbours(runner.teach, runner.plan.cells[0].rules)
        runner.teach = self._experts.teach

    def _refuse_axes_that_replace_values(self) -> None:
        for span in self._ranges:
            for axis in (axis for grid in self._runner.plan.grids for axis in grid):
                is_above = ".".join(["rules", *span.keys]).startswith(f"{axis.path}.")
                if is_above and (
                    axis.path != "rules" or any(span.keys[0] in str(v) for v in axis.values)
                ):
                    raise invalid(
                        f"would replace the {span.path} that is tuned.", "sweep", axis.path
                    )

    def run(self) -> RuleTuning:
        runner = self._runner
        runner.total = runner.size(_FINALISTS * FINAL_ROUND * runner.games + runner.final_games)
        searched: set[_Line] = set()
        for _ in range(_LINES_FOR_AN_OPTION * len(self._ranges)):
            lines = (
                (_Line(start[:place], start[place + 1 :]), start[place])
                for start in self._nearest_on_each_side()
                for place in range(len(self._ranges))
            )
            if not (due := next((each for each in lines if each[0] not in searched), None)):
                break
            searched.add(due[0])
            self._search_along(*due)
        # The nearest is partly lucky, so the nearest few meet once more, on new deals.
        finalists = self._by_nearness(self._tried)[:_FINALISTS]
        games = min(FINAL_ROUND * runner.games, MOST_GAMES)
        figures = self._figures(finalists, runner.seed_for("final"), games, "Final round")
        return self._measured(self._by_nearness(figures)[0])

    def _nearest_on_each_side(self) -> list[Values]:
        """One option may overshoot the target by as much as another can take back."""
        nearest: dict[float, Values] = {}
        for values in self._by_nearness(self._tried):
            nearest.setdefault(self._side_of(values), values)
        return list(nearest.values()) or [self._start]

    def _side_of(self, values: Values) -> float:
        figures = self._tried[values][:, 0]
        return np.sign((figures.min() + figures.max()) / 2 - self._target)

    def _search_along(self, line: _Line, start: float) -> None:
        place, played = len(line.before), list[Values]()
        span = self._ranges[place]
        values = {start, *_grid(span, span.least, span.most)}
        while True:
            wanted = [(*line.before, value, *line.after) for value in sorted(values)]
            new = [each for each in wanted if each not in played and self._is_allowed(each)]
            if not new:
                return
            self._try(new)
            played = sorted(played + new)
            low, high = self._around_the_target(played)
            values = _grid(span, low[place], high[place])

    def _around_the_target(self, line: list[Values]) -> tuple[Values, Values]:
        """Returns two neighbours that straddle the target, or else the nearest's neighbours."""
        ranked, side = self._by_nearness({each: self._tried[each] for each in line}), self._side_of
        if crossings := [(a, b) for a, b in pairwise(line) if side(a) * side(b) < 0]:
            return min(crossings, key=lambda pair: min(map(ranked.index, pair)))
        at = line.index(ranked[0])
        return line[max(at - 1, 0)], line[min(at + 1, len(line) - 1)]

    def _by_nearness(self, figures: dict[Values, np.ndarray]) -> list[Values]:
        """Sorts settings by their worst cell's distance from the target, then by least change."""

        def distance(values: Values) -> tuple[float, float]:
            changes = zip(values, self._ranges, strict=True)
            change = math.fsum(abs(value - s.start) / (s.most - s.least) for value, s in changes)
            return np.abs(figures[values][:, 0] - self._target).max(), change

        return sorted(figures, key=distance)

    def _is_allowed(self, values: Values) -> bool:
        """The rules may refuse some values, or some of them together."""
        try:
            self._plan_for(values, 0, 1)
        except InputError:
            if values == self._start:
                raise
            return False
        return True

    def _try(self, candidates: list[Values]) -> None:
        runner = self._runner
        if new := [each for each in candidates if each not in self._tried]:
            runner.total += len(new) * runner.size(runner.games)
            activity = f"Settings {len(self._tried) + 1} to {len(self._tried) + len(new)}"
            self._tried |= self._figures(new, runner.seed_for("search"), runner.games, activity)

    def _figures(
        self, candidates: list[Values], seed: int, games: int, activity: str
    ) -> dict[Values, np.ndarray]:
        plan = self._runner.trained([self._plan_for(each, seed, games) for each in candidates])
        tables = self._runner.play(plan, activity)
        if self._measure == "comeback_rate":
            self._refuse_without_comebacks(candidates, tables["cell_batches"])
        figures = self._figures_in(tables)
        return dict(zip(candidates, figures.reshape(-1, self._cells, 3), strict=True))

    def _refuse_without_comebacks(self, candidates: list[Values], sums: pd.DataFrame) -> None:
        for cell in sums["cell"][sums["comebacks"].isna()]:
            values = zip(self._ranges, candidates[cell // self._cells], strict=True)
            setting = " and ".join(f"{span.path} {value}" for span, value in values)
            problem = "nobody is ever behind at half time, so there is no comeback_rate"
            raise InputError(f"With {setting}, {problem}. Narrow the range.")

    def _figures_in(self, tables: dict[str, pd.DataFrame]) -> np.ndarray:
        batches = Batches(tables)
        return np.array([batches.estimate(self._measure, cell) for cell in tables["cells"]["cell"]])

    def _rules_with(self, values: Values) -> object:
        scenario = self._runner.scenario
        rules = scenario.document.data.get("rules")
        for span, value in zip(self._ranges, values, strict=True):
            rules = put_rule(rules, span.keys, value, scenario.game.rules)
        return rules

    def _plan_for(self, values: Values, seed: int, games: int) -> Plan:
        rules, balance = self._rules_with(values), self._measure in _NEED_BALANCE
        return self._runner.plan_with(rules=rules, seed=seed, games=games, balance=balance)

    def _whose(self, tables: dict[str, pd.DataFrame]) -> str:
        """Without a hero, a player's measure is that of the first strategy."""
        per_seat = self._runner.plan.game.measures.get(self._measure.removeprefix(MEASURE))
        is_a_players = per_seat or self._measure in ("win_share", "mean_score")
        roles = tables["win_rates"]["role"]
        has_no_hero = self._runner.plan.cells[0].seating != "hero"
        return roles.iloc[0] if is_a_players and has_no_hero and roles.nunique() > 1 else ""

    def _measured(self, winner: Values) -> RuleTuning:
        runner, self._experts.examines = self._runner, True
        plan = runner.trained([self._plan_for(winner, runner.plan.seed, runner.final_games)])
        tables = runner.play(plan, "Measuring the winner")
        columns = ["value", "ci_low", "ci_high"]
        figures = dict(zip(columns, self._figures_in(tables).T, strict=True))
        result = with_cells(plan, {"cell": np.arange(self._cells)} | figures)
        paths = [span.path for span in self._ranges]
        tried = [
            result.assign(**dict(zip(paths + columns, [*each, *self._tried[each].T], strict=True)))
            for each in sorted(self._tried)
        ]
        rules = runner.scenario.game.rules.read(self._rules_with(winner))
        ends = [s.path for s, v in zip(self._ranges, winner, strict=True) if v in (s.least, s.most)]
        return RuleTuning(
            parameters=dict(zip(paths, winner, strict=True)),
            rules=rules.model_dump(mode="json", exclude_unset=True),
            measure=self._measure,
            target=self._target,
            result=result,
            tried=pd.concat(tried, ignore_index=True)[[*result.columns[:-3], *paths, *columns]],
            win_rates=tables["win_rates"],
            exams=exams_table(plan) if has_exams(plan) else None,
            _whose=self._whose(tables),
            _games=runner.final_games,
            _is_rate=self._is_rate,
            _is_scored=plan.cells[0].is_scored,
            _at_an_end=ends,
        )


def _grid(span: Range, low: float, high: float) -> set[float]:
    points = np.linspace(low, high, _GRID).tolist()
    return {round(point) if span.is_whole else typeable(span, point) for point in points}


def _checked(goal: Goal, plan: Plan) -> tuple[str, bool]:
    """The measure's name, and whether it is a share of games."""
    own = [
        *plan.game.measures,
        *(MEASURE + name for name in plan.game.measures if name in MEASURES),
    ]
    measure = under("measure", one_of, goal.measure, [*MEASURES, *own], "measure")
    is_scored = any(cell.is_scored for cell in plan.cells)
    if measure == "win_share" and is_scored and plan.cells[0].players == 1:
        raise invalid("a lone player always wins. Aim at mean_score, or at a measure.", "measure")
    if measure in ("tie_rate", "seat_advantage") and any(len(c.sides) == 1 for c in plan.cells):
        raise invalid(f"there is no {measure} where nobody has a rival.", "measure")
    is_rate = measure in RATES and not (is_scored and measure in ("seat_advantage", "skill_edge"))
    if is_rate and not 0 <= goal.target <= 1:
        raise invalid(f"{measure} is a share from 0 to 1, so write a half as 0.5.", "target")
    return measure, is_rate
