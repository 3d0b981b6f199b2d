"""Makes a game's `class Rules` into a model that reads its options as people type them."""

import copy
import inspect
import typing
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.fields import FieldInfo

from simlab.inputs import models
from simlab.inputs.models import Reads, RuleOptions
from simlab.inputs.problems import Invalid
from simlab.kit.declaration_checks import Misdeclared

if TYPE_CHECKING:
    from simlab.kit.game import Game

_LARGEST = 2**63 - 1
_READERS = {
    bool: models.FLAG,
    int: models.whole_number(-_LARGEST, _LARGEST),
    float: models.real_number(-1e300, 1e300),
    str: models.TEXT,
}
Options = dict[str, FieldInfo]


@lru_cache(maxsize=256)
def rules_of(game: type) -> type[RuleOptions]:
    """Makes the model of a game's options. A house rule always has its parent's too."""
    own = vars(game).get("Rules", object)
    if not isinstance(own, type):
        raise _wrong("Rules must be a class, as in `class Rules:` with `goal: int = 100` in it")
    parents = [rules_of(base) for base in game.__bases__ if hasattr(base, "Rules")]
    inherited = {name: f for parent in parents[::-1] for name, f in parent.model_fields.items()}
    if issubclass(own, RuleOptions) and not inherited:
        return own  # a built-in game's, which has its readers already
    renamed = _renamed(game, parents)
    if own is object and len(parents) == 1 and not renamed:
        return parents[0]
    options, others = _contents(own, inherited | renamed)
    bases = [own, *parents] if issubclass(own, BaseModel) else parents
    return _model(game, bases, renamed | options, others)


def _renamed(game: "type[Game]", parents: list[type[RuleOptions]]) -> Options:
    """Remakes options whose names a house rule changes, such as a deck by `colours`."""
    options = {}
    for parent in parents:
        for option, attribute in parent.NAMED_BY.items():
            names, counts = tuple(getattr(game, attribute)), parent.counted()[option]
            if names != counts.names:
                field = options[option] = copy.copy(parent.model_fields[option])
                field.annotation = tuple[int, ...]
                field.metadata = [models.counts(names, counts.most)]
                field.description = f"A number for each of {', '.join(names)}."
    return options


def _contents(own: type, inherited: Options) -> tuple[Options, dict[str, object]]:
    """The options that a `Rules` class declares, and its methods and constants."""
    if issubclass(own, BaseModel):
        fields, again = own.model_fields, inspect.get_annotations(own)
        names = [name for name in fields if name in again or name not in inherited]
        return {name: _option(name, copy.copy(fields[name]), inherited) for name in names}, {}
    try:
        hints = typing.get_type_hints(own, include_extras=True)
    except (NameError, TypeError) as error:
        raise _wrong(f"a type in its Rules cannot be read: {error}") from None
    members = {name: m for kind in own.__mro__[::-1] for name, m in vars(kind).items()}
    options, others = {}, {}
    for name in [name for name in hints | members if not name.startswith("__")]:
        if name not in members:
            raise _wrong(f"the rule option {name} needs a default, as in `{name}: int = 3`", name)
        if name in hints or not (name.isupper() or _is_method(members[name])):
            options[name] = _option(name, _field(hints.get(name), members[name]), inherited)
        else:
            others[name] = members[name]
    return options, others


def _is_method(member: object) -> bool:
    return hasattr(member, "__get__") or hasattr(member, "decorator_info")  # or a validator


def _field(hint: Any, given: object) -> FieldInfo:
    default = given.default if isinstance(given, FieldInfo) else given
    return FieldInfo.from_annotated_attribute(hint or type(default), given)


def _option(name: str, field: FieldInfo, inherited: Options) -> FieldInfo:
    """Makes an option. One that is declared again gets a new default, but keeps its limits."""
    if name not in inherited:
        return _readable(name, field)
    again = copy.copy(inherited[name])
    again.default, again.description = field.default, field.description or again.description
    again.metadata = [*field.metadata, *again.metadata]
    return again


def _readable(name: str, field: FieldInfo) -> FieldInfo:
    """Adds the reader for an option's type. A list becomes a tuple, so nothing can change it."""
    if name.startswith(("_", "model_")) or hasattr(RuleOptions, name):
        raise _wrong(f"a rule option cannot be called {name}", name)
    if any(isinstance(each, Reads) for each in field.metadata):
        return field
    kind: Any = field.annotation
    container, items = typing.get_origin(kind) or kind, typing.get_args(kind)
    if container in (tuple, list):
        default = field.default if isinstance(field.default, tuple | list) else ()
        kinds = {*items} - {...} or {type(each) for each in default} or {int}
        item: Any = float if kinds == {int, float} else kinds.pop() if len(kinds) == 1 else None
        field.annotation = kind if container is tuple and items else tuple[item, ...]
        reader = models.several(_reader(name, item))
    else:
        reader = _reader(name, kind)
    field.metadata = [*field.metadata, reader]
    return field


def _reader(name: str, kind: type) -> Reads:
    if typing.get_origin(kind) is Literal:
        values = typing.get_args(kind)
        kind = type(values[0])
        if kind is str:
            return models.choice(*values)
    if kind not in _READERS:
        raise _wrong(
            f"the rule option {name} must be a number, flag or text, or a list of them", name
        )
    return _READERS[kind]


def _model(
    game: type, bases: Sequence[type], options: Options, others: dict[str, object]
) -> type[RuleOptions]:
    bases = list(dict.fromkeys([*bases, RuleOptions]))
    bases = [base for base in bases if not any(base in each.__mro__[1:] for each in bases)]
    types = {name: ClassVar for name in others if name.isupper()} | {
        name: Annotated[field.annotation, *field.metadata] for name, field in options.items()
    }
    defaults = {name: Field(f.default, description=f.description) for name, f in options.items()}
    namespace = {
        "__annotations__": types,
        "__module__": game.__module__,
        # No module holds the model, so it travels as its game.
        "__reduce__": lambda rules: (_rebuilt, (game, dict(rules))),
        "model_config": ConfigDict(validate_default=True, frozen=True, extra="forbid"),
    }
    try:
        model: Any = type("Rules", tuple(bases), others | defaults | namespace)
        model.read({})
    except Invalid as error:
        keys, message = error.problems[0]
        which = f"the default of the rule option {keys[0]}" if keys else "its default Rules"
        raise _wrong(f"{which} cannot be used: {message}", *keys[:1]) from None
    except Exception as error:
        problem = str(error).partition("\n")[0]
        raise _wrong(f"its Rules raised {type(error).__name__}: {problem}") from None
    return model


def _rebuilt(game: type, options: dict[str, Any]) -> RuleOptions:
    return rules_of(game).model_construct(**options)


def _wrong(problem: str, *option: str) -> Misdeclared:
    return Misdeclared(problem, "Rules", *option)
