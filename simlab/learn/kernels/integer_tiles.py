"""numba types and functions for a few rows of 32 whole numbers, which stay in registers.

Activations and weights have 16 bits. They are multiplied in pairs and added into sums of 32 bits,
which most processors do in one step. Whole numbers give the same bits on all of them.
"""

from collections.abc import Callable, Sequence

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Signature
from numba.extending import intrinsic

from simlab.compiler.numba_tools import Intrinsic, picked, repeated, vector_type
from simlab.learn.kernels.memory import LARGEST_ACTIVATION, UNITS
from simlab.learn.kernels.vectors import ROW, TILE

_WORD = ir.IntType(32)
_SUMS, _SHORTS = ir.VectorType(_WORD, UNITS), ir.VectorType(ir.IntType(16), UNITS)
_PAIRS, _WIDE_PAIRS = ir.VectorType(ir.IntType(16), 2 * UNITS), ir.VectorType(_WORD, 2 * UNITS)
_FLOATS = ir.VectorType(ir.FloatType(), UNITS)
_TILE = types.UniTuple(vector_type("Sums", _SUMS), TILE)
_STARTS = types.UniTuple(types.int64, TILE)


def _load(b: ir.IRBuilder, pointer: ir.Value, kind: ir.Type, number: int = 0) -> ir.Value:
    return b.load(b.gep(b.bitcast(pointer, kind.as_pointer()), [_WORD(number)]), align=4)


def _by_row(b: ir.IRBuilder, write: Callable[..., ir.Value], *tiles: ir.Value) -> ir.Value:
    rows = zip(*(cgutils.unpack_tuple(b, tile) for tile in tiles), strict=True)
    return cgutils.pack_array(b, [write(*row) for row in rows])


def _extreme(b: ir.IRBuilder, test: str, x: ir.Value, y: ir.Value) -> ir.Value:
    return b.select(b.icmp_signed(test, x, y), x, y)


@intrinsic
def store_pairs(
    _: types.Type, words: types.Type, first: types.Type, second: types.Type
) -> Intrinsic:
    """Cuts two rows of floats to 16 bits, and stores them side by side as 32 words."""

    def emit(
        context: BaseContext, b: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        low, high = (b.fptosi(row, _SUMS) for row in args[1:])
        pairs = b.or_(b.and_(low, _SUMS(0xFFFF)), b.shl(high, _SUMS(16)))
        b.store(pairs, b.bitcast(args[0], _SUMS.as_pointer()), align=4)
        return context.get_dummy_value()

    return types.none(words, ROW, ROW), emit


@intrinsic
def starts_at(_: types.Type, pointer: types.Type) -> Intrinsic:
    """Loads `TILE` numbers as a tuple."""
    array = ir.ArrayType(ir.IntType(64), TILE)
    return _STARTS(pointer), lambda _, b, __, args: _load(b, args[0], array)


@intrinsic
def tile_of(_: types.Type, words: types.Type) -> Intrinsic:
    """A tile with these 32 words in every row."""

    def emit(
        context: BaseContext, b: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        return cgutils.pack_array(b, [_load(b, args[0], _SUMS)] * TILE)

    return _TILE(words), emit


@intrinsic
def add_pair(
    _: types.Type, tile: types.Type, words: types.Type, starts: types.Type, weights: types.Type
) -> Intrinsic:
    """Adds to each row r the two activations in words[starts[r]], times their weights."""

    def emit(
        context: BaseContext, b: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        tile, words, starts, weights = args
        factors = b.sext(_load(b, weights, _PAIRS), _WIDE_PAIRS)

        def added(sums: ir.Value, start: ir.Value) -> ir.Value:
            pairs = b.bitcast(repeated(b, b.load(b.gep(words, [start])), UNITS), _PAIRS)
            products = b.mul(b.sext(pairs, _WIDE_PAIRS), factors)
            halves = (picked(b, products, range(first, 2 * UNITS, 2)) for first in (0, 1))
            return b.add(sums, b.add(*halves))

        return _by_row(b, added, tile, starts)

    return _TILE(_TILE, words, _STARTS, weights), emit


@intrinsic
def store_activations(
    _: types.Type, words: types.Type, tile: types.Type, shift: types.Type
) -> Intrinsic:
    """Stores the tile's sums, shifted down and clamped from 0 to the largest activation."""

    def emit(
        context: BaseContext, b: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        rows, shift = b.bitcast(args[0], _SHORTS.as_pointer()), b.trunc(args[2], _WORD)
        for r, sums in enumerate(cgutils.unpack_tuple(b, args[1])):
            # In this order, as processors narrow to the whole range of 16 bits in one step.
            row = _extreme(
                b, "<", b.ashr(sums, repeated(b, shift, UNITS)), _SUMS(LARGEST_ACTIVATION)
            )
            row = b.trunc(_extreme(b, ">", row, _SUMS(-LARGEST_ACTIVATION - 1)), _SHORTS)
            b.store(_extreme(b, ">", row, _SHORTS(0)), b.gep(rows, [_WORD(r)]), align=4)
        return context.get_dummy_value()

    return types.none(words, _TILE, types.int64), emit


@intrinsic
def store_pool(_: types.Type, pool: types.Type, words: types.Type, items: types.Type) -> Intrinsic:
    """Pools the items' tiles of activations into a tile of means and a tile of maxima."""

    def emit(
        context: BaseContext, b: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        pool, words = (b.bitcast(each, _SHORTS.as_pointer()) for each in args[:2])
        totals = [cgutils.alloca_once_value(b, _SUMS(0)) for _ in range(TILE)]
        maxima = [cgutils.alloca_once_value(b, _SHORTS(0)) for _ in range(TILE)]
        with cgutils.for_range(b, args[2]) as loop:
            tile = b.gep(words, [b.mul(loop.index, loop.index.type(TILE))])
            for r, (total, most) in enumerate(zip(totals, maxima, strict=True)):
                own = _load(b, tile, _SHORTS, r)
                b.store(b.add(b.load(total), b.zext(own, _SUMS)), total)
                b.store(_extreme(b, ">", b.load(most), own), most)
        share = repeated(b, b.fdiv(_FLOATS.element(1), b.sitofp(args[2], _FLOATS.element)), UNITS)
        for r, (total, most) in enumerate(zip(totals, maxima, strict=True)):
            mean = b.fadd(b.fmul(b.sitofp(b.load(total), _FLOATS), share), _FLOATS(0.5))
            b.store(b.trunc(b.fptosi(mean, _SUMS), _SHORTS), b.gep(pool, [_WORD(r)]), align=4)
            b.store(b.load(most), b.gep(pool, [_WORD(TILE + r)]), align=4)
        return context.get_dummy_value()

    return types.none(pool, words, types.int64), emit


@intrinsic
def as_floats(_: types.Type, words: types.Type) -> Intrinsic:
    return ROW(words), lambda _, b, __, args: b.sitofp(_load(b, args[0], _SHORTS), _FLOATS)
