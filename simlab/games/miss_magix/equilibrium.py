"""The table of perfect two-player play: how it is laid out, kept and read.

It is one flat array, so that compiled strategies can read it: a header, a directory that gives the
first row of each stack and display, and then the *stages*. A stage has an entry for each row, and
serves when that many rounds are left, or the last stage when more are. Most games need only one.
"""

import hashlib
import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from simlab import disk_cache
from simlab.compiler.reading.origins import version_of
from simlab.errors import InputError
from simlab.games.miss_magix.options import COLOURS, NO_COLOUR, Rules

if TYPE_CHECKING:
    from simlab.games.miss_magix.exact.space import Space
    from simlab.games.miss_magix.position import Position
    from simlab.games.miss_magix.view import View

OnProgress = Callable[[str], None]

# An entry: the chance of each colour, then the player's win share.
VALUE, ENTRY = COLOURS, COLOURS + 1
_STAGES, _ROWS, _BANS, _HORIZON, _PLACES, _STRIDES = range(6)
_HEADER = _STRIDES + 2 * COLOURS
_SOLVER = "matrix", "nash", "outcomes", "size", "solver", "space", "steps", "work"
_MOST_IN_MEMORY = 1 << 28  # bytes, apart from the newest table

_tables: dict[Rules, np.ndarray] = {}
_locks: dict[Rules, threading.Lock] = {}
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_locks.clear)


@dataclass(frozen=True)
class PerfectPlay:
    mix: tuple[float, ...]  # by colour
    value: float  # the mover's win share, if both play perfectly


def solver_version() -> str:
    files = "equilibrium", "odds", *(f"exact/{name}" for name in _SOLVER)
    return version_of(*(f"games/miss_magix/{name}.py" for name in files))


def cached(kind: str, inputs: bytes, solve: Callable[[], bytes]) -> bytes:
    """Reads an answer of this solver from the disk cache, or else works it out and keeps it."""
    name = f"{hashlib.sha256(solver_version().encode() + inputs).hexdigest()[:40]}.{kind}"
    content = disk_cache.read(name)
    if content is None:
        content = solve()
        disk_cache.write(name, content)
    return content


def ban_number(colour: int, members: int, players: int) -> int:
    """The state of the bans when these players, as bits, are banned from this colour."""
    return colour * ((1 << players) - 1) + members if members else 0


def _first_row(table: np.ndarray, stack: Sequence[int], display: Sequence[int]) -> int:
    """The first row of a stack and display, or a negative number if nobody chooses there."""
    place = 0
    for colour in range(COLOURS):
        place += stack[colour] * int(table[_STRIDES + colour])
        place += display[colour] * int(table[_STRIDES + COLOURS + colour])
    return int(table[_HEADER + min(place, int(table[_PLACES]) - 1)])


def _entry(
    table: np.ndarray, first: int, score: int, ban: int, rivals_ban: int, rounds_left: int
) -> int:
    """An entry's place. It stays within the table, as the engine also asks about ended games."""
    members = (ban != NO_COLOUR) + 2 * (rivals_ban != NO_COLOUR)
    row = first + score * int(table[_BANS]) + ban_number(min(ban, rivals_ban), members, 2)
    rows = int(table[_ROWS])
    stage = max(min(rounds_left, int(table[_STAGES])), 1) - 1
    return _HEADER + int(table[_PLACES]) + (stage * rows + max(min(row, rows - 1), 0)) * ENTRY


def chance_of(view: "View", colour: int) -> float:
    """The chance that a perfect player chooses this colour."""
    table, rounds_left = view._game.perfect_play, view.rules.max_rounds - len(view.history)
    bans = [p.banned.index(True) if any(p.banned) else NO_COLOUR for p in (view, view.rivals[0])]
    first = _first_row(table, view.stack, view.display)
    return float(table[_entry(table, first, view.score, bans[0], bans[1], rounds_left) + colour])


