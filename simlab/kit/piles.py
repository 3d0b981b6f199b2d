"""Piles, as the rules and as players see them. They run both compiled and as Python."""

import operator
from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING, Any

from simlab.compiler.portable import Series, discreet, folded
from simlab.kit import pile_memory as actions
from simlab.kit.cards import PileField, card_name
from simlab.kit.declared import declared_by
from simlab.kit.pile_memory import FAILED, in_words

if TYPE_CHECKING:
    from simlab.kit.game import Game


@folded
def field_of(game: type, name: str) -> PileField:
    return declared_by(game).piles[first_in(game, name)]


@folded
def first_in(game: type, name: str) -> str:
    """The name of a row's first pile, from which the others are reached. A lone pile's own."""
    row = declared_by(game).rows.get(name)
    return next(iter(row.named(name))) if row else name


@folded
def _keys_of(game: type, name: str) -> tuple[Hashable, ...]:
    row = declared_by(game).rows.get(name)
    return tuple(row.piles) if row else ()


@folded
def _is_a_dict(game: type, name: str) -> bool:
    return declared_by(game).rows[name].is_a_dict


@discreet
class _Cards(Series):
    __slots__ = ("_game", "_name", "_number", "_owner")

    def __init__(self, game: "Game", name: str, owner: int, place: int = 0) -> None:
        self._game = game
        self._name = name
        self._owner = owner
        step = game.players if field_of(type(game), name).per_seat else 1
        self._number = game._first_pile(first_in(type(game), name)) + owner + place * step

    def _check_is_seen(self) -> None:
        pass

    @property
    def _seers(self) -> int:
        return self._game._seers(self._name, self._owner)

    @property
    def _title(self) -> str:
        name, owner, *_ = self._game._setting.cards.piles[self._number]
        return name if owner is None else f"{name}[{owner}]"

    def __len__(self) -> int:
        return self._game._piles.size(self._number)

    def in_order(self) -> list[Any]:
        self._check_is_seen()
        return self._game._piles.in_order(self._name, self._number)

    def item(self, position: int) -> Any:
        self._check_is_seen()
        return self._game._piles.card_at(self._number, position)

    def __iter__(self) -> Iterator[Any]:
        """Yields the cards that the pile has when the loop starts, so the loop may move them."""
        yield from self.in_order()

    def __reversed__(self) -> Iterator[Any]:
        return reversed(self.in_order())

    def count(self, card: object) -> int:
        self._check_is_seen()
        kind = self._game._piles.kind_of(card)
        return self._game._piles.count(self._number, max(kind, 0)) if kind >= 0 else 0

    def __contains__(self, card: Hashable) -> bool:
        return self.count(card) > 0

    def index(self, card: object) -> int:
        return self.in_order().index(card)

    @property
    def top(self) -> Any:
        if not len(self):
            raise IndexError(f"{self._title} is empty, so it has no top card")
        return self.item(len(self) - 1)

    def __repr__(self) -> str:
        return in_words(self)


class Pile(_Cards):
    """A pile as the rules see it. The last card is the top."""

    __slots__ = ()

    def _beside(self, place: int) -> "Pile":
        return Pile(self._game, self._name, self._owner, place)

    def shuffle(self) -> None:
        self._game._act(actions.SHUFFLE, self._number)
        self._let_see(self._seers)

    def deal(self, to: "Pile", count: int = 1, at: int = -1) -> Any:
        """Moves cards one by one from the top, or from the index `at`, and returns the last."""
        _check_is_a_pile(to)
        if not 0 <= operator.index(count) <= len(self):
            raise ValueError(f"cannot deal {count} from {self._title}, which has {len(self)} cards")
        kind, at = 0, max(min(operator.index(at), 2**11), -(2**11))
        for _ in range(count):
            kind = self._game._act(actions.DEAL, self._number, to._number, at)
            if kind == FAILED:
                raise IndexError(f"{self._title} has {len(self)} cards, so none at {at}")
        return self._game._piles.card_of(kind) if count else None

    def move(self, card: Hashable, to: "Pile", under: bool = False) -> None:
        _check_is_a_pile(to)
        kind = self._game._piles.kind_of(card)
        if self._game._act(actions.MOVE, self._number, to._number, kind, bool(under)) == FAILED:
            raise ValueError(f"cannot move {card_name(card)} from {self._title}, which has {self}")

    def move_all(self, to: "Pile") -> None:
        _check_is_a_pile(to)
        self._let_see(to._seers & ~self._seers)
        self._game._act(actions.MOVE_ALL, self._number, to._number)

    def swap(self, other: "Pile") -> None:
        _check_is_a_pile(other)
        self._let_see(other._seers & ~self._seers)
        other._let_see(self._seers & ~other._seers)
        self._game._act(actions.SWAP, self._number, other._number)

    def show(self, card: Hashable = ..., to: int | None = None) -> None:
        game = self._game
        seats = (1 << game.players) - 1 if to is None else 1 << game._checked_seat(to)
        if card is ...:  # None may be a pass, and must not show all
            game._act(actions.SHOW, self._number, 0, 0, seats)
        elif game._act(actions.SHOW_ONE, self._number, 0, game._piles.kind_of(card), seats) < 0:
            raise ValueError(f"cannot show {card_name(card)} from {self._title}, which has {self}")

    def _let_see(self, seats: int) -> None:
        if seats:
            self._game._act(actions.GLANCE, self._number, 0, 0, seats)


