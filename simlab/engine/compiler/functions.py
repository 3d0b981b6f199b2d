"""Has numba translate a plain function, and every plain function that it calls, to LLVM IR.

numba would optimise each function and emit its machine code separately, again for every caller.
Here it only translates, and `linking` optimises the whole program once.
"""

import inspect
import itertools
import operator
from collections.abc import Callable
from types import CellType, FunctionType, ModuleType
from typing import Any

from numba.core import compiler, ir, types, typing, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.errors import TypingError
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, register_model

from simlab.engine.lanes import Primitive
from simlab.engine.reach import globals_of, is_library, names_in, plain_function
from simlab.engine.views import Facet

# What stands for each primitive, and for a facet's constructor. The sibling modules fill it.
IMPLEMENTATIONS: dict[Any, Any] = {}
_numbers = itertools.count()
_SMALL_BASE = 12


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
        self.reads: set[str] = set()
        self._helpers: dict[FunctionType, Helper] = {}
        Program.current = self
        start_runtime()

    def helper(self, function: Callable[..., Any]) -> "Helper":
        assert isinstance(function, FunctionType)
        if function not in self._helpers:
            self._helpers[function] = Helper(function, self)
        return self._helpers[function]

    def stand_in(self, value: Any, names: list[str], depth: int = 0) -> Any:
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
        if type(value) is list:  # numba freezes tuples, but not lists
            return tuple(self.stand_in(member, names) for member in value)
        return value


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
            pipeline_class=_Pipeline,
        )
        outlined = getattr(self._function, "outlined", False)
        function = library.get_function(result.fndesc.mangled_name)
        function.add_function_attribute("noinline" if outlined else "alwaysinline")
        context.insert_user_function(result.fndesc, result.fndesc, [library])
        return result

    def _clone(self) -> FunctionType:
        function, names = self._function, names_in(self._function.__code__)
        stand_in = self._program.stand_in
        scope = {name: stand_in(value, names) for name, value in globals_of(function).items()}
        cells = [CellType(stand_in(c.cell_contents, names)) for c in function.__closure__ or ()]
        scope["__name__"] = __name__
        clone = FunctionType(function.__code__, scope, None, function.__defaults__, tuple(cells))
        clone.__kwdefaults__ = function.__kwdefaults__
        return clone

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        declared = inspect.signature(self._function, follow_wrapped=False)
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


def _python_power(base: Any, exponent: Any) -> float:
    if base == 0 and exponent < 0:
        raise ZeroDivisionError("0 cannot be raised to a negative power")
    if isinstance(base, int) and 0 <= base <= _SMALL_BASE:
        # An exponent is usually a parameter, so LLVM takes these powers once for all lanes.
        power = 0.0 if exponent > 0 else 1.0
        for candidate in range(1, _SMALL_BASE + 1):
            power = _either(base == candidate, float(candidate) ** float(exponent), power)
        return float(base) if exponent == 1 else power
    return float(base) ** float(exponent)


@intrinsic
def _either(_: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    return if_true(condition, if_true, if_false), lambda _, builder, __, args: builder.select(*args)


@register_pass(mutates_CFG=False, analysis_only=False)
class _PythonPowers(FunctionPass):
    """To numba 2 ** -1 is 0. Only a literal, positive exponent keeps its whole-number power."""

    _name = "simlab_python_powers"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        if state.func_id.func.__code__ is _python_power.__code__:
            return False
        for block in state.func_ir.blocks.values():
            for statement in list(block.find_insts(ir.Assign)):
                if self._needs_floats(state.func_ir, statement.value):
                    self._replace(block, statement)
        return True

    @staticmethod
    def _needs_floats(function: Any, value: Any) -> bool:
        if not isinstance(value, ir.Expr) or value.op not in ("binop", "inplace_binop"):
            return False
        if value.fn not in (operator.pow, operator.ipow):
            return False
        sources = function._definitions[value.rhs.name]
        literal = len(sources) == 1 and isinstance(sources[0], ir.Const)
        return not (literal and 0 <= sources[0].value <= 4)

    @staticmethod
    def _replace(block: Any, statement: Any) -> None:
        power, place = statement.value, statement.loc
        helper = _Typed(Program.current.helper(_python_power))
        callee = block.scope.redefine("$power", place)
        block.insert_before_terminator(ir.Assign(ir.Global("power", helper, place), callee, place))
        block.body.insert(0, block.body.pop(-2))
        statement.value = ir.Expr.call(callee, [power.lhs, power.rhs], (), place)


class _Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_PythonPowers, untyped_passes.IRProcessing)
        passes.add_pass_after(untyped_passes.IRProcessing, _PythonPowers)
        passes.finalize()
        return [passes]
