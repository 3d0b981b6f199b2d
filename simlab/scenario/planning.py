"""From a scenario to a plan. Every cell is checked before any game is played."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from simlab.inputs import values
from simlab.inputs.names import known_keys, match
from simlab.inputs.problems import Invalid, Keys, Problem, Problems, invalid, under
from simlab.kit import registry
from simlab.kit.declared import name_of
from simlab.kit.description import Description, Extras
from simlab.kit.game import Game
from simlab.kit.registry import Definitions
from simlab.kit.strategy import Strategy
from simlab.plan import Axis, Cell, Plan
from simlab.scenario.axes import RawAxis, read_grids
from simlab.scenario.document import Source, error_of, read_document
from simlab.scenario.grids import Grid
from simlab.scenario.library import Library, find_game
from simlab.scenario.overrides import apply_overrides, override_first
from simlab.scenario.paths import CELL_KEYS, PLAN_KEYS, unknown_path
from simlab.scenario.plugins import load_plugins, plugin_paths
from simlab.scenario.ranges import Range, Tune, read_ranges
from simlab.scenario.section_reader import SectionReader
from simlab.scenario.settings import MOST_RECORDED_ROWS, Settings, settings_in

MOST_FIXTURES = 100_000
# By a game's class, and that of the swept variant with more decisions if there is one.
_Readers = dict[tuple[type[Game], type[Game] | None], SectionReader]


def read_plan(
    source: Source, overrides: Mapping[str, object] | None = None, compiled: bool = True
) -> Plan:
    """The plan of a scenario. `overrides` maps dotted paths to values.

    Raises `InputError` with every problem.
    """
    return Scenario(source, overrides).plan(compiled)


def read_game(name: object, plugged_in: Definitions) -> Description:
    if name is None:
        names = [*registry.built_in_games, *map(name_of, plugged_in.games)]
        raise invalid(f"is missing. Add `game: {'` or `game: '.join(names)}`.", "game")
    return under("game", find_game, under("game", values.single, name), plugged_in)


def _first_swept_game(sweep: object) -> object:
    grid = sweep[0] if isinstance(sweep, list) and sweep else sweep
    swept = grid.get(match("game", grid)) if isinstance(grid, dict) else None
    return swept[0] if isinstance(swept, list) and swept else swept


def _refuse_a_position(data: Mapping[str, object]) -> None:
    if any(match(key, data) for key in ("rivals", "hand", "scores")) and not any(
        match(key, data) for key in ("hero", "lineup", "tournament", "sweep")
    ):
        raise invalid("this is a position, not a scenario. Give it to `simlab advise`.")


class Scenario:
    """A document with its overrides applied and its plug-ins loaded."""

    def __init__(self, source: Source, overrides: Mapping[str, object] | None = None) -> None:
        self.document = document = read_document(source)
        self._problems = problems = Problems()
        try:
            _refuse_a_position(document.data)
            document.data = known_keys(document.data, PLAN_KEYS + CELL_KEYS, problems=problems)
            override_first(document, overrides or {})
            folder = document.path.expanduser().parent if document.path else Path()
            self.plugins = under("plugins", plugin_paths, document.data.get("plugins"), folder)
            plugged_in = under("plugins", load_plugins, self.plugins)
            name = document.data.get("game") or _first_swept_game(document.data.get("sweep"))
            self.game = read_game(name, plugged_in)
            problems[:] = [self._with_hint(problem) for problem in problems]
            apply_overrides(document, overrides or {}, self.game)
            self.library = Library(self.game, plugged_in)
        except Invalid as error:
            raise document.error(problems + error.problems) from None

    def _with_hint(self, problem: Problem) -> Problem:
        key = problem.keys[0]
        if match(key, self.game.rules.model_fields):
            return Problem(problem.keys, "is a rule option. Indent it under `rules:`.")
        if "." in key and match(key.partition(".")[0], CELL_KEYS):
            return Problem(problem.keys, "a dotted path is an axis. Indent it under `sweep:`.")
        return problem

    def plan(self, compiled: bool = True, data: dict[str, object] | None = None) -> Plan:
        """Check every cell and make the plan. Give `data` to plan a changed copy of the file."""
        document, problems = self.document, Problems(self._problems)
        data = document.data if data is None else data
        name = problems.attempt(under, "name", self._name, data.get("name"))
        swept = problems.attempt(self._read_axes, data.get("sweep")) or []
        columns = {
            axis.keys: Axis(".".join(axis.keys), ()).column for axes in swept for axis in axes
        }
        readers: _Readers = {(self.game.code, None): SectionReader(self.library)}
        every = [(axes, problems.attempt(self._readers_of, axes, readers)) for axes in swept]
        grids = [Grid(data, axes, columns, own) for axes, own in every if own]
        cells = problems.attempt(_expand, grids, compiled)
        messages = [document.describe(problem) for problem in problems]
        messages += [document.describe(*each) for grid in grids for each in grid.problems()]
        if messages or not cells or not name:
            raise error_of(messages)
        if "tune" in data:
            self.tuning()
        # Only now is it known how the strategies spell their parameters.
        paths = {keys: ".".join([*keys[:-1], self._last_key(keys)]) for keys in columns}
        cells = _renamed(cells, {columns[keys]: Axis(paths[keys], ()).column for keys in paths})
        axes = tuple(_axes_of(grid, paths) for grid in grids)
        resolved, seed = self._resolved(data, name), Settings.read(settings_in(data)).seed
        if all(("seed",) in (axis.keys for axis in grid.axes) for grid in grids):
            resolved["seed"] = seed = cells[0].match.seed
        source = document.path
        return Plan(
            name, _common_game(cells), seed, axes, tuple(cells), resolved, source, self.plugins
        )

    def _readers_of(self, axes: list[RawAxis], known: _Readers) -> list[SectionReader]:
        axis = next((axis for axis in axes if axis.keys == ("game",)), None)
        if axis is None:
            return [known[self.game.code, None]]
        games = []
        for number, name in enumerate(axis.values, 1):
            try:
                game = find_game(name, self.library.plugged_in)
                if _ancestor(game) != _ancestor(self.game):
                    raise invalid(
                        f"{game.title} is no variant of {self.game.title}. "
                        "Give it a scenario of its own."
                    )
            except Invalid as error:
                raise invalid(str(error), *axis.place, str(number)) from None
            games.append(game)
        return [self._reader_of(game, games, known) for game in games]

    def _reader_of(
        self, game: Description, variants: list[Description], known: _Readers
    ) -> SectionReader:
        fuller = [each for each in variants if set(game.decisions) < set(each.decisions)]
        fullest = max(fuller, key=lambda each: len(each.decisions), default=None)
        plugged_in = self.library.plugged_in
        for_players = Library(fullest, plugged_in) if fullest else None
        reader = SectionReader(Library(game, plugged_in), for_players)
        return known.setdefault((game.code, fullest.code if fullest else None), reader)

    def _name(self, given: object) -> str:
        if given is not None:
            return values.text(given)
        if self.document.path is None:
            return self.game.title
        return os.fsencode(self.document.path.stem).decode(errors="replace") or self.game.title

    def _resolved(self, data: dict[str, object], name: str) -> dict[str, object]:
        """The scenario as JSON values, for `Plan.document`."""
        heading: dict[str, object] = {"game": self.game.name, "name": name}
        given = settings_in(data)
        settings = Settings.read(given).model_dump(include={*given, "seed"})
        plugins = {"plugins": list(map(str, self.plugins))} if self.plugins else {}
        return (
            heading
            | {key: _as_json(item) for key, item in data.items()}
            | heading
            | settings
            | plugins
        )

    def tuning(self) -> tuple[Tune, list[Range]] | None:
        data = self.document.data
        if "tune" not in data:
            return None
        try:
            tune = under("tune", Tune.read, data["tune"])
            return tune, under("tune", read_ranges, tune, data, self.library)
        except Invalid as error:
            raise self.document.error(error.problems) from None

    def _last_key(self, keys: Keys) -> str:
        in_player = len(keys) > 1 and keys[0] != "rules"
        return self.library.spelling(keys[-1]) if in_player else keys[-1]

    def _read_axes(self, sweep: object) -> list[list[RawAxis]]:
        grids = read_grids(sweep)
        Problems(
            Problem(axis.place, unknown_path(axis.keys, "axis", self.library))
            for axes in grids
            for axis in axes
            if axis.keys[0] not in CELL_KEYS
        ).check()
        return grids


def _ancestor(game: Description) -> str:
    return next(
        kind for kind in reversed(game.code.__mro__) if issubclass(kind, Game) and kind is not Game
    ).__name__


def _common_game(cells: list[Cell]) -> Description:
    """A built-in game's own tables and sections hold only for its own rules."""
    first, *others = dict.fromkeys(cell.game for cell in cells)
    measures = {name: each for game in (first, *others) for name, each in game.measures.items()}
    by_card: dict[str, dict[str, str]] = {}
    for name, own in (each for game in (first, *others) for each in game.measures_by_card.items()):
        by_card.setdefault(name, {}).update(own)
    common = replace(first, measures=measures, measures_by_card=by_card, extras=Extras())
    return common if others else first


