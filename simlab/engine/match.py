"""What the engine is asked to play: a `Match` of `Player`s, each made of `Part`s."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations, product
from typing import Any

import numpy as np

from simlab.inputs.models import RuleOptions
from simlab.kit.declaration_checks import Misdeclared
from simlab.kit.description import Description, misdeclared
from simlab.kit.setting import setting_of
from simlab.kit.strategy import Strategy
from simlab.kit.teams import Teams

MOST_BUDGET = 10_000_000


@dataclass(frozen=True)
class Part:
    """How a player makes one of the game's decisions: a strategy, with its parameters."""

    name: str
    version: str  # the fingerprint of its code
    parameters: dict[str, Any]  # all of them, in the function's order; a card by its name
    mistakes: float = 0.0
    hides_built_in: bool = False  # the user's strategy has a built-in one's name
    summary: str = field(default="", compare=False)  # from its docstring
    # Stored results keep all but this, which is enough for tables and reports.
    strategy: Strategy | None = field(default=None, compare=False, repr=False)
    # The names of the options that it never takes. An expert practises even if that is `()`.
    never: tuple[str, ...] | None = None

    @property
    def runnable(self) -> Strategy:
        assert self.strategy is not None, "a stored player cannot be played"
        return self.strategy


@dataclass(frozen=True)
class Player:
    label: str
    parts: tuple[Part, ...]  # one for each decision
    budget: int = 0  # play-outs for each decision, if it searches; the parts then play them out

    @cached_property
    def identity(self) -> str:
        """A text that covers all that the player's moves depend on."""
        facts = repr([(p.version, p.parameters, p.mistakes) for p in self.parts] + [self.budget])
        return facts + repr([part.never for part in self.parts]) if self.has_never else facts

    @property
    def has_never(self) -> bool:
        return any(part.never is not None for part in self.parts)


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
    # Set only for a match that was read from stored results.
    stored_format: int | None = field(default=None, compare=False)
    stored_teams: Teams | None = field(default=None, compare=False)

    @property
    def players(self) -> int:
        return len(self.lineup)

    @cached_property
    def sides(self) -> Teams:
        """The seats that win together. A seat that plays alone is a side too."""
        if self.stored_teams is None:
            return sides_of(self.game, self.rules, self.players)
        return self.stored_teams or tuple((seat,) for seat in range(self.players))

    @property
    def is_scored(self) -> bool:
        """Whether its players are judged by their scores, and not by their wins."""
        return self.game.objective == "score" or (self.players, self.game.objective) == (1, "win")

    @property
    def has_teams(self) -> bool:
        return len(self.sides) < self.players

    @property
    def has_searchers(self) -> bool:
        return any(player.budget for player in self.lineup)

    @cached_property
    def seatings(self) -> tuple[tuple[int, ...], ...]:
        """For each rotation and seat, the place in the line-up of whoever sits there."""
        sides, seats = self.sides, range(self.players)
        if not self.rotate or len(sides) == 1 or not self.has_teams:
            turns = seats if self.rotate else [0]
            return tuple(tuple((seat - turn) % self.players for seat in seats) for turn in turns)
        # Teams change places as a whole. Partners who differ then change places with each other.
        seatings = []
        for inner, outer in product(range(len(sides[0]) if self.mixes_partners else 1), sides):
            turn, seating = sides.index(outer), dict[int, int]()
            for number, side in enumerate(sides):
                team = sides[number - turn]
                seating |= {seat: team[(at - inner) % len(team)] for at, seat in enumerate(side)}
            seatings.append(tuple(seating[seat] for seat in seats))
        return tuple(seatings)

    @property
    def mixes_partners(self) -> bool:
        players = list(zip(self.roles, self.lineup, strict=True))
        return any(players[seat] != players[side[0]] for side in self.sides for seat in side)

    @property
    def rotations(self) -> int:
        return len(self.seatings)

    def player_at(self, seat: int, rotation: int) -> int:
        return self.seatings[rotation][seat]

    @cached_property
    def roles_by_seat(self) -> np.ndarray:
        """The role in each seat, for each rotation."""
        return np.array(self.roles)[np.array(self.seatings)]

    @cached_property
    def counts_share(self) -> np.ndarray:
        """By rotation and seat: whether the seat is the first of its role in its side."""
        roles, counts = self.roles_by_seat, np.ones(self.roles_by_seat.shape, bool)
        for side in self.sides:
            for first, second in combinations(side, 2):
                counts[:, second] &= roles[:, first] != roles[:, second]
        return counts

    def with_side(self, number: int, player: Player) -> "Match":
        """A copy with this player in all the seats of one side."""
        lineup = (player if s in self.sides[number] else p for s, p in enumerate(self.lineup))
        return replace(self, lineup=tuple(lineup))

    def with_hero(self, hero: Player) -> "Match":
        """A copy with this player wherever the first role sits."""
        lineup = (p if role else hero for role, p in zip(self.roles, self.lineup, strict=True))
        return replace(self, lineup=tuple(lineup))


def sides_of(game: Description, rules: RuleOptions, players: int) -> Teams:
    teams: Teams = ()
    if game.objective == "together" or hasattr(game.code, "teams"):
        try:
            teams = setting_of(game.played, rules, players).teams
        except Misdeclared as error:
            raise misdeclared(game.code, error) from None
    return teams or tuple((seat,) for seat in range(players))
