"""Expands one grid into cells. Each section is read once for each combination of its own axes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product

from simlab.inputs.names import normalise, quote
from simlab.inputs.problems import (
    Invalid,
    Keys,
    ListForOneValue,
    Problem,
    Problems,
    UnknownParameter,
    WrongLength,
    under,
)
from simlab.inputs.values import AmbiguousList
from simlab.plan import AxisValue, Cell
from simlab.scenario.axes import RawAxis
from simlab.scenario.cells import check_players, make_cell, seating_of
from simlab.scenario.paths import SEATINGS, holds, put, put_rule
from simlab.scenario.section_reader import Section, SectionReader, value_at
from simlab.scenario.settings import SETTING_KEYS, Settings, settings_in

Picks = tuple[int, ...]  # for each axis, the index of its value


def section_of(keys: Keys) -> tuple[str, Keys]:
    """The section that holds a setting, and the path within it."""
    return ("settings", keys) if keys[0] in SETTING_KEYS else (keys[0], keys[1:])


@dataclass
class CellProblem:
    """A problem, where it was typed, and the cells that have it."""

    problem: Problem
    place: Keys
    cells: list[str] = field(default_factory=list)  # the first few, as their axes' values
    count: int = 0
    axis: Keys | None = None  # if it is in an axis's value, which already says which cells

    def with_advice(self, all_cells: int) -> Problem:
        """The problem, with how to mend the sweep or with the cells that have it."""
        keys, message = self.problem
        if len(keys) > 1 and keys[-1] == "name":
            keys = keys[:-1]
        path, advice = ".".join(keys), ""
        if isinstance(self.problem, ListForOneValue) and not self.axis:
            advice = f" To try each value, put it under sweep: `sweep: {{{path}: [...]}}`."
        elif isinstance(self.problem, ListForOneValue) and self.axis == ("rules",):
            advice = f" To try each value, name the axis {path}."
        elif isinstance(self.problem, UnknownParameter) and self.axis == keys:
            advice = " If only some cells should have this axis, make `sweep` a list of grids."
        elif isinstance(self.problem, WrongLength) and self.axis == keys:
            advice = " An axis is a list of such lists."
        elif not self.axis and 0 < self.count < all_cells:
            unlisted = self.count - len(self.cells)
            more = f"; and {unlisted:,} more" if unlisted else ""
            advice = f" (With {'; '.join(self.cells)}{more}.)"
        return Problem(keys, message + advice)


@dataclass
class _Reading:
    """One section, read for one combination of its axes' values."""

    section: Section | None  # None if it could not be read
    values: dict[str, AxisValue]
    problems: Problems


