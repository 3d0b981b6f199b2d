"""The rule options of Miss Magix."""

from typing import Annotated, ClassVar, Self

from pydantic import Field, model_validator

from simlab.games.colours import NO_COLOUR as NO_COLOUR
from simlab.inputs.models import FLAG, RuleOptions, choice, counts, whole_number
from simlab.inputs.problems import invalid

COLOUR_NAMES = ("orange", "pink", "turquoise")
COLOURS = len(COLOUR_NAMES)
MOST_CARDS = 120
MOST_ON_DISPLAY = 12
MOST_ROUNDS = 10_000
FACE_NAMES = ("star", "logo", "heart")
MOST_FACES = 20


class Rules(RuleOptions):
    ASSUMED: ClassVar[tuple[str, ...]] = ("deck", "die", "ending", "empty_duels")
    NAMED_BY: ClassVar[dict[str, str]] = {"deck": "colours"}

    deck: Annotated[tuple[int, int, int], counts(COLOUR_NAMES, MOST_CARDS)] = Field(
        default=(8, 8, 8),
        description=f"Orange, pink and turquoise cards; 1 to {MOST_CARDS} in all.",
    )
    display: Annotated[int, whole_number(1, MOST_ON_DISPLAY)] = Field(
        default=4, description=f"Cards on display, 1 to {MOST_ON_DISPLAY}."
    )
    die: Annotated[tuple[int, int, int], counts(FACE_NAMES, MOST_FACES)] = Field(
        default=(3, 2, 1),
        description=f"Faces with a star, logo and heart; at most {MOST_FACES}, not all stars.",
    )
    prize: Annotated[str, choice("all", "one")] = Field(
        default="all", description="The winner takes all cards of the colour, or one."
    )
    ending: Annotated[str, choice("last_draw", "short_refill", "empty_display")] = Field(
        default="last_draw",
        description="last_draw: after the round in which the last card was turned up. "
        "short_refill: when the display cannot be filled. "
        "empty_display: when stack and display are empty.",
    )
    empty_duels: Annotated[bool, FLAG] = Field(
        default=False, description="Players on the same absent colour duel too, and risk a heart."
    )
    max_rounds: Annotated[int, whole_number(1, MOST_ROUNDS)] = Field(
        default=200,
        description="A game this long is scored as it stands and counted as capped; "
        f"1 to {MOST_ROUNDS:,}. Not a printed rule.",
    )

    @property
    def prize_is_one(self) -> bool:
        """Whether a winner takes a single card."""
        return self.prize == "one"

    @property
    def ends_on_last_draw(self) -> bool:
        """Whether the round in which the stack runs out is the last."""
        return self.ending == "last_draw"

    @property
    def cards_needed(self) -> int:
        """The fewest cards, in stack and display together, with which a round is played."""
        return self.display if self.ending == "short_refill" else 1

    @model_validator(mode="after")
    def _is_playable(self) -> Self:
        if len(self.deck) > NO_COLOUR:
            raise invalid(f"can have at most {NO_COLOUR} colours.", "deck")
        if not 1 <= sum(self.deck) <= MOST_CARDS:
            raise invalid(f"must have 1 to {MOST_CARDS} cards, not {sum(self.deck)}.", "deck")
        if not 1 <= sum(self.die) <= MOST_FACES:
            raise invalid(f"must have 1 to {MOST_FACES} faces, not {sum(self.die)}.", "die")
        if self.die[0] == sum(self.die):
            raise invalid("has only stars, so a duel would never end.", "die")
        return self
