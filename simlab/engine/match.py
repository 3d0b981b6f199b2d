"""What the engine is asked to play."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from simlab.engine import native
from simlab.engine.block import Block
from simlab.engine.loops import Step, chunk_loop, search_loop
from simlab.engine.reach import fingerprint
from simlab.engine.strategy import Part, Strategy

# One answer for each part of a strategy, or UNSCRIPTED.
Move = tuple[int, ...]


class Position(Protocol):
    """All that the player to move knows."""

    @property
    def mover(self) -> int: ...

    def moves(self) -> list[Move]: ...

    def load(self, t: Any) -> None:
        """Make this the block's `start`."""


@dataclass(frozen=True, eq=False)
class Kernel:
    """A game, as far as the engine knows it."""

    block: type[Block]
    parts: tuple[Part, ...]
    deal: Step
    play: Step
    tally: Step
    set_up: Callable[[Any, Any, int], None]  # (block, rules, players): the rules and the start
    extent: Callable[[Any, int], dict[str, int]]  # (rules, players): of its own dimensions
    facts: Callable[
        [Any], dict[str, np.ndarray]
    ]  # (block): for `record`; by lane, or seat and lane
    position_of: Callable[[Any, Any], Position]  # (view, rules)
    describe: Callable[[Any], str]  # (view): for an error message
    lookups: Mapping[str, Callable[..., np.ndarray]]  # field: (rules, players, progress) -> table
    extras: frozenset[str] = frozenset()  # fields that it fills only for a strategy that reads one

    @cached_property
    def version(self) -> str:
        rules = self.block, self.deal, self.play, self.tally, self.set_up, self.position_of
        views = [part.view for part in self.parts]
        return fingerprint(native.engine_version(), rules, views, dict(self.lookups))

    def code(self, searching: bool, compiling: Callable[[str], None]) -> native.Loaded:
        def build() -> native.MachineCode:
            compiling("the game")
            from simlab.engine.compiler import compile_kernel

            if searching:
                return compile_kernel(self.block, {"run": search_loop(self.deal, self.play)})
            return compile_kernel(self.block, {"run": chunk_loop(self.deal, self.play, self.tally)})

        return native.load(f"{self.version} {searching}", build)

    def __reduce__(self) -> tuple[Any, ...]:
        return _kernel_of, (self.parts[0].game,)


def _kernel_of(game: str) -> Kernel:
    from simlab.games import find_game

    return find_game(game).kernel


@dataclass(frozen=True)
class Tactic:
    """A strategy for one part, with its parameters."""

    name: str
    version: str  # the fingerprint of its code
    parameters: dict[str, float]  # all of them, in the function's order
    mistakes: float = 0.0
    hides_built_in: bool = False  # it is the user's, so its name says nothing of how it plays
    # Stored results keep the fields above, which is enough for tables and reports.
    strategy: Strategy | None = field(default=None, compare=False, repr=False)

    @property
    def runnable(self) -> Strategy:
        assert self.strategy is not None, "a stored tactic cannot be played"
        return self.strategy


@dataclass(frozen=True)
class Player:
    label: str
    tactics: tuple[Tactic, ...]  # one for each part
    budget: int = 0  # play-outs for each decision, if it searches; the tactics then play them out

    @cached_property
    def identity(self) -> str:
        """All that its play depends on."""
        return repr([(t.version, t.parameters, t.mistakes) for t in self.tactics] + [self.budget])


@dataclass(frozen=True)
class Match:
    """One line-up under one set of rules. Its games are numbered by deal and rotation."""

    kernel: Kernel
    rules: Any
    lineup: tuple[Player, ...]
    roles: tuple[int, ...]  # players of one role are counted together
    seed: int
    rotate: bool = True
    follows_race: bool = False
    compiled: bool = True

    @property
    def players(self) -> int:
        return len(self.lineup)

    @property
    def rotations(self) -> int:
        return self.players if self.rotate else 1
