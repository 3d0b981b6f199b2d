"""The settings of a cell that hold a single value."""

from typing import Annotated

from pydantic import Field

from simlab.inputs import values
from simlab.inputs.models import (
    FLAG,
    TEXT,
    TYPED_NUMBER,
    Model,
    Reads,
    mapping_schema,
    optional,
    real_number,
    whole_number,
)

MOST_GAMES = 10**12
MOST_RECORDED_ROWS = 20_000_000
DEFAULT_SEED = 1
DEFAULT_GAMES = 100_000
DEFAULT_CEILING = 100_000_000


_RECORDED = whole_number(0, MOST_GAMES)


class Record(Model):
    games: Annotated[int, _RECORDED]
    decisions: Annotated[bool, FLAG] = False
    reversals: Annotated[bool, FLAG] = False


def _read_record(value: object) -> Record:
    if isinstance(value, dict):
        return Record.read(value)
    return Record(games=values.whole(value, 0, MOST_GAMES))


_IN_FULL = mapping_schema(
    {"games": _RECORDED.schema, "decisions": FLAG.schema, "reversals": FLAG.schema}, "games"
)
_AS_NUMBER = {"type": "integer", "minimum": 0, "maximum": MOST_GAMES}
_RECORD = Reads(_read_record, {"anyOf": [_AS_NUMBER, TYPED_NUMBER, _IN_FULL], "default": 0})


class Settings(Model):
    players: Annotated[int | None, whole_number(-(2**53), 2**53)] = Field(
        default=None, description="Players at the table. A line-up needs none."
    )
    games: Annotated[int | None, whole_number(1, MOST_GAMES)] = Field(
        default=None,
        description="Games for each cell, rounded up to whole seat rotations. "
        f"By default {DEFAULT_GAMES:,}, or a ceiling of {DEFAULT_CEILING:,} with `precision`.",
    )
    seed: Annotated[int, whole_number(0, 2**63 - 1)] = Field(
        default=DEFAULT_SEED, description="Cells with the same seed play the same deals."
    )
    rotate_seats: Annotated[bool, FLAG] = Field(
        default=True, description="Play each deal once from every seat."
    )
    precision: Annotated[float | None, optional(real_number(1e-6, 0.5))] = Field(
        default=None,
        description="Stop a cell when the half-widths of its intervals are this small.",
    )
    record: Annotated[Record, _RECORD] = Field(
        default_factory=lambda: Record(games=0),
        description="Keep a row for each seat of this many games of each cell. "
        "{games: 1000, decisions: true} keeps one for each decision too. In Fashion, "
        "`reversals: true` plays each chance to lock out both ways.",
    )
    exact: Annotated[bool, FLAG] = Field(
        default=False, description="Add exact win shares, and the best reply's."
    )
    balance: Annotated[bool, FLAG] = Field(
        default=False,
        description="Measure margins, lead changes, comebacks and skill against luck.",
    )
    worth: Annotated[str | None, optional(TEXT)] = Field(
        default=None,
        description="A decision. The hero plays the same deals without each of its options.",
    )

    @property
    def games_wanted(self) -> int:
        return self.games or (DEFAULT_CEILING if self.precision else DEFAULT_GAMES)


SETTING_KEYS = frozenset(Settings.model_fields)


def settings_in(data: dict[str, object]) -> dict[str, object]:
    return {key: value for key, value in data.items() if key in SETTING_KEYS}
