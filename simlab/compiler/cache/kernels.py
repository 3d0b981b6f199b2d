"""Kernels: the functions that numba compiles once for all games, such as the statistics.

numba runs in a process of its own. So it works while this one compiles a game, it stops on Ctrl-C,
and it shares no settings with the user's own numba code. A cached kernel needs no numba at all.
"""

import atexit
import gc
import hashlib
import os
import pkgutil
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import ContextVar
from importlib import metadata
from threading import Thread

from simlab import disk_cache
from simlab.compiler import limits
from simlab.compiler.emitting import machine_code
from simlab.compiler.reading.origins import version_of
from simlab.errors import SimlabError

_SHARED_SOURCES = "compiler/emitting/machine_code.py", "compiler/numba_tools.py"
_PROGRAM = f"import sys, {__name__} as kernels; kernels.write_object_file(*sys.argv[1:])"
# The listener is called with the name of each kernel that the run has to wait for.
listener: ContextVar[Callable[[str], None]] = ContextVar("listener", default=lambda name: None)
_addresses: dict[str, int] = {}
_object_files: dict[str, Future[bytes]] = {}


def address_of(module: str, *arguments: str, version: str, name: str) -> int:
    """Loads a kernel. `module.translated(*arguments)` must give its LLVM text and its symbol.

    `version` must change with all that the kernel depends on.
    """
    key = f"{module} {arguments} {version}"
    if key not in _addresses:
        with limits.unwatched():
            if not (object_file := start(module, *arguments, version=version)).done():
                listener.get()(name)
            _addresses[key] = machine_code.link(object_file.result())
    return _addresses[key]


def start(module: str, *arguments: str, version: str) -> Future[bytes]:
    """Starts compiling a kernel in the background, unless it is cached or under way."""
    key, own = f"{module} {arguments} {version}", Future[bytes]()
    if (object_file := _object_files.setdefault(key, own)) is not own:
        return object_file
    tools = metadata.version("numba"), machine_code.target(), version_of(*_SHARED_SOURCES)
    entry = hashlib.sha256(f"{key} {tools}".encode()).hexdigest()[:40] + ".code"

    def make() -> None:
        try:
            with disk_cache.making(entry):
                if (made := disk_cache.read(entry)) is None:
                    disk_cache.write(entry, made := _compiled(module, *arguments))
            own.set_result(made)
        except Exception as error:
            del _object_files[key]
            own.set_exception(error)

    if stored := disk_cache.read(entry):
        own.set_result(stored)
    else:
        Thread(target=make, name="numba", daemon=True).start()
    return own


def _compiled(*arguments: str) -> bytes:
    settings = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    # `machine_code.assemble` optimises the whole kernel, so numba need not optimise its parts.
    settings |= {"NUMBA_OPT": "0", "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    command, pipe = [sys.executable, "-P", "-c", _PROGRAM, *arguments], subprocess.PIPE
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, env=settings
    ) as process:
        atexit.register(process.kill)
        object_file, errors = process.communicate()
    if process.returncode:
        cause = errors.decode(errors="replace").strip()[-2000:]
        raise SimlabError(f"numba could not compile {arguments[0]}: {cause}")
    return object_file


def write_object_file(module: str, *arguments: str) -> None:
    gc.disable()  # the process is short, and collecting would take a fifth of its time
    text, symbol = pkgutil.resolve_name(f"{module}:translated")(*arguments)
    sys.stdout.buffer.write(machine_code.assemble(text, symbol, is_optimised=True))
    sys.stdout.flush()
    os._exit(0)  # skips Python's clean-up, which would only take time


def _forget_unfinished() -> None:
    """Forgets kernels that were being compiled: a forked process lacks their threads."""
    for key in [key for key, each in _object_files.items() if not each.done()]:
        del _object_files[key]


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_unfinished)
