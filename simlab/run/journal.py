"""Where a run looks for finished work, and leaves its own."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from simlab.engine.spread import added
from simlab.run.chunks import Segment


class Journal:
    """A journal that keeps nothing. A results folder has one that does: `SavedJournal`."""

    def within(self, key: str, first: int, end: int) -> list[Segment]:
        """Segments that lie in this range and do not overlap, in order."""
        return []

    def add(self, segment: Segment) -> None:
        pass

    def join(self, one: Segment, other: Segment) -> Segment:
        """The sum of two adjoining segments of counts, which takes their place."""
        counts = np.add(one.data, other.data, dtype=np.int64)
        return Segment(one.key, one.first, other.end, counts, added(one.spread, other.spread))

    def save_if_due(self) -> None:
        pass

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Wraps all the games of a run, so that they are saved however it ends."""
        yield
