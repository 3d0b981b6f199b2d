"""Plays a few random games to learn a game's piles, options and ranges of fields."""

import ast
import random
from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import lru_cache
from types import FrameType

import numpy as np

from simlab.compiler.emitting.numbers import LEAST, MOST, roomy
from simlab.compiler.limits import at_most
from simlab.compiler.values.flow import SIZE_OF, Guesses
from simlab.engine.random_keys import keys_of
from simlab.kit.fields import StateList
from simlab.kit.game import Game
from simlab.kit.offers import length_in
from simlab.kit.setting import Setting

_GAMES, _LINES = 12, 200_000
_ROOM, _SHORT_HAND, _SMALL = 1.5, 14, 16


def first_guesses(setting: Setting) -> Guesses:
    generator, seen = random.Random(0), dict[str, list[int]]()

    def note(name: str, value: object) -> None:
        if isinstance(value, list):
            for item in value if value and isinstance(value[0], list) else set(value):
                note(name, item)
        elif isinstance(value, int) and not isinstance(value, bool):
            ends = seen.setdefault(name, [0, 1])
            ends[:] = min(ends[0], value), max(ends[1], value)

    def answer(game: Game, decision: str, seat: int, legal: Sequence[bool]) -> int:
        for name in setting.shapes:
            note(name, vars(game)[name])
        return _any_legal(generator, setting, decision, legal)

    class _Watched(setting.game):  # type: ignore[name-defined]
        def _act(self, action: int, source: int, target: int = 0, *rest: int) -> int:
            found = super()._act(action, source, target, *rest)
            for pile in source, target:
                name = setting.cards.piles[pile].name
                sizes[name] = max(sizes.get(name, 1), self._piles.size(pile))
            return found

    sizes = {pile.name: max(len(pile.start), 1) for pile in setting.cards.piles}
    for name, start in setting.starts.items():
        note(name, np.array(start).tolist())
    starts, games = {name: tuple(ends) for name, ends in seen.items()}, []
    with suppress(Exception), at_most(_LINES):  # the run itself will report a fault
        for deal in range(_GAMES):
            games.append(_Watched(setting, *keys_of(0, deal, 0), answer))
            games[-1].run()
    for game in games:
        for name in setting.shapes:
            note(name, vars(game)[name])
            note(f"_draws_{name}", [game._draws[pile.stream] for pile in _piles(vars(game)[name])])
        note("_draws", game._draws[0])
        note("_times_asked", list(game._times_asked.values()))
    guesses: Guesses = {"_on_top": (0, 255)}
    for name, row in setting.declared.rows.items():
        sizes[name] = max(sizes[each] for each in row.named(name))
    for name, size in sizes.items():  # a loop over a short hand is written out, and is quick
        guesses[SIZE_OF + name] = (0, size) if size <= _SHORT_HAND else roomy(0, size)
    for name, (low, high) in seen.items():
        is_only_lowered = (
            starts.get(name) == (low, high) and np.min(setting.starts[name], initial=1) > 0
        )
        # Better players make longer games, and a pile that has only shrunk will not grow.
        room = 4 if name[0] == "_" else 1 if starts.get(name) == (low, high) != (0, 1) else _ROOM
        # Where random players lose much, good ones may win as much, and that needs no more bits.
        most = max(high, -low) if low < -_SMALL else high
        guess = roomy(max(int(low * room), LEAST), min(int(most * room), MOST))
        guesses[name] = (
            (low, high)
            if is_only_lowered and not callable(setting.declared.fields[name].start)
            else guess
        )
    return guesses


def lanes_in_use(setting: Setting, file: str, loop: ast.stmt) -> float:
    """The share of lanes that would be busy in this `while` loop, if each waited for the others."""
    assert isinstance(loop, ast.While)
    generator, turns = random.Random(0), list[list[int]]()  # by game, each time it gets there
    lines = range(loop.lineno, (loop.end_lineno or 0) + 1)
    inside: set[FrameType] = set()

    def note(frame: FrameType) -> None:
        if frame.f_code.co_filename != file or frame.f_lineno not in lines:
            inside.discard(frame)
            return
        if frame not in inside and frame.f_lineno == loop.lineno:
            inside.add(frame)
            turns[-1].append(0)
        if frame in inside and frame.f_lineno == loop.body[0].lineno:
            turns[-1][-1] += 1

    def answer(game: Game, decision: str, seat: int, legal: Sequence[bool]) -> int:
        return _any_legal(generator, setting, decision, legal)

    with suppress(Exception), at_most(_LINES, note):
        for deal in range(_GAMES):
            turns.append([])
            setting.game(setting, *keys_of(0, deal, 0), answer).run()
    together = list(zip(*filter(None, turns), strict=False))
    return sum(map(sum, together)) / max(sum(len(each) * max(each) for each in together), 1) or 1


def piles_drawn_from(setting: Setting) -> dict[str, list[int]]:
    """Each field that is drawn from, with its counts before the first draw seen."""
    generator, found = random.Random(0), dict[str, list[int]]()

    class _Watched(setting.game):  # type: ignore[name-defined]
        def _next_draw(self, pile: list[int]) -> tuple[int, int]:
            if isinstance(pile, StateList):
                found.setdefault(pile.name, list(pile))
            return super()._next_draw(pile)

    def answer(game: Game, decision: str, seat: int, legal: Sequence[bool]) -> int:
        return _any_legal(generator, setting, decision, legal)

    with suppress(Exception), at_most(10 * _LINES):  # the run itself will report a fault
        for deal in range(10 * _GAMES):
            _Watched(setting, *keys_of(0, deal, 0), answer).run()
    return found


@lru_cache(maxsize=64)
def offers_seen(setting: Setting) -> dict[str, dict[tuple[int, ...], Hashable]]:
    """By decision and row, the options that each `one_of` offered in sample games."""
    generator, seen = random.Random(0), dict[str, dict[tuple[int, ...], Hashable]]()

    def answer(game: Game, decision: str, seat: int, legal: Sequence[bool]) -> int:
        rows = map(tuple, game._offered_rows)
        seen.setdefault(decision, {}).update(zip(rows, game._offered, strict=True))
        return _any_legal(generator, setting, decision, legal)

    with suppress(Exception), at_most(10 * _LINES):  # the run itself will report a fault
        for deal in range(2 * _GAMES):
            setting.game(setting, *keys_of(0, deal, 0), answer).run()
    return seen


def widest_option(setting: Setting) -> int:
    """The most parts that an option of a `one_of` is seen to have."""
    return max([1, *(length_in(row[0]) for own in offers_seen(setting).values() for row in own)])


def _any_legal(
    generator: random.Random, setting: Setting, decision: str, legal: Sequence[bool]
) -> int:
    option = generator.choice(np.flatnonzero(legal).tolist())
    return bool(option) if setting.declared.decisions[decision].is_yes_or_no else option


def _piles(value: object) -> list[StateList]:
    if not isinstance(value, StateList):
        return []
    return [pile for item in value for pile in _piles(item)] if value.depth else [value]
