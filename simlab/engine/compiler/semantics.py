"""Makes users' code mean what it means in Python, where numba would quietly do something else.

What cannot be made to agree is refused, or raises, so that the run stops with a message.
"""

import math
import operator
from collections.abc import Callable, Iterator
from typing import Any

from llvmlite import ir as llvm
from numba.core import analysis, cgutils, compiler, ir, ir_utils, lowering, types
from numba.core import typed_passes as typed
from numba.core import untyped_passes as untyped
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.errors import TypingError
from numba.extending import intrinsic, overload_method

_SMALL_BASE = 12
_LARGEST_WHOLE = 2.0**62
_COMPARISONS = operator.eq, operator.ne, operator.contains
_LIST_CHANGES = "list.append", "list.extend", "list.insert"
_POWERS = operator.pow, operator.ipow


def _power(base: Any, exponent: Any) -> float:
    """To numba, 2 ** -1 is 0."""
    if base == 0 and exponent < 0:
        raise ZeroDivisionError("0 cannot be raised to a negative power")
    if isinstance(base, int) and 0 <= base <= _SMALL_BASE:
        # An exponent is usually a parameter, so LLVM takes these powers once for all lanes.
        power = 0.0 if exponent > 0 else 1.0
        for candidate in range(1, _SMALL_BASE + 1):
            power = _either(base == candidate, float(candidate) ** float(exponent), power)
        return float(base) if exponent == 1 else power
    return math.pow(float(base), float(exponent))


