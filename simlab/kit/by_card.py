"""A measure with a number for each card, as the rules see it. It runs compiled and as Python."""

from collections.abc import Hashable, Iterable
from typing import Any

from simlab.compiler.portable import Series, folded
from simlab.kit.cards import card_name


@folded
def _has_numbers(cards: tuple[object, ...]) -> bool:
    return any(isinstance(card, int) for card in cards)


class ByCard(Series):
    """A measure's numbers, indexed by card. If no card is a number, a position will do too."""

    __slots__ = ("_cards", "_numbers")

    def __init__(self, numbers: list[Any], cards: tuple[object, ...]) -> None:
        self._numbers = numbers
        self._cards = cards

    def __len__(self) -> int:
        return len(self._cards)

    def item(self, position: int) -> int:
        return self._numbers[position]

    def _place_of(self, card: Hashable) -> int:
        if not _has_numbers(self._cards) and isinstance(card, int):
            return card
        if card not in self._cards:
            raise KeyError(f"{card_name(card)} is not among the cards of this measure's by=")
        return self._cards.index(card)

    def __getitem__(self, card: Any) -> Any:
        return self._numbers[self._place_of(card)]

    def __setitem__(self, card: Hashable, number: int) -> None:
        self._numbers[self._place_of(card)] = number


class BySeatAndCard(ByCard):
    __slots__ = ()

    def __len__(self) -> int:
        return len(self._numbers)

    def item(self, position: int) -> Any:
        return ByCard(self._numbers[position], self._cards)

    def __getitem__(self, seat: Any) -> Any:
        return self.item(seat)

    def __setitem__(self, seat: Any, numbers: Iterable[int]) -> None:  # type: ignore[override]
        self._numbers[seat] = list(numbers)


def by_card(numbers: list[Any], cards: tuple[object, ...], per_seat: bool) -> ByCard:
    return BySeatAndCard(numbers, cards) if per_seat else ByCard(numbers, cards)
