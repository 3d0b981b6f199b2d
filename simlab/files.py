"""Writing files so that a crash leaves the old content or the new, never a mixture."""

import contextlib
import os
import secrets
from pathlib import Path

TEMPORARY_SUFFIX = ".simlab-tmp"


def write_atomically(path: Path, content: bytes) -> None:
    temporary = path.with_name(f".{secrets.token_hex(8)}{TEMPORARY_SUFFIX}")
    try:
        with temporary.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise
    sync_folder(path.parent)


def sync_folder(path: Path) -> None:
    """Make renames in it outlast a power cut. Windows and some network disks cannot."""
    with contextlib.suppress(OSError):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