@intrinsic
def _either(_: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    return if_true(condition, if_true, if_false), lambda _, builder, __, args: builder.select(*args)


def _require_value(is_set: bool) -> None:
    if not is_set:
        raise UnboundLocalError("a variable is used before it has a value")


def _any(values: Any) -> bool:
    found = False
    for value in values:
        found |= bool(value)
    return found


def _all(values: Any) -> bool:
    return not _any([not value for value in values])


def _reversed(values: Any) -> Any:
    return values[::-1]


@overload_method(types.UniTuple, "count")
def _count(values: Any, value: Any) -> Any:
    def count(values: Any, value: Any) -> int:
        times = 0
        for item in values:
            times += item == value
        return times

    return count


BUILT_INS = {"pow": _power, "any": _any, "all": _all, "reversed": _reversed}


def _expressions(state: Any, *kinds: str) -> Iterator[tuple[Any, Any]]:
    for block in state.func_ir.blocks.values():
        for statement in list(block.find_insts(ir.Assign)):
            if isinstance(statement.value, ir.Expr) and statement.value.op in kinds:
                yield block, statement


def _insert_before(block: Any, statement: Any, value: Any) -> Any:
    """A new variable that holds the value."""
    variable = block.scope.redefine("$inserted", statement.loc)
    position = next(i for i, other in enumerate(block.body) if other is statement)
    block.body.insert(position, ir.Assign(value, variable, statement.loc))
    return variable


def _call(state: Any, block: Any, statement: Any, function: Any, arguments: list[Any]) -> Any:
    helper = ir.Global(function.__name__, state.stand_in(function), statement.loc)
    return ir.Expr.call(_insert_before(block, statement, helper), arguments, (), statement.loc)


def _refuse_unsafe_calls(state: Any) -> None:
    for _, statement in _expressions(state, "call"):
        callee = ir_utils.guard(ir_utils.get_definition, state.func_ir, statement.value.func)
        if isinstance(callee, ir.Global) and callee.value is print:
            raise TypingError("it prints", statement.loc)
        if statement.value.kws and getattr(callee, "op", None) == "make_function":
            reason = "an inner function is called with keywords; define it outside the strategy"
            raise TypingError(reason, statement.loc)


def _float_powers(state: Any) -> None:
    """Only a small literal exponent keeps its whole-number power."""
    if state.func_id.func.__code__.co_filename == __file__:
        return
    for block, statement in _expressions(state, "binop", "inplace_binop"):
        power = statement.value
        if power.fn in _POWERS:
            exponent = ir_utils.guard(ir_utils.find_const, state.func_ir, power.rhs)
            if exponent not in range(9):
                statement.value = _call(state, block, statement, _power, [power.lhs, power.rhs])


def _check_variables(state: Any) -> None:
    """numba reads a variable that has no value as zero, so each doubtful one gets a flag."""
    blocks = state.func_ir.blocks
    uses = analysis.compute_use_defs(blocks)
    flow = analysis.compute_cfg_from_blocks(blocks)
    first = blocks[min(blocks)]
    # numba's own liveness leaves out what has not been set yet, which is just what is wanted here.
    needed, known = {label: set(uses.usemap[label]) for label in blocks}, -1
    while known < sum(map(len, needed.values())):
        known = sum(map(len, needed.values()))
        for label in blocks:
            for successor, _ in flow.successors(label):
                needed[label] |= needed[successor] - uses.defmap[label]
    for name in sorted(needed[min(blocks)]):
        if name.startswith("$"):
            continue
        flag = first.scope.redefine(f"$has_{name}", first.loc)
        for block in blocks.values():
            for statement in list(block.body):
                sets = isinstance(statement, ir.Assign) and statement.target.name == name
                if [variable.name for variable in statement.list_vars()].count(name) > sets:
                    check = _call(state, block, statement, _require_value, [flag])
                    _insert_before(block, statement, check)
                if sets:
                    yes = _insert_before(block, statement, ir.Const(True, statement.loc))
                    block.insert_after(ir.Assign(yes, flag, statement.loc), statement)
        first.prepend(ir.Assign(ir.Const(False, first.loc), flag, first.loc))


def _refuse_silent_mistakes(state: Any) -> None:
    def kind(variable: Any) -> Any:
        return types.unliteral(state.typemap[variable.name])

    def check_list(target: Any, value: Any, place: Any) -> None:
        order = [types.Boolean, types.Integer, types.Float]
        ranks = [[isinstance(k, o) for o in order] for k in (getattr(target, "dtype", 0), value)]
        if isinstance(target, types.List) and any(ranks[1]) and ranks[0] > ranks[1]:
            raise TypingError("a list changes its kind of number; start it with 0.0", place)

    for block in state.func_ir.blocks.values():
        for store in block.find_insts((ir.SetItem, ir.StaticSetItem)):
            check_list(kind(store.target), kind(store.value), store.loc)
    for _, statement in _expressions(state, "call", "unary", "binop", "inplace_binop"):
        value, place = statement.value, statement.loc
        if value.op == "binop":
            sides = {getattr(kind(side), "dtype", kind(side)) for side in (value.lhs, value.rhs)}
            if value.fn in _COMPARISONS and {types.int64, types.unicode_type} <= set(
                map(types.unliteral, sides)
            ):
                reason = "a number is compared with a text; colours are numbers, like fashion.PINK"
                raise TypingError(reason, place)
        elif value.op == "unary":
            if value.fn is operator.invert and kind(value.value) == types.boolean:
                raise TypingError("~ is used on True or False; write `not`", place)
        elif value.op == "inplace_binop":
            check_list(kind(value.lhs), getattr(kind(value.rhs), "dtype", None), place)
        elif isinstance(kind(statement.target), types.RangeType):
            if any(isinstance(kind(argument), types.Float) for argument in value.args):
                raise TypingError("range() is given a number that may not be whole", place)
        elif getattr(method := kind(value.func), "typing_key", None) in _LIST_CHANGES:
            given = kind(value.args[-1])
            check_list(method.this, getattr(given, "dtype", given), place)


def _as_pass(change: Callable[[Any], None]) -> Any:
    @register_pass(mutates_CFG=False, analysis_only=False)
    class Pass(FunctionPass):
        _name = f"simlab{change.__name__}"

        def __init__(self) -> None:
            FunctionPass.__init__(self)

        def run_pass(self, state: Any) -> bool:
            change(state)
            return True

    return Pass


class _CheckedLower(lowering.Lower):
    """Raises where 64 bits overflow and where `math` would. LLVM drops what it can disprove."""

    def _fail_if(self, condition: Any) -> None:
        with cgutils.if_unlikely(self.builder, condition):
            self.context.call_conv.return_user_exc(self.builder, ArithmeticError)

    def _times(self, a: Any, b: Any) -> Any:
        product = self.builder.smul_with_overflow(a, b)
        self._fail_if(self.builder.extract_value(product, 1))
        return self.builder.extract_value(product, 0)

    def _as(self, variable: Any, kind: Any) -> Any:
        value = self.loadvar(variable.name)
        return self.context.cast(self.builder, value, self.typeof(variable.name), kind)

    def _beyond(self, value: Any, limit: float) -> Any:
        above = self.builder.fcmp_unordered(">=", value, value.type(limit))
        return self.builder.or_(above, self.builder.fcmp_ordered("<=", value, value.type(-limit)))

    def lower_binop(self, resty: Any, expr: Any, op: Any) -> Any:
        if resty == types.int64 and self.fndesc.calltypes[expr].return_type == types.int64:
            a, b = self._as(expr.lhs, resty), self._as(expr.rhs, resty)
            if op in (operator.mul, operator.imul):
                return self._times(a, b)
            if op in (operator.lshift, operator.ilshift):
                self._fail_if(self.builder.icmp_unsigned(">", b, b.type(62)))
                return self._times(a, self.builder.shl(b.type(1), b))
            if op in _POWERS:
                power = a.type(1)
                for _ in range(ir_utils.find_const(self.func_ir, expr.rhs)):
                    power = self._times(power, a)
                return power
        return super().lower_binop(resty, expr, op)

    def lower_call(self, resty: Any, expr: Any) -> Any:
        function = getattr(self.typeof(expr.func.name), "typing_key", None)
        from_math = getattr(function, "__module__", None) == "math"
        if not (from_math or function in (int, round)):
            return super().lower_call(resty, expr)
        reals = [a for a in expr.args if isinstance(self.typeof(a.name), types.Float)]
        given = [self._as(argument, types.float64) for argument in reals]
        if given and isinstance(resty, types.Integer):
            self._fail_if(self._beyond(given[0], _LARGEST_WHOLE))
        result = super().lower_call(resty, expr)
        if from_math and result.type == llvm.DoubleType():
            failed = self._beyond(result, math.inf)
            for value in given:
                failed = self.builder.and_(failed, self.builder.not_(self._beyond(value, math.inf)))
            self._fail_if(failed)
        return result


@register_pass(mutates_CFG=True, analysis_only=False)
class _CheckedLowering(typed.BaseNativeLowering):
    _name = "simlab_checked_lowering"
    lowering_class = _CheckedLower


_PASSES_AFTER = {
    untyped.IRProcessing: [_as_pass(_refuse_unsafe_calls)],
    untyped.InlineClosureLikes: [_as_pass(_float_powers), _as_pass(_check_variables)],
    typed.NopythonTypeInference: [_as_pass(_refuse_silent_mistakes)],
}


def faithful_pipeline(stand_in: Callable[[Any], Any]) -> type:
    """numba's own pipeline with the above. `stand_in` makes a plain function callable from it."""

    class Pipeline(compiler.CompilerBase):
        def define_pipelines(self) -> list[Any]:
            self.state.stand_in = stand_in
            passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
            steps = []
            for step, description in passes.passes:
                steps.append(
                    (_CheckedLowering if step is typed.NativeLowering else step, description)
                )
                steps += [(added, added.name()) for added in _PASSES_AFTER.get(step, ())]
            passes.passes = steps
            passes.finalize()
            return [passes]

    return Pipeline
