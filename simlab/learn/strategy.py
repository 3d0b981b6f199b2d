"""A strategy that is a network."""

from collections.abc import Callable
from typing import Any

from simlab.compiler import limits
from simlab.compiler.dependencies import Dependencies
from simlab.engine.compiled import GameCode, Tell
from simlab.engine.match import Part
from simlab.kit.decisions import Decision
from simlab.kit.setting import Setting
from simlab.kit.strategy import Strategy
from simlab.learn.brain import Brain, Question
from simlab.learn.in_lanes import LearnedCode


class Learned(Strategy):
    """The engine runs `own_code` in place of compiling its function."""

    def __init__(self, decision: Decision, name: str) -> None:
        function = (lambda view: 0) if decision.is_yes_or_no else (lambda view, option: 0)
        super().__init__(function, decision, not decision.is_yes_or_no, True, name)
        self.py_func: Any = self._rate

    def brain_for(self, setting: Setting, parameters: dict[str, float]) -> Brain:
        raise NotImplementedError

    def _rate(self, view: Any, *option: int, **parameters: float) -> float:
        return self.rater(view, parameters)(*option)

    def rater(self, view: Any, parameters: dict[str, float]) -> Callable[..., float]:
        """The network rates all options at once."""
        setting, name = view._game._setting, self.decision.name
        count = len(setting.declared.options[name])
        with limits.unwatched():  # it may have to be trained or compiled first
            question = Question(self.brain_for(setting, parameters), name, gives_weights=True)
            odds = question.put(view, [True] * count)["weights"][:count, 0].tolist()
        if self.decision.is_yes_or_no:
            return lambda: odds[1] / (odds[0] + odds[1])
        return odds.__getitem__

    def own_code(
        self, game: GameCode, decision: str, part: Part, compiling: Tell, gives_weights: bool
    ) -> LearnedCode:
        with limits.unwatched():
            brain = self.brain_for(game.setting, part.parameters)
            return LearnedCode(game, decision, part, compiling, gives_weights, brain)

    def dependencies(self) -> Dependencies:
        return Dependencies("", "", [])
