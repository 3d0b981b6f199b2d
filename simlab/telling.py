"""Tells any game in words while it is played as Python: all of it, or what one seat may know.

    teller = Teller(seat=0)
    game = runner.play_one(match, deal, rotation, teller.following(match.game.code)).game
    lines = teller.news(game, is_over=True)  # and whenever the seat is asked, for what is new

Seats count from 0 here, and from 1 in the words.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from simlab.compiler.portable import frozen
from simlab.kit import registry
from simlab.kit.declared import declared_by
from simlab.kit.fields import Field, StateList
from simlab.report.words import capital, count, listing

_MOST_CHANGES = 12  # on a line


class Narrator:
    """For a game's subclass that tells it in its own words."""

    unit = "point"  # what a score counts

    @cached_property
    def lines(self) -> list[str]:
        return []

    def say(self, *sentences: str) -> None:
        self.lines.append("  " + " ".join(sentences))

    def heading(self, text: str) -> None:
        self.lines.extend(["", text])


def seats_in_words(seats: Sequence[int]) -> str:
    """Seats 0 and 2 of the engine are "Seats 1 and 3"."""
    return f"{'Seats' if len(seats) > 1 else 'Seat'} {listing(seat + 1 for seat in seats)}"


def pile_in_words(counts: Sequence[int]) -> str:
    """`[10, 20, 30]` could be taken for three cards."""
    size = f"{count(sum(counts), 'card')} of {count(len(counts), 'kind')}"
    if len(set(counts)) == 1:
        return f"{size}, {counts[0]:,} of each"
    each = (f"{cards:,} of kind {kind}" for kind, cards in enumerate(counts) if cards)
    return f"{size}: {listing(each, most=6)}"


def own_board(code: type) -> tuple[Any, type | None]:
    """The module `board` and the class of the built-in game that this is, or is a house rule of."""
    for game in registry.built_in_games.values():
        if issubclass(code, game.code) and game.extras.board:
            mine, parents = declared_by(code).fields, declared_by(game.code).fields
            # Its board would show what the house rule has made a secret.
            if all(mine[name].sight == field.sight for name, field in parents.items()):
                return game.extras.board(), game.code
    return None, None


def named_fields(code: Any) -> dict[str, Field]:
    """A built-in game cannot declare its fields' names, as a house rule may change the colours."""
    fields, (own, _) = dict(declared_by(code).fields), own_board(code)
    for name in own.OF_COLOURS if own else ():
        names = (*code.colours, *[""] * (own.NO_COLOUR - len(code.colours)), "none")
        fields[name] = replace(fields[name], names=fields[name].names or names)
    return fields


class _Kinds:
    """What some numbers stand for: a decision's options, or the places in a field's lists.

    Fields do not declare that. It shows in play, when an answer or a card is used as an index.
    """

    def __init__(self, count: int, names: tuple[str, ...] | None = None) -> None:
        self.count, self._names, self._alike = count, names, {self}

    def join(self, other: "_Kinds") -> None:
        if other not in self._alike and other.count == self.count:
            alike = self._alike | other._alike
            for each in alike:
                each._alike = alike

    def name(self, number: int) -> str | None:
        names = {each._names for each in self._alike if each._names}
        return names.pop()[number] if len(names) == 1 and 0 <= number < self.count else None


class _OneOf(int):
    """An answer or a card. It stays one until something is calculated from it."""

    kinds: _Kinds


def _one_of(kinds: _Kinds, number: int) -> int:
    found = _OneOf(number)
    found.kinds = kinds
    return found


class _Change(NamedTuple):
    field: str
    place: tuple[int, ...]
    before: Any
    after: Any


class _Line(NamedTuple):
    round: int
    event: str  # with {} where its outcome goes
    outcome: Any
    changes: list[_Change]


