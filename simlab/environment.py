"""`simlab.env`: any game as a PettingZoo environment. It runs as Python."""

import copy
import operator
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

import simlab.games  # noqa: F401 (registers the built-in games)
from simlab.engine import in_python
from simlab.engine.block import WHOLE_WIN
from simlab.engine.match import Match
from simlab.engine.playthrough import Playthrough
from simlab.errors import InputError
from simlab.kit.views import option_names
from simlab.learn.sight import sight_of
from simlab.scenario import read_plan
from simlab.telling.names import verdict_of
from simlab.telling.narrator import Narrator

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils import OrderEnforcingWrapper
except ImportError:
    raise ImportError(
        "simlab.env needs PettingZoo, which is simlab's extra `env`: "
        'in a checkout, run pip install ".[env]"'
    ) from None


_RENDER_MODES = "ansi", "human"


def env(
    game: str | type,
    players: int | None = None,
    rules: Mapping[str, object] | None = None,
    plugins: Sequence[str | PathLike[str]] = (),
    render_mode: str = "ansi",
) -> AECEnv:
    """A PettingZoo AEC environment with action masks. The first arguments are as in a scenario."""
    if render_mode not in _RENDER_MODES:
        raise InputError(f'render_mode is "ansi" or "human", not {render_mode!r}')
    files = [str(Path(each).expanduser().absolute()) for each in plugins]
    given = {"game": game, "players": players, "rules": rules, "plugins": files}
    document = {key: value for key, value in given.items() if value is not None}
    return OrderEnforcingWrapper(Environment(document, render_mode))


def _match_in(document: Mapping[str, object]) -> Match:
    return read_plan({**document, "hero": "random", "field": "random"}).matches[0]


class Environment(AECEnv):
    def __init__(self, document: Mapping[str, object], render_mode: str) -> None:
        super().__init__()
        self._document, self._match = document, _match_in(document)
        self._seed, self._deal = secrets.randbits(63), -1
        self._play: Playthrough | None = None
        match, setting = self._match, in_python.setting_for(self._match)
        self._options = max(map(len, setting.declared.options.values()))
        self.metadata = {"name": match.game.name, "is_parallelizable": False}
        self.metadata["render_modes"], self.render_mode = list(_RENDER_MODES), render_mode
        self.possible_agents = [f"seat_{seat + 1}" for seat in range(match.players)]
        size = len(match.game.decisions) + sight_of(setting).size
        seen = {
            "observation": spaces.Box(-(2.0**63), 2.0**63, (size,), np.float32),
            "action_mask": spaces.Box(0, 1, (self._options,), np.int8),
        }
        self.observation_spaces = {agent: spaces.Dict(seen) for agent in self.possible_agents}
        self.action_spaces = {a: spaces.Discrete(self._options) for a in self.possible_agents}

    def __getstate__(self) -> dict[str, object]:
        """A game is its seed, its deal and its answers."""
        return vars(self) | {"_match": None, "_play": self._play and list(self._play.answers)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._match = state["_match"] or _match_in(self._document)
        self._play = None if state["_play"] is None else self._played(state["_play"])

    def __deepcopy__(self, memo: dict[int, object]) -> "Environment":
        twin = memo[id(self)] = object.__new__(type(self))
        twin.__setstate__(copy.deepcopy(self.__getstate__(), memo) | {"_match": self._match})
        return twin

    def _played(self, answers: Sequence[int], *witnesses: Narrator) -> Playthrough:
        match = replace(self._match, seed=self._seed)
        return Playthrough(match, self._deal, 0, witnesses).start(answers)

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: object = None) -> None:
        """A seed starts the deals of a sweep with that seed. Without one, the next is played."""
        if seed is not None:
            self._seed, self._deal = operator.index(seed), -1
        self.close()
        self._deal += 1
        self._play = self._played([])
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict(self.rewards)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict(self.terminations)
        self._go_on(self._play)

    def step(self, action: int | None) -> None:
        if not self._play or not (question := self._play.question):
            self._was_dead_step(action)
            return
        legal = np.flatnonzero(question.legal).tolist()
        if action is None or action not in legal:
            raise InputError(f"{question.decision} has the legal actions {legal}, not {action!r}")
        self._play.answer(int(action))
        self._go_on(self._play)

    def _go_on(self, play: Playthrough) -> None:
        self.infos: dict[str, dict[str, object]] = {agent: {} for agent in self.agents}
        if question := play.question:
            self.agent_selection = self.agents[question.seat]
            info = self.infos[self.agent_selection]
            info["decision"] = question.decision
            kind = play.game._setting.declared.decisions[question.decision].kind
            if kind in ("one_of", "one_seat"):
                info["options"] = option_names(play.game, question.decision, question.seat)
            return
        assert play.ended
        for seat, agent in enumerate(self.agents):
            share = (play.ended.winners >> seat & 1) * play.ended.each_winner / WHOLE_WIN
            is_scored = self._match.game.objective == "score"
            self.rewards[agent] = float(play.game.score[seat]) if is_scored else share
            (self.truncations if play.game._is_capped else self.terminations)[agent] = True
        self.agent_selection = self.agents[0]
        self._accumulate_rewards()

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        assert self._play
        seat, mask = self.possible_agents.index(agent), np.zeros(self._options, np.int8)
        asked = self._play.question
        if question := asked if asked and asked.seat == seat else None:
            mask[: len(question.legal)] = question.legal
        flags = [
            bool(question and question.decision == each) for each in self._match.game.decisions
        ]
        sight = sight_of(in_python.setting_for(self._match))
        numbers = sight.numbers(self._play.game, seat, is_asked=bool(question))
        return {"observation": np.array(flags + numbers, np.float32), "action_mask": mask}

    def render(self) -> str | None:
        """The story so far, with all its secrets, as in a replay."""
        narrator = Narrator(self._match.game)
        with self._played(self._play.answers if self._play else [], narrator) as again:
            lines = narrator.news(again.game, is_over=bool(again.ended))
        text = "\n".join([*lines, *([verdict_of(again.ended)] if again.ended else [])]).strip("\n")
        return text if self.render_mode == "ansi" else print(text)

    def close(self) -> None:
        if self._play:
            self._play.close()
