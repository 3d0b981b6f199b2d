"""The training's hyperparameters, and how they change from its start to its end."""

import math
from typing import NamedTuple

_SHORT_LESSON = 10_000  # updates of 2,048 decisions; a longer one takes smaller steps


class Style(NamedTuple):
    step_size: float
    minibatch: int  # decisions
    batch: int
    trace: float  # GAE's lambda: how much of a later surprise is credited to an earlier move
    momentum: float
    first_entropy: float
    # For a seat's whole game, as each decision's bonus costs strength; and for one decision.
    last_entropy: float
    most_last_entropy: float = math.inf
    decay: int = 1  # the power of what is left, by which the step size falls
    barrier: float = 0  # keeps every option's chance away from 0, at first
    magnet: float = 0  # pulls towards a slow copy of the network
    strays: float = 0  # random moves in each game, at first
    averages_after: float = 1  # weights are averaged from this part of the training on

    def slowed(self, decisions: float) -> "Style":
        slower = math.sqrt(math.sqrt(min(_SHORT_LESSON * 2048 / decisions, 1)))
        return self._replace(step_size=self.step_size * slower)

    def at(self, done: float, per_game: float, per_seat: float, explores: bool) -> dict[str, float]:
        """Values for `BRAIN` at progress `done` (0 to 1), given decisions per game and seat."""
        left, last = 1 - done, min(self.last_entropy / per_seat, self.most_last_entropy)
        step_size = self.step_size * math.prod([left] * self.decay)
        first = max(self.first_entropy, 8 * last if self.decay > 1 else 3 * last)
        if not explores:  # large steps would only undo what it knows
            step_size, first = step_size / 2, 2 * last
        return {
            "step_size": step_size,
            "entropy": last + (first - last) * left * left,
            "barrier": self.barrier * (0.02 + explores * left * left) / per_seat,
            "straying": min(self.strays / per_game, 0.1) * left,
            "magnet": self.magnet,
            "momentum": self.momentum,
        }


# The built-in games' experts were trained like this.
ON_FEATURES = Style(
    step_size=0.004,
    minibatch=2048,
    batch=32_768,
    trace=0.85,
    momentum=0,
    first_entropy=0.05,
    last_entropy=0.035,
    decay=2,
)
# Against players who do not learn. Their weak spots may lie far from its first habits.
UNOPPOSED = Style(
    step_size=0.003,
    minibatch=512,
    batch=16_384,
    trace=0.8,
    momentum=0.9,
    first_entropy=0.1,
    last_entropy=0.035,
    barrier=0.1,
)
ALONE = UNOPPOSED._replace(trace=0.75, first_entropy=0.15, barrier=0)
# Rivals who learn chase each other in circles, and keep to a few lines of play. The magnet and
# the average damp the circles (Sokota et al., 2023), and stray moves lead to other positions.
IN_SELF_PLAY = UNOPPOSED._replace(
    last_entropy=0.2,
    most_last_entropy=0.03,
    magnet=0.3,
    strays=1.0,
    averages_after=0.5,
)
