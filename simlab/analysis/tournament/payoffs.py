"""What each strategy of a pool has won against each set of opponents."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from math import comb

import numpy as np

from simlab.analysis.comparisons import Shares
from simlab.analysis.intervals import Estimate, mean_interval, rate_interval
from simlab.analysis.sums import PooledSums
from simlab.engine.block import WHOLE_WIN

# Strategies by their places in the pool, sorted.
LineUp = tuple[int, ...]


def line_ups(strategies: int, seats: int) -> list[LineUp]:
    return list(combinations_with_replacement(range(strategies), seats))


def without(line_up: LineUp, strategy: int) -> LineUp:
    place = line_up.index(strategy)
    return line_up[:place] + line_up[place + 1 :]


@dataclass(frozen=True, eq=False)
class Payoffs:
    """One entry for each line-up and strategy in it. The sums are by entry and lane."""

    labels: list[str]
    players: int
    entries: list[tuple[LineUp, int]]
    scored: bool  # whether the game is played for its score, which is then the payoff
    wins: np.ndarray  # of all the strategy's players together
    scores: np.ndarray  # likewise
    games: np.ndarray
    deals: np.ndarray
    games_played: np.ndarray  # by entry, not weighted
    by_chance: bool = True

    @cached_property
    def strategy(self) -> np.ndarray:
        return np.array([strategy for _, strategy in self.entries])

    @cached_property
    def copies(self) -> np.ndarray:
        return np.array([line_up.count(strategy) for line_up, strategy in self.entries])

    @cached_property
    def opponents(self) -> list[LineUp]:
        return [without(line_up, strategy) for line_up, strategy in self.entries]

    @property
    def mixed(self) -> np.ndarray:
        return self.copies < self.players

    @property
    def line_ups_played(self) -> int:
        return len({line_up for line_up, _ in self.entries if line_up[0] != line_up[-1]})

    @property
    def line_ups_possible(self) -> int:
        return comb(len(self.labels) + self.players - 1, self.players) - len(self.labels)

    @property
    def complete(self) -> bool:
        known = {line_up for line_up, _ in self.entries}
        return len(known) == self.line_ups_possible + len(self.labels)

    @property
    def sums(self) -> np.ndarray:
        return self.scores if self.scored else self.wins

    def shares(self) -> Shares:
        # What equals take from each other in a zero-sum game is exactly nothing.
        by_chance = self.by_chance & (self.mixed | self.sums.any(axis=-1))
        sums = self.sums / self.copies[:, None]
        return Shares.of(sums, self.games, self.deals, self.scored, by_chance)

    def estimate(self, comparisons: np.ndarray | int = 1) -> Estimate:
        """The payoffs, per player."""
        if not self.scored:
            return self.win_shares(comparisons)
        sums, by_chance = self.sums / self.copies[:, None], self.shares().by_chance
        return mean_interval(sums, self.games, by_chance, comparisons=comparisons)

    def win_shares(self, comparisons: np.ndarray | int = 1) -> Estimate:
        """The win shares, per player. At a table of equals they are known exactly."""
        found = rate_interval(self.wins, self.games, self.deals, comparisons).over(self.copies)
        return Estimate(*(np.where(self.mixed, each, 1 / self.players) for each in found))

    def matrices(self, lane_weights: np.ndarray) -> np.ndarray:
        """For each weighting of the lanes, the payoffs by strategy and line-up of opponents."""
        tables = {table: i for i, table in enumerate(line_ups(len(self.labels), self.players - 1))}
        matrices = np.full((len(lane_weights), len(self.labels), len(tables)), np.nan)
        shares = lane_weights @ self.sums.T / (lane_weights @ self.games.T * self.copies)
        matrices[:, self.strategy, [tables[table] for table in self.opponents]] = shares
        return matrices


def payoffs_of(pool: PooledSums) -> Payoffs:
    labels = [player.label for player in pool.cells[0].entrants]
    place = {label: index for index, label in enumerate(labels)}
    orders = defaultdict(list)  # the ways to seat one line-up, each with its sums
    for matches, scales in zip(pool.stacks, pool.scales, strict=True):
        wins, scores = matches.lanes("role_share") / WHOLE_WIN, matches.lanes("role_score")
        # A team counts as one player, with the mean score of its seats.
        scores = scores * (matches.total("role_sides") / matches.total("role_seats"))[..., None]
        games, deals = matches.lanes("games"), matches.lanes("deals")
        for i, (names, scale) in enumerate(zip(matches.roles, scales, strict=True)):
            strategies = [place[name] for name in names]
            line_up = tuple(sorted(np.repeat(strategies, matches.copies.astype(int)).tolist()))
            for role, strategy in enumerate(strategies):
                weighted = (each * scale for each in (wins[i, role], scores[i, role], games[i]))
                orders[line_up, strategy].append((*weighted, deals[i], games[i]))

    games, deals = pool.lanes("games")[0], pool.lanes("deals")[0]
    scored = pool.cells[0].game.objective == "score"
    for strategy in range(0 if scored else len(labels)):  # equals need not play to share the wins
        known = games, 0 * games, games, deals, 0 * games
        orders.setdefault(((strategy,) * pool.sides, strategy), [known])
    entries = sorted(orders)
    *sums, played = np.stack([np.sum(orders[entry], 0) for entry in entries], 1)
    wins, scores, games, deals = sums
    counted = played.sum(-1).astype(int)
    figures = wins, scores, games, deals, counted
    return Payoffs(labels, pool.sides, entries, scored, *figures, bool(pool.by_chance[0]))
