"""The `spread` table: how many games had each length, score and value of a measure."""

from collections.abc import Sequence

import numpy as np

from simlab.analysis.frames import Columns
from simlab.analysis.sums import line_up_scales
from simlab.engine.counts import counters_of
from simlab.engine.spread import Bins, merged
from simlab.plan import Outcome

Histogram = tuple[int, str, str | None]  # its cell, measure and role
_NAMES = {"role_score": "score", "measure rounds": "measure_rounds"}


def spread_columns(played: Sequence[Outcome]) -> Columns | None:
    """The table's columns, or None for an unfinished run of a format that had no histograms."""
    mains = [each for each in played if each.fixture.purpose == "main"]
    if not (parts := [each.spread for each in mains if each.spread is not None]):
        return None
    numbers: dict[Histogram, int] = {}
    places = [
        np.array([numbers.setdefault(each, len(numbers)) for each in _histograms_of(outcome)])
        for outcome in mains
    ]
    bins = Bins(*np.hstack(parts))
    histogram = np.concatenate([own[part[0]] for own, part in zip(places, parts, strict=True)])
    games = bins.games
    if any(outcome.cell.seating == "tournament" for outcome in mains):
        scales = list(line_up_scales(mains).values())
        games = games * np.repeat(scales, [part.shape[1] for part in parts])
    bins = merged(bins._replace(histogram=histogram, games=games))
    cells, measures, roles = np.array(list(numbers), object)[bins.histogram].T
    return {
        "cell": cells.astype(int),
        "measure": measures,
        "role": roles,
        "value": bins.value << bins.halvings,
        "games": bins.games,
        "width": 1 << bins.halvings,
    }


def _histograms_of(outcome: Outcome) -> list[Histogram]:
    """An outcome's histograms, in the order of the engine's rows."""
    found: list[Histogram] = []
    for amount in counters_of(outcome.fixture.match).amounts:
        name = _NAMES.get(amount.name, amount.name.removeprefix("measure "))
        roles = outcome.fixture.role_names if amount.per_seat else [None]
        found += [(outcome.cell.index, name, role) for role in roles]
    return found
