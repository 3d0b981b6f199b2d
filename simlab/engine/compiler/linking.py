"""Wraps translated functions in C entry points, and optimises them into machine code."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core import cgutils, inline_closurecall
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaWarning, TypingError
from numba.core.registry import cpu_target

from simlab.engine.compiler.functions import Program, Unoptimised
from simlab.engine.compiler.records import Place, make_place
from simlab.engine.layout import Field, Layout
from simlab.engine.native import MachineCode, target_machine

_FORBIDDEN = {
    "random_state": "it draws random numbers of its own; return weights or a probability instead",
    "gil_ensure": "it calls into Python",
}


@contextmanager
def compiling(users_code: bool) -> Iterator[Program]:
    with global_compiler_lock, warnings.catch_warnings():
        warnings.simplefilter("ignore", NumbaWarning)
        # numba's shortcut for np.array([... for ...]) knows only its own kinds of sequence.
        shortcut = inline_closurecall.enable_inline_arraycall
        inline_closurecall.enable_inline_arraycall = False
        try:
            yield Program(users_code)
        finally:
            inline_closurecall.enable_inline_arraycall = shortcut


class Module:
    """Entry points that are being written around translated functions."""

    def __init__(self) -> None:
        self.context = cpu_target.target_context
        self._library = Unoptimised(self.context.codegen(), "simlab")
        self._ir = self._library.create_ir_module("entries")
        self._entries: list[str] = []

    def entry(self, name: str, returns: Any, *arguments: Any) -> tuple[Any, Any]:
        function = ir.Function(self._ir, ir.FunctionType(returns, arguments), name)
        self._entries.append(name)
        return ir.IRBuilder(function.append_basic_block()), function.args

    def call(self, builder: Any, result: Any, arguments: list[Any]) -> tuple[Any, Any]:
        """Whether the call raised, and its value."""
        self._library.add_linking_library(result.library)
        status, value = self.context.call_internal_no_propagate(
            builder, result.fndesc, result.signature, arguments
        )
        return builder.not_(builder.icmp_signed("==", status.code, status.code.type(0))), value

    def optimised(self, vectorize: bool) -> Any:
        self._library.add_ir_module(self._ir)
        self._library.finalize()
        module = llvm.parse_bitcode(self._library._final_module.as_bitcode())
        for symbol in [*module.functions, *module.global_variables]:
            if not symbol.is_declaration and symbol.name not in self._entries:
                symbol.linkage = "internal"
        options = llvm.create_pipeline_tuning_options(speed_level=3 if vectorize else 2)
        options.loop_vectorization, options.slp_vectorization = vectorize, False
        machine = target_machine()
        passes = llvm.create_pass_builder(machine, options)
        passes.getModulePassManager().run(module, passes)
        return module

    def machine_code(self, vectorize: bool) -> MachineCode:
        module = self.optimised(vectorize)
        symbols = [*module.functions, *module.global_variables]
        imports = [s.name for s in symbols if s.is_declaration and not s.name.startswith("llvm.")]
        for symbol, reason in _FORBIDDEN.items():
            if any(symbol in name for name in imports):
                raise TypingError(reason)
        addresses = self._library._final_module.global_variables
        portable = not any(value.name.startswith("numba.dynamic.globals") for value in addresses)
        code = target_machine().emit_object(module)
        return MachineCode(code, self._entries, imports, portable)


def compile_kernel(block: type[Layout], entries: dict[str, Callable[[Any], None]]) -> MachineCode:
    """Each entry becomes `void name(block *)`."""
    with compiling(users_code=False) as program:
        module = Module()
        for name, function in entries.items():
            result = program.helper(function).translate((Place(Field("part", block)),))
            builder, (address,) = module.entry(name, ir.VoidType(), cgutils.voidptr_t)
            module.call(builder, result, [make_place(builder, address, cgutils.intp_t(0))])
            builder.ret_void()
        return module.machine_code(vectorize=False)