class Grid:
    """Every combination of the values of some axes."""

    def __init__(
        self,
        data: dict[str, object],
        axes: list[RawAxis],
        columns: dict[Keys, str],
        readers: list[SectionReader],  # one for each value of the axis `game`, or the only one
    ) -> None:
        self._data, self.axes = data, axes
        self._columns, self._readers = columns, readers
        swept = {axis.keys[0] for axis in axes}
        given = [key for key in SEATINGS if data.get(key) is not None]
        self._present = given + [key for key in SEATINGS if key in swept and key not in given]
        shallow_first = sorted(range(len(axes)), key=lambda number: len(axes[number].keys))
        self._axes_of = {
            section: [n for n in shallow_first if section_of(axes[n].keys)[0] == section]
            for section in ("game", "settings", "rules", *self._present)
        }
        self._readings: dict[tuple[str, Picks, SectionReader], _Reading] = {}
        self.shown: list[dict[int, AxisValue]] = [{} for _ in axes]  # by axis, by pick
        self._problems: dict[tuple[Problem, Keys], CellProblem] = {}

    def cells(self, number: int, first: int, compiled: bool) -> Iterator[Cell]:
        """The good cells. What is wrong with the others is kept for `problems`."""
        blank = dict.fromkeys(self._columns.values())
        every = product(*(range(len(axis.values)) for axis in self.axes))
        for index, picks in enumerate(every, first):
            sections, values, problems = {}, blank.copy(), Problems()
            game_axes = self._axes_of["game"]
            reader = self._readers[picks[game_axes[0]] if game_axes else 0]
            seating = problems.attempt(seating_of, reader.game, self._present)
            for section, own in self._axes_of.items():
                key = section, tuple([picks[axis] for axis in own]), reader
                reading = self._readings.get(key) or self._read(*key)
                sections[section] = reading.section
                values.update(reading.values)
                problems += reading.problems
            if seating and not problems:
                try:
                    yield make_cell(reader.game, seating, sections, compiled, index, number, values)
                except Invalid as error:
                    problems = Problems(error.problems)
            for problem in problems:
                self._note(problem, picks)

    def _read(self, section: str, picks: Picks, reader: SectionReader) -> _Reading:
        picked = dict(zip(self._axes_of[section], picks, strict=True))
        reading = _Reading(None, {}, Problems())
        try:
            reading.section = reader.read(section, self._value(section, picked, reader))
            if isinstance(reading.section, Settings):
                check_players(reader.game, reading.section.players)
            reading.values = self._values_of(section, reading.section)
            self._check_axes(picked, reading)
        except Invalid as error:
            reading.problems += error.problems
        self._readings[section, picks, reader] = reading
        return reading

    def _value(self, section: str, picked: dict[int, int], reader: SectionReader) -> object:
        settings = [(self.axes[n].keys, self.axes[n].values[pick]) for n, pick in picked.items()]
        if section == "settings":
            return settings_in(self._data) | {keys[0]: item for keys, item in settings}
        value = self._data.get(section)
        for keys, item in settings:
            if section == "rules":
                value = under(section, put_rule, value, keys[1:], item, reader.game.rules)
            else:
                value = under(section, put, value, keys[1:], item)
        return value

    def _values_of(self, name: str, section: Section) -> dict[str, AxisValue]:
        found = {}
        for keys, column in self._columns.items():
            holder, inner = section_of(keys)
            if holder == name:
                size = len(keys)
                deeper = [a.keys[size:] for a in self.axes if a.keys[:size] == keys != a.keys]
                found[column] = value_at(section, inner, deeper)
        return found

    def _check_axes(self, picked: dict[int, int], reading: _Reading) -> None:
        for number, pick in picked.items():
            axis = self.axes[number]
            value = reading.values[self._columns[axis.keys]]
            if self.shown[number].setdefault(pick, value) != value:
                message = "a deeper axis replaces part of its values. Sweep only one of them."
                reading.problems.append(Problem(axis.keys, message))

    def problems(self) -> Iterator[tuple[Problem, Keys]]:
        """Once `cells` has run: all that is wrong, each with the place where it was typed."""
        cells = math.prod(len(axis.values) for axis in self.axes)
        of_axes = *self._repeated_values(), *self._ambiguous_lists(), *self._replaced_values()
        for each in *self._problems.values(), *of_axes:
            yield each.with_advice(cells), each.place

    def _repeated_values(self) -> Iterator[CellProblem]:
        """Values of an axis that the tables could not tell apart."""
        for axis, shown in zip(self.axes, self.shown, strict=True):
            first: dict[AxisValue, int] = {}
            for pick, value in sorted(shown.items()):
                if first.setdefault(value, pick) != pick:
                    labels = isinstance(axis.values[pick], dict) and axis.keys[0] != "rules"
                    hint = " Give each its own `label`." if labels else ""
                    problem = Problem(axis.keys, f"has the value {quote(value)} twice.{hint}")
                    yield CellProblem(problem, (*axis.place, str(pick + 1)))

    def _ambiguous_lists(self) -> Iterator[CellProblem]:
        """[0,5] is two values of a whole number, but may be one of a real number."""
        for axis, shown in zip(self.axes, self.shown, strict=True):
            if isinstance(axis.values, AmbiguousList) and float in map(type, shown.values()):
                yield CellProblem(Problem(axis.keys, axis.values.doubt), axis.place)

    def _replaced_values(self) -> Iterator[CellProblem]:
        """A value that an axis replaces is never played, but a typo in it is still reported."""
        for section, own in self._axes_of.items():
            paths = [self.axes[n].keys for n in own if holds(self._data, self.axes[n].keys)]
            problems = Problems()
            if paths:
                reader = self._readers[0]
                problems.attempt(reader.read, section, self._value(section, {}, reader))
            for problem in problems:
                keys = tuple(map(normalise, problem.keys))
                if any(keys[: len(path)] == path for path in paths):
                    yield CellProblem(problem, keys)

    def _note(self, problem: Problem, picks: Picks) -> None:
        place, axis = self._place(problem.keys, picks)
        noted = self._problems.setdefault((problem, place), CellProblem(problem, place, axis=axis))
        noted.count += 1
        if len(noted.cells) < 3:
            noted.cells.append(", ".join(map(self._describe, range(len(picks)), picks)))

    def _describe(self, number: int, pick: int) -> str:
        axis = self.axes[number]
        value = self.shown[number].get(pick, axis.values[pick])
        shown = f"no. {pick + 1}" if isinstance(value, dict | list) else quote(value).strip('"')
        return f"{'.'.join(axis.keys)} {shown}"

    def _place(self, keys: Keys, picks: Picks) -> tuple[Keys, Keys | None]:
        """Where the value was typed: under the deepest axis that sets it, or else outside."""
        keys = tuple(map(normalise, keys))
        by_depth = sorted(zip(self.axes, picks, strict=True), key=lambda at: -len(at[0].keys))
        for axis, pick in by_depth:
            if keys[: len(axis.keys)] == axis.keys:
                return (*axis.place, str(pick + 1), *keys[len(axis.keys) :]), axis.keys
        for axis, _ in by_depth:
            if keys and axis.keys[: len(keys)] == keys and not holds(self._data, keys):
                return axis.place, None
        return keys, None
