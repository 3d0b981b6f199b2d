"""Words for seats, numbers and lists. Seats count from 0 here, and from 1 in the words."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from simlab.engine.block import WHOLE_WIN
from simlab.engine.in_python import Finished
from simlab.kit import registry
from simlab.kit.declared import declared_by
from simlab.kit.fields import Field
from simlab.report.words import count, listing


def seats_in_words(seats: Sequence[int]) -> str:
    """Seats 0 and 2 of the engine are "Seats 1 and 3"."""
    return f"{'Seats' if len(seats) > 1 else 'Seat'} {listing(seat + 1 for seat in seats)}"


def verdict_of(ended: Finished, you: int | None = None) -> str:
    game = ended.game
    winners = [seat for seat in game.seats if ended.winners >> seat & 1]
    if game.objective == "together":
        return f"{'The table' if you is None else 'You'} {'won' if winners else 'lost'}."
    if game.players == 1:
        return "The game is over."
    is_tied = ended.each_winner < WHOLE_WIN
    if you in winners:
        return (
            "You share the victory."
            if is_tied
            else "Your team wins."
            if winners[1:]
            else "You win."
        )
    verb = "share the victory" if is_tied else "win" if winners[1:] else "wins"
    return f"{seats_in_words(winners)} {verb}."


def pile_in_words(counts: Sequence[int]) -> str:
    """`[10, 20, 30]` could be taken for three cards."""
    size = f"{count(sum(counts), 'card')} of {count(len(counts), 'kind')}"
    if len(set(counts)) == 1:
        return f"{size}, {counts[0]:,} of each"
    each = (f"{cards:,} of kind {kind}" for kind, cards in enumerate(counts) if cards)
    return f"{size}: {listing(each, most=6)}"


def built_in_board(code: type) -> tuple[Any, type | None]:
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
    fields, (own, _) = dict(declared_by(code).fields), built_in_board(code)
    for name in own.OF_COLOURS if own else ():
        names = (*code.colours, *[""] * (own.NO_COLOUR - len(code.colours)), "none")
        fields[name] = replace(fields[name], names=fields[name].names or names)
    return fields


class IndexNames:
    """What some numbers stand for: a decision's options, or the places in a field's lists.

    Fields do not declare that. It shows in play, when an answer or a card is used as an index.
    """

    def __init__(self, count: int, names: tuple[str, ...] | None = None) -> None:
        self.count, self._names, self._alike = count, names, {self}

    def join(self, other: "IndexNames") -> None:
        if other not in self._alike and other.count == self.count:
            alike = self._alike | other._alike
            for each in alike:
                each._alike = alike

    def name(self, number: int) -> str | None:
        names = {each._names for each in self._alike if each._names}
        return names.pop()[number] if len(names) == 1 and 0 <= number < self.count else None


class NamedIndex(int):
    """An answer or a card. It stays one until something is calculated from it."""

    kinds: IndexNames


def named_index(kinds: IndexNames, number: int) -> int:
    found = NamedIndex(number)
    found.kinds = kinds
    return found


def word_for(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return (isinstance(value, NamedIndex) and value.kinds.name(value)) or str(value)


def _words(items: tuple[Any, ...]) -> list[str]:
    """A list holds things of one kind, so one that has a name gives the names of the rest."""
    known = [item.kinds for item in items if isinstance(item, NamedIndex)]
    return [
        word_for(named_index(known[0], item) if known and type(item) is int else item)
        for item in items
    ]


def value_in_words(value: Any, field: Field) -> str:
    """A number, flag or list from a game that a `Narrator` follows."""
    items = value if isinstance(value, tuple) else (value,)
    return ", ".join(
        (not isinstance(item, bool) and 0 <= item < len(field.names) and field.names[item]) or word
        for item, word in zip(items, _words(items), strict=True)
    )
