"""What a network is to learn, from whom, and for how long."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from simlab.engine.fresh_data import worked_out_version
from simlab.engine.match import Match, Part, Player
from simlab.inputs.models import RuleOptions
from simlab.kit.description import Description
from simlab.learn.network import Network

PUPIL = Part("pupil", "", {})
# Lessons that take an expert further: a short stage without an exam, or the exam alone.
PRACTICE, EXAM = "practice", "exam"


@dataclass(frozen=True)
class Lesson:
    """One training job. It trains the parts that have no strategy, which share one network."""

    match: Match  # its seed is the training's
    games: int | None = None  # or the default budget; with 0 the parent is ready as it is
    parent: Network | None = None  # the network to start from
    name: str = ""
    # The trace and the last entropy bonus, in place of those that suit most games.
    tuning: Sequence[float] = ()
    base: Player | None = None  # the player whose chances the network adjusts
    challengers: tuple[Player, ...] = ()  # whom an expert meets in its exam
    after: str = ""  # for a stage of a course: those before it, which gave it its parent
    never: tuple[tuple[str, ...], ...] | None = None  # by decision, for practice without them

    @property
    def everybody(self) -> Match:
        """A match, never played, that seats every player whose code the lesson runs."""
        others = (*filter(None, [self.base]), *self.challengers)
        return replace(self.match, lineup=(*self.match.lineup, *others))

    def base_for(self, decision: int) -> Part | None:
        return self.base.parts[decision] if self.base else None


def self_play(
    game: Description, rules: RuleOptions, players: int, seed: int, compiled: bool = True
) -> Match:
    lineup = (Player("pupil", (PUPIL,) * len(game.decisions)),) * players
    match = Match(game, rules, lineup, (0,) * players, seed, rotate=False, compiled=compiled)
    return replace(match, worked_out=worked_out_version(game, rules, players))
