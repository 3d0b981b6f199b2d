"""A game that takes its outcomes from a tape. It runs both compiled and as Python."""

from functools import lru_cache

from simlab.compiler.portable import folded
from simlab.engine.search.tapes import (
    ANSWERED,
    ASK,
    DRAW,
    LEFT_TO_THE_STRATEGY,
    ROLL,
    ROUND,
    tag_of,
)
from simlab.kit.declared import declared_by, kind_of_decision, number_of
from simlab.kit.game import Game


@folded
def _has_rounds(game: type) -> bool:
    return declared_by(game).round_is == "end_round"


class Replayed(Game):
    def roll(self, faces: int) -> int:
        face = self._report(ROLL, (), super().roll(faces) - 1, faces)
        return max(min(face, faces - 1), 0) + 1

    def _drawn(self, pile: list[int], cards: tuple[int, ...], total: int) -> int:
        kind = self._report(DRAW, cards, super()._drawn(pile, cards, total), len(cards))
        return min(max(kind, 0), len(cards) - 1)

    def _note_round(self) -> None:
        if _has_rounds(type(self)):
            self._report(ROUND, ())

    def _decide(self, decision: str, seat: int, legal: tuple[bool, ...]) -> int:
        who = tag_of(number_of(type(self), decision), seat)
        has_offer = kind_of_decision(type(self), decision) == "one_of"
        counts = () if has_offer else legal
        answer = self._report(ASK, counts, LEFT_TO_THE_STRATEGY, len(legal), who)
        if answer == LEFT_TO_THE_STRATEGY:
            answer = int(super()._decide(decision, seat, legal))
            self._report(ANSWERED, (), answer, len(legal), who)
        if kind_of_decision(type(self), decision) == "yes_or_no":
            return answer == 1
        return min(max(answer, 0), len(legal) - 1)

    def _report(self, event: int, counts: object, *given: int) -> int:
        """Returns the outcome. Compiled code and the replayer override this to ask the kernel."""
        return given[0] if given else 0


@lru_cache(maxsize=64)
def replayed(game: type) -> type:
    """Puts `Replayed` below the game's class, so a house rule's `roll` is not taken for a die."""
    return type("_Replayed", (game, Replayed), {})
