"""A validated scenario: its cells, and the matches that each cell plays."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from simlab.engine.match import Match, Player
from simlab.engine.spread import added
from simlab.kit.description import Description
from simlab.kit.teams import Teams

Seating = Literal["hero", "lineup", "tournament"]
AxisValue = int | float | bool | str | None


@dataclass(frozen=True)
class Axis:
    """A setting that a sweep varies."""

    path: str  # as in the scenario: hero.lock.month
    values: tuple[AxisValue, ...]  # as in the tables, in the order written

    @property
    def column(self) -> str:
        # Tables have a `games` column of their own: the number really played.
        return "games_asked" if self.path == "games" else self.path.replace(".", "_")


@dataclass(frozen=True)
class Fixture:
    """A match, and how many deals of it to play."""

    match: Match
    deals: int  # the ceiling, under `precision`
    role_names: tuple[str, ...]  # by role number: hero and field, or labels
    # `main` fixtures make a cell's own figures. `skill` ones repeat it with a clumsier hero.
    purpose: Literal["main", "skill"] = "main"
    weight: float = 1.0  # in a tournament, how many seatings this line-up stands for


@dataclass(frozen=True)
class Cell:
    """One point of a sweep: a game, its rules and its players, and the matches that they play."""

    index: int  # from 0
    grid: int  # which of the plan's grids it comes from
    values: dict[str, AxisValue]  # by column, for every axis of the plan; None if it has none
    players: int
    rules: Any  # the game's own subclass of `RuleOptions`
    seating: Seating
    entrants: tuple[Player, ...]  # hero and field, the line-up, or the tournament's pool
    fixtures: tuple[Fixture, ...]  # the first is a main one; only a tournament has more of those
    precision: float | None = None
    record: int = 0  # games to keep rows for
    exact: bool = False
    balance: bool = False
    decisions: bool = False  # whether the recorded games' decisions are kept too
    reversals: bool = False  # whether they are played again with each lock decision reversed
    worth: str | None = None  # the decision whose options the hero also does without, one by one

    @property
    def match(self) -> Match:
        """The first match. It has the cell's game, seed and way of seating."""
        return self.fixtures[0].match

    @property
    def game(self) -> Description:
        return self.match.game

    @property
    def is_scored(self) -> bool:
        """Whether its players are judged by their scores, and not by their wins."""
        return self.match.is_scored

    @property
    def sides(self) -> Teams:
        return self.match.sides

    @property
    def fair_share(self) -> float:
        """The win share of each of equal sides. It is NaN where all win or lose together."""
        return np.nan if self.game.objective == "together" else 1 / len(self.sides)

    @property
    def compares_scores(self) -> bool:
        """Whether seats and skill go by the score too. Formats 1 and 2 went by wins."""
        return self.is_scored and self.match.stored_format not in (1, 2)


@dataclass(frozen=True)
class Plan:
    name: str
    game: Description  # where variants are swept, the first, with the measures of all
    seed: int
    grids: tuple[tuple[Axis, ...], ...]  # `sweep` is one grid of axes, or a list of grids
    cells: tuple[Cell, ...]
    # The scenario with every override applied, as JSON values. Reading it gives this plan again.
    document: dict[str, Any]
    source: Path | None = None  # the file, as the user named it
    plugins: tuple[Path, ...] = ()

    @property
    def matches(self) -> list[Match]:
        return [fixture.match for cell in self.cells for fixture in cell.fixtures]

    @property
    def columns(self) -> list[str]:
        """The axes' columns, each once."""
        return list(dict.fromkeys(axis.column for grid in self.grids for axis in grid))

    def with_cells(self, cells: Iterable[Cell]) -> "Plan":
        """A copy of the plan with these cells, numbered from 0."""
        return replace(self, cells=tuple(replace(cell, index=n) for n, cell in enumerate(cells)))


@dataclass(frozen=True)
class Outcome:
    """What has been played of one fixture. An interrupted run has fewer deals than planned."""

    cell: Cell
    fixture: Fixture
    deals: int = 0
    counts: np.ndarray = field(default_factory=lambda: np.zeros((), np.int64))  # see engine.counts
    # With `record`: structured arrays with a row per game and seat, in order. Their fields are
    # game (within the fixture), seat, player (its index in the line-up), score, share (of
    # WHOLE_WIN) and the game's own facts. They are the journal's own, so they must not change.
    games: tuple[np.ndarray, ...] = ()
    first_game: int = 0  # the cell's number for the fixture's game 0
    decisions: tuple[np.ndarray, ...] = ()  # likewise, with a row for each decision
    by_chance: bool = True  # unless it is known that every deal is the same game
    spread: np.ndarray | None = None  # see engine.spread; runs of earlier formats have none

    def after(self, deals: int, counts: np.ndarray, spread: np.ndarray | None) -> "Outcome":
        """This outcome plus the counts of further deals. `deals` is the new total."""
        counts, spread = np.add(self.counts, counts, dtype=np.int64), added(self.spread, spread)
        return Outcome(self.cell, self.fixture, deals, counts, spread=spread)


def narrowed(values: np.ndarray) -> np.ndarray:
    """Whole numbers in the smallest signed type that holds them."""
    if values.dtype.kind in "bS":
        return values
    size = max(int(values.max(initial=0)), -1 - int(values.min(initial=0)))
    return values.astype(np.min_scalar_type(-1 - size))
