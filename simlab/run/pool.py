"""Where tasks are played: on this machine's threads, or on a cluster."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Protocol, TypeAlias

from simlab.engine.match import Match
from simlab.errors import InputError
from simlab.plan import Plan
from simlab.run.chunks import Played, Work
from simlab.run.progress import Meter
from simlab.run.threads import Threads, available_cores

if TYPE_CHECKING:
    from distributed import Client

MOST_WORKERS = 1024
Scheduler: TypeAlias = "str | Client | None"  # a Dask cluster's address or client


class Pool(Protocol):
    task_seconds: float  # long enough to dwarf the cost of handing a task over

    def capacity(self) -> int:
        """How many tasks may be in flight."""

    def prepare(self, matches: Sequence[Match], meter: Meter) -> None: ...

    def submit(self, number: int, chunks: Work) -> None: ...

    def collect(self, timeout: float) -> tuple[int, Played | BaseException] | None:
        """A task that has ended, if one does in time."""

    def close(self) -> None: ...


@contextmanager
def open_pool(plan: Plan, workers: int | None, scheduler: Scheduler) -> Iterator[Pool]:
    if workers is not None and (
        isinstance(workers, bool) or workers not in range(1, MOST_WORKERS + 1)
    ):
        raise InputError(
            f"workers must be a whole number from 1 to {MOST_WORKERS}, not {workers!r}"
        )
    pool: Pool
    if scheduler is None:
        # Threads cannot speed Python up, and a debugger is easier to use with one.
        default = available_cores() if plan.cells[0].fixtures[0].match.compiled else 1
        pool = Threads(int(workers or default))
    else:
        from simlab.run.cluster import Cluster

        pool = Cluster(scheduler)
    with closing(pool):
        yield pool
