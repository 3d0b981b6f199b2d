"""The `tune` key: which of the hero's parameters or of the rule options to search, and for what."""

from dataclasses import dataclass
from typing import Annotated, TypeGuard, cast

from pydantic import Field

from simlab.inputs import values
from simlab.inputs.models import (
    NUMBER_SCHEMA,
    TEXT,
    Model,
    Reads,
    mapping_schema,
    real_number,
    whole_number,
)
from simlab.inputs.names import known_keys, one_of, quote
from simlab.inputs.problems import Invalid, Keys, Problems, invalid, under
from simlab.plan import AxisValue
from simlab.scenario.library import Library
from simlab.scenario.paths import put, put_rule, split_path
from simlab.scenario.section_reader import SectionReader, value_at
from simlab.scenario.settings import MOST_GAMES

_BOUNDS = mapping_schema({"from": NUMBER_SCHEMA, "to": NUMBER_SCHEMA}, "from", "to")


def _mapping(value: object) -> dict[str, object]:
    if not isinstance(value, dict) or not value:
        raise invalid("expected ranges such as `hero.power: {from: 0, to: 4}`.")
    return value


class Goal(Model):
    measure: Annotated[str, TEXT] = Field(description="object that `results.compare` takes.")
    target: Annotated[float, real_number(-1e300, 1e300)] = Field(description="Its wanted value.")


def _goal(value: object) -> str | Goal:
    return Goal.read(value) if isinstance(value, dict) else one_of(value, ("worst", "mean"))


_GOAL = {
    "anyOf": [
        {"enum": ["worst", "mean"]},
        {
            "type": "object",
            "required": ["measure", "target"],
            "properties": {"measure": TEXT.schema},
        },
    ]
}


class Tune(Model):
    parameters: Annotated[
        dict[str, object], Reads(_mapping, {"type": "object", "additionalProperties": _BOUNDS})
    ] = Field(
        description="The range of each parameter to search, by its path from `hero` or `rules`."
    )
    goal: Annotated[str | Goal, Reads(_goal, _GOAL)] = Field(
        default="worst",
        description="For a hero: raise the `worst` or the `mean` over the cells. "
        "For rule options: {measure: win_share, target: 0.5}.",
    )
    generations: Annotated[int, whole_number(1, 10_000)] = Field(
        default=30, description="Rounds of the search. Each plays new deals."
    )
    population: Annotated[int | None, whole_number(4, 1000)] = Field(
        default=None, description="Candidates in a generation. By default it suits the parameters."
    )
    final_games: Annotated[int | None, whole_number(1, MOST_GAMES)] = Field(
        default=None,
        description="Fresh games for each cell, to measure the winner. By default 10 × `games`.",
    )


@dataclass(frozen=True)
class Range:
    path: str
    keys: Keys  # below hero or rules
    least: float
    most: float
    start: float  # the scenario's own value
    is_whole: bool


def read_ranges(tune: Tune, data: dict[str, object], library: Library) -> list[Range]:
    """Raises `Invalid`, with keys below `tune`."""
    problems = Problems()
    ranges = [
        problems.attempt(under, "parameters", under, path, _range, path, bounds, data, library)
        for path, bounds in tune.parameters.items()
    ]
    problems.check()
    _check_goal(tune)
    return list(filter(None, ranges))


def _check_goal(tune: Tune) -> None:
    tops = {split_path(path)[0] for path in tune.parameters}
    if len(tops) > 1:
        raise invalid("search the hero or the rules, but not both at once.", "parameters")
    if tops == {"hero"} and isinstance(tune.goal, Goal):
        raise invalid("a target is for rule options. A hero's goal is `worst` or `mean`.", "goal")
    if tops == {"rules"} and not isinstance(tune.goal, Goal):
        raise invalid("rule options need one such as `{measure: win_share, target: 0.5}`.", "goal")
    for key in tune.model_fields_set & {"generations", "population"} if tops == {"rules"} else ():
        raise invalid("is only for a hero's parameters. Leave it out.", key)


def _is_number(value: object) -> TypeGuard[float]:
    return type(value) in (int, float)


def _range(path: str, bounds: object, data: dict[str, object], library: Library) -> Range:
    top, keys = split_path(path)[0], split_path(path)[1:]
    if top not in ("hero", "rules") or not keys:
        raise invalid("only paths that start with `hero.` or `rules.` can be tuned.")
    if top == "hero" and data.get("hero") is None:
        raise invalid("needs a `hero` outside `sweep`, to start from.")
    if not isinstance(bounds, dict) or len(ends := known_keys(bounds, ("from", "to"))) < 2:
        raise invalid(f"expected a range such as {{from: 0, to: 4}}, not {quote(bounds)}.")
    reader = SectionReader(library)

    def value_in(section: object) -> AxisValue:
        return value_at(reader.read(top, section), keys, ())

    def at(end: str) -> AxisValue:
        under(end, values.number, ends[end])
        try:
            if top == "rules":
                return value_in(put_rule(data.get(top), keys, ends[end], library.game.rules))
            return value_in(put(data[top], keys, ends[end]))
        except Invalid as error:
            raise invalid(error.problems[0].message) from None

    start = value_in(data.get(top))
    least, most = (None, None) if isinstance(start, bool) else (at("from"), at("to"))
    if not (_is_number(least) and _is_number(most)):
        raise invalid("is not a number, so it cannot be tuned. Sweep it instead.")
    if least >= most:
        raise invalid("`from` must be less than `to`.")
    return Range(path, keys, least, most, cast(float, start), isinstance(least, int))
