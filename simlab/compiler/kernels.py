"""Loads what numba compiles once for all games. From the cache, that needs no numba."""

import hashlib
import pkgutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import metadata

from simlab import disk_cache
from simlab.compiler import limits, native
from simlab.compiler.origins import version_of

_NUMBA_SETTINGS = {"DISABLE_JIT": 0, "BOUNDSCHECK": None, "DEBUGINFO_DEFAULT": 0}
_SHARED_SOURCES = "compiler/native.py", "compiler/numba_tools.py"
_addresses: dict[str, int] = {}


def address_of(
    module: str, *arguments: str, version: str, announce: Callable[[], None] = lambda: None
) -> int:
    """The module's `translated(*arguments)` gives a `cfunc`'s LLVM text and name.

    `version` must change with all that it depends on.
    """
    key = f"{module} {arguments} {version}"
    if key not in _addresses:
        with native.lock, limits.unwatched():
            if key not in _addresses:
                tools = metadata.version("numba"), native.target(), version_of(*_SHARED_SOURCES)
                name = hashlib.sha256(f"{key} {tools}".encode()).hexdigest()[:40] + ".code"
                if (object_file := disk_cache.read(name)) is None:
                    announce()
                    with _plain_numba():
                        text, symbol = pkgutil.resolve_name(f"{module}:translated")(*arguments)
                        object_file = native.assemble(text, symbol, is_optimised=True)
                    disk_cache.write(name, object_file)
                _addresses[key] = native.link(object_file)
    return _addresses[key]


@contextmanager
def _plain_numba() -> Iterator[None]:
    """NUMBA_ variables that are meant for the user's own code must not reach what is cached."""
    from numba import config

    before = {name: getattr(config, name) for name in _NUMBA_SETTINGS}
    vars(config).update(_NUMBA_SETTINGS)
    try:
        yield
    finally:
        vars(config).update(before)
