"""Where a run looks for finished work, and leaves its own."""

import numpy as np

from simlab.run.chunks import Segment


class Journal:
    """This one keeps nothing. A results folder has one that does."""

    def within(self, key: str, first: int, end: int) -> list[Segment]:
        """Segments that lie in this range and do not overlap, in order."""
        return []

    def add(self, segment: Segment) -> None:
        pass

    def join(self, one: Segment, other: Segment) -> Segment:
        """The sum of two adjoining segments of counts, which takes their place."""
        return Segment(one.key, one.first, other.end, np.add(one.data, other.data, dtype=np.int64))

    def save_if_due(self) -> None:
        pass
