"""The per-user cache of compiled code and solved games. Losing it only ever costs time."""

import contextlib
import hashlib
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import filelock
import platformdirs

from simlab.files import write_atomically

MOST_BYTES = 2 * 10**9
_DIGEST_SIZE = hashlib.sha256().digest_size
_ENTRY = re.compile(r"[0-9a-f]{32,40}\.(code|network|nash|habits|share)")  # others are not ours
_LEAST_BYTES = 4096  # that a file takes on disk
_SLACK = 0.1  # of the size. The folder is looked through only after so much has been written
_written: dict[Path, int] = {}  # by this process, since it last looked


def folder() -> Path:
    return Path(os.environ.get("SIMLAB_CACHE") or platformdirs.user_cache_dir("simlab"))


def read(name: str) -> bytes | None:
    """The entry, or None if it is missing or damaged."""
    try:
        stored = (folder() / name).read_bytes()
    except OSError:
        return None
    with contextlib.suppress(OSError):
        os.utime(folder() / name)  # marks it as used
    digest, content = stored[:_DIGEST_SIZE], stored[_DIGEST_SIZE:]
    return content if hashlib.sha256(content).digest() == digest else None


def is_writable() -> bool:
    try:
        _make_folder()
        with tempfile.TemporaryFile(dir=folder()):
            return True
    except OSError:
        return False


def _make_folder() -> None:
    folder().mkdir(mode=0o700, parents=True, exist_ok=True)


@contextlib.contextmanager
def making(name: str) -> Iterator[None]:
    """Another process that wants to make this entry waits here, and then finds it made."""
    lock = folder() / f"{name}.lock"
    try:
        with contextlib.ExitStack() as stack:
            with contextlib.suppress(OSError, NotImplementedError):  # then both make it
                _make_folder()
                stack.enter_context(filelock.FileLock(lock))
            yield
    finally:
        with contextlib.suppress(OSError):
            lock.unlink()


def write(name: str, content: bytes) -> None:
    with contextlib.suppress(OSError):
        _make_folder()
        write_atomically(folder() / name, hashlib.sha256(content).digest() + content)
        written = _written.get(folder(), MOST_BYTES) + max(len(content), _LEAST_BYTES)
        if written > _SLACK * MOST_BYTES:
            _drop_least_recently_used(keep=name)
            written = 0
        _written[folder()] = written


def _drop_least_recently_used(keep: str) -> None:
    entries = []
    for path in folder().iterdir():
        if _ENTRY.fullmatch(path.name):
            with contextlib.suppress(OSError):  # another process may have dropped it
                status = path.stat()
                entries.append((status.st_mtime_ns, max(status.st_size, _LEAST_BYTES), path))
    room = (1 - _SLACK) * MOST_BYTES
    for _, size, path in sorted(entries, reverse=True):
        room -= size
        if room < 0 and path.name != keep:
            path.unlink(missing_ok=True)
