"""Makes a game's `class Rules` into a model that reads its options as people type them."""

import typing
from functools import lru_cache
from typing import Annotated, Any, Literal

import pydantic

from simlab.errors import GameError
from simlab.inputs import models
from simlab.inputs.models import Reads, RuleOptions

_LARGEST = 2**63 - 1


@lru_cache(maxsize=256)
def rules_of(game: type) -> type[RuleOptions]:
    """A house rule has its parent's options, whether or not its `Rules` inherit them."""
    own = vars(game).get("Rules")
    parents = [rules_of(base) for base in game.__bases__ if hasattr(base, "Rules")] or [RuleOptions]
    if own is None and len(parents) == 1:
        return parents[0]
    if (
        isinstance(own, type)
        and issubclass(own, RuleOptions)
        and parents == [rules_of(game.__mro__[-2])]
    ):
        return own
    bases = tuple(
        p
        for p in dict.fromkeys(parents)
        if not any(q is not p and issubclass(q, p) for q in parents)
    )
    inherited = {name: field for base in bases for name, field in base.model_fields.items()}
    members = {
        name: member for name, member in vars(own or object).items() if not name.startswith("__")
    }
    types = {
        name: hint
        for name, hint in typing.get_type_hints(own or object, include_extras=True).items()
        if name in vars(own).get("__annotations__", members) or name in members
    }
    for name, member in members.items():
        if (
            name not in types
            and isinstance(member, int | float | str | tuple | list)
            and not name.isupper()
        ):
            known = inherited.get(name)
            types[name] = (
                Annotated[known.annotation, *known.metadata]
                if known and known.metadata
                else type(member)
            )
    annotations = {name: _readable(name, hint, members.get(name)) for name, hint in types.items()}
    members = {name: tuple(m) if isinstance(m, list) else m for name, m in members.items()}
    namespace = members | {"__annotations__": annotations, "__module__": game.__module__}
    try:
        model: Any = type("Rules", bases, namespace | {"__reduce__": _reducer(game)})
        model()
    except (pydantic.ValidationError, pydantic.PydanticUserError) as error:
        problem = str(error).splitlines()
        raise GameError(
            f"its Rules need types and valid defaults: {' '.join(problem[1:3] or problem)}"
        ) from None
    return model


def _reducer(game: type) -> Any:
    return lambda rules: (_rebuilt, (game, dict(rules)))


def _rebuilt(game: type, options: dict[str, Any]) -> RuleOptions:
    return rules_of(game).model_construct(**options)


def _readable(name: str, hint: Any, default: Any) -> Any:
    kind, *extras = typing.get_args(hint) if typing.get_origin(hint) is Annotated else (hint,)
    if (
        any(isinstance(extra, Reads) for extra in extras)
        or typing.get_origin(kind) is typing.ClassVar
    ):
        return hint
    origin, inner = typing.get_origin(kind) or kind, typing.get_args(kind)
    if origin in (tuple, list):
        given = getattr(default, "default", default)
        item = (
            inner[0] if inner else float if any(isinstance(x, float) for x in given or ()) else int
        )
        kind = kind if origin is tuple and inner else tuple[item, ...]  # type: ignore[valid-type]
        return Annotated[kind, *extras, models.several(_reader(name, item))]
    return Annotated[kind, *extras, _reader(name, kind)]


def _reader(name: str, kind: Any) -> Reads:
    if typing.get_origin(kind) is Literal:
        values = typing.get_args(kind)
        return (
            models.choice(*values) if isinstance(values[0], str) else _reader(name, type(values[0]))
        )
    readers = {bool: models.FLAG, str: models.TEXT, float: models.real_number(-1e300, 1e300)}
    readers[int] = models.whole_number(-_LARGEST, _LARGEST)
    if kind not in readers:
        raise GameError(
            f"the rule option {name} must be a number, a flag, a text or a tuple of numbers"
        )
    return readers[kind]