def pack(space: "Space", stages: np.ndarray, horizon: int) -> np.ndarray:
    """With more rounds left than `horizon`, their number makes no difference."""
    rules, tables = space.rules, slice(space.choosing)
    limits = np.array([*rules.deck, *np.minimum(rules.deck, rules.display)]) + 1
    strides = np.cumprod([1, *limits[:-1]])
    directory = np.full(limits.prod(), -1)
    directory[np.hstack([space.stack, space.display])[tables] @ strides] = space.first_row[tables]
    header = [*stages.shape[:2], space.bans, horizon, len(directory), *strides]
    # A game with no rounds has no rows, and the spare entry keeps even its reads in range.
    return np.concatenate([header, directory, stages.ravel(), np.zeros(ENTRY)])


def stages_of(table: np.ndarray) -> np.ndarray:
    """Returns the table's entries, indexed by stage and then by row."""
    entries = table[_HEADER + int(table[_PLACES]) : -ENTRY]
    return entries.reshape(int(table[_STAGES]), int(table[_ROWS]), ENTRY)


def _silently(detail: str) -> None:
    pass


def check(rules: Rules, players: int) -> None:
    from simlab.games.miss_magix.exact.size import check_size

    if players != 2:
        raise InputError(f"nash plays the equilibrium of two players, and here there are {players}")
    check_size(rules, players, "nash")


def table_for(rules: Rules, players: int, progress: OnProgress = _silently) -> np.ndarray:
    """From memory, from disk, or solved now. An exception from `progress` stops the solver."""
    check(rules, players)
    lock = _locks.setdefault(rules, threading.Lock())
    while not lock.acquire(timeout=0.1):
        progress("the equilibrium")
    try:
        table = _tables.get(rules)
        if table is None:
            table = _stored_or_solved(rules, progress)
            if sum(kept.nbytes for kept in list(_tables.values())) > _MOST_IN_MEMORY:
                _tables.clear()
            _tables[rules] = table
        return table
    finally:
        lock.release()


def _stored_or_solved(rules: Rules, progress: OnProgress) -> np.ndarray:
    def solved() -> bytes:
        # The solver imports this module, and is not needed while the cache has the answer.
        from simlab.games.miss_magix.exact.nash import solve

        return solve(rules, progress).astype("<f8", copy=False).tobytes()

    content = cached("nash", repr(rules).encode(), solved)
    return np.frombuffer(content, "<f8").astype(np.float64, copy=False)


def perfect_play(
    position: "Position", rules: Rules, progress: OnProgress = _silently
) -> PerfectPlay:
    """The mover's equilibrium mix and win share, once the display has been topped up."""
    table = table_for(rules, len(position.score), progress)
    _check_position(position, rules, table)
    me, rounds_left = position.mover, rules.max_rounds - len(position.history)
    first, bans = _first_row(table, position.stack, position.display), position.ban
    entry = _entry(table, first, position.score[me], bans[me], bans[1 - me], rounds_left)
    if table[_STAGES] == 1 and rounds_left < table[_HORIZON]:
        from simlab.games.miss_magix.exact.nash import last_rounds

        entry -= _HEADER + int(table[_PLACES])
        table = last_rounds(rules, rounds_left, progress).ravel()
    *mix, value = table[entry : entry + ENTRY].tolist()
    return PerfectPlay(tuple(mix), min(max(value, 0.0), 1.0))


def _check_position(position: "Position", rules: Rules, table: np.ndarray) -> None:
    stack, display, score = position.stack, position.display, position.score
    banned = set(position.ban) - {NO_COLOUR}
    if min(*stack, *display, *score) < 0 or sum((*stack, *display, *score)) != sum(rules.deck):
        raise InputError(f"the stack, the display and the scores must hold {sum(rules.deck)} cards")
    if (np.add(stack, display) > rules.deck).any():
        raise InputError("the stack and the display hold more cards of a colour than the deck")
    if sum(display) > rules.display or _first_row(table, stack, display) < 0:
        raise InputError(f"no round is played with the display {display} and the stack {stack}")
    if len(banned) > 1:
        raise InputError("two players cannot be banned from different colours")
    if banned and not rules.die[2]:
        raise InputError("nobody can be banned when the die has no hearts")
    if len(position.history) >= rules.max_rounds:
        raise InputError(f"the game has been stopped after {rules.max_rounds} rounds")
