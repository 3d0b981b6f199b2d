"""Measures what each set of rules changes, against the base rules on the same deals."""

import math
from dataclasses import dataclass
from statistics import fmean

from simlab.analysis.comparisons import MEASURE, Difference, difference
from simlab.analysis.intervals import ALPHA
from simlab.report import words
from simlab.report.contests import paired
from simlab.report.study import Case, Study, seed_of

SEATS = "Seat advantage"
_RARE = 0.1


@dataclass(frozen=True)
class Change:
    """A figure under some rules, less that under others, for each pair of their seeds."""

    pairs: list[Difference]

    @property
    def value(self) -> float:
        return fmean(pair.share_a for pair in self.pairs)

    @property
    def size(self) -> float:
        """The change over the larger figure. A rare event that doubles is still a small change."""
        old = fmean(pair.share_b for pair in self.pairs)
        least = _RARE if self.pairs[0].is_rate else 0
        return abs(self.value - old) / (max(abs(self.value), abs(old), least) or 1)

    def sign(self, comparisons: int) -> int:
        """1 if every seed shows a rise, -1 if a fall, else 0. It is corrected for `comparisons`."""
        shown = (p.difference if p.p_value * comparisons < ALPHA else 0 for p in self.pairs)
        signs = {(gap > 0) - (gap < 0) for gap in shown}
        return signs.pop() if len(signs) == 1 else 0

    @property
    def is_nil(self) -> bool:
        return all(pair.difference == 0 for pair in self.pairs)

    @property
    def never_varied(self) -> bool:
        """Whether a figure never varied. The change then has no interval."""
        return all(math.isinf(pair.ci_high) for pair in self.pairs)

    @property
    def figure(self) -> str:
        return (words.percent if self.pairs[0].is_rate else words.number)(self.value)


@dataclass(frozen=True, eq=False)
class Comparison:
    """One table of players under each set of rules."""

    cases: list[Case]  # the base rules first
    changes: dict[Case, dict[str, Change]]  # from the base rules, by heading
    fairest: list[Case]  # the one with the least seat advantage, and those not shown to have more
    compound: list[Case]  # those that change several things at once

    @property
    def base(self) -> Case:
        return self.cases[0]


def _change(study: Study, case: Case, base: Case, measure: str) -> Change:
    # Trainings under different rules share nothing, so each is set against each.
    pairs = paired(case.cells, base.cells, seed_of)
    figures = ((study.batches.of(measure, cell.index) for cell in pair) for pair in pairs)
    found = [difference(a, b, measure) for a, b in figures]
    # But where each seed gives the very same figure under both, training is all that differs.
    seeds = ([study.training_seeds(cell) for cell in pair] for pair in pairs)
    twins = Change([each for each, (a, b) in zip(found, seeds, strict=True) if a == b])
    return twins if twins.pairs and twins.is_nil else Change(found)


def _measures(study: Study, cases: list[Case]) -> dict[str, str]:
    """The measures that these cases can be compared by, under their headings."""
    first, cells = cases[0], [cell for case in cases for cell in case.cells]
    rivals, hero = first.has_rivals, first.cell.seating == "hero" and bool(study.decisions)
    balance = all(cell.balance for cell in cells) and rivals
    # An interruption may have come before the games that measure skill.
    sums = study.rows("cell_batches", cases) if balance else None
    skill = sums is not None and sums["random_games"].notna().all()
    by_objective = all(cell.compares_scores == first.is_scored for cell in cells)
    wanted = {
        SEATS: ("seat_advantage", rivals and (first.rotated or first.alike) and by_objective),
        "Ties": ("tie_rate", rivals),
        "Length": ("mean_rounds", study.played["mean_rounds"].any()),
        "Comebacks": ("comeback_rate", sums is not None and sums["comebacks"].notna().all()),
        "Skill": ("skill_edge", skill and hero and by_objective),
        "Hero wins": ("win_share", hero and not first.is_scored and not first.alike),
        "Mean score": ("mean_score", first.is_scored and not first.alike),
    }
    own = {  # those that every variant has; one by card has a chart of its own
        name: MEASURE + name
        for name, per_seat in study.plan.game.plain_measures.items()
        if all(cell.game.measures.get(name) == per_seat for cell in cells)
    }
    return {heading: measure for heading, (measure, shown) in wanted.items() if shown} | own


def compare_rules(study: Study, cases: list[Case], among: int = 1) -> Comparison:
    """Compare each case with the base rules. One answer rests on `among` such comparisons."""
    cases = sorted(cases, key=lambda case: case.rules != study.base_rules)
    measures = _measures(study, cases)
    changes = {
        case: {name: _change(study, case, cases[0], measure) for name, measure in measures.items()}
        for case in cases
    }
    compound = [case for case in cases if _things_changed(study, case, cases[0]) > 1]
    if SEATS not in measures:
        return Comparison(cases, changes, [], compound)
    ranked = sorted(cases, key=lambda case: changes[case][SEATS].value)
    pairs = among * len(cases) * (len(cases) - 1) // 2
    gaps = {case: _change(study, case, ranked[0], "seat_advantage") for case in ranked}
    fairest = [case for case in ranked if gaps[case].sign(pairs) <= 0]
    return Comparison(cases, changes, fairest, compound)


def _things_changed(study: Study, case: Case, base: Case) -> int:
    new, old = (dict(each.cell.rules) for each in (case, base))
    options = sum(new.get(name) != old.get(name) for name in study.swept_options)
    return options + (case.cell.game.name != base.cell.game.name)
