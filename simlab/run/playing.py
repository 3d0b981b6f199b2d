"""From a plan to its outcomes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from simlab.engine.chance_check import is_certain
from simlab.notices import notify
from simlab.plan import Cell, Outcome, Plan
from simlab.run import decision_rows, recording, stages
from simlab.run.chunks import Chunk, keys_of
from simlab.run.decision_rows import DecisionRecorder
from simlab.run.journal import Journal
from simlab.run.pool import Pool
from simlab.run.progress import Meter
from simlab.run.recording import GameRecorder
from simlab.run.schedule import Schedule

_DEALS_TO_ESTIMATE = 16


@dataclass
class _CellRun:
    """The state of one cell: what it has played, and the stage that it plays to next."""

    cell: Cell
    keys: list[str]
    outcomes: list[Outcome]
    stage: int
    falls_short: bool = False


def play_on(pool: Pool, plan: Plan, journal: Journal, meter: Meter) -> list[Outcome]:
    schedule = Schedule(pool, journal, meter)
    runs = unfinished = _cell_runs(plan)
    if with_decisions := [run for run in runs if run.cell.decisions]:
        _check_decisions_fit(Schedule(pool, journal, Meter(None)), with_decisions)
    while unfinished:
        meter.total = meter.done + sum(map(_games_left, unfinished))
        _advance(schedule, unfinished)
        unfinished = [run for run in unfinished if _goes_on(run)]
    meter.total = meter.done
    meter.finish()
    if recorded := [run for run in runs if run.cell.record]:
        meter.tell("saving", "recorded games")
        _record(schedule, recorded)
    _mention_shortfall([run.cell.index for run in runs if run.falls_short])
    outcomes = (outcome for run in runs for outcome in run.outcomes)
    return [replace(o, by_chance=False) if _is_certain(o) else o for o in outcomes]


def _is_certain(outcome: Outcome) -> bool:
    """Playing as Python is slow, so it is left for matches whose batches all came out alike."""
    deals, counts = outcome.counts[0], outcome.counts
    if not np.array_equal(counts * deals[0], counts[:, :1] * deals):
        return False
    return is_certain(outcome.fixture.match)


def _cell_runs(plan: Plan) -> list[_CellRun]:
    keys = iter(keys_of(plan.matches))
    return [
        _CellRun(
            cell,
            [next(keys) for _ in cell.fixtures],
            [Outcome(cell, fixture) for fixture in cell.fixtures],
            stages.first_stage(cell),
        )
        for cell in plan.cells
    ]


def _games_left(run: _CellRun) -> int:
    return sum([(o.fixture.deals - o.deals) * o.fixture.match.rotations for o in run.outcomes])


def _advance(schedule: Schedule, runs: list[_CellRun]) -> None:
    places, wanted = [], []
    for run in runs:
        for index, (key, so_far) in enumerate(zip(run.keys, run.outcomes, strict=True)):
            end = stages.deals_at(run.stage, run.cell, so_far.fixture)
            if end > so_far.deals:
                places.append((run.outcomes, index))
                wanted.append(Chunk(key, so_far.fixture.match, so_far.deals, end))
    for (outcomes, index), (segment,) in zip(places, schedule.complete(wanted), strict=True):
        outcomes[index] = outcomes[index].after(segment.end, segment.data, segment.spread)


def _goes_on(run: _CellRun) -> bool:
    cell = run.cell
    if cell.precision is None:
        return False
    from simlab.analysis.precision import half_width

    width = half_width(run.outcomes)
    run.falls_short = not width <= cell.precision
    if not run.falls_short or run.stage == stages.ceiling(cell):
        return False
    run.stage = stages.next_stage(cell, run.stage, width)
    return True


def _to_record(runs: list[_CellRun]) -> Iterator[tuple[_CellRun, int, int, Chunk]]:
    """Yields each recorded fixture's run, place in that run, first game, and chunk to play."""
    for run in runs:
        starts = {id(fixture): start for fixture, start in recording.numbered(run.cell)}
        for index, (key, outcome) in enumerate(zip(run.keys, run.outcomes, strict=True)):
            start, match = starts.get(id(outcome.fixture)), outcome.fixture.match
            if start is not None and start < run.cell.record:
                played = outcome.deals or outcome.fixture.deals
                deals = min(played, -(-(run.cell.record - start) // match.rotations))
                yield run, index, start, Chunk(f"{key} rows", match, 0, deals, GameRecorder)
                if run.cell.decisions:
                    yield (
                        run,
                        index,
                        start,
                        Chunk(f"{key} moves", match, 0, deals, DecisionRecorder),
                    )


def _record(schedule: Schedule, runs: list[_CellRun]) -> None:
    """Recorded games are played again, so adding `record` to a finished run costs only those."""
    wanted = list(_to_record(runs))
    played = schedule.complete([chunk for *_, chunk in wanted])
    for (run, index, start, chunk), segments in zip(wanted, played, strict=True):
        end = run.cell.record - start
        rows = tuple(s.data[: np.searchsorted(s.data["game"], end)] for s in segments)
        if chunk.recorder is GameRecorder:
            run.outcomes[index] = replace(run.outcomes[index], first_game=start, games=rows)
        else:
            run.outcomes[index] = replace(run.outcomes[index], first_game=start, decisions=rows)


def _check_decisions_fit(schedule: Schedule, runs: list[_CellRun]) -> None:
    """Only playing tells how many decisions a game has, so a few deals go first."""
    wanted = [chunk for *_, chunk in _to_record(runs) if chunk.recorder is DecisionRecorder]
    samples = [
        chunk._replace(key=f"{chunk.key} sample", end=min(chunk.end, _DEALS_TO_ESTIMATE))
        for chunk in wanted
    ]
    values = sum(
        each.data.size * len(each.data.dtype.descr) * chunk.end / sample.end
        for chunk, sample, segments in zip(wanted, samples, schedule.complete(samples), strict=True)
        for each in segments
    )
    if values > decision_rows.MOST_VALUES:
        raise decision_rows.too_many(values)


def _mention_shortfall(cells: list[int]) -> None:
    if cells:
        listed = ", ".join(map(str, cells[:10]))
        rest = f" and {len(cells) - 10:,} more" if len(cells) > 10 else ""
        notify(
            f"{'Cells' if len(cells) > 1 else 'Cell'} {listed}{rest} reached the ceiling that "
            "`games` sets before reaching `precision`. Raise `games` to go on."
        )
