"""Pydantic models whose fields are read by the readers of `values`."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import ClassVar, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from simlab.inputs import values
from simlab.inputs.names import known_keys, one_of
from simlab.inputs.problems import Invalid, Problem, Problems, under

Schema = dict[str, object]  # in JSON Schema

# How a number may be typed, for editors: 1e6, 1_000_000, 1,000,000, 1M, 0,5, 20%.
TYPED_NUMBER = {"type": "string", "pattern": r"^[+-]?[0-9.][0-9_,.' eE+-]*[A-Za-z%]*$"}
NUMBER_SCHEMA = {"anyOf": [{"type": "number"}, TYPED_NUMBER]}


def mapping_schema(properties: Mapping[str, object], *required: str) -> Schema:
    """The schema of a mapping that may have only these keys."""
    schema: Schema = {"type": "object", "properties": properties, "additionalProperties": False}
    return schema | {"required": list(required)} if required else schema


class Reads(BeforeValidator):
    """Annotates a field with the function that reads it, and the JSON Schema of what that takes."""

    func: Callable[[object], object]
    schema: Schema

    def __init__(self, read: Callable[[object], object], schema: Mapping[str, object]) -> None:
        super().__init__(read)
        object.__setattr__(self, "schema", dict(schema))

    def __get_pydantic_json_schema__(self, core_schema: object, handler: object) -> Schema:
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
        mapping_schema(dict.fromkeys(names, count)),
        {"type": "string", "pattern": f"^[0-9]+(:[0-9]+){{{size - 1}}}$"},
    ]
    return Reads(values.Counts(names, most), {"anyOf": forms})


def several(reads: Reads) -> Reads:
    """A list, which may also be typed as `3:2:1`."""

    def read_all(value: object) -> tuple[object, ...]:
        given = value.split(":") if isinstance(value, str) else value
        items = given if isinstance(given, list | tuple) else [given]
        return tuple(under(str(number), reads.func, item) for number, item in enumerate(items, 1))

    return Reads(read_all, {"type": ["array", "string"], "items": reads.schema})


def optional(reads: Reads) -> Reads:
    return Reads(lambda value: None if value is None else reads.func(value), reads.schema)


FLAG = Reads(values.flag, {"enum": [True, False, "yes", "no", "on", "off"]})
TEXT = Reads(values.text, {"type": ["string", "number", "boolean"]})


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    KEY: ClassVar[str] = "key"  # what messages call its fields

    @classmethod
    def read(cls, value: object) -> Self:
        """The model for a mapping as it was typed. Raises `Invalid` with every problem."""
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
            problems += [inner.under(*keys) for inner in cause.problems]
        else:
            message = "is missing" if detail["type"] == "missing" else cause or detail["msg"]
            problems.append(Problem(keys, f"{message}."))
    return problems


class RuleOptions(Model):
    """The base of each game's `Rules`."""

    KEY: ClassVar[str] = "rule option"
    ASSUMED: ClassVar[tuple[str, ...]] = ()  # the options whose default has no source
    NAMED_BY: ClassVar[dict[str, str]] = {}  # the game's attribute that names an option's numbers

    def __setattr__(self, name: str, value: object) -> None:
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


def changed_options(rules: RuleOptions) -> list[str]:
    """The options that are not at their defaults."""
    fields = type(rules).model_fields
    return [name for name, field in fields.items() if getattr(rules, name) != field.default]
