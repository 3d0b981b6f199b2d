"""Sets each variant of a run against limits on its ties and its seat advantage."""

from typing import NamedTuple

import simlab
from simlab.report import words
from simlab.report.blocks import TextTable

MOST_TIES, MOST_SEAT_ADVANTAGE = 0.15, 0.03


class _Variant(NamedTuple):
    name: str
    ties: tuple[float, float, float]  # with its 95% interval
    seats: tuple[float, float, float]
    has_failed: bool  # its expert's exam

    @property
    def meets_both(self) -> str:
        if self.has_failed:
            return "no verdict"
        if self.ties[1] >= MOST_TIES or self.seats[1] >= MOST_SEAT_ADVANTAGE:
            return "no"
        is_clear = self.ties[2] < MOST_TIES and self.seats[2] < MOST_SEAT_ADVANTAGE
        return "yes" if is_clear else "not clear"


def against_limits(results: simlab.Results) -> tuple[str, TextTable]:
    study = results._study()
    variants = [
        _Variant(
            case.rules,
            study.batches.estimate("tie_rate", case.cell.index),
            study.batches.estimate("seat_advantage", case.cell.index),
            study.has_failed(case),
        )
        for case in study.cases
    ]
    rows = [
        {
            "Rules": each.name,
            "Ties": words.stacked(words.share(*each.ties)),
            "Seat advantage": words.stacked(words.share(*each.seats)),
            "Meets both": each.meets_both,
        }
        for each in variants
    ]
    return _answer(variants), TextTable("", rows)


def _answer(variants: list[_Variant]) -> str:
    points = round(100 * MOST_SEAT_ADVANTAGE)
    aim = f"ties under {MOST_TIES:.0%} and the seat advantage under {points} points"
    if good := [f"“{each.name}”" for each in variants if each.meets_both == "yes"]:
        return f"These rules bring {aim}: {words.listing(good)}."
    verb = "brings" if all(each.meets_both == "no" for each in variants) else "is shown to bring"
    answer = f"None of these {len(variants)} sets of rules {verb} {aim}."
    few_ties = [each for each in variants if each.ties[2] < MOST_TIES and not each.has_failed]
    if not few_ties:
        return answer
    best = min(few_ties, key=lambda each: each.seats[0])
    return (
        f"{answer} Of those with few ties, “{best.name}” had the least seat advantage: "
        f"{words.points(best.seats[0])}, with {words.percent(best.ties[0])} ties."
    )
