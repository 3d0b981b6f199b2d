"""Teaches numba the views. A property is compiled only for the strategies that read it."""

import operator
from functools import cache
from typing import Any

from numba.core import cgutils, types
from numba.core.errors import TypingError
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    infer_getattr,
    infer_global,
    signature,
)
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
)

from simlab.engine.compiler.functions import IMPLEMENTATIONS, Program, emit_call
from simlab.engine.compiler.records import Place
from simlab.engine.views import (
    Facet,
    Series,
    checked_position,
    holds,
    no_such_field,
    properties,
    sliced,
)


class FacetType(types.Type):
    def __init__(self, facet: type[Facet], at: Place) -> None:
        self.facet, self.at = facet, at
        super().__init__(f"{facet.__name__}({at})")

    def translate(self, function: Any, *arguments: types.Type) -> Any:
        return Program.current.helper(function).translate((self, *arguments))


class SeriesType(FacetType, types.IterableType):
    facet: type[Series]

    @property
    def length(self) -> Any:
        return self.translate(self.facet._length)

    @property
    def item(self) -> Any:
        return self.translate(self.facet._item, types.intp)

    @property
    def iterator_type(self) -> "_Cursor":
        return _Cursor(self)


class _Cursor(types.SimpleIteratorType):
    def __init__(self, series: SeriesType) -> None:
        self.series = series
        super().__init__(f"iter({series})", series.item.signature.return_type)


@register_model(FacetType)
@register_model(SeriesType)
class _FacetModel(models.StructModel):
    def __init__(self, manager: Any, kind: FacetType) -> None:
        super().__init__(manager, kind, [("at", kind.at), ("index", types.intp)])


@register_model(_Cursor)
class _CursorModel(models.StructModel):
    def __init__(self, manager: Any, kind: _Cursor) -> None:
        members = [("series", kind.series), ("next", types.EphemeralPointer(types.intp))]
        super().__init__(manager, kind, members)


@cache
def _constructor(facet: type[Facet]) -> Any:
    @intrinsic
    def construct(_: Any, at: Any, index: Any) -> Any:
        kind = (SeriesType if issubclass(facet, Series) else FacetType)(facet, at)
        return kind(at, types.intp), lambda _, b, sig, args: cgutils.make_anonymous_struct(b, args)

    return construct


IMPLEMENTATIONS[Facet] = _constructor


@infer_getattr
class _Attributes(AttributeTemplate):
    key = FacetType

    def generic_resolve(self, kind: FacetType, name: str) -> Any:
        if name in Facet.__slots__:
            return kind.at if name == "_at" else types.intp
        known = properties(kind.facet)
        if name not in known:
            raise TypingError(no_such_field(kind.facet, name))
        return kind.translate(known[name].fget).signature.return_type


@lower_getattr_generic(FacetType)
def _get_attribute(context: Any, builder: Any, kind: FacetType, value: Any, name: str) -> Any:
    if name in Facet.__slots__:
        return builder.extract_value(value, Facet.__slots__.index(name))
    return emit_call(context, builder, kind.translate(properties(kind.facet)[name].fget), [value])


@infer_global(len)
class _Length(AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        return signature(types.intp, *args) if isinstance(args[0], SeriesType) else None


@lower_builtin(len, SeriesType)
def _length(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return emit_call(context, builder, sig.args[0].length, args)


@infer_global(bool)
class _Truth(AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        return signature(types.boolean, *args) if isinstance(args[0], SeriesType) else None


@lower_builtin(bool, SeriesType)
def _truth(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return cgutils.is_not_null(builder, _length(context, builder, sig, args))


@infer_global(operator.contains)
class _Contains(AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        series, value = args
        if isinstance(series, SeriesType):
            return series.translate(holds, types.unliteral(value)).signature
        return None


@lower_builtin(operator.contains, SeriesType, types.Any)
def _contains(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return emit_call(context, builder, sig.args[0].translate(holds, sig.args[1]), args)


@infer_global(operator.getitem)
class _GetItem(AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        series, index = args
        if isinstance(series, SeriesType) and isinstance(index, types.Integer):
            return signature(series.item.signature.return_type, series, types.intp)
        if isinstance(series, SeriesType) and isinstance(index, types.SliceType):
            return series.translate(sliced, types.unliteral(index)).signature
        return None


@lower_builtin(operator.getitem, SeriesType, types.SliceType)
def _get_slice(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return emit_call(context, builder, sig.args[0].translate(sliced, sig.args[1]), args)


@lower_builtin(operator.getitem, SeriesType, types.intp)
def _get_item(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    series, index = args
    check = Program.current.helper(checked_position).translate((types.intp, types.intp))
    length = emit_call(context, builder, sig.args[0].length, [series])
    position = emit_call(context, builder, check, [index, length])
    return emit_call(context, builder, sig.args[0].item, [series, position])


@lower_builtin("getiter", SeriesType)
def _begin(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    cursor = context.make_helper(builder, sig.return_type)
    cursor.series = args[0]
    cursor.next = cgutils.alloca_once_value(builder, cgutils.intp_t(0))
    return cursor._getvalue()


@lower_builtin("iternext", _Cursor)
@iternext_impl(RefType.UNTRACKED)
def _advance(context: Any, builder: Any, sig: Any, args: Any, result: Any) -> None:
    series = sig.args[0].series
    cursor = context.make_helper(builder, sig.args[0], args[0])
    position = builder.load(cursor.next)
    length = emit_call(context, builder, series.length, [cursor.series])
    more = builder.icmp_signed("<", position, length)
    result.set_valid(more)
    with builder.if_then(more):
        result.yield_(emit_call(context, builder, series.item, [cursor.series, position]))
        builder.store(cgutils.increment_index(builder, position), cursor.next)
