"""Plays tasks on a Dask cluster."""

import time
from collections.abc import Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from simlab.engine.match import Match
from simlab.errors import InputError, SimlabError
from simlab.games import Game
from simlab.notices import notify
from simlab.run import remote
from simlab.run.chunks import Chunk, Yield
from simlab.run.progress import Meter

_SECONDS_TO_CONNECT = 5
_SECONDS_BETWEEN_HEADCOUNTS = 2
_SECONDS_WITHOUT_WORKERS = 5
_TASKS_PER_THREAD = 2


class Cluster:
    task_seconds = 0.25

    def __init__(self, game: Game, scheduler: Any) -> None:
        self._dask = _import_dask()
        self._owns_client = not isinstance(scheduler, self._dask.Client)
        self._client = self._connect(scheduler) if self._owns_client else scheduler
        if self._client.status != "running" or self._client.asynchronous:
            raise InputError("the Client must be an open, synchronous one")
        self._stamp = remote.stamp(game.name)
        from simlab.run.parcels import Parcels  # needs the extra

        self._parcels = Parcels()
        self._futures: dict[int, tuple[Any, bytes | None]] = {}  # with the parcel, for one retry
        self._ended: SimpleQueue[int] = SimpleQueue()
        self._threads, self._counted_at = 0, -float("inf")
        self._staffed_at: float | None = time.monotonic()
        try:
            self._check_workers()
        except BaseException:
            self.close()
            raise

    def _connect(self, address: Any) -> Any:
        if not isinstance(address, str) or not address.strip():
            raise InputError(
                f"scheduler must be a Client or an address like tcp://host:8786, not {address!r}"
            )
        try:
            return self._dask.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except (ValueError, TypeError) as error:
            raise InputError(f"{address!r} is not a scheduler's address: {error}") from None
        except OSError:
            raise SimlabError(
                f"no Dask scheduler answered at {address} within {_SECONDS_TO_CONNECT} seconds"
            ) from None

    def _check_workers(self) -> None:
        """Each task checks again, for workers that join later."""
        try:
            stamps = self._client.run(remote.stamp, self._stamp.game, on_error="return")
        except Exception as error:
            raise self._failure(error) from error
        for address, stamp in stamps.items():
            if isinstance(stamp, OSError):
                continue  # it has just gone, which costs only time
            if isinstance(stamp, BaseException):
                raise SimlabError(
                    f"worker {address} cannot run simlab ({stamp!r}). Install {self._stamp} there."
                )
            remote.insist_on(self._stamp, stamp, address)

    def capacity(self) -> int:
        return _TASKS_PER_THREAD * max(1, self._threads)

    def _count_threads(self) -> None:
        now = time.monotonic()
        if now - self._counted_at < _SECONDS_BETWEEN_HEADCOUNTS:
            return
        try:
            self._threads, self._counted_at = sum(self._client.nthreads().values()), now
        except Exception as error:
            raise self._failure(error) from error
        if self._threads:
            self._staffed_at = now
        elif self._staffed_at and now - self._staffed_at > _SECONDS_WITHOUT_WORKERS:
            notify("The scheduler has no workers. The run waits for one to join.")
            self._staffed_at = None

    def prepare(self, matches: Sequence[Match], meter: Meter) -> None:
        """Workers compile for themselves: their processors may differ from this one."""
        self._count_threads()

    def submit(self, number: int, chunks: list[Chunk]) -> None:
        self._send(number, self._parcels.pack(chunks), may_retry=True)

    def _send(self, number: int, parcel: bytes, may_retry: bool) -> None:
        try:
            future = self._client.submit(remote.play, tuple(self._stamp), parcel, pure=False)
        except Exception as error:
            raise self._failure(error) from error
        self._futures[number] = future, parcel if may_retry else None
        future.add_done_callback(lambda _: self._ended.put(number))

    def collect(self, timeout: float) -> tuple[int, Yield | BaseException] | None:
        self._count_threads()
        try:
            number = self._ended.get(timeout=timeout)
        except Empty:
            return None
        future, parcel = self._futures[number]
        result: Yield | BaseException
        try:
            result = future.result(timeout=1)
        except TimeoutError:
            self._ended.put(number)  # its worker died with the result; another is playing it
            return None
        except self._dask.KilledWorker as error:
            # Dask gives a task up when a few workers have died with it, which may be bad luck.
            if parcel is not None:
                future.release()
                self._send(number, parcel, may_retry=False)
                return None
            result = SimlabError(f"workers keep dying on the same games: {error}")
        except SimlabError as error:
            result = error
        except Exception as error:
            result = self._failure(error)
        del self._futures[number]
        future.release()
        return number, result

    def _failure(self, error: Exception) -> SimlabError:
        if isinstance(error, OSError | CancelledError) or self._client.status != "running":
            return SimlabError(f"lost the connection to the scheduler ({type(error).__name__})")
        return SimlabError(
            f"the cluster failed: {error!r:.300}. "
            f"The scheduler and every worker need {self._stamp}."
        )

    def close(self) -> None:
        # Dask cancels a task once its future is released.
        for future, _ in self._futures.values():
            future.release()
        self._futures.clear()
        if self._owns_client:
            with suppress(OSError):
                self._client.close(timeout=0.5)


def _import_dask() -> Any:
    try:
        import distributed
    except ImportError:
        raise InputError(
            "playing on a cluster needs Dask, which is simlab's extra `cluster`: "
            'in a checkout, run pip install ".[cluster]"'
        ) from None
    return distributed
