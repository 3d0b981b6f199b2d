"""Keeps a population of made-up games that one seat cannot tell from the real one.

When the record grows, the samples that get furthest are copied over the others, level by level,
until all reach its end (multilevel splitting). On the way and afterwards, each changes its own
secrets by the Metropolis-Hastings rule, so that the copies drift apart and keep the right chances.
"""

from collections.abc import Sequence

import numpy as np

from simlab.engine import seat_record
from simlab.engine.block import LANES
from simlab.engine.layout import Layout
from simlab.engine.search import tapes as t
from simlab.engine.search.replayer import Number, Replayer
from simlab.engine.seat_record import Entry
from simlab.kit.description import fault

_MOST_SAMPLES, _FIRST_ROOM, _MOST_ROOM = 2048, 64, 2**15
_LEAST_SPAN = 16  # the fewest play-outs of an option at a time
_FEWEST_FINDS = 8  # separate ways to reach a level, before the level is raised
# Work is counted in the events of replayed games, each of which takes some tens of nanoseconds.
_PATIENCE, _MOST_WORK, _SLOWER_IN_PYTHON = 400_000, 40_000_000, 200
_EVENTS_TO_START = 16  # what it costs to begin a replay
_ROUNDS_TO_BORROW, _TRIES_OF_A_STALL = 2, 40_000
_LEAST_MIXING, _MOST_MIXING = 4, 16  # rounds, once the samples fit the record
_MEMORY = 0.7  # how much of each proposal's success rate carries over to the next decision


