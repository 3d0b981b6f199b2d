"""`worth`: what the hero loses without each option (restricted play; Jaffe et al., 2012).

Only play shows which options there are, so these games are planned once the cells have been played.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from simlab.analysis.comparisons import Batches
from simlab.analysis.frames import with_cells
from simlab.analysis.tables import build_tables
from simlab.engine.match import Match
from simlab.errors import InputError
from simlab.kit.declared import declared_by
from simlab.learn.players import Teach, taught
from simlab.plan import Cell, Outcome, Plan
from simlab.run.chunks import Chunk, keys_of
from simlab.run.journal import Journal
from simlab.run.offers import OfferCounter
from simlab.run.playing import play_on
from simlab.run.pool import Pool
from simlab.run.progress import Meter
from simlab.run.schedule import Schedule
from simlab.scenario.never import joined

MOST_OPTIONS = 256
_DEALS_TO_COUNT_OFFERS = 4096
_COLUMNS = {"cell": int, "decision": object, "option": object}
_COLUMNS |= dict.fromkeys(["offered", "chosen", "loss", "ci_low", "ci_high"], float)


class _Option(NamedTuple):
    name: str
    offered: float  # times a game, to one seat of the hero's
    chosen: float


def worth_table(
    plan: Plan,
    outcomes: Sequence[Outcome],
    pool: Pool,
    journal: Journal,
    meter: Meter,
    teach: Teach,
) -> pd.DataFrame:
    """`plan` is as it was read, so that each expert practises from its own start."""

    def ready(cells: list[Cell]) -> list[Cell]:
        return list(taught(_plan_of(plan, cells), teach).cells)

    deals = {o.cell.index: o.deals for o in outcomes if o.fixture.purpose == "main"}
    cells = [_main_part(cell, deals[cell.index]) for cell in plan.cells if cell.worth]
    # An expert practises even with nothing withheld, so that practice alone cannot count as a loss.
    controls = ready([_without(cell) for cell in cells])
    options = _options_in(controls, Schedule(pool, journal, Meter(None)))
    # There is nothing to unlearn about an option that it never takes.
    pairs = [(cell, option) for cell, own in zip(cells, options, strict=True) for option in own]
    practised = iter(ready([_without(cell, o.name) for cell, o in pairs if o.chosen]))
    restricted = [
        next(practised) if option.chosen else _without(control, option.name)
        for control, own in zip(controls, options, strict=True)
        for option in own
    ]
    trials = _plan_of(plan, controls + restricted)
    figures = Batches(build_tables(trials, play_on(pool, trials, journal, meter)))
    rows, numbers = [], iter(range(len(controls), len(trials.cells)))
    for control, (cell, own) in enumerate(zip(cells, options, strict=True)):
        measure = "mean_score" if cell.is_scored else "win_share"
        for option in own:
            loss = figures.of(measure, control).minus(figures.of(measure, next(numbers)), len(own))
            ends = (float(loss[name]) for name in ("difference", "ci_low", "ci_high"))
            rows.append((cell.index, cell.worth, *option, *ends))
    columns = enumerate(_COLUMNS.items())
    return with_cells(plan, {n: np.array([r[at] for r in rows], kind) for at, (n, kind) in columns})


def _plan_of(plan: Plan, cells: list[Cell]) -> Plan:
    return replace(plan, cells=tuple(replace(cell, index=n) for n, cell in enumerate(cells)))


def _main_part(cell: Cell, deals: int) -> Cell:
    """On the deals that it has played, and with nothing else to gather."""
    plain = replace(cell, precision=None, record=0, decisions=False, reversals=False, balance=False)
    return replace(plain, fixtures=(replace(cell.fixtures[0], deals=deals),))


def _without(cell: Cell, *options: str) -> Cell:
    hero, *rivals = cell.entrants
    parts = (
        replace(part, never=joined(part.never, options)) if decision == cell.worth else part
        for decision, part in zip(cell.game.decisions, hero.parts, strict=True)
    )
    hero, (fixture,) = replace(hero, parts=tuple(parts)), cell.fixtures
    fixtures = (replace(fixture, match=fixture.match.with_hero(hero)),)
    return replace(cell, entrants=(hero, *rivals), fixtures=fixtures)


def _options_in(cells: list[Cell], schedule: Schedule) -> list[list[_Option]]:
    """For each cell, those that are offered in its first deals."""
    chunks = []
    for cell, key in zip(cells, keys_of([c.fixtures[0].match for c in cells]), strict=True):
        (fixture,), counter = cell.fixtures, partial(OfferCounter, decision=str(cell.worth))
        deals = min(fixture.deals, _DEALS_TO_COUNT_OFFERS)
        chunks.append(Chunk(f"{key} offers {cell.worth}", fixture.match, 0, deals, counter))
    found = []
    for cell, chunk, segments in zip(cells, chunks, schedule.complete(chunks), strict=True):
        offered, chosen = Counter[str](), Counter[str]()
        for name, offers, choices in (row for each in segments for row in each.data.tolist()):
            offered[name] += offers
            chosen[name] += choices
        if len(offered) > MOST_OPTIONS:
            problem = f"{cell.worth} has {len(offered):,} options"
            raise InputError(f"worth: {problem}, and the limit is {MOST_OPTIONS}.")
        games = chunk.end * chunk.match.rotations * chunk.match.roles.count(0)
        names = _in_order(list(offered), chunk.match, str(cell.worth))
        found.append([_Option(n, offered[n] / games, chosen[n] / games) for n in names])
    return found


def _in_order(offered: list[str], match: Match, decision: str) -> list[str]:
    """A `choice` has all its options, even one that is never legal."""
    declared = declared_by(match.game.code)
    if declared.decisions[decision].kind in ("choice", "yes_or_no"):
        return list(declared.options[decision])
    return sorted(offered, key=lambda name: (int(name) if name.isdecimal() else -1, name))
