"""The piles that a game declares, and the cards that it has under one set of rules."""

import zlib
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from simlab.errors import GameError

if TYPE_CHECKING:
    from simlab.kit.game import Game

MOST_KINDS, MOST_CARDS, MOST_PILES = 256, 1024, 256


class NewPile(NamedTuple):
    start: object


def pile(start: Iterable[Hashable] | Mapping[Any, int] | Callable[[Any], object] = ()) -> Any:
    """A list of cards, a dict of copies, or a function of the game that returns one."""
    is_as_given = callable(start) or isinstance(start, str | Mapping | set | frozenset)
    return NewPile(start if is_as_given or not isinstance(start, Iterable) else tuple(start))


@dataclass(frozen=True, eq=False)
class PileField:
    start: Any
    seen_by: str  # everybody, owner, others or nobody
    per_seat: bool

    def __get__(self, game: "Game", owner: type) -> Self:
        """Raises if a pile is read before play. In play, Python finds the game's own first."""
        if game is None:
            return self
        raise ValueError("this is worked out before play, so it cannot read a pile")

    def seers(self, owner: int, players: int) -> int:
        """The seats that see its cards, as bits."""
        everybody = (1 << players) - 1
        if self.seen_by in ("everybody", "nobody"):
            return everybody * (self.seen_by == "everybody")
        return 1 << owner if self.seen_by == "owner" else everybody - (1 << owner)


@dataclass(frozen=True, eq=False)
class RowField:
    """A list or a dict of piles. Each becomes a `PileField` with a name of its own."""

    piles: Mapping[Hashable, PileField]
    is_a_dict: bool

    def __get__(self, game: "Game", owner: type) -> Self:
        if game is None:
            return self
        raise ValueError("this is worked out before play, so it cannot read a pile")

    def named(self, name: str) -> dict[str, PileField]:
        """The row's piles by their own names, such as `red_discards` or `stacks_0`."""
        pattern = "{key}_{name}" if self.is_a_dict else "{name}_{key}"
        return {
            pattern.format(name=name, key=card_name(key).replace(" ", "_")): field
            for key, field in self.piles.items()
        }


def declared_piles(start: object, seen_by: str, per_seat: bool) -> PileField | RowField | None:
    """Makes the field for a pile, or for a list or a dict of piles. None for any other start."""
    if isinstance(start, NewPile):
        return PileField(start.start, seen_by, per_seat)
    given = dict(enumerate(start)) if isinstance(start, list | tuple) else start
    if isinstance(given, dict) and given and all(isinstance(n, NewPile) for n in given.values()):
        piles = {key: PileField(each.start, seen_by, per_seat) for key, each in given.items()}
        return RowField(piles, given is start)
    return None


class Placed(NamedTuple):
    """One pile on the table."""

    name: str
    owner: int | None
    seers: int
    start: list[int]  # kinds, from the bottom

    @property
    def stream(self) -> int:
        """The random stream of its shuffles. It goes by name, so a game's variants share it."""
        return zlib.crc32(f"{self.name} {self.owner or 0}".encode())


class Cards:
    """A game's kinds of card and its piles, numbered in the order of their declaration."""

    def __init__(self, players: int) -> None:
        self._players = players
        self.kinds: dict[Hashable, int] = {}
        self.piles: list[Placed] = []
        self.first: dict[str, int] = {}  # the number of each field's pile, or of its first seat's
        self.total = 0

    def add(self, name: str, field: PileField, start: object) -> None:
        owners = range(self._players) if field.per_seat else [None]
        runs = _runs_of(name, start)
        self.total += len(owners) * sum(copies for _, copies in runs)
        kinds = [self.kinds.setdefault(card, len(self.kinds)) for card, _ in runs]
        for count, most, what in [
            (self.total, MOST_CARDS, "cards"),
            (len(self.kinds), MOST_KINDS, "kinds of card"),
            (len(self.piles) + len(owners), MOST_PILES, "piles"),
        ]:
            if count > most:
                raise GameError(f"with {name} it has {count:,} {what}; the limit is {most:,}")
        order = [kind for kind, (_, n) in zip(kinds, runs, strict=True) for _ in range(n)]
        self.first[name] = len(self.piles)
        self.piles += [Placed(name, o, field.seers(o or 0, self._players), order) for o in owners]

    def copies(self) -> Counter[Hashable]:
        cards = list(self.kinds)
        return Counter(cards[kind] for each in self.piles for kind in each.start)


def _runs_of(name: str, start: object) -> list[tuple[Hashable, int]]:
    """Each card with its number of copies, in order."""
    if isinstance(start, str | set | frozenset) or not isinstance(start, Iterable):
        raise GameError(f"{name} needs a list of cards or a dict of copies, not {start!r:.60}")
    runs = list(start.items()) if isinstance(start, Mapping) else [(card, 1) for card in start]
    for card, copies in runs:
        if type(copies) is not int or copies < 0:
            raise GameError(f"{name} needs a whole number of {card_name(card)}, not {copies!r:.60}")
        if not is_a_card(card):
            raise GameError(
                f"{name} has {card!r:.60} as a card. A card is a number, a text, an enum's member, "
                "a tuple or a frozen dataclass"
            )
    return runs


def is_a_card(value: object) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return value is not None and not isinstance(value, float)


def card_name(card: Hashable) -> str:
    """The name of a card, or of any other option, as people read and type it."""
    name = getattr(card, "name", None)
    if isinstance(name, str):
        return name.lower().replace("_", " ") if name.isupper() and len(name) > 2 else name
    if type(card).__str__ is not object.__str__:
        return str(card)
    if isinstance(card, tuple):
        return " ".join(map(card_name, card)) or "nothing"
    if hasattr(card, "__dataclass_fields__"):
        return " ".join(card_name(getattr(card, each)) for each in card.__dataclass_fields__)
    return "none" if card is None else str(card)
