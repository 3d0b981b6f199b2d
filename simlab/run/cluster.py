"""Plays tasks on a Dask cluster."""

import asyncio
import ssl
import time
from collections.abc import Sequence
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

from simlab.engine import opened_files
from simlab.engine.match import Match
from simlab.errors import InputError, SimlabError
from simlab.notices import notify
from simlab.run import remote
from simlab.run.chunks import Played, Work
from simlab.run.preparing import Preparer
from simlab.run.progress import Meter

if TYPE_CHECKING:
    import distributed

_SECONDS_TO_CONNECT = 5
_SECONDS_BETWEEN_HEADCOUNTS = 2
_SECONDS_WITHOUT_WORKERS = 5
_SECONDS_WITHOUT_RESULTS = 60
_TASKS_PER_THREAD = 2
# An adaptive cluster asks for a thread for every 5 seconds of work that its scheduler holds.
# With about 12 seconds for each thread, it more than doubles each time that it looks.
_WAITING_PER_THREAD = 46
_MOST_WAITING = 2000
_TLS_SETTINGS = "Dask's settings distributed.comm.tls.ca-file, client.cert and client.key"


class _Submitted(NamedTuple):
    future: "distributed.Future"
    download: Future[Played]
    packed: bytes | None  # for one retry

    def drop(self) -> None:
        self.download.cancel()
        self.future.release()  # which makes Dask cancel it


