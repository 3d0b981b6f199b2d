"""Feeds a pool with tasks until every wanted range of deals is in hand."""

import itertools
import time
from collections import deque

from simlab.run.chunks import Chunk, Played, Segment
from simlab.run.jobs import Job
from simlab.run.journal import Journal
from simlab.run.pool import Pool
from simlab.run.progress import Meter

_SECONDS_PER_CHUNK = 1e-4  # what even the smallest costs
_SECONDS_FOR_EARLIER_FAULTS = 2.0

_Batch = list[tuple[Job, Chunk]]


class Schedule:
    def __init__(self, pool: Pool, journal: Journal, meter: Meter) -> None:
        self._pool, self._journal, self._meter = pool, journal, meter
        self._waiting: deque[Job] = deque()
        self._in_flight: dict[int, _Batch] = {}
        self._numbers = itertools.count()
        self._prepared: set[int] = set()

    def complete(self, wanted: list[Chunk]) -> list[list[Segment]]:
        """The segments of each range, in order. Equal ranges are played once."""
        jobs: dict[tuple[str, int, int], Job] = {}
        for chunk in wanted:
            place = chunk.key, chunk.first, chunk.end
            if place not in jobs:
                jobs[place] = Job(chunk, self._journal)
            jobs[place].games_per_deal += chunk.match.rotations
        self._meter.reuse(sum(job.reused_deals * job.games_per_deal for job in jobs.values()))
        self._waiting.extend(job for job in jobs.values() if job.gaps)
        self._prepare()
        self._play()
        return [jobs[chunk.key, chunk.first, chunk.end].segments for chunk in wanted]

    def _prepare(self) -> None:
        matches = [job.wanted.match for job in self._waiting]
        if new := [match for match in matches if id(match) not in self._prepared]:
            self._pool.prepare(new, self._meter)
            self._prepared.update(map(id, new))

    def _play(self) -> None:
        while self._waiting or self._in_flight:
            self._meter.tick()
            while self._waiting and len(self._in_flight) < self._pool.capacity():
                number, task = next(self._numbers), self._next_task()
                self._in_flight[number] = task
                self._pool.submit(number, [chunk for _, chunk in task])
            self._journal.save_if_due()
            if ended := self._pool.collect(timeout=0.1):
                number, result = ended
                if isinstance(result, BaseException):
                    raise self._earliest_fault(number, result)
                self._accept(number, result)

    def _next_task(self) -> _Batch:
        """Jobs take turns, so that an interrupted run has something to show for every cell."""
        task: _Batch = []
        whole = left = self._pool.task_seconds
        while self._waiting and left > whole / 4:
            if task and self._waiting[0] is task[0][0] and not task[0][0].timed:
                break  # it may be far slower than guessed, so other workers get a share
            job = self._waiting.popleft()
            chunk = job.cut(whole)
            task.append((job, chunk))
            left -= (chunk.end - chunk.first) * job.seconds_per_deal + _SECONDS_PER_CHUNK
            if job.gaps:
                self._waiting.append(job)
        return task

    def _accept(self, number: int, result: Played) -> None:
        for (job, chunk), (segment, seconds) in zip(
            self._in_flight.pop(number), result, strict=True
        ):
            job.add(segment, seconds)
            self._meter.done += (chunk.end - chunk.first) * job.games_per_deal

    def _earliest_fault(self, number: int, fault: BaseException) -> BaseException:
        """Earlier tasks get a moment to end, so that the fault is the one a lone worker meets."""
        deadline = time.monotonic() + _SECONDS_FOR_EARLIER_FAULTS
        del self._in_flight[number]
        while min(self._in_flight, default=number) < number and time.monotonic() < deadline:
            if ended := self._pool.collect(timeout=0.1):
                other, result = ended
                if not isinstance(result, BaseException):
                    self._accept(other, result)
                    continue
                del self._in_flight[other]
                if other < number:
                    number, fault = other, result
        return fault
