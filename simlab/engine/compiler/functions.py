"""Has numba translate a plain function, and every plain function that it calls, to LLVM IR.

numba would optimise each function and emit its machine code separately, again for every caller.
Here it only translates, and `linking` optimises the whole program once.
"""

import inspect
import itertools
from collections.abc import Callable, Sequence
from types import CellType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core import compiler, types, typing
from numba.core.codegen import JITCodeLibrary
from numba.core.errors import TypingError
from numba.core.registry import cpu_target
from numba.extending import models, register_model

from simlab.engine.compiler.idioms import in_plain_idioms
from simlab.engine.compiler.semantics import BUILT_INS, faithful_pipeline
from simlab.engine.lanes import Primitive
from simlab.engine.reach import globals_of, is_library, names_in, plain_function, source_of
from simlab.engine.views import Facet

# What stands for each primitive, and for a facet's constructor. The sibling modules fill it.
IMPLEMENTATIONS: dict[Any, Any] = {}
_numbers = itertools.count()
_LARGEST_EMBEDDED_ARRAY = 10**6
_arrays_in_use: list[np.ndarray] = []  # loaded code is never unloaded


def start_runtime() -> None:
    """Make numba's own helpers, such as its allocator, available to loaded code."""
    from numba.core.runtime import rtsys

    cpu_target.typing_context.refresh()
    cpu_target.target_context.refresh()
    rtsys.initialize(cpu_target.target_context)


class Unoptimised(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class Program:
    """One compilation. Nothing outlives it, so no stale constant can."""

    current: "Program"

    def __init__(self, users_code: bool) -> None:
        self.users_code = users_code
        self.pipeline = faithful_pipeline(self.stand_in) if users_code else compiler.Compiler
        self.sources: dict[str, str] = {}  # by file name
        self.reads: set[str] = set()
        self._helpers: dict[FunctionType, Helper] = {}
        Program.current = self
        start_runtime()

    def helper(self, function: Callable[..., Any]) -> "Helper":
        assert isinstance(function, FunctionType)
        if function not in self._helpers:
            self._helpers[function] = Helper(function, self)
        return self._helpers[function]

    def stand_in(self, value: Any, names: Sequence[str] = (), depth: int = 0) -> Any:
        """What compiled code sees in place of a global."""
        if function := plain_function(value):
            return _Typed(self.helper(function))
        if isinstance(value, Primitive):
            return IMPLEMENTATIONS[value.name]
        if isinstance(value, type) and issubclass(value, Facet):
            return IMPLEMENTATIONS[Facet](value)
        if isinstance(value, ModuleType) and not is_library(value) and depth < 4:
            module = ModuleType(f"{value.__name__}#{next(_numbers)}")
            for name in set(names) & set(vars(value)):
                setattr(module, name, self.stand_in(vars(value)[name], names, depth + 1))
            return module
        if isinstance(value, np.ndarray):
            return _frozen(value)
        if type(value) in (list, tuple):  # numba freezes only tuples, and indexes only even ones
            if {type(member) for member in value} == {int, float}:
                return tuple(map(float, value))
            return tuple(self.stand_in(member, names) for member in value)
        return value


def _frozen(array: np.ndarray) -> np.ndarray:
    """numba compiles a large array by its address, so the code gets a copy that nobody changes."""
    copy = array.copy()
    if copy.nbytes > _LARGEST_EMBEDDED_ARRAY:
        _arrays_in_use.append(copy)
    return copy


class _Typed:
    def __init__(self, numba_type: types.Type) -> None:
        self._numba_type_ = numba_type


class Helper(types.Callable, types.Dummy):
    """The numba type of one plain function."""

    def __init__(self, function: FunctionType, program: Program) -> None:
        self._function, self._program = function, program
        self._translated: dict[tuple[types.Type, ...], Any] = {}
        self._busy = False
        super().__init__(f"{function.__name__}#{next(_numbers)}")

    def translate(self, arguments: tuple[types.Type, ...]) -> Any:
        """numba's compile result for these argument types."""
        if arguments not in self._translated:
            if self._busy:
                raise TypingError(f"{self._function.__name__} calls itself")
            self._busy = True
            try:
                self._translated[arguments] = self._translate(arguments)
            finally:
                self._busy = False
        return self._translated[arguments]

    def _translate(self, arguments: tuple[types.Type, ...]) -> Any:
        context, users_code = cpu_target.target_context, self._program.users_code
        flags = compiler.Flags()
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.nrt = flags.boundscheck = users_code
        flags.error_model = "python" if users_code else "numpy"
        library = Unoptimised(context.codegen(), self.name)
        result = compiler.compile_extra(
            cpu_target.typing_context,
            context,
            self._clone(),
            arguments,
            None,
            flags,
            {},
            library=library,
            pipeline_class=self._program.pipeline,
        )
        outlined = getattr(self._function, "outlined", False)
        function = library.get_function(result.fndesc.mangled_name)
        function.add_function_attribute("noinline" if outlined else "alwaysinline")
        context.insert_user_function(result.fndesc, result.fndesc, [library])
        return result

    def _clone(self) -> FunctionType:
        function, stand_in = self._function, self._program.stand_in
        code = function.__code__
        source = self._program.sources.get(code.co_filename) or source_of(function)
        names, code = names_in(code), in_plain_idioms(code, source)
        # numba mishandles keyword-only parameters, so they become ordinary ones.
        code = code.replace(
            co_argcount=code.co_argcount + code.co_kwonlyargcount, co_kwonlyargcount=0
        )
        known = {name: BUILT_INS[name] for name in names if name in BUILT_INS} | globals_of(
            function
        )
        scope = {name: stand_in(value, names) for name, value in known.items()}
        cells = [CellType(stand_in(c.cell_contents, names)) for c in function.__closure__ or ()]
        return FunctionType(code, scope | {"__name__": __name__}, None, None, tuple(cells))

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        written = inspect.signature(self._function, follow_wrapped=False).parameters.values()
        parameters = [
            p.replace(kind=p.POSITIONAL_OR_KEYWORD) if p.kind is p.KEYWORD_ONLY else p
            for p in written
        ]
        declared = inspect.Signature(parameters, __validate_parameters__=False)
        arguments = typing.fold_arguments(
            declared,
            args,
            kws,
            lambda index, parameter, given: types.unliteral(given),
            lambda index, parameter, default: context.resolve_value_type(default),
            lambda index, parameter, rest: types.StarArgTuple(rest),
        )
        return self.translate(tuple(arguments)).signature.replace(pysig=declared)

    def get_call_signatures(self) -> Any:
        return [], True

    def get_impl_key(self, signature: Any) -> Any:
        return self._translated[tuple(signature.args)].fndesc


register_model(Helper)(models.OpaqueModel)


def emit_call(context: Any, builder: Any, result: Any, arguments: list[Any]) -> Any:
    """Call a translated function from generated code."""
    context.add_linking_libs([result.library])
    return context.call_internal(builder, result.fndesc, result.signature, arguments)
