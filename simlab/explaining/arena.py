"""Plays cards against the field, all on the same deals, and improves them by what wins."""

import itertools
import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from simlab.engine.block import LANES, WHOLE_WIN
from simlab.engine.counts import counters_of
from simlab.engine.match import Match, Part
from simlab.engine.runner import Runner
from simlab.explaining import rounding
from simlab.explaining.count_strategy import count_part
from simlab.explaining.deviations import Deviations
from simlab.explaining.plug_in import parts_in, source_of
from simlab.explaining.positions import Positions
from simlab.explaining.rules import Card, Count, Rule
from simlab.explaining.term_reader import TermReader
from simlab.explaining.terms import Condition
from simlab.plan import Plan
from simlab.run.chunks import Chunk, Task, derived_seed
from simlab.run.pool import Pool
from simlab.run.progress import Listener, Progress

_DEALS_IN_A_TASK, _TASKS_AT_ONCE = 64 * LANES, 16
_HEATS = 4  # of a race; each has twice the deals of the last, for half the cards
_SURE_OF_A_CHANGE, _SURE_OF_A_LINE = 1.5, 2.0  # in standard errors
_MOST_CHANGES = 4  # in a round
Change = Callable[[Count], Count]
_T = TypeVar("_T")


def with_hero_parts(match: Match, parts: dict[str, Part]) -> Match:
    """Replaces the hero's parts for these decisions."""
    hero, decisions = match.lineup[0], match.game.decisions
    own = tuple(parts.get(name, part) for name, part in zip(decisions, hero.parts, strict=True))
    return match.with_hero(replace(hero, parts=own))


class _Call(NamedTuple):
    match: Match
    function: Callable[[], object]

    def run(self, runner: Runner) -> object:
        return self.function()


class _Compiling(NamedTuple):
    match: Match

    def run(self, runner: Runner) -> object:
        return runner.compiled_match(self.match)


