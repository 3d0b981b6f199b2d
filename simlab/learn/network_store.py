"""Stores networks in the cache and, as the cache may drop them, in a run's folder too."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np

from simlab import disk_cache
from simlab.engine import opened_files
from simlab.engine.fresh_data import sources_of
from simlab.errors import ResultsError
from simlab.files import write_atomically
from simlab.learn.lesson import Lesson
from simlab.learn.lessons import file_name_of, key_of
from simlab.learn.network import Network, from_bytes, is_finished, to_bytes
from simlab.notices import notify

FOLDER = "networks"
_UNFINISHED = ".simlab/training"


class NetworkStore:
    def __init__(self, results: Path | None = None, only_reads: bool = False) -> None:
        self._results, self._only_reads = results, only_reads

    def find(self, lesson: Lesson) -> Network | None:
        """The lesson's network, or else its training's saved progress, or None."""
        if stored := self._with_the_results(lesson, FOLDER):
            return stored
        found = lesson.parent if lesson.games == 0 else None
        with suppress(ValueError):
            found = found or _unpacked(disk_cache.read(f"{key_of(lesson)}.network") or b"", lesson)
        if found:
            self._store(lesson, found)
        return found or self._with_the_results(lesson, _UNFINISHED)

    def _with_the_results(self, lesson: Lesson, folder: str) -> Network | None:
        if not self._results:
            return None
        if not (path := self._results / folder / file_name_of(lesson)).exists():
            return None
        try:
            return _unpacked(path.read_bytes(), lesson)
        except (OSError, ValueError) as error:
            problem = "cannot be read" if isinstance(error, OSError) else error
            notify(f"{path} {problem}. That player is trained again, unless a copy is at hand.")
            return None

    def keep(self, lesson: Lesson, network: Network) -> None:
        disk_cache.write(f"{key_of(lesson)}.network", _packed(network, lesson))
        self._store(lesson, network)

    def _store(self, lesson: Lesson, network: Network) -> None:
        if not self._results or self._only_reads:
            return
        name, unfinished = file_name_of(lesson), self._results / _UNFINISHED
        folder = self._results / FOLDER if is_finished(network) else unfinished
        try:
            folder.mkdir(parents=True, exist_ok=True)
            write_atomically(folder / name, _packed(network, lesson))
            if is_finished(network):
                (unfinished / name).unlink(missing_ok=True)
        except OSError as error:
            raise ResultsError(f"cannot write to {folder}: {error.strerror}") from None


def _packed(network: Network, lesson: Lesson) -> bytes:
    """The network as bytes, with a list of the files that the user's code opened in training."""
    if opened := opened_files.opened_by(sources_of([lesson.everybody])):
        network = network | {"opened": np.array(json.dumps(opened))}
    return to_bytes(network, key_of(lesson))


def _unpacked(content: bytes, lesson: Lesson) -> Network:
    """Loads a network, or raises a ValueError that says why it cannot be used."""
    network = from_bytes(content, key_of(lesson))
    opened = json.loads(str(network.pop("opened", [])))
    if changed := opened_files.changed(opened, sources_of([lesson.everybody])):
        raise ValueError(f"is stale: {changed[0]} has changed or moved")
    opened_files.remember(opened)
    return network
