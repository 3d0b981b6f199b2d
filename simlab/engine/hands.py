"""Follows drawn cards into and out of the lists that one seat cannot see."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from simlab.engine.script import DRAW, Event
from simlab.kit.declared import Declared

FieldAt = tuple[Any, ...]  # a field's name and indexes


@dataclass(frozen=True)
class Play:
    """A card that left a hand because a decision named it, or its position in a list."""

    draw: int  # events, by number
    decision: int
    by_position: bool


@dataclass
class Hand:
    draws: list[int] = field(default_factory=list)  # unseen, and still held or played
    plays: list[Play] = field(default_factory=list)


class Hands:
    def __init__(self, declared: Declared, seat: int) -> None:
        self._fields = {
            name: each
            for name, each in declared.fields.items()
            if each.sight in ("private", "hidden") and name[0] != "_"
        }
        self._seat, self._followed = seat, 0
        self._loose: list[int] = []  # draws that have reached no hidden list
        self._arrived: dict[FieldAt, list[tuple[int, int]]] = defaultdict(list)  # when, which draw
        self._left: dict[FieldAt, list[tuple[int, int, tuple[int, ...]]]] = defaultdict(list)

    def follow(self, events: Sequence[Event]) -> None:
        for now in range(self._followed, len(events) - 1):
            self._loose += [now] * (events[now].tag == DRAW)
            for name, declared in self._fields.items():
                old, new = (getattr(event.before, name) for event in events[now : now + 2])
                for place, before, after in _changed((name,), old, new):
                    if declared.sight != "private" or place[1:2] != (self._seat,):
                        self._note(events, now, place, before, after)
        self._followed = len(events) - 1

    def _note(self, events: Sequence[Event], now: int, place: FieldAt, old: Any, new: Any) -> None:
        is_list = self._fields[place[0]].most is not None
        before, after = (Counter(x if is_list else dict(enumerate(x))) for x in (old, new))
        for kind, count in (before - after).items():
            self._left[place] += [(now, kind, old if is_list else ())] * min(count, now + 1)
        came = after - before
        size, loose = came.total(), self._loose
        starts = (
            range(len(loose) - size + 1) if size > 1 else [len(loose) - 1] * (now in loose[-1:])
        )
        for start in starts if size else ():
            run = loose[start : start + size]
            fits = is_list or all(len(events[draw].options) == len(new) for draw in run)
            is_unbroken = run[-1] - run[0] == size - 1
            if fits and is_unbroken and Counter(events[draw].outcome for draw in run) == came:
                self._arrived[place] += [(now, draw) for draw in run]
                del loose[start : start + size]
                return

    @property
    def draws(self) -> set[int]:
        """Those that have been followed into a hand."""
        return {draw for arrived in self._arrived.values() for _, draw in arrived}

    def hands(self, events: Sequence[Event], shown: Collection[int]) -> list[Hand]:
        """`shown` are the draws that were seen as they were made."""
        return [self._hand(place, events, shown) for place in self._arrived]

    def _hand(self, place: FieldAt, events: Sequence[Event], shown: Collection[int]) -> Hand:
        arrived = self._arrived[place]
        hand, gone = Hand([draw for _, draw in arrived if draw not in shown]), set[int]()
        owner = place[1] if self._fields[place[0]].per_seat and len(place) > 1 else None
        for now, kind, listed in self._left[place]:
            held = [draw for when, draw in arrived if when <= now and draw not in gone]
            alike = [draw for draw in held if events[draw].outcome == kind]
            if not alike:
                continue
            draw, play = min(alike, key=lambda draw: draw not in shown), None
            is_in_order = listed == tuple(events[each].outcome for each in held)
            for decision in range(now, draw, -1):
                event = events[decision]
                if event.seat in (None, self._seat) or owner not in (None, event.seat):
                    continue
                if decision in gone:
                    break
                if len(event.options) == len(events[draw].options) and event.outcome == kind:
                    play = Play(draw, decision, False)
                elif listed[event.outcome : event.outcome + 1] == (kind,):
                    play = Play(
                        draw := held[event.outcome] if is_in_order else draw, decision, True
                    )
                if play:
                    gone.add(decision)
                    break
            gone.add(draw)
            if draw not in shown and play:
                hand.plays.append(play)
            elif draw not in shown:
                hand.draws.remove(draw)
        return hand


def _changed(place: FieldAt, old: Any, new: Any) -> Iterator[tuple[FieldAt, Any, Any]]:
    """The innermost lists that differ."""
    if old == new or not isinstance(old, tuple):
        return
    if not isinstance((old or new)[0], tuple):
        yield place, old, new
        return
    for index, pair in enumerate(zip(old, new, strict=True)):
        yield from _changed((*place, index), *pair)
