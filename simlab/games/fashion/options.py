"""The rule options of Fashion."""

from typing import Annotated, ClassVar, Self

from pydantic import Field, model_validator

from simlab.games.colours import NO_COLOUR as NO_COLOUR
from simlab.inputs.models import RuleOptions, choice, counts, whole_number
from simlab.inputs.problems import invalid

COLOUR_NAMES = ("yellow", "green", "red", "blue", "pink")
ROW = 5
MOST_CARDS = 120
MOST_MONTHS = 24
MOST_AWARD = 9


class Rules(RuleOptions):
    ASSUMED: ClassVar[tuple[str, ...]] = ("deck", "one_colour_month", "deadline")
    NAMED_BY: ClassVar[dict[str, str]] = {"deck": "colours"}

    deck: Annotated[tuple[int, int, int, int, int], counts(COLOUR_NAMES, MOST_CARDS)] = Field(
        default=(12, 12, 12, 12, 12),
        description="Yellow, green, red, blue and pink cards; "
        f"at least {ROW} for each month and at most {MOST_CARDS} in all.",
    )
    months: Annotated[int, whole_number(2, MOST_MONTHS)] = Field(
        default=12, description=f"Months, and cards in a hand; 2 to {MOST_MONTHS}."
    )
    points: Annotated[tuple[int, int], counts(("first", "second"), MOST_AWARD)] = Field(
        default=(2, 1),
        description=f"Points for a month's first and second colour, 0 to {MOST_AWARD} each.",
    )
    one_colour_month: Annotated[str, choice("first_only", "both")] = Field(
        default="first_only",
        description="first_only: a row of one colour has no second. both: it gains both awards.",
    )
    deadline: Annotated[str, choice("before_last_month", "own_turn")] = Field(
        default="before_last_month",
        description="When a lock is forced. before_last_month: before the last month's cards are "
        "turned up. own_turn: on the player's turn in the last month but one.",
    )

    @property
    def one_colour_gains_both(self) -> bool:
        """Whether a row of one colour gains both awards."""
        return self.one_colour_month == "both"

    @property
    def forced_on_own_turn(self) -> bool:
        """Whether the deadline is `own_turn`."""
        return self.deadline == "own_turn"

    @model_validator(mode="after")
    def _has_enough_cards(self) -> Self:
        if len(self.deck) > NO_COLOUR:
            raise invalid(f"can have at most {NO_COLOUR} colours.", "deck")
        cards, needed = sum(self.deck), ROW * self.months
        if cards > MOST_CARDS:
            raise invalid(f"must have at most {MOST_CARDS} cards, not {cards}.", "deck")
        if cards < needed:
            blamed = "deck" if "deck" in self.model_fields_set else "months"
            raise invalid(
                f"{self.months} months need {needed} cards; the deck has {cards}.", blamed
            )
        return self
