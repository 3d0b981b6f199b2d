"""Failed writes, as errors that say what to do."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from simlab.errors import ResultsError, SimlabError

_WRONG_PLACE = {
    errno.EACCES,
    errno.EEXIST,
    errno.ELOOP,
    errno.ENAMETOOLONG,
    errno.ENOENT,
    errno.ENOTDIR,
    errno.EPERM,
    errno.EROFS,
}


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        problem = f"cannot write to {path}: {error.strerror or error}"
        if error.errno in _WRONG_PLACE:
            raise ResultsError(f"{problem} ({error.filename})") from error
        raise SimlabError(
            f"{problem}. Earlier results and saved games are intact: "
            "when there is room, the same command goes on from there."
        ) from error
