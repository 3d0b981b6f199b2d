"""The numbers that a seat can see of piles, and of the options of a `one_of`."""

import dataclasses
from collections.abc import Hashable, Iterator
from enum import Enum
from typing import NamedTuple

import numpy as np

from simlab.engine.layout import Layout
from simlab.kit.game import Game
from simlab.kit.offers import ROW, WORD_BITS
from simlab.kit.pile_memory import KIND_BITS
from simlab.kit.setting import Setting

_FROM_THE_BOTTOM, _FROM_THE_TOP = 6, 2  # cards whose places it sees, of a pile that it sees
_MOST_TRAITS = 6


class PilePart(NamedTuple):
    pile: str
    left: int | None  # how many seats to my left its owner sits
    area: str  # sizes, counts, known or possible; or else bottom or top, for its cards in order
    shape: tuple[int, ...]

    def number(self, setting: Setting, seat: int) -> int:
        owner = 0 if self.left is None else (seat + self.left) % setting.players
        return setting.cards.first[self.pile] + owner

    def values(self, game: Game, seat: int) -> list[int]:
        number, piles = self.number(game._setting, seat), game._piles
        if self.area == "sizes":
            return [piles.size(number)]
        if self.area not in ("bottom", "top"):
            return piles.by_kind(self.area, number, None if self.area == "counts" else seat)
        kinds = piles.kinds_in(number)[:: 1 if self.area == "bottom" else -1]
        return [*kinds, *[-1] * self.shape[0]][: self.shape[0]]

    def place(
        self, places: np.ndarray, numbers: np.ndarray, size_at: int, layout: Layout, seat: int
    ) -> None:
        """Fills in `places` for this part. `size_at` is the index of the pile's size."""
        number, is_a_card = self.number(layout.setting, seat), self.area in ("bottom", "top")
        cells = layout.cells["_pile_cards" if is_a_card else f"_pile_{self.area}"]
        index = (seat, number) if self.area in ("known", "possible") else (number,)
        if self.area == "possible":  # they are kept for the pile's group
            places["steps_at"][numbers] = layout.cells["_pile_group"].offset_of(index)
            places["step_bytes"][numbers], index = cells.row_bytes * numbers.size, (seat, 0)
        steps = np.arange(numbers.size).reshape(numbers.shape)
        stride = 0 if self.area == "top" else cells.row_bytes
        places["offset"][numbers] = cells.offset_of(index) + stride * steps
        places["bytes"][numbers], places["mask"][numbers] = 2, 2**KIND_BITS - 1 if is_a_card else -1
        if is_a_card:
            places["guard"][numbers], places["position"][numbers] = size_at, steps
        if self.area == "top":
            places["counted_by"][numbers], places["back"][numbers] = size_at, steps + 1
            places["step_bytes"][numbers] = cells.row_bytes


def pile_parts(setting: Setting) -> Iterator[PilePart]:
    """Yields the parts of each pile that a seat sees, starting with the pile's size."""
    kinds = (len(setting.cards.kinds),)
    for name, field in setting.declared.piles.items():
        for left in range(setting.players) if field.per_seat else [None]:
            yield PilePart(name, left, "sizes", ())
            yield PilePart(name, left, "counts" if field.seen_by == "everybody" else "known", kinds)
            if field.seers(left or 0, setting.players) & 1:
                yield PilePart(name, left, "bottom", (_FROM_THE_BOTTOM,))
                yield PilePart(name, left, "top", (_FROM_THE_TOP,))
            else:
                yield PilePart(name, left, "possible", kinds)


def offer_values(rows: list[list[int]], shape: tuple[int, ...]) -> list[int]:
    """The number of options, and then for each of their parts the words and the numbers."""
    found = np.full(shape, -1)
    codes = np.array(rows, int).reshape(-1, ROW)[:, 1 : 1 + shape[0] // 2].T
    found[::2, : len(rows)], found[1::2, : len(rows)] = codes % 2**WORD_BITS - 1, codes >> WORD_BITS
    return [len(rows), *found.ravel().astype(int).tolist()]


def place_offer(places: np.ndarray, count_at: int, numbers: np.ndarray, layout: Layout) -> None:
    rows = layout.cells["_offer_rows"]
    places[["offset", "bytes", "mask"]][count_at] = layout.cells["_offer_count"].offset, 4, -1
    for (row, option), number in np.ndenumerate(numbers):
        how = (WORD_BITS, -1, 0) if row % 2 else (0, 2**WORD_BITS - 1, -1)
        place = rows.offset_of((option, 1 + row // 2)), 4, *how, count_at, option
        places[["offset", "bytes", "down", "mask", "plus", "guard", "position"]][number] = place


def traits_of(cards: list[object]) -> list[list[int]]:
    """What the cards have in common, such as a rank, a suit or a cost: for each, a list by kind."""
    parts = list(map(_parts_of, cards))
    traits = []
    for column in zip(*parts, strict=True) if len(set(map(len, parts))) == 1 else ():
        distinct = list(dict.fromkeys(column))
        if all(isinstance(each, int) and abs(each) < 2**15 for each in column):
            traits.append(list(map(int, column)))
        elif len(distinct) < len(cards):
            traits.append(list(map(distinct.index, column)))
    return [each for each in traits if len(set(each)) > 1][:_MOST_TRAITS]


def _parts_of(card: Hashable) -> tuple[Hashable, ...]:
    card = card.value if isinstance(card, Enum) and isinstance(card.value, tuple) else card
    if dataclasses.is_dataclass(card):
        return tuple(getattr(card, f.name) for f in dataclasses.fields(card) if f.compare)
    return card if isinstance(card, tuple) else ()