class Cluster:
    task_seconds = 0.25

    def __init__(self, scheduler: "str | distributed.Client") -> None:
        self._dask = _import_dask()
        self._owns_client = not isinstance(scheduler, self._dask.Client)
        self._client: distributed.Client = scheduler
        if self._owns_client:
            self._client = self._connect(scheduler)
        if self._client.status != "running" or self._client.asynchronous:
            raise InputError("the Client must be an open, synchronous one")
        self._stamp = remote.stamp()
        from simlab.run.packing import Packer  # needs the extra

        self._packer = Packer()
        self._preparer: Preparer | None = None
        self._tasks: dict[int, _Submitted] = {}
        self._ended: SimpleQueue[int] = SimpleQueue()
        self._threads, self._counted_at = 0, -float("inf")
        self._staffed_at: float | None = time.monotonic()
        self._heard_at: float | None = time.monotonic()
        try:
            self._check_workers()
        except BaseException:
            self.close()
            raise

    def _connect(self, address: object) -> "distributed.Client":
        if not isinstance(address, str) or not address.strip():
            raise InputError(
                f"scheduler must be a Client or an address like tcp://host:8786, not {address!r}"
            )
        # In two steps, to close it on failure. Left to the garbage collector, it can deadlock
        # the next client that starts.
        client = self._dask.Client.__new__(self._dask.Client)
        try:
            client.__init__(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except (ValueError, TypeError, OSError, RuntimeError) as error:
            with suppress(Exception):
                client.close(timeout=0.5)
            raise _no_connection(address, error, self._dask.comm.CommClosedError) from None
        return client

    def _check_workers(self) -> None:
        """Checks the workers' versions. Each task checks again, for workers that join later."""
        try:
            stamps = self._client.run(remote.stamp, on_error="return")
        except Exception as error:
            raise self._failure(error) from error
        for address, stamp in stamps.items():
            if isinstance(stamp, OSError):
                continue  # it has just gone, which costs only time
            if isinstance(stamp, BaseException):
                raise SimlabError(
                    f"worker {address} cannot run simlab ({stamp!r}). Install {self._stamp} there."
                )
            remote.require_same(self._stamp, stamp, address)

    def capacity(self) -> int:
        threads = max(1, self._threads)
        return _TASKS_PER_THREAD * threads + min(_WAITING_PER_THREAD * threads, _MOST_WAITING)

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

    def _mention_silence(self) -> None:
        now = time.monotonic()
        if not self._threads:
            self._heard_at = now  # that has its own message
        elif self._heard_at and now - self._heard_at > _SECONDS_WITHOUT_RESULTS:
            ready = sum(task.future.done() for task in self._tasks.values())
            cause = (
                "Finished games are still being downloaded, so the link is slow or stuck"
                if ready
                else "The workers are slow, busy with other work, or stuck in a strategy"
            )
            notify(
                f"No games have come from the cluster for {_SECONDS_WITHOUT_RESULTS} seconds. "
                f"{cause}. The run waits."
            )
            self._heard_at = None

    def prepare(self, matches: Sequence[Match], meter: Meter) -> None:
        """Workers compile for themselves: their processors may differ from this one."""
        self._preparer = self._preparer or Preparer(meter)
        self._preparer.prepare(matches, compiles_all=False)
        self._count_threads()
        self._heard_at = time.monotonic()

    def submit(self, number: int, chunks: Work) -> None:
        self._send(number, self._packer.pack(chunks), may_retry=True)

    def _send(self, number: int, packed: bytes, may_retry: bool) -> None:
        try:
            future = self._client.submit(remote.play, tuple(self._stamp), packed, pure=False)
            loop = self._client.loop.asyncio_loop
            download = asyncio.run_coroutine_threadsafe(_download(future), loop)
        except Exception as error:
            raise self._failure(error) from error
        self._tasks[number] = _Submitted(future, download, packed if may_retry else None)
        download.add_done_callback(lambda _: self._ended.put(number))

    def collect(self, timeout: float) -> tuple[int, Played | BaseException] | None:
        self._count_threads()
        try:
            number = self._ended.get(timeout=timeout)
        except Empty:
            self._mention_silence()
            return None
        self._heard_at = time.monotonic()
        task = self._tasks.pop(number)
        task.drop()
        try:
            return number, task.download.result()
        except self._dask.KilledWorker as error:
            # Dask gives a task up when a few workers have died with it, which may be bad luck.
            if task.packed is not None:
                self._send(number, task.packed, may_retry=False)
                return None
            return number, SimlabError(f"workers keep dying on the same games: {error}")
        except SimlabError as error:
            return number, error
        except Exception as error:
            return number, self._failure(error)

    def _failure(self, error: Exception) -> SimlabError:
        if isinstance(error, OSError | CancelledError) or self._client.status != "running":
            return SimlabError(f"lost the connection to the scheduler ({type(error).__name__})")
        return SimlabError(
            f"the cluster failed: {error!r:.300}. "
            f"The scheduler and every worker need {self._stamp}."
        )

    def close(self) -> None:
        for task in self._tasks.values():
            task.drop()
        self._tasks.clear()
        if self._owns_client:
            with suppress(OSError):
                self._client.close(timeout=0.5)


async def _download(future: "distributed.Future") -> Played:
    """Runs on the client's own loop, so that it can take as long as the link needs."""
    played, opened = await future
    opened_files.remember(opened)
    return played


def _no_connection(address: str, error: BaseException, hung_up: type[Exception]) -> SimlabError:
    root = error
    while earlier := root.__cause__:
        root = earlier
    causes = error, error.__context__, root
    if refusal := next((cause for cause in causes if isinstance(cause, ssl.SSLError)), None):
        return InputError(f"TLS to {address} failed: {refusal}. Check {_TLS_SETTINGS}.")
    if isinstance(error, FileNotFoundError | PermissionError | IsADirectoryError):
        return InputError(f"a TLS file cannot be read: {error.strerror}. Check {_TLS_SETTINGS}.")
    if isinstance(error, TypeError) and "ssl_context" in str(error):
        return InputError(f"{address} needs a TLS certificate. Give it in {_TLS_SETTINGS}.")
    if isinstance(error, hung_up):
        hint = (
            f"It may not accept this TLS certificate: check {_TLS_SETTINGS}"
            if address.startswith("tls://")
            else "If it is a scheduler that uses TLS, its address starts with tls://"
        )
        return SimlabError(f"{address} answered, and then closed the connection. {hint}.")
    if isinstance(error, OSError):
        return SimlabError(
            f"no Dask scheduler answered at {address} within {_SECONDS_TO_CONNECT} seconds"
        )
    return InputError(f"{address!r} is not a scheduler's address: {error}")


def _import_dask() -> ModuleType:
    try:
        import distributed
    except ImportError:
        raise InputError(
            "playing on a cluster needs Dask, which is simlab's extra `cluster`: "
            'in a checkout, run pip install ".[cluster]"'
        ) from None
    return distributed
