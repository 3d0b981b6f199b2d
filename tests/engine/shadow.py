"""What both games' shadows share.

A shadow watches the engine, plays the reference with the very same cards, rolls and choices, and
keeps its own counters from the reference's games alone.
"""

import itertools
from collections import Counter, defaultdict

import numpy as np

from simlab.engine.block import GAME_OVER, LANES
from tests.engine.support import lanes_in, play
from tests.reference.victory import win_shares


def on_top(scores):
    return {index for index, score in enumerate(scores) if score == max(scores)}


class Shadow:
    """`decision(game, seat, part, answer, player)` sees the reference before each decision."""

    def __init__(self, match, decision=None):
        self.match = match
        self.decision = decision or (lambda *_: None)
        self.games = []
        self._sums = Counter()  # by (counter, indices..., lane)
        self._deal_sums = defaultdict(Counter)

    def note(self, t, event, detail):
        raise NotImplementedError

    def follow(self, t, lane):
        """The reference's game, its scores after each round, and the round of half time."""
        raise NotImplementedError

    def count_own(self, game, shares, lane):
        raise NotImplementedError

    def check(self, first, end):
        """Demand that the engine and the reference agree on these deals. Return the counters."""
        counts = play(self.match, end, first, watcher=self._watch, moves=True)
        assert len(self.games) == (end - first) * self.match.rotations
        assert sorted(self._deal_sums) == list(range(first, end))
        for deal, sums in self._deal_sums.items():
            self.add("deals", deal % LANES)
            for (kind, index), share in sums.items():
                self.add(f"{kind}_share", index, deal % LANES, amount=share)
                self.add(f"{kind}_squares", index, deal % LANES, amount=share**2)
        expected = {name: np.zeros_like(values) for name, values in counts.items()}
        for (name, *place), amount in self._sums.items():
            expected[name][tuple(place)] = amount
        for name in counts:
            np.testing.assert_array_equal(counts[name], expected[name], err_msg=name)
        return counts

    def add(self, *place, amount=1):
        self._sums[place] += amount

    def index_at(self, seat):
        """Which player of the line-up has this seat in the rotation in hand."""
        return (seat - self._rotation) % self.match.players

    def decide(self, game, seat, part, answer):
        self.decision(game, seat, part, answer, self.match.lineup[self.index_at(seat)])

    def _watch(self, t, event, detail):
        self._rotation = int(t.rotation)
        if event != GAME_OVER:
            self.note(t, event, detail)
            return
        for lane in lanes_in(t.active):
            game, standings, half_time = self.follow(t, lane)
            shares = [int(60 * share) for share in win_shares(game.scores)]
            assert t.score[: self.match.players, lane].tolist() == game.scores
            assert t.share[: self.match.players, lane].tolist() == shares
            assert t.rounds[lane] == len(standings)
            self.games.append(game)
            self._count(game.scores, shares, int(t.number) * LANES + lane)
            self.add("rounds", lane, amount=len(standings))
            self.count_own(game, shares, lane)
            if self.match.follows_race:
                self._count_race([[0] * len(shares), *standings], half_time, shares, lane)

    def _count(self, scores, shares, deal):
        lane = deal % LANES
        self.add("tied_games", lane, amount=len(on_top(scores)) > 1)
        for seat, share in enumerate(shares):
            role = self.match.roles[self.index_at(seat)]
            self._deal_sums[deal].update({("role", role): share, ("seat", seat): share})
            self.add("role_sole", role, lane, amount=share == 60)
            self.add("role_tied", role, lane, amount=0 < share < 60)
            self.add("role_score", role, lane, amount=scores[seat])

    def _count_race(self, standings, half_time, shares, lane):
        tops = [on_top(scores) for scores in standings]
        sole_leaders = [top for top in tops if len(top) == 1]
        changes = sum(a != b for a, b in itertools.pairwise(sole_leaders))
        settled = min(r for r in range(len(tops)) if all(top == tops[-1] for top in tops[r:]))
        comeback = sum(share for seat, share in enumerate(shares) if seat not in tops[half_time])
        *_, second, best = sorted(standings[-1])
        self.add("margin", 0, lane, amount=best - second)
        self.add("lead_changes", 0, lane, amount=changes)
        self.add("decided_round", 0, lane, amount=settled)
        self.add("comeback_share", 0, lane, amount=comeback)
