"""The `tune` key: which of the hero's parameters to search, and within what ranges."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from simlab.inputs import values
from simlab.inputs.models import TYPED_NUMBER, Model, Reads, choice, whole_number
from simlab.inputs.names import known_keys, quote
from simlab.inputs.problems import Invalid, Keys, Problems, invalid, under
from simlab.scenario.axes import put, split_path
from simlab.scenario.library import Library
from simlab.scenario.players import read_choice
from simlab.scenario.settings import MOST_GAMES

_BOUND = {"anyOf": [{"type": "number"}, TYPED_NUMBER]}
_BOUNDS = {
    "type": "object",
    "properties": {"from": _BOUND, "to": _BOUND},
    "required": ["from", "to"],
    "additionalProperties": False,
}


def _mapping(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict) or not value:
        raise invalid("expected ranges such as `hero.power: {from: 0, to: 4}`.")
    return value


class Tune(Model):
    parameters: Annotated[
        dict[str, Any], Reads(_mapping, {"type": "object", "additionalProperties": _BOUNDS})
    ] = Field(description="The range of each parameter to search, by its path from `hero`.")
    goal: Annotated[str, choice("worst", "mean")] = Field(
        default="worst",
        description="Over the cells, raise the worst or the mean ratio of win share to fair share.",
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
    keys: Keys  # below hero
    least: float
    most: float
    start: float  # the hero's own value
    is_whole: bool


def read_ranges(tune: Tune, hero: Any, library: Library) -> list[Range]:
    """Raises `Invalid`, with keys below `tune`."""
    problems = Problems()
    ranges = [
        problems.attempt(under, "parameters", under, path, _range, path, bounds, hero, library)
        for path, bounds in tune.parameters.items()
    ]
    problems.check()
    return list(filter(None, ranges))


def _range(path: str, bounds: Any, hero: Any, library: Library) -> Range:
    top, *keys = split_path(path)
    if top != "hero" or not keys:
        raise invalid("only the hero's parameters can be tuned, by paths that start with `hero.`.")
    if not isinstance(bounds, dict) or len(ends := known_keys(bounds, ("from", "to"))) < 2:
        raise invalid(f"expected a range such as {{from: 0, to: 4}}, not {quote(bounds)}.")

    def at(end: str) -> Any:
        under(end, values.number, ends[end])
        try:
            return read_choice(put(hero, tuple(keys), ends[end]), library).value_at(tuple(keys))
        except Invalid as error:
            raise invalid(error.problems[0].message) from None

    start: Any = read_choice(hero, library).value_at(tuple(keys))
    least, most = (start, start) if isinstance(start, bool) else (at("from"), at("to"))
    if type(least) not in (int, float):
        raise invalid("is not a number, so it cannot be tuned. Sweep it instead.")
    if least >= most:
        raise invalid("`from` must be less than `to`.")
    return Range(path, tuple(keys), least, most, start, isinstance(least, int))
