"""Pydantic models whose fields are read by the readers of `values`."""

from functools import cache
from typing import Any, ClassVar, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from simlab.inputs import values
from simlab.inputs.names import known_keys, one_of
from simlab.inputs.problems import Invalid, Problem, Problems, under

# How a number may be typed, for editors: 1e6, 1_000_000, 1,000,000, 1M, 0,5, 20%.
TYPED_NUMBER = {"type": "string", "pattern": r"^[+-]?[0-9.][0-9_,.' eE+-]*[A-Za-z%]*$"}


class Reads(BeforeValidator):
    """In a field's annotation: its reader, and what that accepts in JSON Schema."""

    schema: dict[str, Any]

    def __init__(self, read: Any, schema: dict[str, Any]) -> None:
        super().__init__(read)
        object.__setattr__(self, "schema", schema)

    def __get_pydantic_json_schema__(self, core_schema: Any, handler: Any) -> dict[str, Any]:
        return dict(self.schema)


def whole_number(least: int, most: int) -> Reads:
    schema = {"anyOf": [{"type": "integer", "minimum": least, "maximum": most}, TYPED_NUMBER]}
    return Reads(lambda value: values.whole(value, least, most), schema)


def real_number(least: float, most: float) -> Reads:
    schema = {"anyOf": [{"type": "number", "minimum": least, "maximum": most}, TYPED_NUMBER]}
    return Reads(lambda value: values.real(value, least, most), schema)


def choice(*names: str) -> Reads:
    return Reads(lambda value: one_of(values.single(value), names), {"enum": list(names)})


def counts(names: tuple[str, ...], most: int) -> Reads:
    count, size = {"type": "integer", "minimum": 0, "maximum": most}, len(names)
    forms = [
        {"type": "array", "items": count, "minItems": size, "maxItems": size},
        {
            "type": "object",
            "properties": dict.fromkeys(names, count),
            "additionalProperties": False,
        },
        {"type": "string", "pattern": f"^[0-9]+(:[0-9]+){{{size - 1}}}$"},
    ]
    return Reads(values.Counts(names, most), {"anyOf": forms})


def several(reads: Reads) -> Reads:
    """A list, which may also be typed as `3:2:1`."""
    read: Any = reads.func

    def read_all(value: Any) -> tuple[Any, ...]:
        items = value.split(":") if isinstance(value, str) else value
        items = items if isinstance(items, list | tuple) else [items]
        return tuple(under(str(number), read, item) for number, item in enumerate(items, 1))

    return Reads(read_all, {"type": ["array", "string"], "items": reads.schema})


def optional(reads: Reads) -> Reads:
    read: Any = reads.func
    return Reads(lambda value: None if value is None else read(value), reads.schema)


FLAG = Reads(values.flag, {"enum": [True, False, "yes", "no", "on", "off"]})
TEXT = Reads(values.text, {"type": ["string", "number", "boolean"]})


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    KEY: ClassVar[str] = "key"  # what messages call its fields

    @classmethod
    def read(cls, value: Any) -> Self:
        """Raises `Invalid` with every problem."""
        problems = Problems()
        given = known_keys(value, cls.model_fields, cls.KEY, problems)
        try:
            model = cls.model_validate(given)
        except ValidationError as error:
            raise Invalid(problems + _problems_of(error)) from None
        problems.check()
        return model


def _problems_of(error: ValidationError) -> list[Problem]:
    problems = []
    for detail in error.errors():
        keys = tuple(str(key + 1) if isinstance(key, int) else key for key in detail["loc"])
        cause = detail.get("ctx", {}).get("error")
        if isinstance(cause, Invalid):
            problems += [Problem(keys + inner.keys, inner.message) for inner in cause.problems]
        else:
            message = "is missing" if detail["type"] == "missing" else cause or detail["msg"]
            problems.append(Problem(keys, f"{message}."))
    return problems


class RuleOptions(Model):
    """The base of each game's `Rules`."""

    KEY: ClassVar[str] = "rule option"
    ASSUMED: ClassVar[tuple[str, ...]] = ()  # the options whose default has no source
    NAMED_BY: ClassVar[dict[str, str]] = {}  # the game's attribute that names an option's numbers

    def __setattr__(self, name: str, value: Any) -> None:
        raise TypeError(f"the rule option {name} cannot change in play; copy it into a field")

    def shown(self, option: str) -> int | bool | str:
        """The option's value as tables and reports give it: a die is 3:2:1."""
        value = getattr(self, option)
        return ":".join(map(str, value)) if isinstance(value, tuple) else value

    @classmethod
    @cache
    def counted(cls) -> dict[str, values.Counts]:
        """The options that hold a number for each of several names."""
        return {
            option: reads.func
            for option, field in cls.model_fields.items()
            for reads in field.metadata
            if isinstance(reads, Reads) and isinstance(reads.func, values.Counts)
        }
