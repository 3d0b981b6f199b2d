"""`simlab.env`: any game as a PettingZoo environment. It runs as Python, on a thread of its own."""

import operator
import secrets
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import replace
from queue import SimpleQueue
from threading import Thread
from typing import Any, NamedTuple

import numpy as np

import simlab.games  # noqa: F401 (registers the built-in games)
from simlab.engine import in_python
from simlab.engine.match import Match
from simlab.errors import InputError
from simlab.learn.sight import sight_of
from simlab.scenario import read_plan

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils import OrderEnforcingWrapper
except ImportError:
    raise ImportError(
        "simlab.env needs PettingZoo, which is simlab's extra `env`: "
        'in a checkout, run pip install ".[env]"'
    ) from None


def env(
    game: str | type,
    players: int | None = None,
    rules: Mapping[str, Any] | None = None,
    plugins: Sequence[Any] = (),
) -> Any:
    """A PettingZoo AEC environment with action masks. The arguments are as in a scenario."""
    given = {"game": game, "players": players, "rules": rules, "plugins": list(map(str, plugins))}
    document = {key: value for key, value in given.items() if value is not None}
    plan = read_plan(document | {"hero": "random", "field": "random"})
    return OrderEnforcingWrapper(Environment(plan.cells[0].fixtures[0].match))


class _Question(NamedTuple):
    decision: str
    seat: int
    legal: Sequence[bool]


class _Abandoned(BaseException):
    pass


class _Play:
    """One game, which waits for each answer."""

    def __init__(self, match: Match, deal: int) -> None:
        self._answers: SimpleQueue[Any] = SimpleQueue()
        self._news: SimpleQueue[Any] = SimpleQueue()
        self.game = in_python.new_game(match, deal, 0, self._ask)
        Thread(target=self._run, args=(match,), name="simlab", daemon=True).start()

    def _run(self, match: Match) -> None:
        try:
            self._news.put(in_python.play_out(match, self.game))
        except BaseException as error:
            self._news.put(error)

    def _ask(self, game: Any, *question: Any) -> Any:
        self._news.put(_Question(*question))
        if (answer := self._answers.get()) is None:
            raise _Abandoned
        return answer

    def answer(self, answer: Any) -> None:
        """None gives the game up."""
        self._answers.put(answer)

    def next(self) -> _Question | in_python.Finished:
        if isinstance(news := self._news.get(), BaseException):
            raise news
        return news


class Environment(AECEnv):
    def __init__(self, match: Match) -> None:
        super().__init__()
        self._match, self._deal = replace(match, seed=secrets.randbits(63)), -1
        setting = in_python.setting_for(match)
        self._declared, self._sight = setting.declared, sight_of(setting)
        self._options = max(map(len, self._declared.options.values()))
        self._question: _Question | None = None
        self._give_up: Any = lambda: None
        self.metadata = {"name": match.game.name, "render_modes": [], "is_parallelizable": False}
        self.render_mode = None
        self.possible_agents = [f"seat_{seat + 1}" for seat in range(match.players)]
        size = len(self._seen(in_python.new_game(match, 0, 0, lambda *_: None), 0))
        seen = {
            "observation": spaces.Box(-(2.0**63), 2.0**63, (size,), np.float32),
            "action_mask": spaces.Box(0, 1, (self._options,), np.int8),
        }
        self.observation_spaces = {agent: spaces.Dict(seen) for agent in self.possible_agents}
        self.action_spaces = {a: spaces.Discrete(self._options) for a in self.possible_agents}

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        """A seed starts the deals of a sweep with that seed. Without one, the next is played."""
        if seed is not None:
            self._match, self._deal = replace(self._match, seed=operator.index(seed)), -1
        self.close()
        self._deal += 1
        self._play = _Play(self._match, self._deal)
        self._give_up = weakref.finalize(self, self._play.answer, None)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict(self.rewards)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict(self.terminations)
        self._go_on()

    def step(self, action: Any) -> None:
        if (question := self._question) is None:
            self._was_dead_step(action)
            return
        legal = np.flatnonzero(question.legal).tolist()
        if action not in legal:
            raise InputError(f"{question.decision} has the legal actions {legal}, not {action!r}")
        is_yes_or_no = self._declared.decisions[question.decision].is_yes_or_no
        self._play.answer(bool(action) if is_yes_or_no else int(action))
        self._go_on()

    def _go_on(self) -> None:
        self.infos: dict[str, Any] = {agent: {} for agent in self.agents}
        self._question = None
        if isinstance(news := self._play.next(), _Question):
            self._question, self.agent_selection = news, self.agents[news.seat]
            self.infos[self.agent_selection] = {"decision": news.decision}
            return
        for seat, agent in enumerate(self.agents):
            share = (news.winners >> seat & 1) / news.winners.bit_count()
            is_scored = self._match.game.objective == "score"
            self.rewards[agent] = float(news.game.score[seat]) if is_scored else share
            (self.truncations if news.game._is_capped else self.terminations)[agent] = True
        self.agent_selection = self.agents[0]
        self._accumulate_rewards()

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        seat, mask = self.possible_agents.index(agent), np.zeros(self._options, np.int8)
        if self._question and self._question.seat == seat:
            mask[: len(self._question.legal)] = self._question.legal
        return {"observation": self._seen(self._play.game, seat), "action_mask": mask}

    def _seen(self, game: Any, seat: int) -> np.ndarray:
        asked = self._question[:2] if self._question else None
        flags = [asked == (decision, seat) for decision in self._declared.decisions]
        return np.array(flags + self._sight.numbers(game, seat), np.float32)

    def close(self) -> None:
        self._give_up()
