"""Records a game's rolls, draws and decisions, and plays a script of such events again.

A *look* is what one seat sees at a round's end or before an event: the public fields and its own.
It counts only if something has changed or that seat is being asked, so a seat cannot count events
that it does not see. A scripted game quits at the first look that differs from the real one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

from simlab.compiler.portable import below, folded, frozen
from simlab.engine.trials import Columns, Trial, is_yes_or_no, table_of
from simlab.kit.choosing import weighted
from simlab.kit.declared import MOST_SEATS, declared_by, number_of
from simlab.kit.fields import StateList, counter
from simlab.kit.game import Game

MOST_EVENTS, MOST_KINDS, MOST_OUTCOMES, MOST_STRAYS, MOST_EDITS = 4096, 256, 64, 4, 6
ROLL, DRAW, ROUND, DECISION = range(4)  # tags; a decision's also tells which it is, and whose
STOP, ANY_MOVE, FIRST_MOVE = range(3)  # what to do once the script has run out
_FREE, _UNFIT = -1, -2
_MASK = 2**21 - 1


@dataclass(eq=False)
class Event:
    tag: int
    options: Any  # a die's faces, a pile's counts or a decision's legal flags
    before: Any  # the fields, as attributes
    outcome: int = 0  # from 0
    stream: int = 0  # of the pile

    @property
    def seat(self) -> int | None:
        return (self.tag - DECISION) % MOST_SEATS if self.tag >= DECISION else None


def tag_of(game: type, decision: str, seat: int) -> int:
    return DECISION + MOST_SEATS * number_of(game, decision) + seat


@folded
def _has_rounds(game: type) -> bool:
    return declared_by(game).round_is == "end_round"


class Recording(Game):
    """For a game that runs as Python."""

    @property
    def _events(self) -> list[Event]:
        return vars(self).setdefault("_recorded", [])

    def _event(self, tag: int, options: Any) -> Event:
        fields = {name: frozen(vars(self)[name]) for name in self._setting.shapes if name[0] != "_"}
        self._events.append(Event(tag, options, SimpleNamespace(**fields)))
        return self._events[-1]

    def roll(self, faces: int) -> int:
        face = super().roll(faces)
        self._event(ROLL, faces).outcome = face - 1
        return face

    def _drawn(self, pile: list[int], cards: tuple[int, ...], total: int) -> int:
        event = self._event(DRAW, cards)
        event.stream = pile.stream if isinstance(pile, StateList) else 0
        event.outcome = super()._drawn(pile, cards, total)
        return event.outcome

    def _note_round(self) -> None:
        if _has_rounds(type(self)):
            self._event(ROUND, ())

    def _answer(self, decision: str, seat: int, legal: Sequence[bool]) -> Any:
        event = self._event(tag_of(type(self), decision, seat), legal)
        answer = super()._answer(decision, seat, legal)
        event.outcome = int(answer)
        return answer


@lru_cache(maxsize=64)
def recording(game: type) -> type:
    """Below the game's own class, so that a house rule's `roll` is not taken for the die."""
    return type(f"_{game.__name__}", (game, Recording), {})


@folded
def _fields(game: type, *sights: str) -> tuple[str, ...]:
    fields = declared_by(game).fields.items()
    return tuple(name for name, field in fields if field.sight in sights and name[0] != "_")


def mixed(digest: int, value: Any) -> int:
    if not isinstance(value, (list, tuple)):
        return (digest * 1021 + value) & _MASK
    for item in value:
        digest = mixed(digest, item)
    return mixed(digest, len(value))


def seen_by(seat: int, fields: Any, game: type) -> int:
    """A digest of what the seat sees."""
    digest = mixed(1, tuple([getattr(fields, name) for name in _fields(game, "public")]))
    return mixed(digest, tuple([getattr(fields, name)[seat] for name in _fields(game, "private")]))


def with_question(seen: int, tag: int, legal: Sequence[bool]) -> int:
    return mixed(mixed(seen, tag), legal)


def blank_tables() -> Columns:
    return {
        "_given": table_of(1, 4),  # the seat, looks, whether strategies decide, and to trace
        "_looks": table_of(MOST_EVENTS, 3, 2**30),  # the digest, and the slots up to the next look
        "_slots": table_of(MOST_EVENTS, 2),  # the tag, and how many outcomes; 0 leaves it free
        "_outcomes": table_of(MOST_EVENTS, MOST_OUTCOMES, 2**30),
        "_needed": table_of(MOST_EVENTS, MOST_KINDS),  # cards that later draws take from the pile
    }


@folded
def _options(game: type, decision: str) -> range:
    return range(len(declared_by(game).options[decision]))


class Scripted(Trial):
    """An outcome that the rules do not allow here is replaced by any other, and is a *stray*."""

    _looks: Any
    _slots: Any
    _outcomes: Any
    _needed: Any
    # Given for each game.
    _world = counter([0] * 4)  # the key of all that the script leaves free
    _edits = counter(
        [[0] * 2] * MOST_EDITS
    )  # slots, from 1, with the outcomes to take there instead
    _move = counter(0)
    # These start at 0.
    _looked = counter(0)
    _past_events = counter(0)
    _stray_count = counter(0)
    _seen = counter(0)
    # These are set before they are read.
    _strays = counter([0] * MOST_STRAYS)
    _slot = counter(0)
    _end = counter(0)
    _since_look = counter(0)
    _fate = counter(0)  # a digest of the hidden fields after the script, and of all at the end

    def roll(self, faces: int) -> int:
        if not self._is_past():
            return super().roll(faces)
        self._look(False, 0, ())
        face = self._wanted(ROLL)
        if not 0 <= face < faces:
            self._stray(face)
            face = self._random(faces)
        return min(face, faces - 1) + 1

    def _drawn(self, pile: list[int], cards: tuple[int, ...], total: int) -> int:
        if not self._is_past():
            return super()._drawn(pile, cards, total)
        self._look(False, 0, ())
        kind = self._wanted(DRAW)
        if not (0 <= kind < len(cards) and cards[kind] > 0):
            self._stray(kind)
            needed = self._needed[min(self._slot, MOST_EVENTS) - 1]
            spare = [max(count - needed[each % MOST_KINDS], 0) for each, count in enumerate(cards)]
            is_short = kind == _UNFIT or not any(spare)
            spare = [count if is_short else spare[each] for each, count in enumerate(cards)]
            kind = weighted(spare, self._random(sum(spare)))
        return max(min(int(kind), len(cards) - 1), 0)

    def _ask(self, decision: str, seat: int, legal: Sequence[Any] | None = None) -> Any:
        options, answer = _options(type(self), decision), _FREE
        if self._is_past():
            flags = tuple([legal is None or bool(legal[option]) for option in options])
            answer = self._scripted(tag_of(type(self), decision, seat), seat, flags)
        if answer < 0:
            return super()._ask(decision, seat, legal)
        answer = min(answer, len(options) - 1)
        self._note_answer(decision, seat, answer)
        return answer == 1 if is_yes_or_no(type(self), decision) else answer

    def _scripted(self, tag: int, seat: int, legal: tuple[bool, ...]) -> int:
        """An option, or `_FREE` to leave it to the seat's strategy."""
        self._look(seat == self._given[0][0], tag, legal)
        if self._is_past():
            answer = self._wanted(tag)
            if answer < 0 and self._given[0][2]:
                return _FREE
            if 0 <= answer < len(legal) and legal[answer]:
                return int(answer)
            self._stray(answer)
            return weighted(legal, self._random(sum(legal)))
        if self._move == STOP:
            self._quit()
        self._trace(0, "private", "hidden")
        if self._move == ANY_MOVE:
            return weighted(legal, below(self._card_key, 0, 0, sum(legal)))
        return self._move - FIRST_MOVE

    def _note_round(self) -> None:
        if _has_rounds(type(self)) and self._is_past():
            self._look(False, 0, ())
            self._wanted(ROUND)

    def _tally(self, shares: list[int]) -> None:
        super()._tally(shares)
        self._trace(self._fate, "public", "private", "hidden")

    def _trace(self, digest: int, *sights: str) -> None:
        if self._given[0][3]:
            fields = tuple([getattr(self, name) for name in _fields(type(self), *sights)])
            self._fate = mixed(digest & _MASK, fields)

    def _is_past(self) -> bool:
        return self._looked < self._given[0][1]

    def _look(self, is_asked: bool, tag: int, legal: tuple[bool, ...]) -> None:
        seen = seen_by(self._given[0][0], self, type(self))
        if is_asked or seen + 1 != self._seen:
            real, first, end = self._looks[self._looked]
            if (with_question(seen, tag, legal) if is_asked else seen) != real:
                self._quit()
            self._seen, self._slot, self._end, self._since_look = seen + 1, first, end, 0
            self._looked += 1

    def _wanted(self, tag: int) -> int:
        slot = self._slot
        self._slot += 1
        self._since_look += 1
        self._past_events += 1
        if slot >= self._end or self._slots[slot][0] != tag:
            return _UNFIT
        edit = sum([(outcome + 1) * (edited == slot + 1) for edited, outcome in self._edits])
        if edit:
            return edit - 1
        count = self._slots[slot][1]
        if count == 0:
            return _FREE
        return int(self._outcomes[slot][self._random(count) if count > 1 else 0])

    def _stray(self, wanted: int) -> None:
        if wanted >= 0 and self._slot in [edited for edited, _ in self._edits]:
            self._quit()
        if wanted != _FREE:
            slot = self._slot if self._slot <= self._end else 0
            self._strays[min(self._stray_count, MOST_STRAYS - 1)] = slot
            self._stray_count += 1

    def _random(self, limit: int) -> int:
        key = tuple([(quarter & 0x7FFF) for quarter in self._world])
        return below(key, self._looked & 0x7FFF, self._since_look & 0x7FFF, int(limit))
