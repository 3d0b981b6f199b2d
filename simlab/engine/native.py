"""Keeps machine code on disk and loads it. A warm start needs neither numba nor a compiler."""

import contextlib
import ctypes
import hashlib
import json
import os
import sys
import threading
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm

from simlab import disk_cache


@dataclass(frozen=True)
class MachineCode:
    object_file: bytes
    entries: list[str]
    imports: list[str]  # symbols that the process must supply
    portable: bool  # false if it holds addresses of this process
    reads: list[str] = field(default_factory=list)  # the fields of the block that it looks at
    whole: list[str] = field(default_factory=list)  # parameters that it takes as integers


@dataclass(frozen=True)
class Loaded:
    addresses: dict[str, int]
    reads: frozenset[str]
    whole: list[str]
    engine: Any  # owns the code


# LLVM is not thread-safe, and a lock that is held during a fork would stay held in the child.
_lock = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_lock.acquire,
        after_in_parent=_lock.release,
        after_in_child=_lock._at_fork_reinit,  # type: ignore[attr-defined]
    )
_loaded: dict[str, Loaded] = {}


@cache
def processor() -> tuple[str, str]:
    """Its name and features. SIMLAB_CPU=x86-64, say, stands in for an older one."""
    if name := os.environ.get("SIMLAB_CPU"):
        return name, ""
    try:
        return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        return llvm.get_host_cpu_name(), ""


def target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    name, features = processor()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    reloc = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(
        name, features, opt=2, reloc=reloc, codemodel="jitdefault", jit=True
    )


@cache
def engine_version() -> str:
    """Changes with any edit to the engine."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:32]


@cache
def _toolchain() -> str:
    versions = [metadata.version(name) for name in ("numba", "llvmlite", "numpy")]
    return repr((engine_version(), versions, sys.version, llvm.get_process_triple(), processor()))


def load(fingerprint: str, build: Callable[[], MachineCode]) -> Loaded:
    """The code with this fingerprint: from memory, from disk, or built now."""
    if found := _loaded.get(fingerprint):
        return found
    name = hashlib.sha256((fingerprint + _toolchain()).encode()).hexdigest()[:40] + ".code"
    with _lock:
        if fingerprint not in _loaded:
            code = _decode(disk_cache.read(name))
            if code is None:
                code = build()
                if code.portable:
                    disk_cache.write(name, _encode(code))
            _loaded[fingerprint] = _link(code)
        return _loaded[fingerprint]


def _encode(code: MachineCode) -> bytes:
    facts = asdict(code)
    return b"\n".join([json.dumps(facts | {"object_file": None}).encode(), code.object_file])


def _decode(stored: bytes | None) -> MachineCode | None:
    if stored is None:
        return None
    facts, object_file = stored.split(b"\n", 1)
    return MachineCode(**json.loads(facts) | {"object_file": object_file})


def _in_process(symbol: str) -> bool:
    with contextlib.suppress(OSError, TypeError):
        return hasattr(ctypes.CDLL(None), symbol)
    return False


def _link(code: MachineCode) -> Loaded:
    if sys.platform == "win32" or not all(map(_in_process, code.imports)):
        from simlab.engine.compiler import start_runtime

        start_runtime()
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code.object_file))
    engine.finalize_object()
    addresses = {name: engine.get_function_address(name) for name in code.entries}
    return Loaded(addresses, frozenset(code.reads), code.whole, engine)
