"""Fashion's part of a report: above all, when to lock."""

from simlab.games.fashion.sections import (
    leads,
    observed,
    replies,
    searchers,
    survival,
    tables,
    timing,
)
from simlab.games.fashion.sections.curves import find_curves
from simlab.report.blocks import Section
from simlab.report.contests import Contest
from simlab.report.entries import Entry, all_alike, entries
from simlab.report.study import Study


def sections(study: Study) -> list[Section]:
    seated = study.only(cell for cell in study.cells if cell.seating != "tournament")
    if not seated.cells:
        return [Section("length", "")]
    played = entries(seated)
    curves = find_curves(seated, played)
    grids = replies.find_grids(curves)
    pressures = replies.find_pressures(seated, played, grids)
    thresholds = leads.find_thresholds(seated, played)
    months = [curve.contest for curve in curves]
    aside = _size(thresholds) > _size(months)
    samples = tables.samples(played, curves)
    found = [
        Section("length", ""),  # the rules fix it
        *timing.sections(seated, curves, grids, aside),
        *replies.sections(grids, pressures),
        *leads.sections(thresholds, curves),
        *survival.sections(curves),
        *searchers.sections(seated, curves),
        *observed.sections(seated, played, curves, aside),
        *tables.leader_sections(seated, samples),
    ]
    if curves or pressures:
        found += tables.fairness_sections(seated, samples)
    shown = [s.entry for contest in months + pressures + thresholds for s in contest.standings]
    shown += [entry for curve in curves for entry in curve.adaptive]
    if shown and _nothing_else(played, shown):
        found += [Section("shares", ""), Section("matchups", "")]
    return found


def _size(contests: list[Contest]) -> int:
    return sum(len(contest.standings) for contest in contests)


def _nothing_else(played: list[Entry], shown: list[Entry]) -> bool:
    """Whether the general charts of win shares would only repeat these sections."""
    cells = {entry.cell.index for entry in shown}
    return all(entry.cell.index in cells or all_alike(entry.cell) for entry in played)
