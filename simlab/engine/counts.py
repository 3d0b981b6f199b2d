"""A match's integer sums: one row for each counter that it uses, one column for each lane."""

import math
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from simlab.engine.block import LANES, PIECE_BITS, PIECES
from simlab.engine.match import Match
from simlab.inputs.models import RuleOptions
from simlab.kit.description import Description
from simlab.kit.setting import setting_of

Shape = tuple[int, ...]


class Amount(NamedTuple):
    """A number that every game reports, such as its rounds or a score."""

    name: str
    per_seat: bool = False
    may_be_large: bool = False

    @property
    def is_spread(self) -> bool:
        """Whether a histogram of this amount is kept."""
        return self.name in ("rounds", "role_score") or self.name.startswith("measure ")


RACE = (
    Amount("margin", False, True),
    *map(Amount, ("lead_changes", "comeback_share", "decided_round")),
    Amount("early_leads"),  # games in which somebody was behind before the last round
    Amount("half_time_leads"),  # and at half time
)
SEARCHES = Amount("searches"), Amount("searches_without_samples")


@lru_cache(maxsize=256)
def amounts_of(
    game: Description,
    players: int,
    follows_race: bool,
    stored_format: int | None = None,
    has_searchers: bool = False,
) -> tuple[Amount, ...]:
    measures = [Amount(f"measure {name}", each, True) for name, each in game.measures.items()]
    amounts = [Amount("rounds"), Amount("capped"), Amount("role_score", True, True), *measures]
    if stored_format in (1, 2):
        return (*amounts, *(RACE[:4] if follows_race else ()))
    if follows_race:
        amounts += RACE
    if game.objective == "score" and players > 1:
        amounts += [Amount(f"seat_score {seat}", False, True) for seat in range(players)]
    return (*amounts, *(SEARCHES if has_searchers else ()))


@dataclass(frozen=True, eq=False)
class Counters:
    """Names the rows of a match's counts: the driver's sums, the amounts, the game's counters."""

    players: int
    roles: int
    amounts: tuple[Amount, ...]
    own: tuple[tuple[str, Shape], ...]  # those called role_… have a row for each possible role

    @cached_property
    def of_the_driver(self) -> dict[str, Shape]:
        by_role = dict.fromkeys(
            ("role_share", "role_squares", "role_sole", "role_tied"), (self.roles,)
        )
        by_seat = dict.fromkeys(("seat_share", "seat_squares"), (self.players,))
        return {"deals": (), "tied_games": (), **by_role, **by_seat}

    @cached_property
    def places(self) -> dict[str, tuple[slice, Shape, int]]:
        """Each counter's rows, its shape, and the pieces in which each sum is kept."""
        shapes = {name: (shape, 1) for name, shape in self.of_the_driver.items()}
        for name, per_seat, may_be_large in self.amounts:
            shapes[name] = (self.roles,) if per_seat else (), PIECES if may_be_large else 1
        for name, shape in self.own:
            shapes[name] = (self.roles, *shape[1:]) if self.is_by_role(name) else shape, 1
        places, start = {}, 0
        for name, (shape, pieces) in shapes.items():
            places[name] = slice(start, start := start + math.prod(shape) * pieces), shape, pieces
        return places

    @cached_property
    def sources(self) -> np.ndarray:
        """For each amount and seat: the seat or -1, its first row of totals, and its two flags."""
        found, row = [], 0
        for amount in self.amounts:
            seats = range(self.players) if amount.per_seat else [-1]
            found += [(seat, row, amount.may_be_large, amount.is_spread) for seat in seats]
            row += self.roles if amount.per_seat else 1
        return np.array(found).T

    def is_by_role(self, name: str) -> bool:
        return name.startswith("role_") or Amount(name, True, True) in self.amounts

    def pick(self, counts: np.ndarray, name: str) -> np.ndarray:
        """One counter of many matches: (match, its own dimensions..., lane)."""
        rows, shape, pieces = self.places[name]
        found = counts[:, rows].reshape(len(counts), *shape, pieces, LANES)
        if pieces == 1:
            return found[..., 0, :]
        return (found * 2.0 ** (PIECE_BITS * np.arange(pieces))[:, None]).sum(-2)


def counters_of(match: Match) -> Counters:
    amounts = amounts_of(
        match.game, match.players, match.follows_race, match.stored_format, match.has_searchers
    )
    return _counters_of(match.game, match.rules, match.players, max(match.roles) + 1, amounts)


@lru_cache(maxsize=1024)
def _counters_of(
    game: Description, rules: RuleOptions, players: int, roles: int, amounts: tuple[Amount, ...]
) -> Counters:
    own: list[tuple[str, Shape]] = []
    counted: type | None = game.extras.counted
    if counted:
        setting = setting_of(counted, rules, players)
        fields = setting.declared.fields
        own = [
            (name, shape)
            for name, shape in setting.shapes.items()
            if fields[name].sight == "counter"
        ]
    return _shared(players, roles, amounts, tuple(own))


_shared = cache(Counters)  # matches with the same counters can be stacked