class Arena:
    """Plays candidate cards in every cell of the plan, and counts the games."""

    def __init__(self, plan: Plan, pool: Pool, progress: Listener | None) -> None:
        self._plan, self._pool, self._progress = plan, pool, progress
        self.matches = [replace(c.fixtures[0].match, follows_race=False) for c in plan.cells]
        self.readers: dict[str, TermReader] = {}  # by decision
        self._is_scored = any(cell.is_scored for cell in plan.cells)
        self.done = self.total = 0  # games
        self._activity = ""
        self._sums: dict[Hashable, np.ndarray] = {}

    def asks_python(self, card: Card) -> bool:
        """Whether any of the code of its games cannot be compiled."""
        tables = self.run([_Compiling(match) for match in self.playing(card)])
        return any(table is None or table.asks_python for table in tables)

    def begin(self, activity: str) -> None:
        """Each activity has deals of its own. The scenario's seed is kept for the final figures."""
        seed = derived_seed(f"explain {self._plan.seed} {activity}")
        self.matches = [replace(match, seed=seed) for match in self.matches]
        self._activity, self._sums = activity, {}
        self.tell()

    def tell(self) -> None:
        if self._progress:
            total = max(self.total, self.done + 1)
            self._progress(Progress("playing", self._activity, self.done, total))

    def playing(self, card: Card) -> list[Match]:
        """Returns each cell's match, with a hero who follows this card."""
        return [
            with_hero_parts(
                match, {name: self.part_for(name, rule, match) for name, rule in card.items()}
            )
            for match in self.matches
        ]

    def part_for(self, decision: str, rule: Rule, match: Match) -> Part:
        if isinstance(rule, Count):
            declared = getattr(match.game.code, decision)
            return count_part(declared, self.readers[decision], rule, match.players)
        return parts_in(source_of(match.game, {decision: rule}, {decision: []}))[decision]

    def run(self, tasks: Sequence[Task]) -> list[Any]:
        for number, task in enumerate(tasks):
            self._pool.submit(number, [task])
        results: dict[int, Any] = {}
        while len(results) < len(tasks):
            if ended := self._pool.collect(timeout=0.1):
                number, result = ended
                if isinstance(result, BaseException):
                    raise result
                results[number], task = result[0][0], tasks[number]
                if isinstance(task, Chunk):
                    self.done += (task.end - task.first) * task.match.rotations
            self.tell()
        return [results[number] for number in range(len(tasks))]

    def compute(self, functions: Sequence[Callable[[], _T]]) -> list[_T]:
        """Calls the functions on the pool's threads. numpy lets them run side by side."""
        return self.run([_Call(self.matches[0], function) for function in functions])

    def results(self, cards: Sequence[Card], ends: Sequence[int]) -> np.ndarray:
        """By card and lane: fair shares won, or the score, in the mean over the cells.

        Each cell plays `ends[-1]` games in stretches that end at `ends`. None is played twice.
        """
        wanted: dict[Hashable, Chunk] = {}
        keys: list[list[list[Hashable]]] = []
        for card in cards:
            keys.append([])
            for cell, match in enumerate(self.playing(card)):
                chunks = [Chunk("", match, *span) for span in _spans(ends, match.rotations)]
                keys[-1].append([(cell, match.lineup[0].identity, each.first) for each in chunks])
                wanted |= dict(zip(keys[-1][-1], chunks, strict=True))
        due = {key: chunk for key, chunk in wanted.items() if key not in self._sums}
        for (key, chunk), played in zip(due.items(), self.run(list(due.values())), strict=True):
            self._sums[key] = self._sums_of(chunk.match, played.data)
        sums = np.array([[sum(self._sums[key] for key in cell) for cell in card] for card in keys])
        return (sums[:, :, 0] / sums[:, :, 1]).mean(1)

    def _sums_of(self, match: Match, counts: np.ndarray) -> np.ndarray:
        pick = partial(counters_of(match).pick, counts[None])
        if self._is_scored:
            gained = pick("role_score")[0, 0]
        else:
            gained = pick("role_share")[0, 0] * len(match.sides) / WHOLE_WIN
        return np.array([gained, pick("deals")[0] * match.rotations])

    def deviations(self, card: Card, decision: str, games: int) -> Positions:
        """Measures what other moves gain. It avoids a race's deals, which would confirm luck."""
        reader, ends = self.readers[decision], [max(games // 2 // len(self.matches), 1)]
        tasks = [
            Deviations(
                replace(match, seed=match.seed + 1), *span, decision, reader, self._is_scored
            )
            for match in self.playing(card)
            for span in _spans(ends, match.rotations)
        ]
        found = self.run(tasks[:1])[0]
        for start in range(1, len(tasks), _TASKS_AT_ONCE):
            found = found.joined(self.run(tasks[start : start + _TASKS_AT_ONCE])).merged()
        self.done += games
        return found

    def race(self, cards: Sequence[Card], games: int) -> tuple[list[int], list[int]]:
        """Halves the field in each heat, against the first card.

        Returns the numbers of the cards that are left, best first, and the heats' `ends`.
        """
        first = games / len(self.matches) / (len(cards) * (_HEATS + 1) / 2 + 2**_HEATS)
        ends = [max(round(first), 1) * 2**heat for heat in range(_HEATS)]
        left = list(range(1, len(cards)))
        for heat in range(1, _HEATS + 1):
            results = self.results([cards[number] for number in [0, *left]], ends[:heat])
            # Hope counts: a change that alters many games may gain much.
            hopes = [sum(_gain(each, results[0])) for each in results[1:]]
            kept = max(math.ceil(len(left) / 2), 2) if heat < _HEATS else None
            left = [left[at] for at in np.argsort(np.negative(hopes), kind="stable")[:kept]]
        return left, ends

    def best_of(self, card: Card, decision: str, rules: Sequence[Rule], games: int) -> Rule:
        cards = [card | {decision: rule} for rule in rules]
        if len(cards) == 1:
            return rules[0]
        left, ends = self.race(cards, games)
        finalists = [0, *left]
        results = self.results([cards[number] for number in finalists], ends)
        return rules[finalists[np.argmax(results.mean(1))]]

    def tuned(self, card: Card, decision: str, count: Count, seen: Positions, games: int) -> Count:
        """Tries each number a step higher and a step lower, and keeps the clear gains."""
        changes = list(_changes(count, seen))
        if not changes:
            return count
        cards = [card | {decision: each} for each in [count, *(f(count) for _, f in changes)]]
        (best, ends), settled = self.race(cards, games), set()
        for place, change in (changes[number - 1] for number in best[:_MOST_CHANGES]):
            if place not in settled:
                pair = [card | {decision: each} for each in (change(count), count)]
                gain, error = _gain(*self.results(pair, ends))
                if gain > _SURE_OF_A_CHANGE * error:
                    count = change(count)
                    settled.add(place)
        return count

    def pruned(self, card: Card, decision: str, count: Count, seen: Positions, games: int) -> Count:
        """Drops the lines and conditions that show no gain in `games` games for each cell."""
        self.begin(f"Weighing the lines for {decision}")
        ends, before = [games], count
        suspects: list[tuple[int, Condition | None]] = [(n, None) for n in range(len(count.lines))]
        suspects += [(at, c) for at, ln in enumerate(count.lines) for c in ln.conditions]

        def without(at: int, gone: Condition | None) -> Count:
            line = count.lines[at]
            rest = tuple(each for each in line.conditions if each != gone)
            shorter = replace(line, conditions=rest) if gone else replace(line, weight=0)
            return rounding.changed(count, at, shorter, seen)

        while suspects := [
            (at, gone)
            for at, gone in suspects
            if count.lines[at].weight and (gone is None or len(count.lines[at].conditions) > 1)
        ]:
            shorter = [without(*suspect) for suspect in suspects]
            whole, *rest = self.results([card | {decision: c} for c in (count, *shorter)], ends)
            gains, errors = np.transpose([_gain(whole, each) for each in rest])
            if not (are_idle := gains <= _SURE_OF_A_LINE * errors).any():
                break
            weakest = int(np.argmin(np.where(are_idle, gains, np.inf)))
            count, are_idle[weakest] = shorter[weakest], False
            suspects = list(itertools.compress(suspects, are_idle))
        count = replace(count, lines=tuple(line for line in count.lines if line.weight))
        # A line that gained at first may gain nothing once others have lost their conditions.
        return count if count == before else self.pruned(card, decision, count, seen, games)


def _spans(ends: Sequence[int], rotations: int) -> Iterator[tuple[int, int]]:
    """Yields ranges of deals, in whole blocks, so that every lane plays as many."""
    marks = [0, *(math.ceil(games / rotations / LANES) * LANES for games in ends)]
    for start, end in itertools.pairwise(marks):
        for first in range(start, end, _DEALS_IN_A_TASK):
            yield first, min(first + _DEALS_IN_A_TASK, end)


def _gain(lanes: np.ndarray, others: np.ndarray) -> tuple[float, float]:
    """Returns the mean gain and its standard error. Lanes share no deal, so are independent."""
    gains = lanes - others
    return gains.mean(), gains.std(ddof=1) / math.sqrt(len(gains))


def _changes(count: Count, seen: Positions) -> Iterator[tuple[Hashable, Change]]:
    """Yields each small change of the count, with the line or bar that it changes."""
    step = rounding.step_of(count, seen) if count.bars else 0

    def moved(now: Count, players: int, by: float) -> Count:
        return replace(now, bars=now.bars | {players: now.bars[players] + by})

    for players in count.bars:
        for steps in (-2, -1, 1, 2):
            yield ("bar", players), partial(moved, players=players, by=steps * step)
    for index, line in enumerate(count.lines):
        for other in rounding.other_lines(line, seen):
            yield index, partial(rounding.changed, index=index, line=other, positions=seen)
