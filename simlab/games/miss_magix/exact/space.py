"""Numbers every position of a game.

A *table* is a stack and a display. It tells how many cards have been taken, which never falls, so
tables form *layers*. A table has one row for each *split* of those cards among the players and
each state of the bans. Players count from the hero, whatever their seats.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

import numpy as np

from simlab.games.miss_magix.equilibrium import ban_number
from simlab.games.miss_magix.exact import size
from simlab.games.miss_magix.options import COLOURS, NO_COLOUR, Rules

COLOUR_SETS = 2**COLOURS
_Cards = TypeVar("_Cards", int, np.ndarray)


def split_number(pair: _Cards, hero: int) -> _Cards:
    """`hero` holds the hero's cards. `pair` is 0 with two players, else the first two's cards."""
    return pair * (pair + 1) // 2 + hero


@dataclass(frozen=True)
class Layer:
    taken: int
    choosing: range  # the tables at which players choose
    refilling: range  # those that wait for a card, fullest first


@dataclass(frozen=True)
class PositionArrays:
    """Arrays by position, then by colour or by player."""

    stack: np.ndarray
    display: np.ndarray
    score: np.ndarray
    ban: np.ndarray


class Space:
    """The choosing tables come first, then the refilling ones, then each layer's finished game."""

    def __init__(self, rules: Rules, players: int) -> None:
        self.rules, self.players = rules, players
        self.cards = sum(rules.deck)
        self.bans = size.count_bans(rules, players)
        self.banned = _banned(players)[: self.bans]
        self._number_tables()
        self._number_rows()
        self._link_tables()

    def _number_tables(self) -> None:
        stack, display = _tables(self.rules)
        shown, left = display.sum(axis=1), stack.sum(axis=1)
        taken, refilling = self.cards - shown - left, (shown < self.rules.display) & (left > 0)
        order = np.lexsort((-shown, taken, refilling))
        self.stack, self.display = stack[order], display[order]
        self.choosing = int((~refilling).sum())
        self.taken = np.concatenate([taken[order], np.arange(self.cards + 1)])
        bounds = np.arange(self.cards + 2)
        chosen = np.searchsorted(self.taken[: self.choosing], bounds)
        refilled = self.choosing + np.searchsorted(self.taken[self.choosing : len(stack)], bounds)
        self.layers = [
            Layer(n, range(chosen[n], chosen[n + 1]), range(refilled[n], refilled[n + 1]))
            for n in range(self.cards + 1)
            if chosen[n] < chosen[n + 1]
        ]

    def _number_rows(self) -> None:
        by_taken = np.array([size.count_splits(n, self.players) for n in range(self.cards + 1)])
        self.splits = by_taken[self.taken]
        self.first_row = np.concatenate([[0], np.cumsum(self.splits * self.bans)])
        self.positions = int(self.first_row[self.choosing])
        cards = np.arange(self.cards + 1)
        self.pair = np.repeat(cards, cards + 1) if self.players == 3 else np.zeros_like(cards)

    def _link_tables(self) -> None:
        codes = self._code(self.stack, self.display)
        self._order = np.argsort(codes)
        self._codes = codes[self._order]
        deck = np.array([self.rules.deck])
        self.start = int(self._row_of(deck, 0 * deck)[0])

        stack, display = self.stack[self.choosing :], self.display[self.choosing :]
        cards = np.eye(COLOURS, dtype=int)[:, None] * (stack > 0)
        self.after_draw = np.stack([self._row_of(stack - c, display + c) for c in cards], axis=1)

        stack, display = self.stack[: self.choosing], self.display[: self.choosing]
        last = (stack.sum(axis=1) == 0) & (self.rules.ending == "last_draw")
        won = np.arange(COLOUR_SETS)[:, None] >> np.arange(COLOURS) & 1
        prizes = prizes_of(self.rules, display)
        rows = [self._row_of(stack, display - prizes * colours, last) for colours in won]
        self.after_round = np.stack(rows, axis=1)

    def _code(self, stack: np.ndarray, display: np.ndarray) -> np.ndarray:
        limits = [cards + 1 for cards in self.rules.deck] * 2
        return np.ravel_multi_index((*stack.T, *display.T), limits)

    def _row_of(
        self, stack: np.ndarray, display: np.ndarray, over: np.ndarray | bool = False
    ) -> np.ndarray:
        in_play = stack.sum(axis=1) + display.sum(axis=1)
        goes_on = (in_play >= size.least_in_play(self.rules)) & np.logical_not(over)
        tables = len(self.stack) + self.cards - in_play
        codes = self._code(stack[goes_on], display[goes_on])
        tables[goes_on] = self._order[np.searchsorted(self._codes, codes)]
        return self.first_row[tables]

    def scores(self, taken: np.ndarray | int, split: np.ndarray) -> np.ndarray:
        if self.players == 2:
            return np.stack([split, taken - split], axis=1)
        pair = self.pair[split]
        hero = split - split_number(pair, 0)
        return np.stack([hero, pair - hero, taken - pair], axis=1)

    def locate(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The table, split and bans of each row."""
        table = np.searchsorted(self.first_row, rows, side="right") - 1
        split, bans = np.divmod(rows - self.first_row[table], self.bans)
        return table, split, bans

    def at(self, table: np.ndarray, split: np.ndarray, bans: np.ndarray) -> PositionArrays:
        scores = self.scores(self.taken[table], split)
        return PositionArrays(self.stack[table], self.display[table], scores, self.banned[bans])

    def standings(self) -> np.ndarray:
        """The hero's win share in every row, if the game were to end there."""
        by_taken = []
        for taken in range(self.cards + 1):
            scores = self.scores(taken, np.arange(size.count_splits(taken, self.players)))
            on_top = scores == scores.max(axis=1, keepdims=True)
            by_taken.append(np.repeat(on_top[:, 0] / on_top.sum(axis=1), self.bans))
        return np.concatenate([by_taken[taken] for taken in self.taken.tolist()])


@lru_cache(maxsize=2)
def space_of(rules: Rules, players: int) -> Space:
    return Space(rules, players)


def prizes_of(rules: Rules, display: np.ndarray) -> np.ndarray:
    return np.minimum(display, 1 if rules.prize == "one" else rules.display)


def _tables(rules: Rules) -> tuple[np.ndarray, np.ndarray]:
    """Every stack and display with which the game goes on."""
    stacks, displays = [], []
    for display in size.displays(rules):
        piles = [cards - shown + 1 for cards, shown in zip(rules.deck, display, strict=True)]
        stack = np.indices(piles, np.int32).reshape(COLOURS, -1).T
        stack = stack[stack.sum(axis=1) + sum(display) >= size.least_in_play(rules)]
        stacks.append(stack)
        displays.append(np.broadcast_to(np.array(display, np.int32), stack.shape))
    return np.concatenate(stacks), np.concatenate(displays)


def _banned(players: int) -> np.ndarray:
    """For each state of the bans, each player's colour or NO_COLOUR."""
    banned = np.full((1 + COLOURS * (2**players - 1), players), NO_COLOUR)
    for colour in range(COLOURS):
        for members in range(1, 2**players):
            chosen = [player for player in range(players) if members >> player & 1]
            banned[ban_number(colour, members, players), chosen] = colour
    return banned
