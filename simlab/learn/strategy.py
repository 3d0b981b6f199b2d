"""A strategy that is a network."""

import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from simlab.compiler import limits
from simlab.compiler.reading.dependencies import Dependencies
from simlab.engine.compiled_code import GameCode, Tell
from simlab.engine.match import Part
from simlab.kit.decisions import Decision
from simlab.kit.setting import Setting
from simlab.kit.strategy import Strategy
from simlab.kit.views import View
from simlab.learn.brain import Brain, NetworkCall
from simlab.learn.learned_code import LearnedCode


class Learned(Strategy):
    """A strategy for which the engine runs `own_code`, and compiles no function."""

    def __init__(self, decision: Decision, name: str, base: Part | None = None) -> None:
        function = (lambda view: 0) if decision.is_yes_or_no else (lambda view, option: 0)
        compiled = not base or base.runnable.compiled
        super().__init__(function, decision, not decision.is_yes_or_no, compiled, name)
        self.function: Any = self._rate
        self.base = base

    def brain_for(self, setting: Setting, parameters: dict[str, float]) -> Brain:
        raise NotImplementedError

    def _rate(self, view: View, *option: int, **parameters: float) -> float:
        options = view._game._setting.declared.options[self.decision.name]
        return self.rater(view, parameters, [True] * len(options))(*option)

    def rater(
        self, view: View, parameters: dict[str, float], legal: Sequence[bool]
    ) -> Callable[..., float]:
        """Rates all options at once, and returns a function that looks up one rating."""
        with limits.unwatched():  # it may have to be trained or compiled first
            given, thread = tuple(parameters.items()), threading.get_ident()
            call = _network_call(self, view._game._setting, given, thread)
        odds = call.put(view, legal)["weights"][: len(legal), 0].tolist()
        if self.decision.is_yes_or_no:
            return lambda: odds[1] / (odds[0] + odds[1])
        return odds.__getitem__

    def own_code(
        self, game: GameCode, decision: str, part: Part, compiling: Tell, gives_weights: bool
    ) -> LearnedCode:
        with limits.unwatched():
            brain = self.brain_for(game.setting, part.parameters)
            return LearnedCode(game, decision, part, compiling, gives_weights, brain, self.base)

    def dependencies(self) -> Dependencies:
        return self.base.runnable.dependencies() if self.base else Dependencies("", "", [])


@lru_cache(maxsize=64)
def _network_call(
    strategy: Learned, setting: Setting, parameters: tuple[tuple[str, float], ...], thread: int
) -> NetworkCall:
    brain = strategy.brain_for(setting, dict(parameters))
    return NetworkCall(brain, strategy.decision.name, strategy.base, gives_weights=True)
