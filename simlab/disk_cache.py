"""The per-user cache of compiled code and solved games. Losing it only ever costs time."""

import contextlib
import hashlib
import os
import tempfile
from pathlib import Path

import platformdirs

from simlab.files import write_atomically

_DIGEST_SIZE = hashlib.sha256().digest_size


def folder() -> Path:
    return Path(os.environ.get("SIMLAB_CACHE") or platformdirs.user_cache_dir("simlab"))


def read(name: str) -> bytes | None:
    """The entry, or None if it is missing or damaged."""
    try:
        stored = (folder() / name).read_bytes()
    except OSError:
        return None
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


def write(name: str, content: bytes) -> None:
    with contextlib.suppress(OSError):
        _make_folder()
        write_atomically(folder() / name, hashlib.sha256(content).digest() + content)
