"""The engine's counts, stacked so that one array operation serves many cells."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from simlab.analysis.intervals import Estimate, mean_interval, rate_interval, share_interval
from simlab.engine.block import WHOLE_WIN
from simlab.engine.counts import counters_of
from simlab.plan import Cell, Outcome

# Bounds the memory that a large sweep needs, and keeps the arrays in the processor's cache.
_MOST_STACKED = 128


class Sums(ABC):
    """What some cells of one shape have played. The first axis of every array is the cell."""

    cells: list[Cell]
    players: int
    sides: int  # teams, or players who play alone
    roles: np.ndarray  # names, by cell and role
    strategies: np.ndarray  # labels, likewise
    by_chance: np.ndarray  # by cell

    @abstractmethod
    def has(self, counter: str) -> bool: ...

    @abstractmethod
    def lanes(self, counter: str) -> np.ndarray:
        """A counter by lane, for rates. A tournament's line-ups are weighted in it."""

    @abstractmethod
    def total(self, counter: str) -> np.ndarray:
        """A counter as it was played. Being unweighted, it gives wrong means in a tournament."""

    @abstractmethod
    def role_shares(self) -> Estimate:
        """The win share of each role, per player."""

    @abstractmethod
    def seat_shares(self) -> Estimate: ...

    @property
    def _may_hide_outcomes(self) -> np.ndarray:
        """By cell, whether a rare outcome may have been missed. Formats 1 and 2 ignored that."""
        return self.by_chance & (self.cells[0].match.stored_format not in (1, 2))

    def means(self, sums: np.ndarray, counts: np.ndarray, least: float = -np.inf) -> Estimate:
        by_chance = self._may_hide_outcomes.reshape(-1, *[1] * (sums.ndim - 2))
        return mean_interval(sums, counts, by_chance, least)

    def role_scores(self) -> Estimate:
        return self.means(self.lanes("role_score"), self.lanes("role_seats"))

    def tie_rate(self) -> Estimate:
        return rate_interval(self.lanes("tied_games"), self.lanes("games"), self.lanes("deals"))

    def rounds(self) -> Estimate:
        is_fixed = np.array([cell.game.extras.has_fixed_length for cell in self.cells])
        by_chance = self._may_hide_outcomes & ~is_fixed
        return mean_interval(self.lanes("rounds"), self.lanes("games"), by_chance, least=0)

    def seat_scores(self) -> np.ndarray:
        """The sums of scores by cell, seat and lane; NaN unless the game is played for score."""
        if self.players == 1:
            return self.lanes("role_score").sum(axis=1, keepdims=True)
        if not self.has("seat_score 0"):
            return np.stack([self.lanes("games") * np.nan] * self.players, axis=1)
        return np.stack([self.lanes(f"seat_score {s}") for s in range(self.players)], axis=1)


class MatchSums(Sums):
    """The sums of matches with the same counters, roles and rotations.

    To the engine's counters it adds `games`, and by role `role_deals`, `role_games` (in which the
    role played), `role_seats` (its players in those) and `role_sides` (the sides that it was on).
    """

    def __init__(self, outcomes: Sequence[Outcome]) -> None:
        match = outcomes[0].fixture.match
        self.outcomes, self.cells = outcomes, [outcome.cell for outcome in outcomes]
        self.players, self.rotations = match.players, match.rotations
        self.sides, by_seat = len(match.sides), match.roles_by_seat
        self._seats = np.bincount(by_seat.ravel())  # of each role in a deal
        self._sides = np.bincount(by_seat[match.counts_share])
        self.copies = self._sides / self.rotations  # the sides of each role in a game
        self._first_players = [match.roles.index(role) for role in range(len(self.copies))]
        self._counters = counters_of(match)
        self._counts = np.array([outcome.counts for outcome in outcomes])
        self.by_chance = np.array([outcome.by_chance for outcome in outcomes])

    def has(self, counter: str) -> bool:
        return counter in self._counters.places

    @cached_property
    def roles(self) -> np.ndarray:  # type: ignore[override]
        return np.array([outcome.fixture.role_names for outcome in self.outcomes], object)

    @cached_property
    def strategies(self) -> np.ndarray:  # type: ignore[override]
        lineups = (outcome.fixture.match.lineup for outcome in self.outcomes)
        return np.array([[each[i].label for i in self._first_players] for each in lineups], object)

    def lanes(self, counter: str) -> np.ndarray:
        if counter in self._counters.places:
            return self._counters.pick(self._counts, counter)
        deals, ones = self.lanes("deals"), np.ones_like(self._seats)
        if counter == "games":
            return deals * self.rotations
        per_deal = {
            "role_deals": ones,
            "role_games": ones * self.rotations,
            "role_seats": self._seats,
            "role_sides": self._sides,
        }
        return deals[:, None] * per_deal[counter][:, None]

    def total(self, counter: str) -> np.ndarray:
        return self.lanes(counter).sum(-1)

    def is_by_role(self, counter: str) -> bool:
        return self._counters.is_by_role(counter)

    def role_shares(self) -> Estimate:
        # A role's players together win at most the whole game, which bounds the interval.
        return self._shares("role_share", "role_squares").over(self.copies)

    def seat_shares(self) -> Estimate:
        return self._shares("seat_share", "seat_squares")

    def _shares(self, sums: str, squares: str) -> Estimate:
        deals, most = self.total("deals")[:, None], WHOLE_WIN * self.rotations
        return share_interval(self.total(sums), self.total(squares), deals, most)


