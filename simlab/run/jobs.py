"""Tracks one wanted range of deals: what is played, what is missing, and the next chunk."""

import bisect
import math
from operator import attrgetter

from simlab.engine.block import LANES
from simlab.engine.match import Match
from simlab.engine.runner import MOST_DEALS_AT_ONCE, is_compiled
from simlab.run.chunks import Chunk, Segment
from simlab.run.journal import Journal

# First guesses at the seconds that a game takes. A job's own chunks correct them.
_COMPILED_GAME, _RECORDED_GAME, _PYTHON_GAME = 2e-7, 2e-6, 1e-2
_MOST_DEALS_ON_A_GUESS = 128 * LANES


class Job:
    def __init__(self, wanted: Chunk, journal: Journal) -> None:
        self.wanted, self._journal = wanted, journal
        self.games_per_deal = 0  # over all the fixtures that share this job
        self.segments: list[Segment] = []
        self.gaps: list[tuple[int, int]] = []  # not yet handed out
        self.reused_deals = 0
        self.timed = False
        reached = wanted.first
        for segment in journal.within(wanted.key, wanted.first, wanted.end):
            if segment.first > reached:
                self.gaps.append((reached, segment.first))
            self._keep(segment)
            self.reused_deals += segment.end - segment.first
            reached = segment.end
        if reached < wanted.end:
            self.gaps.append((reached, wanted.end))
        self.seconds_per_deal = _guess(wanted.match, bool(wanted.recorder)) * wanted.match.rotations

    def cut(self, seconds: float) -> Chunk:
        """The next chunk: whole blocks, as many as take about this long."""
        first, end = self.gaps[0]
        most = MOST_DEALS_AT_ONCE if self.timed else _MOST_DEALS_ON_A_GUESS
        deals = min(seconds / self.seconds_per_deal, most)
        stop = min(end, (first // LANES + max(1, int(deals) // LANES)) * LANES)
        self.gaps[:1] = [(stop, end)] if stop < end else []
        return self.wanted._replace(first=first, end=stop)

    def add(self, segment: Segment, seconds: float) -> None:
        blocks = math.ceil((segment.end - segment.first) / LANES)
        self.seconds_per_deal = max(seconds / (blocks * LANES), 1e-9)
        self.timed = True
        self._journal.add(segment)
        self._keep(segment)

    def _keep(self, segment: Segment) -> None:
        """Counts that touch are added up, so that memory does not grow with the games."""
        at = bisect.bisect(self.segments, segment.first, key=attrgetter("first"))
        self.segments.insert(at, segment)
        if self.wanted.recorder:
            return
        for left in (at, at - 1):
            if 0 <= left < len(self.segments) - 1:
                one, other = self.segments[left : left + 2]
                if one.end == other.first:
                    self.segments[left : left + 2] = [self._journal.join(one, other)]


def _guess(match: Match, records: bool) -> float:
    if not is_compiled(match):
        return _PYTHON_GAME
    return _RECORDED_GAME if records else _COMPILED_GAME
