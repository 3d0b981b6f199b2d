"""Trains a plan's learned players side by side, a few seconds to a task."""

from collections import deque
from pathlib import Path
from typing import Any

from simlab.learn.course import TrainingTask, how_far
from simlab.learn.lesson import Lesson
from simlab.learn.network import Network, is_finished
from simlab.learn.network_store import NetworkStore
from simlab.learn.players import Teach
from simlab.learn.seating import with_untrained_pupil
from simlab.run.pool import Pool
from simlab.run.progress import Meter


def teacher(pool: Pool, meter: Meter, results: Path | None = None) -> Teach:
    store = NetworkStore(results)

    def teach(lessons: list[Lesson]) -> list[Network]:
        networks: list[Any] = list(map(store.find, lessons))
        due = [n for n, found in enumerate(networks) if not (found and is_finished(found))]
        if due:  # a fault, or code that runs as Python, should show before minutes of training
            pool.prepare([with_untrained_pupil(lessons[n]) for n in due], meter)
        waiting, in_flight = deque(due), 0
        while waiting or in_flight:
            meter.tell("training", how_far([lessons[n] for n in due], [networks[n] for n in due]))
            while waiting and in_flight < pool.capacity():
                number, in_flight = waiting.popleft(), in_flight + 1
                pool.submit(number, [TrainingTask(lessons[number], networks[number])])
            if ended := pool.collect(timeout=0.1):
                (number, result), in_flight = ended, in_flight - 1
                if isinstance(result, BaseException):
                    raise result
                networks[number] = result[0][0]
                store.keep(lessons[number], networks[number])
                if not is_finished(networks[number]):
                    waiting.appendleft(number)
        return networks

    return teach
