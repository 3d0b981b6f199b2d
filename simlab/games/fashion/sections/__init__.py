"""Fashion's part of a report: above all, when to lock."""

from collections.abc import Iterator

from simlab.games.fashion.crib import CARD, EXAMPLE, STRATEGIES
from simlab.games.fashion.sections import locking, observed, timing
from simlab.games.fashion.sections.policies import sense
from simlab.report.blocks import Section
from simlab.report.sections import balance, crib, rules, seats, skill, spread
from simlab.report.study import Study


def sections(study: Study) -> Iterator[Section]:
    yield from locking.section(study)
    yield from timing.sections(study)
    lines = [line for decision in ("pick", "lock", "play") for line in CARD[decision]]
    yield from crib.section(study, STRATEGIES, lines, EXAMPLE)
    yield from observed.sections(study)
    # The general sections, but knowing which ways of locking are sensible.
    general = rules.rule_change, seats.section, balance.section, spread.section, skill.section
    for section in general:
        yield from section(study, sense)
