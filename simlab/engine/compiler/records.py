"""Teaches numba the fields of a block: as vectors for kernels, and lane by lane for views."""

import math
import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype
from numba.core import cgutils, types
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    infer_getattr,
    infer_global,
    signature,
)
from numba.extending import (
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)

from simlab.engine.compiler.functions import Program
from simlab.engine.compiler.vectors import Vector, halves, primitive
from simlab.engine.lanes import LANES
from simlab.engine.layout import Field

_WORD = cgutils.intp_t
_numbers: dict[Field, int] = {}


class Place(types.Type):
    """A field that has parts or items: an address, and for a view also a lane."""

    def __init__(self, field: Field, one_lane: bool = False) -> None:
        self.field, self.one_lane = field, one_lane
        number = _numbers.setdefault(field, len(_numbers))
        super().__init__(f"{'lane' if one_lane else 'block'}{number}")

    def member(self, name: str) -> Field | None:
        if self.field.kind != "part" or self.field.shape:
            return None
        field = self.field.of.fields.get(name)
        return None if field is None or (field.hidden and self.one_lane) else field

    @property
    def item(self) -> Field:
        return Field("shared", self.field.of) if self.field.kind == "lookup" else self.field.item

    def type_of(self, field: Field) -> types.Type:
        if field.shape or field.kind in ("part", "lookup"):
            return Place(field, self.one_lane)
        element = from_dtype(np.dtype(field.of))
        if self.one_lane and element != types.boolean:
            # Users' arithmetic must not wrap.
            return types.float64 if isinstance(element, types.Float) else types.int64
        return Vector(element) if field.kind == "lanes" and not self.one_lane else element


@register_model(Place)
class _PlaceModel(models.StructModel):
    def __init__(self, manager: Any, place: Place) -> None:
        super().__init__(manager, place, [("address", types.voidptr), ("lane", types.intp)])


def make_place(builder: Any, address: Any, lane: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [address, lane])


def _moved(builder: Any, place: Any, offset: Any) -> Any:
    address = builder.gep(builder.extract_value(place, 0), [offset], inbounds=True)
    return builder.insert_value(place, address, 0)


def _pointer(builder: Any, place: Any, kind: Any) -> Any:
    return builder.bitcast(builder.extract_value(place, 0), kind.as_pointer())


def _half_pointers(builder: Any, place: Any, element: Any) -> list[Any]:
    first = _pointer(builder, place, Vector(element).half)
    return [first, builder.gep(first, [_WORD(1)], inbounds=True)]


def _stored_type(field: Field) -> Any:
    return types.int8 if field.of is np.bool_ else from_dtype(np.dtype(field.of))


def _load(context: Any, builder: Any, owner: Place, field: Field, place: Any) -> Any:
    if field.kind == "lookup":
        address = builder.load(_pointer(builder, place, cgutils.voidptr_t))
        return builder.insert_value(place, address, 0)
    wanted = owner.type_of(field)
    if isinstance(wanted, Place):
        return place
    stored = _stored_type(field)
    if isinstance(wanted, Vector):
        loaded = [builder.load(half, align=32) for half in _half_pointers(builder, place, stored)]
        if wanted.bits == 1:
            loaded = [builder.icmp_signed("<", half, half.type(None)) for half in loaded]
        return cgutils.pack_array(builder, loaded)
    pointer = _pointer(builder, place, context.get_value_type(stored))
    if field.kind == "lanes":
        pointer = builder.gep(pointer, [builder.extract_value(place, 1)], inbounds=True)
    value = builder.load(pointer)
    if field.most is not None:
        bounds = [value.type(0), value.type(field.most + 1)]
        value.set_metadata("range", builder.module.add_metadata(bounds))
    return context.cast(builder, value, stored, wanted)


def _store(context: Any, builder: Any, field: Field, place: Any, value: Any, source: Any) -> None:
    stored = _stored_type(field)
    if field.kind != "lanes":
        value = context.cast(builder, value, source, stored)
        builder.store(value, _pointer(builder, place, value.type))
        return
    vector = Vector(stored)
    given = context.cast(builder, value, source, vector.mask if field.of is np.bool_ else vector)
    for half, pointer in zip(
        halves(builder, given), _half_pointers(builder, place, stored), strict=True
    ):
        # A true flag is stored as all ones, which is how vector comparisons give it.
        builder.store(builder.sext(half, vector.half), pointer, align=32)


@infer_getattr
class _Attributes(AttributeTemplate):
    key = Place

    def generic_resolve(self, owner: Place, name: str) -> Any:
        field = owner.member(name)
        if field is None:
            return None
        Program.current.reads.add(name)
        return owner.type_of(field)


@lower_getattr_generic(Place)
def _get_attribute(context: Any, builder: Any, owner: Place, value: Any, name: str) -> Any:
    place = _moved(builder, value, _WORD(owner.field.of.offsets[name]))
    return _load(context, builder, owner, owner.field.of.fields[name], place)


