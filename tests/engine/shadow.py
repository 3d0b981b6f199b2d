"""What both games' shadows share.

A shadow watches the engine play in Python, plays the reference with the very same cards, rolls and
choices, and keeps its own counters from the reference's games alone. The engine's counters must
equal those lane by lane: in Python, and compiled too unless the match is not.
"""

import itertools
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from simlab.engine import in_python
from simlab.engine.block import LANES, WHOLE_WIN
from simlab.engine.counts import counters_of
from simlab.engine.runner import Runner
from tests.engine.support import assert_same_counts, play
from tests.reference.victory import win_shares


def after(game, method, note):
    """Call `note(result, *arguments)` whenever this one game has run the method."""
    original = getattr(game, method)

    def noted(*arguments):
        result = original(*arguments)
        note(result, *arguments)
        return result

    vars(game)[method] = noted


def on_top(scores):
    return {index for index, score in enumerate(scores) if score == max(scores)}


class Shadow:
    """`decision(game, seat, name, answer)` sees the reference before each decision."""

    def __init__(self, match, decision=None):
        self.match = match
        self.decide = decision or (lambda *_: None)
        self.games = []
        self._sums = Counter()  # by (counter, indices..., lane)
        self._deal_sums = defaultdict(Counter)

    def watch(self, played):
        """Start to take notes on the engine's game."""
        raise NotImplementedError

    def follow(self, played, asked):
        """The reference's game, its scores after each round, and the round of half time."""
        raise NotImplementedError

    def count_own(self, game, shares, lane):
        raise NotImplementedError

    def check(self, first, end):
        """Demand that the engine and the reference agree on these deals. Return the counters."""
        runner, counters = Runner(), counters_of(self.match)
        runner.play_one = self._play_one
        rows = runner.play(replace(self.match, compiled=False), first, end)
        counts = {name: counters.pick(rows[np.newaxis], name)[0] for name in counters.places}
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
        assert_same_counts(counts, expected)
        if self.match.compiled:
            assert_same_counts(play(self.match, end, first), expected)
        return counts

    def add(self, *place, amount=1):
        self._sums[place] += amount

    def index_at(self, seat):
        """Which player of the line-up has this seat in the rotation in hand."""
        return (seat - self._rotation) % self.match.players

    def _play_one(self, match, deal, rotation, tap=None):
        self._rotation, lane, asked = rotation, deal % LANES, []
        by_strategy = in_python.by_strategies(match, rotation)

        def answer(played, decision, seat, legal):
            asked.append((decision, seat, by_strategy(played, decision, seat, legal)))
            return asked[-1][-1]

        played = in_python.new_game(match, deal, rotation, answer)
        self.watch(played)
        ended = in_python.play_out(match, played)
        game, standings, half_time = self.follow(played, asked)
        shares = [int(WHOLE_WIN * share) for share in win_shares(game.scores)]
        assert played.score == game.scores
        assert ended.winners == sum(1 << seat for seat in on_top(game.scores))
        assert len(played.history) == len(standings)
        game.number = deal * match.rotations + rotation
        self.games.append(game)
        self._count(game.scores, shares, deal)
        self.add("rounds", lane, amount=len(standings))
        self.count_own(game, shares, lane)
        if match.follows_race:
            self._count_race([[0] * len(shares), *standings], half_time, shares, lane)
        return ended

    def _count(self, scores, shares, deal):
        lane = deal % LANES
        self.add("tied_games", lane, amount=len(on_top(scores)) > 1)
        for seat, share in enumerate(shares):
            role = self.match.roles[self.index_at(seat)]
            self._deal_sums[deal].update({("role", role): share, ("seat", seat): share})
            self.add("role_sole", role, lane, amount=share == WHOLE_WIN)
            self.add("role_tied", role, lane, amount=0 < share < WHOLE_WIN)
            self.add("role_score", role, lane, amount=scores[seat])

    def _count_race(self, standings, half_time, shares, lane):
        tops = [on_top(scores) for scores in standings]
        sole_leaders = [top for top in tops if len(top) == 1]
        changes = sum(a != b for a, b in itertools.pairwise(sole_leaders))
        settled = min(r for r in range(len(tops)) if all(top == tops[-1] for top in tops[r:]))
        comeback = sum(share for seat, share in enumerate(shares) if seat not in tops[half_time])
        *_, second, best = sorted(standings[-1])
        self.add("margin", lane, amount=best - second)
        self.add("lead_changes", lane, amount=changes)
        self.add("decided_round", lane, amount=settled)
        self.add("comeback_share", lane, amount=comeback)
        self.add("early_leads", lane, amount=any(top != tops[0] for top in tops[:-1]))
        self.add("half_time_leads", lane, amount=tops[half_time] != tops[0])
