"""The per-user cache of compiled code and solved games. Losing it only ever costs time."""

import contextlib
import hashlib
import os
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


def write(name: str, content: bytes) -> None:
    with contextlib.suppress(OSError):
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(folder() / name, hashlib.sha256(content).digest() + content)
