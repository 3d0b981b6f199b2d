"""Finished work, saved about once a second so that another run can use it."""

import contextlib
import re
import time
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from simlab.engine import opened_files
from simlab.engine.opened_files import Opened
from simlab.errors import SimlabError
from simlab.files import write_atomically
from simlab.notices import notify
from simlab.run.chunks import Segment
from simlab.run.journal import Journal
from simlab.store import segment_file
from simlab.store.write_errors import writing_to

SECONDS_BETWEEN_SAVES = 1.0
_FILE_NAME = re.compile(r"\d{12}\.segments")
_FILES_BETWEEN_COMPACTIONS = 300
_BYTES_PER_FILE = 8 << 20  # what one damaged file can cost
_SPARE_BYTES = 512 << 20  # of work that this run has no use for; the oldest goes first


class SavedJournal(Journal):
    """Segments by key. They may overlap: any that fit together can be used."""

    def __init__(self, folder: Path, sources: Collection[str] = ()) -> None:
        self._folder, self._sources = folder, sources  # the files of the user's code
        self._opened: set[Opened] = set()  # by that code, in the games that were read
        self._segments: dict[str, dict[tuple[int, int], Segment]] = {}  # the oldest key first
        self._used: set[str] = set()
        self._unsaved: list[Segment] = []
        self._files: list[Path] = []
        self._appended = 0
        self._untidy = False
        self._saved_at = time.monotonic()

    def read(self) -> None:
        # A run that is under way may compact the files into newer ones while they are read.
        while new := sorted(set(self._listing()) - set(self._files)):
            self._files += new
            missed = [path for path in new if not self._read_file(path)]
            if not missed:
                break

    def _read_file(self, path: Path) -> bool:
        """Take in a file's segments. Returns False if the file has gone."""
        try:
            content = segment_file.decode(path.read_bytes())
        except FileNotFoundError:
            return False
        except OSError:
            content = None
        if content is None:
            notify(f"{path} is damaged. The games that it held have to be played again.")
            self._untidy = True
        segments, opened = content or ([], [])
        self._opened.update(opened)
        for segment in segments:
            self._segments[segment.key] = self._segments.pop(segment.key, {})  # now the newest
            self._hold(segment)
        return True

    def _listing(self) -> list[Path]:
        paths = self._folder.glob("*.segments")
        return sorted(path for path in paths if _FILE_NAME.fullmatch(path.name))

    def erase(self) -> None:
        for path in self._listing():
            path.unlink()
        self._segments.clear()
        self._files.clear()

    def drop_if_stale(self) -> None:
        """Erase the saved games if a file that they read has changed."""
        if changed := opened_files.changed(self._opened, self._sources):
            notify(f"{changed[0]} has changed or moved since the last run. All is played anew.")
            self.erase()
        else:
            opened_files.remember(self._opened)

    def opened(self) -> list[Opened]:
        return opened_files.opened_by(self._sources)

    def within(self, key: str, first: int, end: int) -> list[Segment]:
        self._used.add(key)
        if key not in self._segments:
            return []
        chosen = []
        for segment in sorted(self._segments[key].values(), key=lambda s: (s.first, -s.end)):
            if first <= segment.first and segment.end <= end:
                chosen.append(segment)
                first = segment.end
        return chosen

    def add(self, segment: Segment) -> None:
        self._unsaved.append(segment)
        self._untidy = True
        self._hold(segment)

    def join(self, one: Segment, other: Segment) -> Segment:
        whole = super().join(one, other)
        self._untidy = True
        self._hold(whole)
        for part in (one, other):
            self._segments[one.key].pop((part.first, part.end), None)
        return whole

    def _hold(self, segment: Segment) -> None:
        self._segments.setdefault(segment.key, {})[segment.first, segment.end] = segment

    def save_if_due(self) -> None:
        if time.monotonic() - self._saved_at >= SECONDS_BETWEEN_SAVES:
            self.save()
            if self._appended >= _FILES_BETWEEN_COMPACTIONS:
                self._compact()

    def save(self) -> None:
        if self._unsaved:
            self._write(self._unsaved)
            self._unsaved = []
            self._appended += 1
            self._saved_at = time.monotonic()

    @contextlib.contextmanager
    def kept(self) -> Iterator[None]:
        """Whatever ends the run, what it has played is saved."""
        try:
            yield
            if self._untidy:
                self._compact()
        except BaseException:
            with contextlib.suppress(SimlabError):
                self.save()
            raise
        self._segments.clear()  # the tables need the room

    def _compact(self) -> None:
        """Rewrite the journal in few files. The old ones are deleted once the new are whole."""
        old = list(self._files)
        used = [
            s for key, held in self._segments.items() if key in self._used for s in held.values()
        ]
        self._write([*self._spare(), *used])
        self._unsaved, self._appended, self._untidy = [], 0, False
        for path in old:
            path.unlink(missing_ok=True)
        del self._files[: len(old)]

    def _spare(self) -> list[Segment]:
        """The newest segments that this run did not use. A value often returns to an axis."""
        spare: list[Segment] = []
        room = _SPARE_BYTES
        for key in reversed(self._segments):
            if key not in self._used:
                room -= sum(segment.data.nbytes for segment in self._segments[key].values())
                if room < 0:
                    break
                spare.extend(self._segments[key].values())
        return spare[::-1]

    def _write(self, segments: Iterable[Segment]) -> None:
        for batch in _batches(segments):
            number = int(self._files[-1].stem) + 1 if self._files else 0
            path = self._folder / f"{number:012}.segments"
            with writing_to(self._folder):
                write_atomically(path, segment_file.encode(batch, self.opened()))
            self._files.append(path)


def _batches(segments: Iterable[Segment]) -> Iterator[list[Segment]]:
    batch: list[Segment] = []
    size = 0
    for segment in segments:
        batch.append(segment)
        size += segment.data.nbytes
        if size >= _BYTES_PER_FILE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