@lower_setattr_generic(Place)
def _set_attribute(context: Any, builder: Any, sig: Any, args: Any, name: str) -> None:
    owner, source = sig.args
    place = _moved(builder, args[0], _WORD(owner.field.of.offsets[name]))
    _store(context, builder, owner.field.of.fields[name], place, args[1], source)


def _item_place(builder: Any, owner: Place, place: Any, index: Any) -> Any:
    return _moved(
        builder, place, builder.mul(index, _WORD(owner.item.dtype.itemsize), flags=["nsw"])
    )


@infer_global(operator.getitem)
class _GetItem(AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        owner, _ = args
        if isinstance(owner, Place):
            return signature(owner.type_of(owner.item), owner, types.intp)
        return None


@lower_builtin(operator.getitem, Place, types.intp)
def _get_item(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    owner = sig.args[0]
    return _load(context, builder, owner, owner.item, _item_place(builder, owner, *args))


@infer_global(operator.setitem)
class _SetItem(AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        owner, _, source = args
        if isinstance(owner, Place) and not owner.one_lane:
            return signature(types.none, owner, types.intp, source)
        return None


@lower_builtin(operator.setitem, Place, types.intp, types.Any)
def _set_item(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    owner, _, source = sig.args
    _store(context, builder, owner.item, _item_place(builder, owner, *args[:2]), args[2], source)
    return context.get_dummy_value()


@primitive
def row(_: Any, owner: Any) -> Any:
    kind = types.UniTuple(owner.type_of(owner.item), owner.field.shape[0])

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        places = (_item_place(builder, owner, args[0], _WORD(i)) for i in range(kind.count))
        values = [_load(context, builder, owner, owner.item, place) for place in places]
        return context.make_tuple(builder, kind, values)

    return kind(owner), emit


@primitive
def small(_: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return builder.sext(builder.trunc(args[0], cgutils.int8_t), _WORD)

    return types.int64(types.int64), emit


@primitive
def copy(_: Any, target: Any, source: Any) -> Any:
    size = target.field.dtype.itemsize
    assert size == source.field.dtype.itemsize

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        to, start = (builder.extract_value(place, 0) for place in args)
        cgutils.raw_memcpy(builder, to, start, _WORD(size), 1)
        return context.get_dummy_value()

    return types.none(target, source), emit


def _transposed(builder: Any, rows: list[Any]) -> list[Any]:
    """Halves change places as they are loaded, and then each half is zipped twice."""
    mask = ir.VectorType(cgutils.int32_t, 8)
    halves = mask([0, 1, 2, 3, 8, 9, 10, 11]), mask([4, 5, 6, 7, 12, 13, 14, 15])
    zips = mask([0, 8, 1, 9, 4, 12, 5, 13]), mask([2, 10, 3, 11, 6, 14, 7, 15])
    rows = [builder.shuffle_vector(rows[i], rows[i + 4], h) for h in halves for i in range(4)]
    for _ in range(2):
        rows = [builder.shuffle_vector(rows[i], rows[i + 2], z) for i in (0, 1, 4, 5) for z in zips]
    return rows


@primitive
def gather(_: Any, target: Any, table: Any, index: Any) -> Any:
    """Rows of float32, turned into lanes by 8 by 8 transposes: far quicker than value by value."""
    width, eight = math.prod(target.field.shape), ir.VectorType(ir.FloatType(), 8)
    assert width % 8 == 0

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        indices = _pointer(builder, args[2], context.get_value_type(_stored_type(index.field)))
        out, source = (_pointer(builder, place, eight) for place in args[:2])
        with cgutils.for_range(builder, _WORD(LANES // 8)) as group:
            first = builder.gep(indices, [builder.mul(group.index, _WORD(8))])
            numbers = [builder.load(builder.gep(first, [_WORD(lane)])) for lane in range(8)]
            starts = [builder.mul(builder.zext(n, _WORD), _WORD(width // 8)) for n in numbers]
            rows = [builder.gep(source, [start]) for start in starts]
            for column in range(0, width, 8):
                parts = [builder.load(builder.gep(r, [_WORD(column // 8)]), align=4) for r in rows]
                for offset, values in enumerate(_transposed(builder, parts), column):
                    position = builder.add(group.index, _WORD(offset * LANES // 8))
                    builder.store(values, builder.gep(out, [position]), align=32)
        return context.get_dummy_value()

    return types.none(target, table, index), emit


@primitive
def call(_: Any, address: Any, a: Any, b: Any, c: Any) -> Any:
    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        words = [
            builder.extract_value(value, 0) if isinstance(kind, Place) else value
            for value, kind in zip(args[1:], sig.args[1:], strict=True)
        ]
        function = ir.FunctionType(_WORD, [word.type for word in words])
        return builder.call(builder.inttoptr(args[0], function.as_pointer()), words)

    return types.intp(address, a, b, c), emit
