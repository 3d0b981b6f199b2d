"""How many games an answer is worth waiting for, and when a gap is more than their noise."""

import numpy as np

from simlab.engine.match import Match, Player
from simlab.kit.description import EXPERT

# Over all moves. Each takes a second or two.
_COMPILED, _LEARNED, _IN_PYTHON = 1_200_000, 180_000, 4000
_STANDARD_ERRORS = 3.5  # wide, as the best of many moves is compared


def is_learned(player: Player) -> bool:
    return any(part.name == EXPERT and not part.hides_built_in for part in player.parts)


def playouts_for(match: Match, is_in_lanes: bool) -> int:
    if not is_in_lanes:
        return _IN_PYTHON
    if any(map(is_learned, match.lineup)):
        return _LEARNED // len(match.game.decisions)  # more kinds make a slower game
    return _COMPILED


def is_clear(gaps: np.ndarray) -> bool:
    """Whether the mean of these independent differences is above zero."""
    return bool(gaps.mean() > _STANDARD_ERRORS * gaps.std(ddof=1) / len(gaps) ** 0.5)
