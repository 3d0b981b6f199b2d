"""Steps through one game as Python, from question to question.

A seed and the answers so far are a whole game, so undoing and copying both play it again. The
rules run on a thread of their own, which waits for each answer.
"""

import contextvars
import weakref
from collections.abc import Iterable, Sequence
from queue import SimpleQueue
from threading import Thread
from typing import NamedTuple, Self

from simlab.engine import in_python
from simlab.engine.in_python import Finished
from simlab.engine.match import Match
from simlab.engine.witnesses import Witness, witnessed
from simlab.kit.game import Game


class Question(NamedTuple):
    decision: str
    seat: int
    legal: Sequence[bool]


class _GivenUp(BaseException):
    """Ends the thread of an abandoned game. A game's `except Exception` cannot catch it."""


class Playthrough:
    """One game, which between calls either waits at `question` or has `ended`."""

    def __init__(
        self,
        match: Match,
        deal: int = 0,
        rotation: int = 0,
        witnesses: Iterable[Witness] = (),
        code: type | None = None,
    ) -> None:
        self.match, self.deal, self.rotation = match, deal, rotation
        self.answers: list[int] = []
        self.question: Question | None = None
        self.ended: Finished | None = None
        self._news: SimpleQueue[Question | Finished | BaseException] = SimpleQueue()
        self._replies: SimpleQueue[int | None] = SimpleQueue()
        news, replies = self._news, self._replies  # so that the thread does not keep this alive

        def ask(game: Game, decision: str, seat: int, legal: Sequence[bool]) -> int:
            news.put(Question(decision, seat, legal))
            if (reply := replies.get()) is None:
                raise _GivenUp
            return reply

        def run() -> None:
            try:
                news.put(in_python.play_out(match, game))
            except BaseException as error:
                news.put(error)

        code = witnessed(code or match.game.played)
        self.game = game = in_python.new_game(match, deal, rotation, ask, code)
        vars(game)["_witnesses"] = witnesses = tuple(witnesses)
        for witness in witnesses:
            witness.begin(game)
        self.close = weakref.finalize(self, replies.put, None)
        self._thread = Thread(None, contextvars.copy_context().run, "simlab", [run], daemon=True)

    def start(self, answers: Iterable[int] = ()) -> Self:
        self._thread.start()
        self._wait()
        for option in answers:
            self.answer(option)
        return self

    def answer(self, option: int) -> None:
        assert self.question and self.question.legal[option]
        decision = self.game._setting.declared.decisions[self.question.decision]
        self.answers.append(int(option))
        self._replies.put(bool(option) if decision.is_yes_or_no else int(option))
        self._wait()

    def _wait(self) -> None:
        self.question = None
        if isinstance(news := self._news.get(), BaseException):
            raise news
        if isinstance(news, Question):
            self.question = news
        else:
            self.ended = news

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
