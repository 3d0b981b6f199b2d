"""What the engine is asked to play."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from simlab.kit.description import Description
from simlab.kit.strategy import Strategy

MOST_BUDGET = 10_000_000


@dataclass(frozen=True)
class Part:
    """How a player makes one of the game's decisions: a strategy, with its parameters."""

    name: str
    version: str  # the fingerprint of its code
    parameters: dict[str, float]  # all of them, in the function's order
    mistakes: float = 0.0
    hides_built_in: bool = False  # it is the user's, so its name says nothing of how it plays
    summary: str = field(default="", compare=False)  # from its docstring
    # Stored results keep the fields above, which is enough for tables and reports.
    strategy: Strategy | None = field(default=None, compare=False, repr=False)

    @property
    def runnable(self) -> Strategy:
        assert self.strategy is not None, "a stored player cannot be played"
        return self.strategy


@dataclass(frozen=True)
class Player:
    label: str
    parts: tuple[Part, ...]  # one for each decision
    budget: int = 0  # play-outs for each turn, if it searches; the parts then play them out

    @cached_property
    def identity(self) -> str:
        """All that its play depends on."""
        return repr([(p.version, p.parameters, p.mistakes) for p in self.parts] + [self.budget])


@dataclass(frozen=True)
class Match:
    """One line-up under one set of rules. Its games are numbered by deal and rotation."""

    game: Description
    rules: Any
    lineup: tuple[Player, ...]
    roles: tuple[int, ...]  # players of one role are counted together
    seed: int
    rotate: bool = True
    follows_race: bool = False
    compiled: bool = True
    worked_out: str = ""  # a hash of what the user's game works out before play
    # Of the results that it was read from, if it was.
    stored_format: int | None = field(default=None, compare=False)

    @property
    def players(self) -> int:
        return len(self.lineup)

    @property
    def rotations(self) -> int:
        return self.players if self.rotate else 1

    def player_at(self, seat: int, rotation: int) -> int:
        """The place in the line-up of whoever sits there."""
        return (seat - rotation) % self.players
