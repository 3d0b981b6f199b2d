"""Plays tasks on threads. The caller's thread only waits, so Ctrl-C reaches it at once."""

import os
import time
from collections.abc import Sequence
from queue import Empty, SimpleQueue
from threading import Thread

from simlab.engine.match import Match
from simlab.engine.runner import Runner
from simlab.run.chunks import Played, Work, play_task
from simlab.run.preparing import Preparer
from simlab.run.progress import Meter

_SECONDS_TO_STOP = 0.3
_TASKS_PER_WORKER = 4  # enough to keep it busy while the journal is written


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Threads:
    task_seconds = 0.02

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._tasks: SimpleQueue[tuple[int, Work] | None] = SimpleQueue()
        self._ended: SimpleQueue[tuple[int, Played | BaseException]] = SimpleQueue()
        self._runners: list[Runner] = []
        self._threads: list[Thread] = []
        self._preparer: Preparer | None = None
        self._closed = False

    def capacity(self) -> int:
        return _TASKS_PER_WORKER * self._workers

    def prepare(self, matches: Sequence[Match], meter: Meter) -> None:
        self._preparer = self._preparer or Preparer(meter)
        self._preparer.prepare(matches)

    def submit(self, number: int, chunks: Work) -> None:
        if len(self._runners) < self._workers:
            runner = Runner()
            self._runners.append(runner)
            # A daemon, so that a strategy that never returns cannot keep the process alive.
            thread = Thread(target=self._work, args=[runner], name="simlab", daemon=True)
            thread.start()
            self._threads.append(thread)
        self._tasks.put((number, chunks))

    def _work(self, runner: Runner) -> None:
        while (task := self._tasks.get()) and not self._closed:
            number, chunks = task
            try:
                self._ended.put((number, play_task(runner, chunks)))
            except BaseException as error:
                self._ended.put((number, error))

    def collect(self, timeout: float) -> tuple[int, Played | BaseException] | None:
        if self._preparer:  # a rare game may turn out not to fit lanes
            self._preparer.mention(
                [note for runner in self._runners for note in list(runner.obstacles.values())]
            )
        try:
            return self._ended.get(timeout=timeout)
        except Empty:
            return None

    def close(self) -> None:
        self._closed = True
        if self._preparer:
            self._preparer.runner.stop()
        for runner in self._runners:
            runner.stop()
            self._tasks.put(None)
        deadline = time.monotonic() + _SECONDS_TO_STOP
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))