class Teller:
    """For one game. With a `seat`, it tells that seat's decisions and the changes in its view.

    Rolls, draws and the others' decisions may be secret, so they show only by what they change.
    """

    def __init__(self, seat: int | None = None, round_name: str = "round") -> None:
        self._seat, self._round_name = seat, round_name
        self._lines: list[_Line] = []
        self._kinds: dict[Any, _Kinds] = {}
        self._seen: dict[str, Any] = {}
        self._is_open = False  # whether changes still belong to the last line
        self._headed = -1
        self._piles: set[int] = set()  # the streams of those that have been described
        self._fields: dict[str, Field] = {}
        self._colours: dict[str, tuple[str, ...]] = {}  # of the places in a house rule's lists
        self._quiet: tuple[str, ...] = ()
        self._watched = _list_that_joins(self)

    def following(self, code: Any) -> Any:
        """The subclass to play. It plays the very same game."""
        teller, self._fields, (own, _) = self, named_fields(code), own_board(code)
        if own:
            self._colours = dict.fromkeys(own.BY_COLOUR, tuple(code.colours))
            self._quiet = own.QUIET if self._seat is not None else ()

        # The name `end_round` must not occur in here: a game that uses it is one that has rounds.
        class Told(code):
            def __init__(self, *args: Any) -> None:
                super().__init__(*args)
                teller._seen = teller._state_of(self)

            def __setattr__(self, name: str, value: Any) -> None:
                if name == "_rounds" and teller._seen and _has_rounds(self):
                    teller._catch_up(self)
                super().__setattr__(name, value)
                teller._watch(vars(self)[name])

            def roll(self, faces: int) -> int:
                teller._catch_up(self)
                face = super().roll(faces)
                teller._note(self, f"A roll of 1 to {faces} gives {{}}.", face)
                return face

            def draw(self, counts: list[int]) -> int:
                teller._catch_up(self)
                return teller._drawn(self, counts, super().draw(counts))

            def _answer(self, decision: str, seat: int, legal: Sequence[bool]) -> Any:
                teller._catch_up(self)
                answer = super()._answer(decision, seat, legal)
                return teller._decided(self, decision, seat, answer)

        Told.__name__ = code.__name__
        return Told

    def news(self, game: Any, is_over: bool = False) -> list[str]:
        """What has happened since the last call."""
        self._catch_up(game)
        pending, self._lines, told = self._lines, [], []
        for number, group in groupby(pending, lambda line: line.round * _has_rounds(game)):
            lines = list(group)
            if _has_rounds(game) and number != self._headed:
                self._headed = number
                is_last = is_over and number == game._rounds and not any(x.event for x in lines)
                told += [
                    "",
                    "At the end" if is_last else f"{capital(self._round_name)} {number + 1}",
                ]
            told += self._in_full(game, lines) if self._seat is None else self._briefly(game, lines)
        return told

    def skip_the_deal(self, game: Any) -> None:
        """A card that is dealt does not replace the one that its field started with."""
        self._catch_up(game)
        fields = self._fields
        dealt = {name for name, field in fields.items() if field.names or field.sight == "private"}
        for line in self._lines:
            line.changes[:] = [change for change in line.changes if change.field not in dealt]

    def _in_full(self, game: Any, lines: list[_Line]) -> list[str]:
        told = []
        for line in lines:
            changes = [self._in_words(game, change) for change in line.changes]
            if len(changes) > _MOST_CHANGES:
                changes[_MOST_CHANGES - 1 :] = [f"{len(changes) - _MOST_CHANGES + 1} more changes"]
            event = line.event.replace("{}", _word(line.outcome))
            now = f"Now {'; '.join(changes)}." if changes else ""
            told.append("  " + f"{event} {now}".strip())
        return told

    def _briefly(self, game: Any, lines: list[_Line]) -> list[str]:
        """A line for each run of changes to one number or list."""
        told, run = [], list[_Change]()

        def place_of(change: _Change) -> tuple[Any, ...]:
            is_in_a_list = self._is_a_listed_flag(game, change)
            return change.field, change.place[: len(change.place) - is_in_a_list]

        def end_run() -> None:
            if any(change.after != () for change in run):
                told.append(self._run_in_words(game, run))
            run.clear()

        for line in lines:
            if line.event:
                end_run()
                told.append("  " + line.event.replace("{}", _word(line.outcome)))
            latest = run and place_of(run[0])
            for change in sorted(
                line.changes, key=lambda c: (place_of(c) != latest, c.field == "score")
            ):
                if run and place_of(change) != place_of(run[0]):
                    end_run()
                run.append(change)
        end_run()
        return told

    def _run_in_words(self, game: Any, run: list[_Change]) -> str:
        first = run[0]
        field, place = self._fields[first.field], self._place(game, first)
        if self._is_a_listed_flag(game, first):
            place.pop()
            text = "; ".join(
                ("gains " if is_on else "loses ")
                + ", ".join(self._place(game, c)[-1] for c in same)
                for is_on, same in groupby(run, lambda change: change.after)
            )
        elif isinstance(first.after, tuple):
            states = [change.after for change in run]
            full = [a for a, b in zip(states, [*states[1:], None], strict=True) if _is_full(a, b)]
            text = " -> ".join(value_in_words(state, field) or "empty" for state in full)
        else:
            states = [first.before, *(change.after for change in run)]
            text = " -> ".join(value_in_words(state, field) for state in states)
        return f"  {capital(' '.join(place).replace('_', ' '))}: {text}"

    def _is_a_listed_flag(self, game: Any, change: _Change) -> bool:
        per_seat = self._fields[change.field].per_seat
        return isinstance(change.after, bool) and len(change.place) > per_seat

    def _kinds_of(self, key: Any, count: int, names: tuple[str, ...] | None = None) -> _Kinds:
        if (key, count) not in self._kinds:
            if key[1:] == (0,) and len(self._colours.get(key[0], ())) == count:
                names = self._colours[key[0]]
            self._kinds[key, count] = _Kinds(count, names)
        return self._kinds[key, count]

    def _places_in(self, values: StateList) -> _Kinds:
        return self._kinds_of((values.name, len(values.depth)), len(values))

    def _watch(self, value: Any) -> None:
        if isinstance(value, StateList):
            value.__class__ = self._watched
            for item in value if value.depth else ():
                self._watch(item)

    def _drawn(self, game: Any, pile: list[int], kind: int) -> int:
        if not isinstance(pile, StateList):
            self._note(game, "A draw gives {}.", kind)
            return kind
        card = _one_of(self._places_in(pile), kind)
        name = self._pile_in_words(game, pile)
        if self._seat is None and pile.stream not in self._piles:
            self._piles.add(pile.stream)
            before = [cards + (each == kind) for each, cards in enumerate(pile)]
            self._note(game, f"The pile {name} holds {{}}.", pile_in_words(before))
        self._note(game, f"A draw from {name} gives {{}}.", card)
        if self._seat is None:
            self._seen[pile.name] = frozen(getattr(game, pile.name))  # that goes without saying
        return card

    def _pile_in_words(self, game: Any, pile: StateList) -> str:
        setting = game._setting
        if not setting.declared.fields[pile.name].per_seat or len(setting.shapes[pile.name]) != 2:
            return pile.name
        return f"seat {pile.stream - setting.streams[pile.name] + 1}'s {pile.name}"

    def _decided(self, game: Any, decision: str, seat: int, answer: Any) -> Any:
        declared = game._setting.declared
        names = declared.options[decision]
        if declared.decisions[decision].is_yes_or_no:
            answer = bool(answer)
        elif names != tuple(map(str, range(len(names)))):
            answer = _one_of(self._kinds_of(names, len(names), names), answer)
        event = f"Seat {seat + 1} decides {decision}:" if self._seat is None else "You chose"
        self._note(game, event + " {}.", answer, seat)
        return answer

    def _note(self, game: Any, event: str, outcome: Any, by: int | None = None) -> None:
        if self._seat is None or self._seat == by:
            self._lines.append(_Line(game._rounds, event, outcome, []))
            self._is_open = True

    def _state_of(self, game: Any) -> dict[str, Any]:
        state = {}
        for name, field in self._fields.items():
            if name[0] == "_" or field.sight == "counter" or name in self._quiet:
                continue
            if self._seat is None or field.sight == "public":
                state[name] = frozen(getattr(game, name))
            elif field.sight == "private":
                own = frozen(getattr(game, name)[self._seat])
                state[name] = tuple(own if seat == self._seat else None for seat in game.seats)
        return state

    def _catch_up(self, game: Any) -> None:
        before, self._seen = self._seen, self._state_of(game)
        changes: list[_Change] = []
        for name, value in self._seen.items():
            grows = self._fields[name].most is not None
            depth = len(game._setting.shapes[name]) - grows
            changes += _changes(name, (), before[name], value, depth)
        if self._is_open:
            self._lines[-1].changes.extend(changes)
        elif changes:
            self._lines.append(_Line(game._rounds, "", None, changes))
        self._is_open = False

    def _place(self, game: Any, change: _Change) -> list[str]:
        """Its field, and then each index."""
        name, index = change.field, change.place
        shape, field = game._setting.shapes[name], self._fields[name]
        place = [name]
        if field.per_seat:
            place = [f"your {name}" if index[0] == self._seat else f"seat {index[0] + 1}'s {name}"]
        for axis, at in list(enumerate(index))[field.per_seat :]:
            kinds = self._kinds_of((name, len(shape) - axis - 1), shape[axis])
            is_named = isinstance(change.after, bool) and axis == len(shape) - 1 and field.names
            place.append(value_in_words(at, field) if is_named else kinds.name(at) or str(at))
        return place

    def _in_words(self, game: Any, change: _Change) -> str:
        field, before, after = self._fields[change.field], *change[2:]
        name, *index = self._place(game, change)
        place = name + "".join(f"[{at}]" for at in index)
        text = f"{place} is {value_in_words(after, field) or 'empty'}"
        is_a_count = not (field.names or isinstance(after, tuple | bool | _OneOf))
        return f"{text} ({after - before:+})" if is_a_count and type(before) is not _OneOf else text


