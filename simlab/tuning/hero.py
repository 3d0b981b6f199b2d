"""Searches the hero's parameters with CMA-ES, and measures the winner afresh."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from cmaes import CMA

from simlab.analysis.comparisons import differences
from simlab.errors import InputError
from simlab.plan import Plan
from simlab.report.words import columns
from simlab.scenario.choices import as_typed
from simlab.scenario.library import Library
from simlab.scenario.paths import put
from simlab.scenario.player_values import player_as_value
from simlab.scenario.ranges import Range, Tune
from simlab.scenario.settings import MOST_GAMES
from simlab.terminal.output import wrap
from simlab.tuning.candidates import FINAL_ROUND, CandidateRunner, Values, as_yaml, typeable

_FIRST_STEP = 0.25  # of each range
_NEAR_THE_END = 0.02  # of a range
_MOST_LEADERS = 6  # of the generations' leaders, in the final round


@dataclass(frozen=True, repr=False)
class Tuning:
    """The winner of a search. Every figure comes from deals that the search never played."""

    parameters: dict[str, float]  # by path
    strategy: str | dict[str, object]  # as a scenario's `hero`
    win_rates: pd.DataFrame  # for each cell, the winner beside the hero that the search began with
    _heading: str
    _at_limit: list[str]
    _sides: list[int]  # of each cell: its teams, or its players

    def lines(self) -> list[str]:
        lines = [*wrap(self._heading), "", *self._table(), "", *wrap(self._verdict())]
        if self._at_limit:
            paths = ", ".join(self._at_limit)
            lines += wrap(f"At the end of its range, so a wider one may do better: {paths}.")
        return [*lines, "", "To paste into a scenario:", "", *as_yaml("hero", self.strategy)]

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    @property
    def _by_score(self) -> bool:
        return "score_before" in self.win_rates

    def _table(self) -> list[str]:
        names = list(self.win_rates.loc[:, "players":"games"].columns[:-1])
        gain = "gain (95%)" if self._by_score else "gain in points (95%)"
        rows = [[*names, "before", "tuned", gain]]
        for row in self.win_rates.to_dict("records"):
            figures = _scores(row) if self._by_score else _shares(row)
            rows.append([*(as_typed(row[name]) for name in names), *figures])
        return columns(rows)

    def _verdict(self) -> str:
        rates = self.win_rates
        better, worse = (rates["gain_low"] > 0).sum(), (rates["gain_high"] < 0).sum()
        if not better and not worse:
            return "The tuned hero cannot be told apart from the one that the search began with."
        if len(rates) in (better, worse):
            everywhere = " in every cell" if len(rates) > 1 else ""
            return (
                f"The tuned hero is {'stronger' if better else 'weaker'} than before{everywhere}."
            )
        mixed = (
            f"The tuned hero is stronger than before in {better} of {len(rates)} cells and weaker "
            f"in {worse}. In its worst cell it"
        )
        if self._by_score:
            now, before = (rates[name].min() for name in ("mean_score", "score_before"))
            return f"{mixed} scores {now:,.3f} on average, against {before:,.3f}."
        now, before = ((rates[s] * self._sides).min() for s in ("win_share", "share_before"))
        if set(self._sides) == {1}:
            return f"{mixed} wins {now:.1%} of games, against {before:.1%}."
        return f"{mixed} wins {now:.3f} fair shares, against {before:.3f}."


def _shares(row: Mapping[str, float]) -> list[str]:
    gain, low, high = (100 * row[name] for name in ("gain", "gain_low", "gain_high"))
    return [
        f"{row['share_before']:.2%}",
        f"{row['win_share']:.2%} ± {50 * (row['ci_high'] - row['ci_low']):.2f}",
        f"{gain:+.2f} ({low:+.2f} to {high:+.2f})",
    ]


def _scores(row: Mapping[str, float]) -> list[str]:
    margin = (row["score_high"] - row["score_low"]) / 2
    digits = min(max(1 - math.floor(math.log10(margin)), 0), 6) if 0 < margin < math.inf else 2
    gain, low, high = (f"{row[name]:+,.{digits}f}" for name in ("gain", "gain_low", "gain_high"))
    spread = "(never varied)" if math.isinf(margin) else f"± {margin:,.{digits}f}"
    return [
        f"{row['score_before']:,.{digits}f}",
        f"{row['mean_score']:,.{digits}f} {spread}",
        f"{gain} (no interval)" if math.isinf(row["gain_high"]) else f"{gain} ({low} to {high})",
    ]


class HeroSearch:
    def __init__(self, runner: CandidateRunner, ranges: list[Range], tune: Tune) -> None:
        runner.refuse_axes("hero")
        self._runner, self._plan, self._ranges, self._tune = runner, runner.plan, ranges, tune
        self._by_score = any(cell.is_scored for cell in self._plan.cells)
        self._sides = np.array([len(cell.sides) for cell in self._plan.cells])
        for end in ("least", "most"):  # the rules may set limits of their own
            self._plan_for(tuple(getattr(span, end) for span in self._ranges), self._plan.seed, 1)
        self._start = tuple(min(max(s.start, s.least), s.most) for s in self._ranges)
        start = [(span.start - span.least) / (span.most - span.least) for span in self._ranges]
        self._optimiser = CMA(
            mean=np.clip(start, 0, 1),
            sigma=_FIRST_STEP,
            bounds=np.tile([0.0, 1.0], (len(start), 1)),
            seed=runner.seed_for("search") % 2**32,
            population_size=self._tune.population,
        )
        searched = self._tune.generations * self._optimiser.population_size
        finalists = 2 + min(self._tune.generations, _MOST_LEADERS)
        runner.total = (
            searched * runner.size(runner.games)
            + finalists * runner.size(FINAL_ROUND * runner.games)
            + 2 * runner.size(runner.final_games)
        )

    def run(self) -> Values:
        optimiser, generations = self._optimiser, self._tune.generations
        leaders: dict[Values, float] = {}
        for generation in range(1, generations + 1):
            points = [optimiser.ask() for _ in range(optimiser.population_size)]
            candidates = [self._values(point) for point in points]
            fitness = self._fitness(candidates, f"Generation {generation} of {generations}")
            optimiser.tell(list(zip(points, -fitness, strict=True)))
            leaders[candidates[fitness.argmax()]] = fitness.max()
        # A leader is partly lucky, and the mean may lie just past a cliff, as ratings only count
        # by their order. So they meet once more, on new deals.
        finalists = [self._values(optimiser.mean), self._start]
        finalists += sorted(leaders, key=leaders.__getitem__, reverse=True)[:_MOST_LEADERS]
        return finalists[self._fitness(finalists, "Final round", FINAL_ROUND).argmax()]

    def _fitness(self, candidates: list[Values], stage: str, length: int = 1) -> np.ndarray:
        """All candidates play the same deals, which no other stage plays."""
        games, seed = min(length * self._runner.games, MOST_GAMES), self._runner.seed_for(stage)
        heroes = _heroes(self._play([self._plan_for(c, seed, games) for c in candidates], stage))
        gains = heroes["mean_score" if self._by_score else "win_share"].to_numpy()
        ratios = gains.reshape(len(candidates), -1) * (1 if self._by_score else self._sides)
        return ratios.min(axis=1) if self._tune.goal == "worst" else ratios.mean(axis=1)

    def _values(self, point: np.ndarray) -> Values:
        return tuple(_value_at(s, float(x)) for s, x in zip(self._ranges, point, strict=True))

    def _plan_for(self, values: Values | None, seed: int, games: int) -> Plan:
        hero = self._runner.scenario.document.data["hero"]
        for span, value in zip(self._ranges, values or (), strict=False):
            hero = put(hero, span.keys, value)
        return self._runner.plan_with(hero=hero, seed=seed, games=games)

    def _play(self, plans: list[Plan], activity: str) -> dict[str, pd.DataFrame]:
        return self._runner.play(self._runner.trained(plans), activity)

    def measure(self, values: Values) -> Tuning:
        plan, count = self._plan, len(self._plan.cells)
        plans = [self._plan_for(v, plan.seed, self._runner.final_games) for v in (values, None)]
        tables = self._play(plans, "Measuring the winner")
        pairs = [(cell, cell + count) for cell in range(count)]
        gains = differences(tables, pairs, together=True, scores=self._by_score)
        names = ["cell", "players", *plan.columns, "games", "win_share", "ci_low", "ci_high"]
        if self._by_score:
            names += ["mean_score", "score_low", "score_high"]
        win_rates = _heroes(tables)[:count][list(dict.fromkeys(names))].assign(
            **{"score_before" if self._by_score else "share_before": gains["share_b"]},
            gain=gains["difference"],
            gain_low=gains["ci_low"],
            gain_high=gains["ci_high"],
        )
        found = list(zip(self._ranges, values, strict=True))
        first = plans[0].cells[0]
        library = Library(first.game, self._runner.scenario.library.plugged_in)
        return Tuning(
            {span.path: value for span, value in found},
            player_as_value(first.entrants[0], library),
            win_rates,
            self._heading(),
            [span.path for span, value in found if self._could_go_further(values, span, value)],
            self._sides.tolist(),
        )

    def _could_go_further(self, values: Values, span: Range, value: float) -> bool:
        """Whether the value is at an end of its range that is not the parameter's own limit."""
        near = _NEAR_THE_END * (span.most - span.least)
        if min(value - span.least, span.most - value) > near:
            return False
        step = 1 if span.is_whole else near
        beyond = span.least - step if value - span.least <= near else span.most + step
        tried = tuple(beyond if s is span else v for s, v in zip(self._ranges, values, strict=True))
        try:
            self._plan_for(tried, self._plan.seed, 1)
        except InputError:
            return False
        return True

    def _heading(self) -> str:
        hero, field = (self._plan.cells[0].entrants[at] for at in (0, -1))
        fields = {cell.entrants[-1].label for cell in self._plan.cells}
        rivals = field.label if len(fields) == 1 else f"{len(fields)} fields"
        aim = "worst case" if self._tune.goal == "worst" else "average"
        goal = f", for the best {aim}" if len(self._plan.cells) > 1 else ""
        against = f" against {rivals}" if any(cell.players > 1 for cell in self._plan.cells) else ""
        figures = "Mean scores" if self._by_score else "Win shares"
        return (
            f"Tuned {hero.label}{against}{goal}. {figures} in {self._runner.final_games:,} "
            "fresh games for each cell, which the search never played:"
        )


def _heroes(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return tables["win_rates"].query("role == 'hero'").reset_index(drop=True)


def _value_at(span: Range, position: float) -> float:
    """Maps a position from 0 to 1 into the range. Each whole number gets an equal stretch."""
    width = span.most - span.least
    if span.is_whole:
        return min(span.least + math.floor(position * (width + 1)), span.most)
    return typeable(span, span.least + position * width)
