"""Where a game's piles are kept: rows of 16-bit numbers, with a column for each game.

`pile_kernel` changes them, for games in lanes and for those that run as Python alike.
"""

import ctypes
import math
from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np

from simlab.compiler.cache.kernels import address_of
from simlab.compiler.reading.origins import version_of
from simlab.kit.cards import MOST_CARDS, MOST_KINDS, MOST_PILES, Cards, card_name
from simlab.kit.offers import ROW, Words

# What the kernel can do. A GLANCE is a SHOW that follows from where the cards go.
START, SHUFFLE, DEAL, MOVE, MOVE_ALL, SWAP, SHOW, GLANCE, SHOW_ONE = range(9)
OFFER_NOTHING, OFFER, OFFER_PILE = range(9, 12)
# The first rows: the games that take part, the action's arguments, and what came of it.
# WHICH is a kind or a position. HOW says whether a card goes underneath, or who is shown it.
ASKED, SOURCE, TARGET, WHICH, HOW, RESULT, KEY = range(7)
FAILED = -1
KIND_BITS = 8  # of a card. The seats that know what lies in its place come above those.
# Options have 32 bits. Their rows: how many there are, one that is given, and those that are kept.
OFFERED, GIVEN, KEPT = 0, 1, 1 + ROW
MOST_OFFERED = 64

KNOWLEDGE = "unknown", "group", "known", "members", "variety", "possible"  # see `pile_knowledge`
_AREAS = "shuffles", "sizes", "counts", "cards", *KNOWLEDGE
PLAN = np.dtype(
    [
        *[(name, "i8") for name in ("width", "piles", "kinds", "room", "total", "offer")],
        ("onlookers", "i8"),  # the players, or 0 if nobody asks what they know
        *[(name, "i8") for name in _AREAS],  # the first row of each
        *[(name, "i8", MOST_PILES) for name in ("seers", "stream")],
        *[(name, "i2", MOST_CARDS) for name in ("first_pile", "first_kind")],
        ("codes", "i4", MOST_KINDS),  # of each kind as an option
    ]
)
_FILES = "memory", "places", "kernel", "knowledge", "lanes", "rows"
SOURCES = ["kit/splitmix.py", *(f"kit/pile_{name}.py" for name in _FILES)]
KERNEL = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64)


@cache
def kernel() -> int:
    version = version_of(*SOURCES) + str(PLAN)
    return address_of("simlab.kit.pile_kernel", version=version, name="the piles")


class PileLayout:
    def __init__(self, cards: Cards, words: Words, players: int) -> None:
        self.cards, self.words, self.players = cards, words, players
        piles, kinds = len(cards.piles), len(cards.kinds)
        # Rounded up, so that decks of about the same size share their compiled code.
        self.room = max(2 ** cards.total.bit_length() - 1, 15)
        by_pile, by_group = (players, piles), (players, piles + 1)
        shapes = [(piles,), (piles,), (piles, kinds), (piles, self.room), by_pile, by_pile]
        shapes += [(*by_pile, kinds), by_group, by_group, (*by_group, kinds)]
        self.shapes = dict(zip(_AREAS, shapes, strict=True))
        self.first, self.offer = {}, KEY + 4
        for name, shape in self.shapes.items():
            self.first[name], self.offer = self.offer, self.offer + math.prod(shape)
        self.offer += self.offer % 2
        self.rows = self.offer + 2 * (KEPT + MOST_OFFERED * ROW)
        self.plan_for_one = self.plan(1, True)

    def plan(self, width: int, keeps_knowledge: bool) -> np.ndarray:
        """Makes the record that tells the kernel the layout, and which cards start where."""
        piles, plan = self.cards.piles, np.zeros(1, PLAN)
        starts = [(number, kind) for number, each in enumerate(piles) for kind in each.start]
        facts = {"width": width, "piles": len(piles), "kinds": len(self.cards.kinds)}
        facts |= {"room": self.room, "total": len(starts), "offer": self.offer}
        for name, value in (facts | self.first).items():
            plan[name] = value
        plan["onlookers"] = self.players if keeps_knowledge else 0
        for name, values in {
            "seers": [each.seers for each in piles],
            "stream": [each.stream for each in piles],
            "first_pile": [number for number, _ in starts],
            "first_kind": [kind for _, kind in starts],
            "codes": list(map(self.words.code_of, self.cards.kinds)),
        }.items():
            plan[name][0, : len(values)] = values
        return plan


class PileMemory:
    """The piles of one game that runs as Python. The engine has its own form of each method."""

    def __init__(self, layout: PileLayout, column: np.ndarray | None = None) -> None:
        self._layout, self._first, self.kinds = layout, layout.first, len(layout.cards.kinds)
        self.column = np.zeros(layout.offer, np.int16) if column is None else column
        self._address, self._plan = self.column.ctypes.data, layout.plan_for_one.ctypes.data

    def start(self, key: Sequence[int]) -> None:
        self.column[KEY : KEY + 4] = np.array([key[at] for at in range(4)]).astype(np.int16)
        self.act(START, 0)

    def act(self, action: int, source: int, target: int = 0, which: int = 0, how: int = 0) -> int:
        self.column[:RESULT] = 1, source, target, which, how
        self._run(action)
        return self.column.item(RESULT)

    def _run(self, action: int) -> None:
        KERNEL(kernel())(self._address, self._plan, action)

    @property
    def has_shuffled(self) -> bool:
        return bool(self.column[self._first["shuffles"] : self._first["sizes"]].any())

    def size(self, pile: int) -> int:
        return self.column.item(self._first["sizes"] + pile)

    def count(self, pile: int, kind: int) -> int:
        return self.column.item(self._first["counts"] + pile * self.kinds + kind)

    def kinds_in(self, pile: int) -> list[int]:
        first = self._first["cards"] + pile * self._layout.room
        return (self.column[first : first + self.size(pile)] % 2**KIND_BITS).tolist()

    def card_at(self, pile: int, position: int) -> Any:
        row = self._first["cards"] + pile * self._layout.room + position
        return self.card_of(self.column.item(row) % 2**KIND_BITS)

    def in_order(self, name: str, pile: int) -> list[Any]:
        return list(map(self.card_of, self.kinds_in(pile)))

    def by_kind(self, area: str, pile: int, seat: int | None = None) -> list[int]:
        """By kind: a pile's `counts`, or the cards that are `known` or `possible` to a seat."""
        piles = len(self._layout.cards.piles)
        row = (seat or 0) * piles + pile
        if area == "possible":
            row = (seat or 0) * (piles + 1) + self.column.item(self._first["group"] + row)
        first = self._first[area] + row * self.kinds
        return self.column[first : first + self.kinds].tolist()

    def knowledge(self, area: str, seat: int, pile: int) -> tuple[Any, ...]:
        counts = enumerate(self.by_kind(area, pile, seat))
        return tuple(self.card_of(kind) for kind, count in counts for _ in range(count))

    def card_of(self, kind: int) -> Any:
        return self._layout.words.all[kind]

    def kind_of(self, card: Hashable) -> int:
        """The card's kind, or -1 if the game has no such card."""
        return self._layout.cards.kinds.get(card, -1)

    def __repr__(self) -> str:
        return "<piles>"


def in_words(cards: Iterable[Hashable]) -> str:
    return f"[{', '.join(map(card_name, cards))}]"