def _list_that_joins(teller: Teller) -> type:
    class Watched(StateList):
        __slots__ = ()

        def __getitem__(self, index: Any) -> Any:
            if isinstance(index, _OneOf):
                teller._places_in(self).join(index.kinds)
            return super().__getitem__(index)

        def __setitem__(self, index: Any, value: Any) -> None:
            super().__setitem__(index, value)
            teller._watch(self[index])

    return Watched


def _has_rounds(game: Any) -> bool:
    return game._setting.declared.round_is == "end_round"


def _changes(
    name: str, index: tuple[int, ...], before: Any, after: Any, depth: int
) -> Iterator[_Change]:
    if before == after:
        return
    if len(index) == depth or len(before) != len(after):
        yield _Change(name, index, before, after)
        return
    for at, pair in enumerate(zip(before, after, strict=True)):
        yield from _changes(name, (*index, at), pair[0], pair[1], depth)


def _word(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return (isinstance(value, _OneOf) and value.kinds.name(value)) or str(value)


def _words(items: tuple[Any, ...]) -> list[str]:
    """A list holds things of one kind, so one that has a name gives the names of the rest."""
    known = [item.kinds for item in items if isinstance(item, _OneOf)]
    return [
        _word(_one_of(known[0], item) if known and type(item) is int else item) for item in items
    ]


def _is_full(items: tuple[Any, ...], later: tuple[Any, ...] | None) -> bool:
    """Whether a list has stopped growing."""
    return later is None or later[: len(items)] != items


def value_in_words(value: Any, field: Field) -> str:
    """A number, flag or list from a game that a `Teller` follows."""
    items = value if isinstance(value, tuple) else (value,)
    return ", ".join(
        (not isinstance(item, bool) and 0 <= item < len(field.names) and field.names[item]) or word
        for item, word in zip(items, _words(items), strict=True)
    )
