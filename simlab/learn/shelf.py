"""Where weights are kept: with a run's results, and in the cache with unfinished trainings."""

from contextlib import suppress
from pathlib import Path

from simlab import disk_cache
from simlab.errors import ResultsError
from simlab.files import write_atomically
from simlab.learn.lessons import file_name_of, key_of
from simlab.learn.network import Network, from_bytes, to_bytes
from simlab.learn.training import Lesson, is_finished
from simlab.notices import notify

FOLDER = "networks"


class Shelf:
    def __init__(self, results: Path | None = None, only_reads: bool = False) -> None:
        self._folder, self._only_reads = results and results / FOLDER, only_reads

    def find(self, lesson: Lesson) -> Network | None:
        """Its network, or else how far its training has come."""
        if stored := self._with_the_results(lesson):
            return stored
        found, key = lesson.parent if lesson.games == 0 else None, key_of(lesson)
        with suppress(ValueError):
            found = found or from_bytes(disk_cache.read(f"{key}.network") or b"", key)
        if found:
            self._store(lesson, found)
        return found

    def _with_the_results(self, lesson: Lesson) -> Network | None:
        if self._folder is None or not (path := self._folder / file_name_of(lesson)).exists():
            return None
        try:
            return from_bytes(path.read_bytes(), key_of(lesson))
        except (OSError, ValueError) as error:
            problem = "cannot be read" if isinstance(error, OSError) else error
            notify(f"{path} {problem}. That player is trained again, unless a copy is at hand.")
            return None

    def keep(self, lesson: Lesson, network: Network) -> None:
        key = key_of(lesson)
        disk_cache.write(f"{key}.network", to_bytes(network, key))
        self._store(lesson, network)

    def _store(self, lesson: Lesson, network: Network) -> None:
        if self._folder is None or self._only_reads or not is_finished(network):
            return
        try:
            self._folder.mkdir(exist_ok=True)
            write_atomically(self._folder / file_name_of(lesson), to_bytes(network, key_of(lesson)))
        except OSError as error:
            raise ResultsError(f"cannot write to {self._folder}: {error.strerror}") from None