class Samples:
    """The samples of one seat in one game."""

    def __init__(self, replayer: Replayer, seat: int, budget: int) -> None:
        self._replayer, self._search, self._seat = replayer, replayer.search, seat
        self._budget, self._level, self._next = budget, 0, 0
        self._record: Sequence[Entry] = ()
        self._written_for: Layout | None = None
        self._arrays: dict[str, np.ndarray] = {}
        self._random = np.random.default_rng(0)
        self.count, self.card_work_of_a_game = 0, 0.0
        self._resize(self._count_for(0), _FIRST_ROOM)

    @property
    def tapes(self) -> list[np.ndarray]:
        rows = zip(self._arrays["tapes"], self._arrays["lengths"][: self.count], strict=False)
        return [tape[:length].view(t.SLOT) for tape, length in rows]

    @property
    def _card_work(self) -> int:
        return int(self._search["card_work"]) // (1 if self._replayer.compiled else LANES)

    def catch_up(self, seen: Sequence[Entry], random: np.random.Generator) -> bool:
        """Fits the samples to a record that ends with a question. False if too few fit."""
        self._record, self._random, since = tuple(seen), random, self._level // t.STEP
        self._resize(min(self._count_for(self._events), self.count), self._room)
        self._write_record()
        self._arrays["tries"] *= _MEMORY
        self._arrays["gains"] *= _MEMORY
        self._copy(np.arange(self.count), self.count)
        self._work_left, start = _MOST_WORK, self._card_work
        while self._level < len(seen) * t.STEP:
            if self._work_left <= 0:
                return False
            self._climb()
        for _ in range(_ROUNDS_TO_BORROW if since else 0):
            self._round(t.BORROW, since=since)
        self._run(t.SURVEY)
        for rounds in range(1, _MOST_MIXING + 1 if self._arrays["widths"].any() else 0):
            self._round(t.MIX)
            if rounds >= _LEAST_MIXING and self._card_work - start > self._budget:
                break
        self._next = self.count
        return True

    def worths(self, options: Sequence[int], games: int) -> tuple[np.ndarray, np.ndarray]:
        """Plays each option out `games` times or more. Returns results and their samples."""
        span = min(max(2 ** games.bit_length() // 2, _LEAST_SPAN), LANES)
        turns, firsts, start = -(-games // span), [], self._card_work
        filled_up = np.resize(options, -(-len(options) * span // LANES) * LANES // span)
        tried = np.repeat(filled_up, span).reshape(-1, LANES)
        found = np.zeros((turns, *tried.shape))
        for blocks in found:
            if self._next + span > self.count:
                self._refresh()
            firsts.append(self._next)
            given = {"luck": self._random.integers(2**63), "first": self._next, "span": span}
            for own, worths in zip(tried, blocks, strict=True):
                self._run(t.PLAY_OUT, tried=own, worths=worths.ctypes.data, **given)
            self._next += span
        self.card_work_of_a_game = (self._card_work - start) / found.size
        if np.isnan(found).any():
            reason = "the same rolls, draws and decisions gave another game."
            raise fault(self._replayer.match.game.code, f"cannot be searched, as {reason}")
        by_option = found.reshape(turns, -1, span)[:, : len(options)].swapaxes(0, 1)
        return by_option.reshape(len(options), -1), np.add.outer(firsts, np.arange(span)).ravel()

    def _refresh(self) -> None:
        """Mixes the samples, and lets rivals' strategies give secret answers where those fit."""
        self._round(t.MIX)
        self._run(t.SURVEY)
        self._copy(np.arange(self.count), self.count)
        secret = np.flatnonzero(self._arrays["is_secret"]) // 2
        asked = [
            at for at, entry in enumerate(self._record) if isinstance(entry, seat_record.Asked)
        ]
        recent = secret[secret > [0, *asked][-2]]
        for since in sorted({*secret[:1].tolist(), *recent[:1].tolist()}):
            self._round(t.CONSULT, since=since)
        self._next = 0

    def _climb(self) -> None:
        """Raises the level by a whole entry, or by part of a look if few tapes match it all."""
        whole = (self._level // t.STEP + 1) * t.STEP
        goal, start, found, finds = whole, self._work_left, list[list[np.ndarray]](), list[int]()
        self._run(t.SURVEY)
        for rounds in range(1, 2**31):
            self._round(t.MIX)
            reached, is_new = (self._arrays[name][: self.count] for name in ("reached", "is_new"))
            if len(ahead := np.flatnonzero(reached >= goal)):
                found.append(
                    [self._arrays[name][ahead] for name in ("tapes", "lengths", "reached")]
                )
                finds += reached[ahead][is_new[ahead] > 0].tolist()
            is_patient = start - self._work_left < _PATIENCE
            if len(finds) >= (self.count // 4 if is_patient else _FEWEST_FINDS):
                finds.sort(reverse=True)
                level = finds[min(len(finds), self.count // (4 if goal == whole else 8)) - 1]
                self._keep(found, level - level % t.STEP if level >= whole else level)
                return
            if not is_patient and goal == whole and 4 * len(finds) < _FEWEST_FINDS:
                goal, found, finds = self._level + 1, [], []
            has_stalled = not is_patient and rounds * self.count > _TRIES_OF_A_STALL and not finds
            if self._work_left <= 0 or (has_stalled and self._level % t.STEP):
                self._level = whole - t.STEP
                return

    def _keep(self, found: list[list[np.ndarray]], level: int) -> None:
        """Fills the population evenly with the tapes that have reached this level."""
        places = [(part, at) for part in found for at in np.flatnonzero(part[2] >= level).tolist()]
        picks = (np.arange(self.count) + self._random.random()) * len(places) / self.count
        for row, pick in enumerate(self._random.permutation(picks.astype(int)).tolist()):
            (tapes, lengths, reached), at = places[pick]
            self._arrays["tapes"][row, : tapes.shape[1]] = tapes[at]
            self._arrays["lengths"][row], self._arrays["reached"][row] = lengths[at], reached[at]
        self._level = level

    def _round(self, task: int, since: int = 0) -> None:
        for first in range(0, self.count, LANES):
            self._run(task, first=first, since=since)
        slower = 1 if self._replayer.compiled else _SLOWER_IN_PYTHON
        self._work_left -= self.count * (self._events + _EVENTS_TO_START) * slower
        if self._search["is_full"] and self._room < _MOST_ROOM:
            self._resize(self.count, 2 * self._room)

    def _run(self, task: int, **given: object) -> None:
        search = self._search
        while True:
            if self._written_for is not self._replayer.layout or search["tapes"] != self._address:
                self._write_record()
            search["task"], search["level"], search["span"] = task, self._level, LANES
            search["random"] = self._random.bit_generator.random_raw()
            for name, value in given.items():
                search[name] = value
            if self._replayer.run():
                return

    # Memory.

    @property
    def _events(self) -> int:
        return len(self._record) + int(self._arrays["lengths"][0])

    @property
    def _room(self) -> int:
        return self._arrays["tapes"].shape[1]

    def _count_for(self, events: int) -> int:
        wanted = 6 * self._budget // (events + _EVENTS_TO_START) * bool(self._replayer.compiled)
        return min(max(2 ** wanted.bit_length() // 2, LANES), _MOST_SAMPLES)

    def _copy(self, rows: np.ndarray, to: int) -> None:
        for name in "tapes", "lengths", "reached":
            self._arrays[name][to : to + len(rows)] = self._arrays[name][rows]

    def _resize(self, count: int, room: int) -> None:
        if count == self.count and room == self._room:
            return
        old, rows = dict(self._arrays), 2 * count + 2 * LANES
        self._arrays["tapes"] = np.zeros((rows, room), f"V{t.SLOT.itemsize}")
        self._arrays |= {name: np.zeros(rows, int) for name in ("lengths", "reached", "is_new")}
        kept = np.r_[:count, self.count : self.count + count]
        for name in ("tapes", "lengths", "reached") if old else ():
            place = tuple(map(slice, old[name][kept].shape))
            self._arrays[name][place] = old[name][kept]
        self.count, self._address = count, self._arrays["tapes"].ctypes.data

    def _write_record(self) -> None:
        """Writes the record for the kernel. Fields move whenever the game is compiled again."""
        replayer, arrays, search = self._replayer, self._arrays, self._search
        if self._written_for is not replayer.layout:
            self._written_for = replayer.layout
            arrays |= {"entries": np.zeros(0, t.ENTRY), "numbers": np.zeros(0, t.NUMBER)}
        rows, numbers, start = [], list[Number](), len(arrays["numbers"])
        look = arrays["entries"]["look"][-1] if len(arrays["entries"]) else 0
        for at in range(len(arrays["entries"]), len(self._record)):
            kind, facts, own = _written(self._record[at], self._seat, replayer)
            look, first = at if kind == t.LOOK else look, start + len(numbers)
            numbers += own
            rows.append((kind, *facts, first, start + len(numbers), look))
        arrays["entries"] = np.append(arrays["entries"], np.array(rows, t.ENTRY))
        arrays["numbers"] = np.append(arrays["numbers"], np.array(numbers, t.NUMBER))
        times, piles = 2 * len(self._record) + 2, replayer.setting.piles
        for name in "tries", "gains", "weights":
            arrays[name] = _grown(arrays.get(name), times * t.PROPOSALS, float)
        for name in "widths", "is_secret":
            arrays[name] = _grown(arrays.get(name), times, int)
        kinds = len(replayer.setting.cards.kinds)
        arrays["links"] = np.zeros(2 * kinds + self._room, int)
        arrays["tokens"] = np.zeros(len(piles.cards.piles) * (piles.room + 1) if piles else 0, int)
        for name, array in arrays.items():
            search[name] = array.ctypes.data
        search["room"], search["samples"], search["is_full"] = self._room, self.count, 0
        search["seat"], search["entry_count"] = self._seat, len(self._record)


def _grown(array: np.ndarray | None, size: int, kind: type) -> np.ndarray:
    grown: np.ndarray = np.zeros(size, kind)
    if array is not None:
        grown[: len(array)] = array
    return grown


def _written(
    entry: Entry, seat: int, replayer: Replayer
) -> tuple[int, tuple[int, ...], list[Number]]:
    """Encodes an entry: its kind, its fields from `action` to `answer`, and its numbers."""
    nothing = (0,) * len(seat_record.Action._fields)
    if isinstance(entry, seat_record.Look):
        return t.LOOK, (*nothing, 0, 0), list(replayer.numbers_in(entry))
    if isinstance(entry, seat_record.Moved):
        return t.MOVED, (*entry.action, 0, 0), [(0, 0, kind) for kind in entry.kinds]
    if isinstance(entry, seat_record.Heard):
        tag = t.tag_of(entry.decision, entry.seat)
        return t.HEARD, (*nothing, tag, t.digest_of(entry.answer)), []
    values = [*map(t.digest_of, entry.offer)] or [o if x else -1 for o, x in enumerate(entry.legal)]
    return t.ASKED, (*nothing, t.tag_of(entry.decision, seat), 0), [(0, 0, each) for each in values]