class PooledSums(Sums):
    """The sums of one tournament, whose roles are the strategies that have played."""

    def __init__(self, outcomes: Sequence[Outcome]) -> None:
        cell = outcomes[0].cell
        seen = {name for outcome in outcomes for name in outcome.fixture.role_names}
        self.labels = [player.label for player in cell.entrants if player.label in seen]
        self.cells, self.players, self.sides = [cell], cell.players, len(cell.sides)
        self.roles = self.strategies = np.array([self.labels], object)
        self.stacks = list(stack(outcomes))
        self.by_chance = np.array([any(outcome.by_chance for outcome in outcomes)])

        place = {label: index for index, label in enumerate(self.labels)}
        self._places = [np.vectorize(place.get)(matches.roles) for matches in self.stacks]
        scales = line_up_scales(outcomes)
        self.scales = [np.array([scales[id(o)] for o in each.outcomes]) for each in self.stacks]

    def has(self, counter: str) -> bool:
        return any(each.has(counter) for each in self.stacks)

    def lanes(self, counter: str) -> np.ndarray:
        scaled = zip(self.stacks, self.scales, strict=True)
        return self._add(counter, [(each.lanes(counter).T * by).T for each, by in scaled])

    def total(self, counter: str) -> np.ndarray:
        # Only line-ups with a searcher count searches.
        stacks = [each for each in self.stacks if each.has(counter)] or self.stacks
        return self._add(counter, [matches.total(counter) for matches in stacks])

    def _add(self, counter: str, parts: list[np.ndarray]) -> np.ndarray:
        if not self.stacks[0].is_by_role(counter):
            return np.concatenate(parts).sum(0, keepdims=True)
        pooled = np.zeros((len(self.labels), *parts[0].shape[2:]), parts[0].dtype)
        for places, part in zip(self._places, parts, strict=True):
            np.add.at(pooled, places, part)
        return pooled[None]

    def role_shares(self) -> Estimate:
        wins = self.lanes("role_share") / WHOLE_WIN
        return rate_interval(wins, self.lanes("role_sides"), self.lanes("role_deals"))

    def seat_shares(self) -> Estimate:
        wins = self.lanes("seat_share") / WHOLE_WIN
        return rate_interval(wins, self.lanes("games")[:, None], self.lanes("deals")[:, None])


def stack(outcomes: Iterable[Outcome]) -> Iterator[MatchSums]:
    alike = defaultdict(list)
    for outcome in outcomes:
        match = outcome.fixture.match
        alike[counters_of(match), match.roles, match.seatings, match.sides].append(outcome)
    for group in alike.values():
        for start in range(0, len(group), _MOST_STACKED):
            yield MatchSums(group[start : start + _MOST_STACKED])


def gather(outcomes: Iterable[Outcome]) -> Iterator[Sums]:
    """The sums of the main fixtures. Each cell that has played is in one of them."""
    plain, tournaments = [], defaultdict(list)
    for outcome in outcomes:
        if not outcome.deals or outcome.fixture.purpose != "main":
            continue
        if outcome.cell.seating == "tournament":
            tournaments[outcome.cell.index].append(outcome)
        else:
            plain.append(outcome)
    yield from stack(plain)
    for played in tournaments.values():
        # A fixed order makes the floating-point sums repeatable.
        yield PooledSums(
            sorted(played, key=lambda o: (o.fixture.role_names, o.fixture.match.roles))
        )


def line_up_scales(outcomes: Sequence[Outcome]) -> dict[int, float]:
    """The factor for each outcome of a tournament, keyed by the outcome's `id`.

    A line-up counts by its weight, however long it was played. A cell's games add up as played.
    """
    deals, weights = defaultdict[int, float](float), defaultdict[int, float](float)
    for outcome in outcomes:
        deals[outcome.cell.index] += outcome.deals
        weights[outcome.cell.index] += outcome.fixture.weight
    per_weight = {cell: deals[cell] / weights[cell] for cell in deals}
    return {id(o): o.fixture.weight / o.deals * per_weight[o.cell.index] for o in outcomes}
