"""Lifts a strategy, which rates one option of one game, into a function that rates a block."""

import math
from dataclasses import dataclass, replace
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.errors import TypingError
from numba.core.registry import cpu_target

from simlab.engine.block import NARROW, WIDE, Block, Ratings
from simlab.engine.choosing import LARGEST_WEIGHT, best_options
from simlab.engine.compiler.facets import FacetType
from simlab.engine.compiler.functions import Program
from simlab.engine.compiler.linking import Module, compiling
from simlab.engine.compiler.records import Place, make_place
from simlab.engine.lanes import LANES
from simlab.engine.layout import Field
from simlab.engine.native import MachineCode
from simlab.engine.reach import claim
from simlab.engine.strategy import Strategy

_WORD, _BYTE, _REAL, _ADDRESS = cgutils.intp_t, cgutils.int8_t, ir.DoubleType(), cgutils.voidptr_t
_NUMBA_TYPES = {bool: types.boolean, int: types.int64, float: types.float64}


def compile_strategy(strategy: Strategy) -> MachineCode:
    """`int rate(block *, ratings *, parameters *)`, which rates every option in every lane."""
    with compiling(users_code=True) as program:
        return _Lifter(strategy, program).lift()


class _Lifter:
    """Writes the loop over lanes around a strategy, in the fastest form that is provably safe."""

    def __init__(self, strategy: Strategy, program: Program) -> None:
        self._strategy, self._program, self._part = strategy, program, strategy.part
        claim(strategy.py_func)  # again, for a cluster's worker
        program.sources[strategy.py_func.__code__.co_filename] = strategy.source
        self._whole = self._whole_parameters()
        self._result = self._translate(self._whole)
        returns = self._result.signature.return_type
        # An Optional's None comes back as a failed call.
        self._returns = number = getattr(returns, "type", returns)
        if not isinstance(number, types.Integer | types.Float | types.Boolean):
            raise TypingError(
                f"it returns {'nothing' if number == types.none else number}, not a number"
            )

    def _whole_parameters(self) -> list[str]:
        """Those written like `depth=3` that must be integers, as for an index or a range."""
        parameters = self._strategy.parameters.items()
        whole = [name for name, p in parameters if p.kind is float and type(p.default) is int]
        if not whole or self._translates([]):
            return []
        for name in list(whole):
            fewer = [other for other in whole if other != name]
            whole = fewer if self._translates(fewer) else whole
        return whole

    def _translates(self, whole: list[str]) -> bool:
        try:
            self._translate(whole)
        except TypingError:
            return False
        return True

    def _translate(self, whole: list[str]) -> Any:
        part, resolve = self._part, cpu_target.typing_context.resolve_value_type
        view = FacetType(part.view, Place(Field("part", part.block), one_lane=True))
        leading = (view,) if part.yes_or_no else (view, types.int64)
        kinds = {name: parameter.kind for name, parameter in self._strategy.parameters.items()}
        kinds |= dict.fromkeys(whole, int)
        rest = [
            _NUMBA_TYPES[kinds[name]] if name in kinds else resolve(self._program.stand_in(default))
            for name, default in self._strategy.keywords.items()
        ]
        return self._program.helper(self._strategy.py_func).translate((*leading, *rest))

    def lift(self) -> MachineCode:
        module = Module()
        builder, (block, ratings, given) = module.entry("rate", _WORD, *[_ADDRESS] * 3)
        self._promise(block, self._part.block.dtype.itemsize)
        self._promise(ratings, Ratings.dtype.itemsize)
        given = builder.bitcast(given, _REAL.as_pointer())
        defaults = [parameter.default for parameter in self._strategy.parameters.values()]
        values = [builder.load(builder.gep(given, [_WORD(i)])) for i in range(len(defaults))]
        out, ends = _Output(module, builder, block, ratings), self._always_ends()

        # A second copy with the defaults as constants is often far simpler: x ** 1 is x.
        if ends and defaults and None not in defaults:
            constants = [_REAL(float(default or 0)) for default in defaults]
            unchanged = cgutils.true_bit
            for value, constant in zip(values, constants, strict=True):
                unchanged = builder.and_(unchanged, builder.fcmp_ordered("==", value, constant))
            with builder.if_then(unchanged):
                self._loop(out, constants, self._always_fits(constants), ends)
        self._loop(out, values, ends and self._always_fits(None), ends)
        code = module.machine_code(vectorize=True)
        return replace(code, reads=sorted(self._program.reads), whole=self._whole)

    @staticmethod
    def _promise(pointer: Any, size: int) -> None:
        pointer.add_attribute("noalias")
        pointer.attributes.dereferenceable, pointer.attributes.align = size, 64

    def _always_ends(self) -> bool:
        """Whether LLVM can prove it, which it does by unrolling every loop."""
        module, parameters = Module(), [_REAL] * len(self._strategy.parameters)
        builder, (block, lane, option, *values) = module.entry(
            "ends", _REAL, _ADDRESS, _WORD, _WORD, *parameters
        )
        builder.ret(self._wide(builder, *self._rate(module, builder, block, lane, option, values)))
        attributes = module.optimised(vectorize=False).get_function("ends").attributes
        return b"willreturn" in b" ".join(attributes)

    def _always_fits(self, constants: list[Any] | None) -> bool:
        """Whether LLVM can prove that every rating fits a byte, for these parameters or for any."""
        module, parameters = Module(), [_REAL] * len(self._strategy.parameters)
        builder, (block, lane, *values) = module.entry(
            "fits", cgutils.bool_t, _ADDRESS, _WORD, *parameters
        )
        fits = cgutils.true_bit
        for option in map(_WORD, range(self._part.options)):
            failed, rating = self._rate(module, builder, block, lane, option, constants or values)
            fits = builder.and_(
                fits, builder.and_(builder.not_(failed), self._fits(builder, rating))
            )
        builder.ret(fits)
        lines = str(module.optimised(vectorize=False).get_function("fits")).splitlines()
        return all("ret i1 true" in line for line in lines if " ret " in line)

    def _rate(
        self, module: Module, builder: Any, block: Any, lane: Any, option: Any, values: list[Any]
    ) -> tuple[Any, Any]:
        """Whether the strategy failed, and its rating as an int64 or a float64."""
        context, strategy = module.context, self._strategy
        view = cgutils.make_anonymous_struct(builder, [make_place(builder, block, lane), _WORD(0)])
        arguments = [view] if self._part.yes_or_no else [view, option]
        settable = dict(zip(strategy.parameters, values, strict=True))
        kinds = self._result.signature.args[len(arguments) :]
        for (name, default), kind in zip(strategy.keywords.items(), kinds, strict=True):
            if name in settable and kind == types.boolean:
                arguments.append(builder.fcmp_ordered("!=", settable[name], _REAL(0)))
            elif name in settable:
                arguments.append(context.cast(builder, settable[name], types.float64, kind))
            else:
                arguments.append(
                    context.get_constant_generic(builder, kind, self._program.stand_in(default))
                )
        failed, value = module.call(builder, self._result, arguments)
        wanted = types.float64 if isinstance(self._returns, types.Float) else types.int64
        return failed, context.cast(builder, value, self._returns, wanted)

    def _fits(self, builder: Any, rating: Any) -> Any:
        if self._part.yes_or_no:
            least, most = 0, 1
        else:  # weights must not overflow a byte when they are added up
            least, most = (0, 127 // self._part.options) if self._strategy.mixed else (-127, 127)
        whole, exact = rating, cgutils.true_bit
        if rating.type == _REAL:
            whole = builder.fptosi(rating, _WORD)
            exact = builder.fcmp_ordered("==", builder.sitofp(whole, _REAL), rating)
        inside = builder.icmp_unsigned("<=", builder.sub(whole, _WORD(least)), _WORD(most - least))
        return builder.select(exact, inside, cgutils.false_bit)

    def _wide(self, builder: Any, failed: Any, rating: Any) -> Any:
        """The rating as a float, or NaN for anything that cannot stand."""
        rating = rating if rating.type == _REAL else builder.sitofp(rating, _REAL)
        if self._part.yes_or_no or self._strategy.mixed:
            most = 1.0 if self._part.yes_or_no else LARGEST_WEIGHT
            failed = builder.or_(failed, builder.fcmp_ordered("<", rating, _REAL(0)))
            failed = builder.or_(failed, builder.fcmp_ordered(">", rating, _REAL(most)))
        return builder.select(failed, _REAL(math.nan), rating)

    def _loop(self, out: "_Output", values: list[Any], narrow: bool, ends: bool) -> None:
        with cgutils.for_range(out.builder, _WORD(LANES)) as loop:
            if not ends:
                self._rate_legal_options(out, loop.index, values)
            elif narrow:
                self._rate_narrow(out, loop.index, values)
            else:
                self._rate_wide(out, loop.index, values)
        if not narrow and self._strategy.takes_the_best:
            with cgutils.for_range(out.builder, _WORD(LANES)) as loop:
                self._mark_best(out, loop.index)
        out.builder.ret(_WORD(NARROW if narrow else WIDE))

    def _rate_legal_options(self, out: "_Output", lane: Any, values: list[Any]) -> None:
        builder = out.builder
        with cgutils.for_range(builder, _WORD(self._part.options)) as loop:
            target = out.rating("wide", loop.index, lane)
            builder.store(_REAL(self._strategy.unrated), target)
            with builder.if_then(out.is_legal(loop.index, lane)):
                rated = self._rate(out.module, builder, out.block, lane, loop.index, values)
                builder.store(self._wide(builder, *rated), target)

    def _rate_all(self, out: "_Output", lane: Any, values: list[Any]) -> list[tuple[Any, Any, Any]]:
        """A function that always ends is asked about every option, and illegal answers dropped.

        That leaves no branches, so LLVM can rate many lanes at once.
        """
        return [
            (option, *self._rate(out.module, out.builder, out.block, lane, option, values))
            for option in map(_WORD, range(self._part.options))
        ]

    def _rate_narrow(self, out: "_Output", lane: Any, values: list[Any]) -> None:
        builder = out.builder
        for option, _, rating in self._rate_all(out, lane, values):
            whole = builder.fptosi(rating, _WORD) if rating.type == _REAL else rating
            builder.store(builder.trunc(whole, _BYTE), out.rating("narrow", option, lane))

    def _rate_wide(self, out: "_Output", lane: Any, values: list[Any]) -> None:
        builder, unrated = out.builder, _REAL(self._strategy.unrated)
        for option, failed, rating in self._rate_all(out, lane, values):
            wide = self._wide(builder, failed, rating)
            wide = builder.select(out.is_legal(option, lane), wide, unrated)
            builder.store(wide, out.rating("wide", option, lane))

    def _mark_best(self, out: "_Output", lane: Any) -> None:
        builder, options = out.builder, self._part.options
        ratings = [builder.load(out.rating("wide", _WORD(i), lane)) for i in range(options)]
        kind = types.UniTuple(types.float64, options)
        finder = self._program.helper(best_options).translate((kind,))
        _, bits = out.module.call(builder, finder, [cgutils.pack_array(builder, ratings)])
        builder.store(builder.trunc(bits, _BYTE), out.rating("best", _WORD(0), lane))


@dataclass(frozen=True)
class _Output:
    """The function that is being written, and the memory that it works on."""

    module: Module
    builder: Any
    block: Any
    ratings: Any

    def rating(self, name: str, option: Any, lane: Any) -> Any:
        kind = _REAL if name == "wide" else _BYTE
        return self._slot(self.ratings, Ratings.offsets[name], kind, option, lane)

    def is_legal(self, option: Any, lane: Any) -> Any:
        flag = self._slot(self.block, Block.offsets["legal"], _BYTE, option, lane)
        return cgutils.is_not_null(self.builder, self.builder.load(flag))

    def _slot(self, base: Any, offset: int, kind: Any, option: Any, lane: Any) -> Any:
        builder = self.builder
        start = builder.bitcast(
            builder.gep(base, [_WORD(offset)], inbounds=True), kind.as_pointer()
        )
        first = builder.gep(start, [builder.mul(option, _WORD(LANES))], inbounds=True)
        return builder.gep(first, [lane], inbounds=True)
