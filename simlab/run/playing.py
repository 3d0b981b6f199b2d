"""From a plan to its outcomes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simlab.engine.certainty import is_certain
from simlab.notices import notify
from simlab.plan import Cell, Outcome, Plan
from simlab.run import overhearing, recording, stages
from simlab.run.chunks import Chunk, keys_of
from simlab.run.journal import Journal
from simlab.run.overhearing import Eavesdropper
from simlab.run.pool import Pool
from simlab.run.progress import Meter
from simlab.run.recording import Recorder
from simlab.run.schedule import Schedule

_DEALS_TO_ESTIMATE = 16


@dataclass
class _Course:
    """A cell on its way: what it has played, and the stage that it plays to next."""

    cell: Cell
    keys: list[str]
    outcomes: list[Outcome]
    stage: int
    falls_short: bool = False


def play_on(pool: Pool, plan: Plan, journal: Journal, meter: Meter) -> list[Outcome]:
    schedule = Schedule(pool, journal, meter)
    courses = unfinished = _courses(plan)
    if overheard := [course for course in courses if course.cell.decisions]:
        _check_decisions_fit(Schedule(pool, journal, Meter(None)), overheard)
    while unfinished:
        meter.total = meter.done + sum(map(_games_left, unfinished))
        _advance(schedule, unfinished)
        unfinished = [course for course in unfinished if _goes_on(course)]
    meter.total = meter.done
    meter.finish()
    if recorded := [course for course in courses if course.cell.record]:
        meter.tell("saving", "recorded games")
        _record(schedule, recorded)
    _mention_shortfall([course.cell.index for course in courses if course.falls_short])
    outcomes = (outcome for course in courses for outcome in course.outcomes)
    return [replace(o, by_chance=False) if _is_certain(o) else o for o in outcomes]


def _is_certain(outcome: Outcome) -> bool:
    """Playing as Python is slow, so it is left for matches whose batches all came out alike."""
    deals, counts = outcome.counts[0], outcome.counts
    if not np.array_equal(counts * deals[0], counts[:, :1] * deals):
        return False
    return is_certain(outcome.fixture.match)


def _courses(plan: Plan) -> list[_Course]:
    keys = iter(keys_of(plan.matches))
    return [
        _Course(
            cell,
            [next(keys) for _ in cell.fixtures],
            [Outcome(cell, fixture) for fixture in cell.fixtures],
            stages.first_stage(cell),
        )
        for cell in plan.cells
    ]


def _games_left(course: _Course) -> int:
    return sum([(o.fixture.deals - o.deals) * o.fixture.match.rotations for o in course.outcomes])


def _advance(schedule: Schedule, courses: list[_Course]) -> None:
    places, wanted = [], []
    for course in courses:
        for index, (key, so_far) in enumerate(zip(course.keys, course.outcomes, strict=True)):
            end = stages.deals_at(course.stage, course.cell, so_far.fixture)
            if end > so_far.deals:
                places.append((course.outcomes, index))
                wanted.append(Chunk(key, so_far.fixture.match, so_far.deals, end))
    for (outcomes, index), (segment,) in zip(places, schedule.complete(wanted), strict=True):
        outcomes[index] = outcomes[index].after(segment.end, segment.data, segment.spread)


def _goes_on(course: _Course) -> bool:
    cell = course.cell
    if cell.precision is None:
        return False
    from simlab.analysis.precision import half_width

    width = half_width(course.outcomes)
    course.falls_short = not width <= cell.precision
    if not course.falls_short or course.stage == stages.ceiling(cell):
        return False
    course.stage = stages.next_stage(cell, course.stage, width)
    return True


def _to_record(courses: list[_Course]) -> Iterator[tuple[_Course, int, int, Chunk]]:
    """Each fixture's place in its course, the number of its first game, and its deals."""
    for course in courses:
        starts = {id(fixture): start for fixture, start in recording.numbered(course.cell)}
        for index, (key, outcome) in enumerate(zip(course.keys, course.outcomes, strict=True)):
            start, match = starts.get(id(outcome.fixture)), outcome.fixture.match
            if start is not None and start < course.cell.record:
                played = outcome.deals or outcome.fixture.deals
                deals = min(played, -(-(course.cell.record - start) // match.rotations))
                yield course, index, start, Chunk(f"{key} rows", match, 0, deals, Recorder)
                if course.cell.decisions:
                    yield course, index, start, Chunk(f"{key} moves", match, 0, deals, Eavesdropper)


def _record(schedule: Schedule, courses: list[_Course]) -> None:
    """Recorded games are played again, so adding `record` to a finished run costs only those."""
    wanted = list(_to_record(courses))
    played = schedule.complete([chunk for *_, chunk in wanted])
    for (course, index, start, chunk), segments in zip(wanted, played, strict=True):
        end = course.cell.record - start
        rows = tuple(s.data[: np.searchsorted(s.data["game"], end)] for s in segments)
        kept: dict[str, Any] = {"games" if chunk.recorder is Recorder else "decisions": rows}
        course.outcomes[index] = replace(course.outcomes[index], first_game=start, **kept)


def _check_decisions_fit(schedule: Schedule, courses: list[_Course]) -> None:
    """Only playing tells how many decisions a game has, so a few deals go first."""
    wanted = [chunk for *_, chunk in _to_record(courses) if chunk.recorder is Eavesdropper]
    samples = [
        chunk._replace(key=f"{chunk.key} sample", end=min(chunk.end, _DEALS_TO_ESTIMATE))
        for chunk in wanted
    ]
    values = sum(
        each.data.size * len(each.data.dtype.descr) * chunk.end / sample.end
        for chunk, sample, segments in zip(wanted, samples, schedule.complete(samples), strict=True)
        for each in segments
    )
    if values > overhearing.MOST_VALUES:
        raise overhearing.too_many(values)


def _mention_shortfall(cells: list[int]) -> None:
    if cells:
        listed = ", ".join(map(str, cells[:10]))
        rest = f" and {len(cells) - 10:,} more" if len(cells) > 10 else ""
        notify(
            f"{'Cells' if len(cells) > 1 else 'Cell'} {listed}{rest} reached the ceiling that "
            "`games` sets before reaching `precision`. Raise `games` to go on."
        )
