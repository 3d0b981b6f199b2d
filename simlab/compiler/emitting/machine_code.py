"""Turns LLVM's text into machine code, and loads that. Loading needs no compiler, nor numba."""

import ctypes
import itertools
import os
import struct
import threading
from functools import cache

import llvmlite.binding as llvm

from simlab.errors import SimlabError

# LLVM is not thread-safe, and a lock that is held during a fork would stay held in the child.
lock = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=lock.acquire,
        after_in_parent=lock.release,
        after_in_child=lock._at_fork_reinit,  # type: ignore[attr-defined]
    )
_libraries: list[object] = []  # they own the code, which is never unloaded
_numbers = itertools.count()
# numba's code names these for raising an exception or freeing an array. Kernels do neither.
_NEVER_CALLED = {"NRT_MemInfo_call_dtor", "NRT_Free", "numba_runtime_build_excinfo_struct"}
_NEVER_CALLED |= {"numba_gil_ensure", "numba_gil_release", "numba_do_raise", "numba_unpickle"}
_ABORT = ctypes.CFUNCTYPE(None)(os.abort)


@cache
def processor() -> tuple[str, str]:
    """The processor's name and features. SIMLAB_CPU=x86-64, say, stands in for an older one."""
    if name := os.environ.get("SIMLAB_CPU"):
        return name, ""
    try:
        return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        return llvm.get_host_cpu_name(), ""


@cache
def has_wide_registers() -> bool:
    """Whether the processor's vector registers have 512 bits."""
    return "+avx512bw" in processor()[1]


def target() -> str:
    return repr((llvm.llvm_version_info, llvm.get_process_triple(), processor()))


def _machine() -> llvm.TargetMachine:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    name, features = processor()
    found = llvm.Target.from_triple(llvm.get_process_triple())
    reloc = "static" if found.name.startswith("x86") else "default"
    return found.create_target_machine(
        name, features, opt=2, reloc=reloc, codemodel="jitdefault", jit=True
    )


def assemble(text: str, entry: str, is_optimised: bool = False) -> bytes:
    """Compiles LLVM text to an object file that exports only the function `entry`."""
    with lock:
        machine, module = _machine(), llvm.parse_assembly(text)
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        module.verify()
        for symbol in [*module.functions, *module.global_variables]:
            if not symbol.is_declaration and symbol.name != entry:
                symbol.linkage = "internal"
        module.get_function(entry).name = "entry"
        builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(2))
        passes = llvm.create_new_module_pass_manager()
        if is_optimised:
            passes = builder.getModulePassManager()
        else:
            # Not the usual passes: they turn masks into bits, which only AVX-512 handles well.
            passes.add_always_inliner_pass()
            passes.add_global_dead_code_eliminate_pass()
            passes.add_aggressive_dce_pass()
            passes.add_simplify_cfg_pass()
        passes.run(module, builder)
        return bytes(machine.emit_object(module))


@cache
def _linker() -> llvm.LLJIT:
    return llvm.create_lljit_compiler(_machine(), suppress_errors=True)


def link(object_file: bytes) -> int:
    """Loads an object file, and returns the address of its function.

    `exp` and the like come from the process's own libraries, as Python's do. LLVM's older linker
    would take numba's versions once numba is imported, and jump to address 0 for a missing one.
    """
    with lock:
        library = llvm.JITLibraryBuilder().add_object_img(object_file).add_current_process()
        for name in _NEVER_CALLED:
            library.import_symbol(name, ctypes.cast(_ABORT, ctypes.c_void_p).value)
        try:
            linked = library.export_symbol("entry").link(_linker(), f"code {next(_numbers)}")
        except RuntimeError as error:
            missing = ", ".join(_missing_symbols(object_file))
            cause = f"this process has no function called {missing}" if missing else error
            raise SimlabError(f"compiled code cannot be loaded: {cause}.") from None
        _libraries.append(linked)
        return int(linked["entry"])


def _missing_symbols(object_file: bytes) -> list[str]:
    """Reads the missing symbols from an ELF file, as LLVM's error does not name them."""
    file = llvm.ObjectFileRef.from_data(object_file)
    sections = {section.name(): section.data() for section in file.sections()}
    symbols = struct.iter_unpack("=IxxH16x", sections.get(b".symtab", b""))
    starts = [start for start, defined_in in symbols if start and not defined_in]
    names = [sections[b".strtab"][start:].partition(b"\0")[0].decode() for start in starts]
    return [
        name for name in names if name not in _NEVER_CALLED and not hasattr(ctypes.CDLL(None), name)
    ]