def _check_is_a_pile(pile: object) -> None:
    if not isinstance(pile, Pile):
        hint = ". Name the seat, as in self.hand[seat]" if isinstance(pile, PileBySeat) else ""
        raise TypeError(f"cards go to a pile, not to {pile!r:.60}{hint}")


class PileBySeat(Series):
    __slots__ = ("_game", "_name")

    def __init__(self, game: "Game", name: str) -> None:
        self._game = game
        self._name = name

    def __len__(self) -> int:
        return self._game.players

    def item(self, position: int) -> Any:
        return or_its_row(Pile(self._game, self._name, position), type(self._game), self._name)


class PileRow(Series):
    __slots__ = ("_first", "_keys")

    def __init__(self, first: "Pile | SeenPile", keys: tuple[Hashable, ...]) -> None:
        self._first = first
        self._keys = keys

    def __len__(self) -> int:
        return len(self._keys)

    def item(self, position: int) -> "Pile | SeenPile":
        return self._first._beside(position)


class PileByKey:
    __slots__ = ("_keys", "_row")

    def __init__(self, first: "Pile | SeenPile", keys: tuple[Hashable, ...]) -> None:
        self._row = PileRow(first, keys)
        self._keys = keys

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[Hashable]:
        yield from self._keys

    def __contains__(self, key: Hashable) -> bool:
        return key in self._keys

    def __getitem__(self, key: Hashable) -> "Pile | SeenPile":
        if key not in self._keys:
            raise KeyError(f"there is no pile for {card_name(key)}")
        return self._row.item(self._keys.index(key))

    def keys(self) -> tuple[Hashable, ...]:
        return self._keys

    def values(self) -> PileRow:
        return self._row

    def items(self) -> list[tuple[Hashable, "Pile | SeenPile"]]:
        return [(key, self._row.item(place)) for place, key in enumerate(self._keys)]

    def __repr__(self) -> str:
        return f"{{{', '.join(f'{card_name(key)}: {pile}' for key, pile in self.items())}}}"


def or_its_row(pile: "Pile | SeenPile", game: type, name: str) -> Any:
    keys = _keys_of(game, name)
    if not keys:
        return pile
    return PileByKey(pile, keys) if _is_a_dict(game, name) else PileRow(pile, keys)


def piles_called(game: "Game", name: str) -> Any:
    if field_of(type(game), name).per_seat:
        return PileBySeat(game, name)
    return or_its_row(Pile(game, name, 0), type(game), name)


class SeenPile(_Cards):
    """A pile as one seat sees it."""

    __slots__ = ("_is_seen", "_viewer")

    def __init__(
        self, game: "Game", name: str, owner: int, viewer: int, is_seen: bool, place: int = 0
    ) -> None:
        super().__init__(game, name, owner, place)
        self._viewer = viewer
        self._is_seen = is_seen

    def _beside(self, place: int) -> "SeenPile":
        return SeenPile(self._game, self._name, self._owner, self._viewer, self._is_seen, place)

    def _check_is_seen(self) -> None:
        if not self._is_seen:
            raise PermissionError(
                f"this player does not see the cards of {self._name}; use len, .known or .possible"
            )

    @property
    def known(self) -> tuple[Any, ...]:
        """The cards that are certainly in it."""
        return self._game._piles.knowledge("known", self._viewer, self._number)

    @property
    def possible(self) -> tuple[Any, ...]:
        """All the cards that may lie in its other places."""
        return self._game._piles.knowledge("possible", self._viewer, self._number)

    def __repr__(self) -> str:
        if self._is_seen:
            return in_words(self)
        return f"<{len(self)} unseen, with {in_words(self.known)} known>"
