"""`worth`: what the hero loses without each option (restricted play; Jaffe et al., 2012).

Only play shows which options there are, so these games are planned once the cells have been played.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from simlab.analysis.comparisons import Batches
from simlab.analysis.frames import with_cells
from simlab.analysis.tables import build_tables
from simlab.engine.match import Match, Part
from simlab.errors import InputError
from simlab.kit.declared import declared_by
from simlab.learn.players import Teach, is_learner, taught
from simlab.plan import Cell, Outcome, Plan
from simlab.run.chunks import Chunk, keys_of
from simlab.run.journal import Journal
from simlab.run.offer_counts import OfferCounter
from simlab.run.playing import play_on
from simlab.run.pool import Pool
from simlab.run.progress import Meter
from simlab.run.schedule import Schedule
from simlab.scenario.never import joined

MOST_OPTIONS = 256
_DEALS_TO_COUNT_OFFERS = 4096
_COLUMNS = {"cell": int, "decision": object, "option": object}
_COLUMNS |= dict.fromkeys(["offered", "chosen", "forced", "loss", "ci_low", "ci_high"], float)


class _Option(NamedTuple):
    name: str
    offered: float  # times a game, to one seat of the hero's
    chosen: float
    forced: float  # chosen as nothing else was legal


class _Restriction(NamedTuple):
    control: int  # the place of its cell among those with `worth`
    option: _Option


def worth_table(
    plan: Plan,
    outcomes: Sequence[Outcome],
    pool: Pool,
    journal: Journal,
    meter: Meter,
    teach: Teach,
) -> pd.DataFrame:
    """Builds the `worth` table. Give `plan` untrained, so that each expert practises afresh."""

    def ready(cells: list[Cell]) -> list[Cell]:
        return list(taught(plan.with_cells(cells), teach).cells)

    def losses(restricted: dict[_Restriction, Cell]) -> dict[_Restriction, np.ndarray]:
        """Plays the restricted cells, and returns each one's loss with its interval."""
        compared = plan.with_cells([*controls, *restricted.values()])
        figures, found = (
            Batches(build_tables(compared, play_on(pool, compared, journal, meter))),
            {},
        )
        for number, restriction in enumerate(restricted, len(controls)):
            cell = cells[restriction.control]
            measure = "mean_score" if cell.is_scored else "win_share"
            comparisons = len(options[restriction.control]) * (2 if _has_learned_hero(cell) else 1)
            control, without = (figures.of(measure, each) for each in (restriction.control, number))
            loss = control.minus(without, comparisons)
            found[restriction] = np.array(
                [loss[name] for name in ("difference", "ci_low", "ci_high")]
            )
        return found

    deals = {o.cell.index: o.deals for o in outcomes if o.fixture.purpose == "main"}
    cells = [_main_part(cell, deals[cell.index]) for cell in plan.cells if cell.worth]
    # An expert practises even with nothing withheld, so that practice alone cannot count as a loss.
    controls = ready([_without(cell) for cell in cells])
    options = _options_in(controls, Schedule(pool, journal, Meter(None)))
    wanted = [
        _Restriction(control, option) for control, own in enumerate(options) for option in own
    ]
    found = losses(
        {t: _without(controls[t.control], t.option.name, by_surprise=True) for t in wanted}
    )
    # Practice has luck of its own, so it is only used to win back a loss, and never adds to one.
    if due := [t for t in wanted if found[t][1] > 0 and _has_learned_hero(cells[t.control])]:
        practised = ready([_without(cells[each.control], each.option.name) for each in due])
        for restriction, loss in losses(dict(zip(due, practised, strict=True))).items():
            found[restriction] = np.minimum(found[restriction], loss)
    rows = [(cells[t.control].index, cells[t.control].worth, *t.option, *found[t]) for t in wanted]
    columns = enumerate(_COLUMNS.items())
    return with_cells(plan, {n: np.array([r[at] for r in rows], kind) for at, (n, kind) in columns})


def _has_learned_hero(cell: Cell) -> bool:
    return any(map(is_learner, cell.entrants[0].parts))


def _main_part(cell: Cell, deals: int) -> Cell:
    """Cuts a cell down to its main match, on the deals that it has played."""
    plain = replace(cell, precision=None, record=0, decisions=False, reversals=False, balance=False)
    return replace(plain, fixtures=(replace(cell.fixtures[0], deals=deals),))


def _without(cell: Cell, *options: str, by_surprise: bool = False) -> Cell:
    def restricted(part: Part) -> Part:
        # Saved games must not be taken for those of a player that has practised.
        version = f"{part.version} by surprise" if by_surprise else part.version
        return replace(part, never=joined(part.never, options), version=version)

    hero, *rivals = cell.entrants
    pairs = zip(cell.game.decisions, hero.parts, strict=True)
    parts = (restricted(part) if decision == cell.worth else part for decision, part in pairs)
    hero, (fixture,) = replace(hero, parts=tuple(parts)), cell.fixtures
    fixtures = (replace(fixture, match=fixture.match.with_hero(hero)),)
    return replace(cell, entrants=(hero, *rivals), fixtures=fixtures)


def _options_in(cells: list[Cell], schedule: Schedule) -> list[list[_Option]]:
    """Lists the options offered in each cell's first deals, except the hero's own `never`."""
    chunks = []
    for cell, key in zip(cells, keys_of([c.fixtures[0].match for c in cells]), strict=True):
        (fixture,), counter = cell.fixtures, partial(OfferCounter, decision=str(cell.worth))
        deals = min(fixture.deals, _DEALS_TO_COUNT_OFFERS)
        chunks.append(Chunk(f"{key} offers {cell.worth}", fixture.match, 0, deals, counter))
    found = []
    for cell, chunk, segments in zip(cells, chunks, schedule.complete(chunks), strict=True):
        offered = defaultdict[str, np.ndarray](lambda: np.zeros(3))
        for name, *times in (row for each in segments for row in each.data.tolist()):
            offered[name] += times
        if len(offered) > MOST_OPTIONS:
            problem = f"{cell.worth} has {len(offered):,} options"
            raise InputError(f"worth: {problem}, and the limit is {MOST_OPTIONS}.")
        games = chunk.end * chunk.match.rotations * chunk.match.roles.count(0)
        names = _in_order(list(offered), chunk.match, str(cell.worth))
        withheld = cell.entrants[0].parts[cell.game.decisions.index(str(cell.worth))].never or ()
        found.append([_Option(n, *offered[n] / games) for n in names if n not in withheld])
    return found


def _in_order(offered: list[str], match: Match, decision: str) -> list[str]:
    """A `choice` has all its options, even one that is never legal."""
    declared = declared_by(match.game.code)
    if declared.decisions[decision].kind in ("choice", "yes_or_no"):
        return list(declared.options[decision])
    return sorted(offered, key=lambda name: (int(name) if name.isdecimal() else -1, name))