def _expand(grids: list[Grid], compiled: bool) -> list[Cell]:
    cells: list[Cell] = []
    fixtures = rows = 0
    for number, grid in enumerate(grids):
        for cell in grid.cells(number, len(cells), compiled):
            cells.append(cell)
            fixtures += len(cell.fixtures)
            if cell.record:
                mains = (f for f in cell.fixtures if f.purpose == "main")
                games = sum(fixture.deals * fixture.match.rotations for fixture in mains)
                per_seat = 1 + (cell.rules.months - 1 if cell.reversals else 0)
                rows += min(cell.record, games) * cell.players * per_seat
            if fixtures > MOST_FIXTURES:
                raise invalid(f"plays more line-ups than the limit of {MOST_FIXTURES:,}.", "sweep")
    if rows > MOST_RECORDED_ROWS:
        limit = f"the limit is {MOST_RECORDED_ROWS:,}"
        each = "game and seat"
        if any(cell.reversals for cell in cells):
            each += ", and chance to lock"
        raise invalid(f"would keep {rows:,} rows, one for each {each}; {limit}.", "record")
    return cells


def _axes_of(grid: Grid, paths: dict[Keys, str]) -> tuple[Axis, ...]:
    return tuple(
        Axis(paths[axis.keys], tuple(shown[pick] for pick in range(len(axis.values))))
        for axis, shown in zip(grid.axes, grid.shown, strict=True)
    )


def _renamed(cells: list[Cell], names: dict[str, str]) -> list[Cell]:
    if list(names) == list(names.values()):
        return cells
    return [replace(cell, values={names[k]: v for k, v in cell.values.items()}) for cell in cells]


def _as_json(value: object) -> object:
    """Text becomes a number only where writing the number gives that text again."""
    if isinstance(value, dict):
        return {key: _as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_json(item) for item in value]
    if isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,18}(\.[0-9]{1,18})?", value):
        number = float(value) if "." in value else int(value)
        return number if str(number) == value else value
    if isinstance(value, values.OverrideText):
        return str(value)
    if isinstance(value, type):
        return name_of(value)
    return value.name if isinstance(value, Strategy) else value
