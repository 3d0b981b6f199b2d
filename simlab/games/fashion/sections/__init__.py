"""Fashion's part of a report: above all, when to lock."""

from collections.abc import Iterator

from simlab.games.fashion.crib import CARD
from simlab.games.fashion.sections import observed, timing, waiting
from simlab.games.fashion.sections.policies import sense
from simlab.report.blocks import Section
from simlab.report.sections import crib, fairness, rules, seats
from simlab.report.study import Study


def sections(study: Study) -> Iterator[Section]:
    yield from timing.sections(study)
    yield from waiting.section(study)
    yield from crib.section(study, CARD)
    yield from observed.sections(study)
    # The general sections, but knowing which ways of locking are sensible.
    for general in rules.rule_change, seats.section, fairness.character, fairness.skill:
        yield from general(study, sense)
