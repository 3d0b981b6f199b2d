"""What a Miss Magix player can see: all but the order of the stack and this round's choices."""

from typing import TYPE_CHECKING, Any

from simlab import kit
from simlab.compiler.portable import discreet

if TYPE_CHECKING:
    from simlab.games.miss_magix.rules import MissMagix


@discreet
class Rules:
    """The rule options, and the odds that follow from them."""

    __slots__ = ("_game",)

    def __init__(self, game: "MissMagix") -> None:
        self._game = game

    def __getattr__(self, name: str) -> Any:
        return getattr(self._game.rules, name)

    @property
    def chance_against(self) -> tuple[float, ...]:
        """My chance to win a colour against 0, 1, 2 or 3 rivals."""
        return self._game.chances_against


class View(kit.View):
    __slots__ = ()
    _game: "MissMagix"

    @property
    def prize(self) -> tuple[int, ...]:
        """Cards that the winner of each colour would take."""
        return tuple([min(pile, 1) if self.rules.prize_is_one else pile for pile in self.display])

    @property
    def lead(self) -> int:
        """My score less the best rival's."""
        return self.score - max(rival.score for rival in self.rivals)

    @property
    def rivals_allowed(self) -> tuple[int, ...]:
        """How many rivals may choose each colour."""
        colours = range(len(self.display))
        return tuple([sum(not rival.banned[c] for rival in self.rivals) for c in colours])

    @property
    def round(self) -> int:
        """This round, from 1."""
        return len(self.history) + 1

    @property
    def rules(self) -> Rules:
        """The rule options in force."""
        return Rules(self._game)
