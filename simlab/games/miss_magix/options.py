"""The rule options of Miss Magix."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class Rules(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    deck: tuple[int, int, int] = (8, 8, 8)
    display: int = 4
    die: tuple[int, int, int] = (3, 2, 1)
    prize: Literal["all", "one"] = "all"
    ending: Literal["last_draw", "short_refill", "empty_display"] = "last_draw"
    empty_duels: bool = False
    max_rounds: int = 200
