"""Lets others follow a game that runs as Python: a narrator, or a seat that keeps a record."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from simlab.kit import pile_memory
from simlab.kit.game import Game


class Action(NamedTuple):
    """An action on a pile. See `kit.pile_memory`."""

    action: int
    source: int
    target: int
    which: int
    how: int

    @property
    def takes_by_kind(self) -> bool:
        return self.action in (pile_memory.MOVE, pile_memory.SHOW_ONE)


class Witness:
    def begin(self, game: Game) -> None:
        pass

    def look(self, game: Game) -> None:
        """Called before each roll, draw, decision and action on a pile, and as a round ends."""

    def rolled(self, game: Game, faces: int, face: int) -> None:
        pass

    def drawn(self, game: Game, pile: list[int], kind: int) -> int:
        """Must return the kind, or an equal number."""
        return kind

    def asked(self, game: Game, decision: str, seat: int, legal: tuple[bool, ...]) -> None:
        pass

    def answered(self, game: Game, decision: str, seat: int, answer: int) -> int:
        """Must return the answer, or an equal number."""
        return answer

    def acted(self, game: Game, action: Action, kinds: list[int]) -> None:
        """Called after an action on a pile, with the kinds of the cards moved or shown."""

    def said(self, game: Game, lines: Iterable[str], to: int | None, is_built_in: bool) -> None:
        pass

    def assigned(self, game: Game, name: str) -> None:
        pass


class Witnessed(Game):
    _witnesses: tuple[Witness, ...] = ()

    def _let_them_look(self) -> None:
        for witness in self._witnesses:
            witness.look(self)

    def __setattr__(self, name: str, value: object) -> None:
        super().__setattr__(name, value)
        for witness in self._witnesses:
            witness.assigned(self, name)

    def roll(self, faces: int) -> int:
        self._let_them_look()
        face = super().roll(faces)
        for witness in self._witnesses:
            witness.rolled(self, faces, face)
        return face

    def draw(self, counts: list[int]) -> int:
        self._let_them_look()
        kind = super().draw(counts)
        for witness in self._witnesses:
            kind = witness.drawn(self, counts, kind)
        return kind

    def _decide(self, decision: str, seat: int, legal: tuple[bool, ...]) -> int:
        self._let_them_look()
        for witness in self._witnesses:
            witness.asked(self, decision, seat, legal)
        answer = super()._decide(decision, seat, legal)
        for witness in self._witnesses:
            answer = witness.answered(self, decision, seat, answer)
        return answer

    def _act(self, action: int, source: int, target: int = 0, which: int = 0, how: int = 0) -> int:
        self._let_them_look()
        done, kinds = Action(action, source, target, which, int(how)), self._piles.kinds_in(source)
        if (result := super()._act(*done)) != pile_memory.FAILED:
            kinds = [which] if done.takes_by_kind else kinds
            for witness in self._witnesses:
                witness.acted(self, done, [result] if action == pile_memory.DEAL else kinds)
        return result

    def _note_round(self) -> None:
        if self._setting.declared.round_is == "end_round":
            self._let_them_look()

    def say(self, text: str, to: int | None = None) -> None:
        listener = None if to is None else self._checked_seat(to)
        for witness in self._witnesses:
            witness.said(self, [str(text)], listener, is_built_in=False)

    def _tell(
        self, wording: Callable[..., Iterable[str]], *facts: object, to: int | None = None
    ) -> None:
        for witness in self._witnesses:
            witness.said(self, wording(self, *facts), to, is_built_in=True)


@lru_cache(maxsize=64)
def witnessed(game: type) -> type:
    """Puts `Witnessed` below the game's class, so a house rule's `roll` is not taken for a die."""
    return type(f"_{game.__name__}", (game, Witnessed), {})
