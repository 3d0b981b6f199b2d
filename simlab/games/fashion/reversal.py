"""Plays the same position out twice: locking now, and waiting.

For each time that a player of a recorded game could have locked, the game is played again on the
same cards with that one decision reversed. The rivals keep their real hands. Dealing the hidden
cards afresh would be wrong, because a rival's lock says something about that rival's hand.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from simlab.analysis.frames import Columns, join, with_cells
from simlab.compiler.reading.origins import version_of
from simlab.engine.block import WHOLE_WIN
from simlab.engine.match import Match
from simlab.engine.prepared_games import Trial, Trials, table_of
from simlab.engine.random_keys import keys_of
from simlab.engine.runner import Runner
from simlab.games.fashion.counted import by_player_and_month
from simlab.games.fashion.heuristics import own
from simlab.games.fashion.options import NO_COLOUR
from simlab.games.fashion.rules import Fashion
from simlab.kit.fields import counter
from simlab.plan import Plan
from simlab.run.chunks import Segment
from simlab.run.chunks import keys_of as match_keys
from simlab.run.journal import Journal
from simlab.run.progress import Meter
from simlab.run.recording import numbered

_AT_ONCE = 1024  # games; each has dozens of positions, and each of those all the counters below
_WANTED = "_turns", "_leads", "_unlocked", "_looks", "_shares", "lock_month", "colour"


class Reversed(Fashion, Trial):
    """Notes each position in which a player may lock, and reverses the decision in one of them."""

    _reversal = counter(lambda game: [0, 0])  # a seat and a month, or month 0
    _turns = counter(by_player_and_month)  # from 1, or 0 if it was not asked
    _leads = counter(by_player_and_month)
    _unlocked = counter(by_player_and_month)
    _looks = counter(by_player_and_month)  # doubled, to be whole
    _shares = counter(lambda game: [0] * game.players)

    def deal(self) -> None:
        self._turns = by_player_and_month(self)  # a counter keeps what the last game left in it
        super().deal()

    def _ask(self, decision: str, seat: int, legal: Sequence[int] | None = None) -> int:
        answer = super()._ask(decision, seat, legal)
        if decision != "lock":
            return answer
        best = second = 0
        for colour, cards in enumerate(self.hand[seat]):
            count = self.points[colour] + cards + (self.row.count(colour) > 1)
            count = 0 if colour in self.colour else count
            best, second = max(best, count), max(second, min(best, count))
        self._turns[seat][self.month - 1] = (seat + 1 - self.month) % self.players + 1
        self._leads[seat][self.month - 1] = best - second
        self._unlocked[seat][self.month - 1] = list(self.colour).count(NO_COLOUR) - 1
        mine = own(self.View(self, seat))
        self._looks[seat][self.month - 1] = 2 * self.points[mine] - self.seen_before[mine]
        return answer != (seat == self._reversal[0] and self.month == self._reversal[1])

    def _tally(self, shares: list[int]) -> None:
        self._shares = shares


def table(plan: Plan, journal: Journal, meter: Meter) -> pd.DataFrame:
    """Builds the `reversals` table. It plays only what the journal lacks."""
    runner, parts = Runner(partial(meter.tell, "compiling")), []
    for cell in (cell for cell in plan.cells if cell.reversals):
        for fixture, first in numbered(cell):
            games = min(cell.record - first, fixture.deals * fixture.match.rotations)
            if games <= 0:
                break
            key = _journal_key(fixture.match, games)
            if saved := journal.within(key, 0, games):
                rows = saved[0].data
            else:
                meter.tell("saving", f"the reversals of cell {cell.index}")
                rows = _play(runner, fixture.match, games)
                journal.add(Segment(key, 0, games, rows))
                journal.save_if_due()
            columns = {name: rows[name] for name in rows.dtype.names or ()}
            columns["cell"] = np.full(len(rows), cell.index)
            columns["game"] = first + rows["game"]
            columns["role"] = np.array(fixture.role_names, object)[rows["role"]]
            parts.append(columns)
    columns = join(parts)
    order = np.lexsort([columns[name] for name in ("turn", "month", "game")])
    return with_cells(plan, {name: column[order] for name, column in columns.items()})


def _journal_key(match: Match, games: int) -> str:
    """Covers all that the rows depend on: the match, this code and the number of games."""
    (key,) = match_keys([match])
    return f"{key} reversals {version_of('games/fashion')} {games}"


def _play(runner: Runner, match: Match, games: int) -> np.ndarray:
    """Returns a row for each chance to lock in the match's first games. Roles are numbers."""
    rotations = range(min(match.rotations, games))
    columns = join([part for each in rotations for part in _positions(runner, match, each, games)])
    dtype = [(name, values.dtype) for name, values in columns.items()]
    return np.rec.fromarrays(list(columns.values()), dtype)


def _positions(runner: Runner, match: Match, rotation: int, games: int) -> Iterator[Columns]:
    """Plays those of the match's first games that have this rotation, a batch at a time."""
    seated = [match.player_at(seat, rotation) for seat in range(match.players)]
    roles = match.roles_by_seat[rotation]
    lineup = tuple(match.lineup[player] for player in seated)
    fixed = replace(match, lineup=lineup, roles=(0,) * match.players, follows_race=False)
    trials = Trials(runner, fixed, (Reversed,), {"_given": table_of(1, 1)})
    every = np.arange(rotation, games, match.rotations)
    for numbers in np.split(every, range(_AT_ONCE, len(every), _AT_ONCE)):
        deals = (numbers // match.rotations).tolist()
        pairs = np.array([keys_of(match.seed, deal, rotation) for deal in deals], np.uint16)
        cards, dice = np.moveaxis(pairs.view(np.int16), 0, 2)
        keys = {"_card_key": cards, "_dice_key": dice}
        real = trials.play(keys | {"_reversal": np.zeros((2, len(deals)), int)}, _WANTED)
        seat, month, game = asked = np.nonzero(real["_turns"])
        again = {name: column[:, game] for name, column in keys.items()}
        other = trials.play(again | {"_reversal": np.array([seat, month + 1])}, _WANTED)
        pair = np.arange(len(game))
        lead, locked = real["_leads"][asked], real["lock_month"][seat, game] == month + 1
        assert np.array_equal(lead, other["_leads"][seat, month, pair]), "the positions differ"
        shares = np.array([real["_shares"][seat, game], other["_shares"][seat, pair]]) / WHOLE_WIN
        locking, waiting = np.where(locked, shares, shares[::-1])
        colours, months = (
            np.where(locked, both := np.array([real[name][:, game], other[name]]), both[::-1])
            for name in ("colour", "lock_month")
        )
        is_gone = colours[1] == colours[0][seat, pair]
        seats = np.arange(match.players)[:, None]
        is_gone &= _time(seats, months[1], match.players) < _time(seat, month + 2, match.players)
        yield {
            "game": numbers[game],
            "deal": numbers[game] // match.rotations,
            "seat": seat + 1,
            "role": roles[seat],
            "month": month + 1,
            "turn": real["_turns"][asked],
            "lead": lead,
            "unlocked": real["_unlocked"][asked],
            "looks": real["_looks"][asked] / 2,
            "locked": locked,
            "locking": locking,
            "waiting": waiting,
            "taken": is_gone.any(axis=0),
        }


def _time(seat: np.ndarray, month: np.ndarray, players: int) -> np.ndarray:
    """The number of a seat's turn in that month, counted through the game."""
    month = month.astype(int) - 1
    return month * players + (seat - month) % players
