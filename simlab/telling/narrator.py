"""The narrator of `simlab play`, `--follow` and replays."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple, SupportsIndex

from simlab.compiler.portable import frozen
from simlab.engine.witnesses import Action, Witness
from simlab.kit.declared import declared_by
from simlab.kit.description import Description
from simlab.kit.fields import StateList
from simlab.kit.game import Game
from simlab.kit.views import option_names
from simlab.report.words import capital
from simlab.telling.indices import IndexNames, NamedIndex, named_index, value_in_words, word_for
from simlab.telling.names import built_in_board, named_fields, pile_in_words
from simlab.telling.piles import Transfer, action_in_words

_MOST_CHANGES = 12  # on a line


class _Change(NamedTuple):
    field: str
    place: tuple[int, ...]
    before: Any
    after: Any


class _Line(NamedTuple):
    round: int
    event: str  # with {} where its outcome goes
    outcome: object
    changes: list[_Change]
    is_final: bool = False  # or else a built-in game's own words may take its place


class Narrator(Witness):
    """Tells one game: what it says, its open answers, and the changes to its piles and fields.

    With a `seat`, it tells only what that seat sees. Rolls, draws and the others' decisions may be
    secret, so they then show only by what they change.
    """

    def __init__(self, game: Description, seat: int | None = None) -> None:
        self._seat, self._round_name = seat, game.round_name
        self._lines: list[_Line] = []
        self._index_names: dict[Hashable, IndexNames] = {}
        self._seen: dict[str, object] = {}
        self._is_open = False  # whether changes still belong to the last line
        self._headed = -1
        self._piles: set[int] = set()  # the streams of those that have been described
        self._fields, (own, parent) = named_fields(game.code), built_in_board(game.code)
        # A built-in game names the places in its lists, and tells its own fields in its own words.
        self._place_names = own.place_names(game.code) if own else {}
        declared = declared_by(parent) if parent else None
        self._said = {*declared.fields, *declared.decisions} if declared else set()
        self._is_built_in = game.is_built_in
        self._watched = _watched_list_class(self)

    def begin(self, game: Game) -> None:
        for name in game._setting.shapes:
            self.assigned(game, name)
        self._seen = self._state_of(game)

    def assigned(self, game: Game, name: str) -> None:
        self._watch(vars(game)[name])

    def rolled(self, game: Game, faces: int, face: int) -> None:
        self._note(game, f"A roll of 1 to {faces} gives {{}}.", face)

    def acted(self, game: Game, action: Action, kinds: list[int]) -> None:
        told = action_in_words(game, self._seat, action, kinds)
        if told and not (isinstance(told, Transfer) and self._adds_to_a_line(game, told)):
            self._lines.append(_Line(_round_of(game), "{}", told, [], True))

    def _adds_to_a_line(self, game: Game, transfer: Transfer) -> bool:
        """Cards that are dealt round the table are told hand by hand."""
        now = _round_of(game)
        for line in reversed(self._lines):
            if not isinstance(line.outcome, Transfer) or line.round != now:
                break
            if (has_joined := line.outcome.joins(transfer)) is not None:
                return has_joined
        return False

    def said(self, game: Game, lines: Iterable[str], to: int | None, is_built_in: bool) -> None:
        if is_built_in and not self._said:  # a house rule has made a secret of what they tell
            return
        self.look(game)
        if is_built_in:
            self._drop_what_the_game_tells()
        if to is None or self._seat in (None, to):
            lead = f"To seat {to + 1}: " if to is not None and self._seat is None else ""
            for text in (each for line in lines for each in line.splitlines()):
                self._lines.append(_Line(game._rounds, "{}", lead + text, [], True))

    def _drop_what_the_game_tells(self) -> None:
        """Drops the lines that a built-in game's own words replace. A house rule's changes stay."""
        kept = []
        for line in self._lines:
            changes = [change for change in line.changes if change.field not in self._said]
            if line.is_final or changes:
                kept.append(
                    line._replace(event=line.event if line.is_final else "", changes=changes)
                )
        self._lines = kept

    def news(self, game: Game, is_over: bool = False) -> list[str]:
        """What has happened since the last call."""
        self.look(game)
        if self._is_built_in or (is_over and self._said):
            self._drop_what_the_game_tells()
        pending, self._lines, told = self._lines, [], []
        for number, group in groupby(pending, lambda line: line.round if _has_rounds(game) else 0):
            lines = list(group)
            if _has_rounds(game) and number != self._headed:
                self._headed = number
                is_last = is_over and number == game._rounds and all(map(_is_no_event, lines))
                told += [
                    "",
                    "At the end" if is_last else f"{capital(self._round_name)} {number + 1}",
                ]
            told += self._in_full(game, lines) if self._seat is None else self._briefly(game, lines)
        if _has_rounds(game) and not is_over and self._headed < game._rounds:
            self._headed = game._rounds
            told += ["", f"{capital(self._round_name)} {game._rounds + 1}"]
        return told

    def skip_the_deal(self, game: Game) -> None:
        """Drops the changes made by the deal, which would read as one card replacing another."""
        self.look(game)
        fields = self._fields
        dealt = {name for name, field in fields.items() if field.names or field.sight == "private"}
        for line in self._lines:
            line.changes[:] = [change for change in line.changes if change.field not in dealt]

    def _in_full(self, game: Game, lines: list[_Line]) -> list[str]:
        told = []
        for line in lines:
            changes = [self._in_words(game, change) for change in line.changes]
            if len(changes) > _MOST_CHANGES:
                changes[_MOST_CHANGES - 1 :] = [f"{len(changes) - _MOST_CHANGES + 1} more changes"]
            event = line.event.replace("{}", word_for(line.outcome))
            now = f"Now {'; '.join(changes)}." if changes else ""
            told.append("  " + f"{event} {now}".strip())
        return told

    def _briefly(self, game: Game, lines: list[_Line]) -> list[str]:
        """A line for each run of changes to one number or list."""
        told, run = [], list[_Change]()

        def place_of(change: _Change) -> tuple[str, tuple[int, ...]]:
            is_in_a_list = self._is_a_listed_flag(change)
            return change.field, change.place[:-1] if is_in_a_list else change.place

        def end_run() -> None:
            if any(change.after != () for change in run):
                told.append(self._run_in_words(game, run))
            run.clear()

        for line in lines:
            if line.event:
                end_run()
                told.append("  " + line.event.replace("{}", word_for(line.outcome)))
            latest = run and place_of(run[0])
            for change in sorted(
                line.changes, key=lambda c: (place_of(c) != latest, c.field == "score")
            ):
                if run and place_of(change) != place_of(run[0]):
                    end_run()
                run.append(change)
        end_run()
        return told

    def _run_in_words(self, game: Game, run: list[_Change]) -> str:
        first = run[0]
        field, place = self._fields[first.field], self._place(game, first)
        if self._is_a_listed_flag(first):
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

    def _is_a_listed_flag(self, change: _Change) -> bool:
        per_seat = self._fields[change.field].per_seat
        return isinstance(change.after, bool) and len(change.place) > per_seat

    def _index_names_of(
        self,
        key: tuple[str, int] | tuple[str, ...],
        count: int,
        names: tuple[str, ...] | None = None,
    ) -> IndexNames:
        if (key, count) not in self._index_names:
            if key[1:] == (0,) and len(self._place_names.get(key[0], ())) == count:
                names = self._place_names[key[0]]
            self._index_names[key, count] = IndexNames(count, names)
        return self._index_names[key, count]

    def _places_in(self, values: StateList) -> IndexNames:
        return self._index_names_of((values.name, len(values.depth)), len(values))

    def _watch(self, value: object) -> None:
        if isinstance(value, StateList):
            value.__class__ = self._watched
            for item in value if value.depth else ():
                self._watch(item)

    def drawn(self, game: Game, pile: list[int], kind: int) -> int:
        if not isinstance(pile, StateList):
            self._note(game, "A draw gives {}.", kind)
            return kind
        card = named_index(self._places_in(pile), kind)
        name = self._pile_in_words(game, pile)
        if self._seat is None and pile.stream not in self._piles:
            self._piles.add(pile.stream)
            before = [cards + (each == kind) for each, cards in enumerate(pile)]
            self._note(game, f"The pile {name} holds {{}}.", pile_in_words(before))
        self._note(game, f"A draw from {name} gives {{}}.", card)
        if self._seat is None:
            self._seen[pile.name] = frozen(getattr(game, pile.name))  # that goes without saying
        return card

    def _pile_in_words(self, game: Game, pile: StateList) -> str:
        setting = game._setting
        if not setting.declared.fields[pile.name].per_seat or len(setting.shapes[pile.name]) != 2:
            return pile.name
        return f"seat {pile.stream - setting.streams[pile.name] + 1}'s {pile.name}"

    def answered(self, game: Game, decision: str, seat: int, answer: int) -> int:
        declared, names = (
            game._setting.declared.decisions[decision],
            option_names(game, decision, seat),
        )
        if declared.kind == "choice" and names != tuple(map(str, range(len(names)))):
            answer = named_index(self._index_names_of(names, len(names), names), answer)
        if declared.is_open or self._seat in (None, seat):
            event = "You chose" if self._seat == seat else f"Seat {seat + 1} decides {decision}:"
            told = answer if declared.kind in ("choice", "yes_or_no") else names[answer]
            self._lines.append(
                _Line(game._rounds, event + " {}.", told, [], decision not in self._said)
            )
            self._is_open = True
        return answer

    def _note(self, game: Game, event: str, outcome: object) -> None:
        if self._seat is None:
            self._lines.append(_Line(game._rounds, event, outcome, []))
            self._is_open = True

    def _state_of(self, game: Game) -> dict[str, object]:
        state = {}
        for name, field in self._fields.items():
            if name[0] == "_" or field.sight == "counter":
                continue
            if self._seat is None or field.sight == "public":
                state[name] = frozen(getattr(game, name))
            elif field.sight == "private":
                own = frozen(getattr(game, name)[self._seat])
                state[name] = tuple(own if seat == self._seat else None for seat in game.seats)
        return state

    def look(self, game: Game) -> None:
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

    def _place(self, game: Game, change: _Change) -> list[str]:
        """Names where a change is: the field, and then each index."""
        name, index = change.field, change.place
        shape, field = game._setting.shapes[name], self._fields[name]
        place = [name]
        if field.per_seat:
            place = [f"your {name}" if index[0] == self._seat else f"seat {index[0] + 1}'s {name}"]
        for axis, at in list(enumerate(index))[field.per_seat :]:
            kinds = self._index_names_of((name, len(shape) - axis - 1), shape[axis])
            is_named = isinstance(change.after, bool) and axis == len(shape) - 1 and field.names
            place.append(value_in_words(at, field) if is_named else kinds.name(at) or str(at))
        return place

    def _in_words(self, game: Game, change: _Change) -> str:
        field, before, after = self._fields[change.field], *change[2:]
        name, *index = self._place(game, change)
        place = name + "".join(f"[{at}]" for at in index)
        text = f"{place} is {value_in_words(after, field) or 'empty'}"
        is_a_count = not (field.names or isinstance(after, tuple | bool | NamedIndex))
        return (
            f"{text} ({after - before:+})"
            if is_a_count and type(before) is not NamedIndex
            else text
        )


def _watched_list_class(narrator: Narrator) -> type:
    """Makes a list class that tells the narrator whenever an answer or a card is its index."""

    class Watched(StateList):
        __slots__ = ()

        def __getitem__(self, index: SupportsIndex | slice) -> Any:
            if isinstance(index, NamedIndex):
                narrator._places_in(self).join(index.kinds)
            return super().__getitem__(index)

        def __setitem__(self, index: SupportsIndex | slice, value: object) -> None:
            super().__setitem__(index, value)
            narrator._watch(self[index])

    return Watched


def _is_no_event(line: _Line) -> bool:
    return not line.event or line.event == "{}"


def _has_rounds(game: Game) -> bool:
    return game._setting.declared.round_is == "end_round"


def _round_of(game: Game) -> int:
    return game._rounds if _has_rounds(game) else 0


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


def _is_full(items: tuple[int, ...], later: tuple[int, ...] | None) -> bool:
    """Whether a list has stopped growing."""
    return later is None or later[: len(items)] != items
