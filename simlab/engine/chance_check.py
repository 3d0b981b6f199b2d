"""Finds out whether a match involves chance. One between two minimax players does not."""

from collections.abc import Sequence
from functools import partial
from typing import NoReturn

from simlab.engine import in_python
from simlab.engine.match import Match
from simlab.kit.game import Game


class _ChanceAtWork(BaseException):
    """Raised at the first random number. A game's `except Exception` cannot catch it."""


class _UnusableKey(tuple[int, ...]):
    def __getitem__(self, index: object) -> NoReturn:
        raise _ChanceAtWork


def is_certain(match: Match) -> bool:
    """Whether every deal is the same game, as it is if one ends without a random number."""
    if any(player.budget for player in match.lineup):
        return False
    try:
        for rotation in range(match.rotations):
            game = in_python.new_game(match, 0, rotation, partial(_only_move, match, rotation))
            vars(game).update(_card_key=_UnusableKey(), _dice_key=_UnusableKey())
            in_python.play_out(match, game)
            if game._setting.declared.piles and game._piles.has_shuffled:
                return False
    except (_ChanceAtWork, in_python.EndlessGame):
        return False
    return True


def _only_move(
    match: Match, rotation: int, game: Game, decision: str, seat: int, legal: Sequence[bool]
) -> int:
    part = match.lineup[match.player_at(seat, rotation)].parts[match.game.decisions.index(decision)]
    strategy = part.runnable
    legal = in_python.allowed(part, game, decision, seat, legal)
    weights: Sequence[float] = legal
    if sum(legal) > 1 and not part.mistakes:
        weights = in_python.weights_by(part, game, decision, seat, legal)
    move, *others = (option for option, weight in enumerate(weights) if weight > 0)
    if others:
        raise _ChanceAtWork
    return bool(move) if strategy.decision.is_yes_or_no else move
