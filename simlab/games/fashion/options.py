"""The rule options of Fashion."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class Rules(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    deck: tuple[int, int, int, int, int] = (12, 12, 12, 12, 12)
    months: int = 12
    points: tuple[int, int] = (2, 1)
    one_colour_month: Literal["first_only", "both"] = "first_only"
    deadline: Literal["before_last_month", "own_turn"] = "before_last_month"
