"""Plays the same position out twice: locking now, and waiting.

Each game is played as its players would play it. Then, for each time that a player could have
locked, it is played again on the same cards with that one decision reversed. The rivals keep their
real hands, which dealing the hidden cards afresh would not give them: a lock tells of its hand.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from simlab.engine.block import WHOLE_WIN
from simlab.engine.match import Match, Player
from simlab.engine.runner import Runner
from simlab.engine.trials import Trial, Trials, new_keys, table_of
from simlab.games.fashion.options import NO_COLOUR
from simlab.games.fashion.rules import Fashion
from simlab.kit.description import describe
from simlab.kit.fields import counter


def _by_seat_and_month(game: Any) -> list[list[int]]:
    return [[0] * game.rules.months] * game.players


class Reversed(Fashion, Trial):
    """Notes each position in which a player may lock, and reverses the decision in one of them."""

    _reversal = counter(lambda game: [0, 0])  # a seat and a month, or month 0
    _leads = counter(_by_seat_and_month)
    _unlocked = counter(_by_seat_and_month)
    _shares = counter(lambda game: [0] * game.players)

    def _ask(self, decision: str, seat: int, legal: Sequence[Any] | None = None) -> Any:
        answer = super()._ask(decision, seat, legal)
        if decision != "lock":
            return answer
        best = second = 0
        for colour, cards in enumerate(self.hand[seat]):
            count = 0 if colour in self.colour else self.points[colour] + cards
            best, second = max(best, count), max(second, min(best, count))
        self._leads[seat][self.month - 1] = best - second
        self._unlocked[seat][self.month - 1] = list(self.colour).count(NO_COLOUR) - 1
        return answer != (seat == self._reversal[0] and self.month == self._reversal[1])

    def _tally(self, shares: list[int]) -> None:
        self._shares = shares


def positions(player: Player, players: int, games: int, last_month: int) -> pd.DataFrame:
    """One row for each, with the mover's win share if it locks and if it waits."""
    game = describe(Fashion)
    match = Match(game, game.rules(), (player,) * players, (0,) * players, 0)
    trials = Trials(Runner(), match, (Reversed,), {"_given": table_of(1, 1)})
    keys = new_keys(np.random.default_rng(players), games)
    wanted = ["_leads", "_unlocked", "_shares", "lock_month"]
    real = trials.play(keys | {"_reversal": np.zeros((2, games), int)}, wanted)
    months = np.arange(1, last_month + 1)[:, None]
    seat, month, deal = np.nonzero(months <= real["lock_month"][:, None])
    again = {name: column[:, deal] for name, column in keys.items()}
    other = trials.play(again | {"_reversal": np.array([seat, month + 1])}, wanted)
    pair = np.arange(len(deal))
    lead, locked = real["_leads"][seat, month, deal], real["lock_month"][seat, deal] == month + 1
    assert np.array_equal(lead, other["_leads"][seat, month, pair]), "the positions differ"
    shares = np.array([real["_shares"][seat, deal], other["_shares"][seat, pair]]) / WHOLE_WIN
    locking, waiting = np.where(locked, shares, shares[::-1])
    unlocked = real["_unlocked"][seat, month, deal]
    return pd.DataFrame(
        {"players": players, "deal": deal, "seat": seat + 1, "month": month + 1, "lead": lead}
        | {"unlocked": unlocked, "locked": locked, "locking": locking, "waiting": waiting}
    )
