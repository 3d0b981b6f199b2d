"""Defines `expert` and `reply` for scenarios, and gives them their trained networks."""

import contextvars
import threading
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from functools import lru_cache

from simlab.compiler.reading.dependencies import Dependencies, fingerprint
from simlab.engine.compiled_code import Tell, cached_dependencies, silently
from simlab.engine.match import Part, Player
from simlab.engine.runner import Runner
from simlab.errors import InputError
from simlab.inputs.models import RuleOptions
from simlab.kit.decisions import Decision
from simlab.kit.description import EXPERT, LEARNERS, REPLY, Description, describe
from simlab.kit.setting import Setting, solving, training
from simlab.kit.strategy import Between, Parameter
from simlab.learn import lessons
from simlab.learn.brain import Brain
from simlab.learn.course import TrainingTask, how_far
from simlab.learn.features import as_written
from simlab.learn.lesson import PRACTICE, Lesson
from simlab.learn.network import Network, is_finished
from simlab.learn.network_store import NetworkStore
from simlab.learn.strategy import Learned
from simlab.plan import Cell, Plan

MOST_TRAINING = 10**10
_GAMES = Parameter(int, None, Between(1, MOST_TRAINING), is_optional=True)
_SEED = Parameter(int, None, Between(0, 2**53), is_optional=True)
PARAMETERS = {  # with none given, a player is the best one available
    EXPERT: {"training": _GAMES, "practice": _GAMES, "seed": _SEED},
    REPLY: {"training": _GAMES, "seed": _SEED},
}
_SUMMARIES = {
    EXPERT: "A network that has learned the game by playing against itself.",
    REPLY: "A network trained against this very field, to show how much can be won from it.",
}
_one_at_a_time = threading.RLock()

Teach = Callable[[list[Lesson]], list[Network]]


class Learner(Learned):
    """`expert` or `reply`. A sweep trains it beforehand; otherwise it trains on first use."""

    def __init__(
        self,
        decision: Decision,
        name: str,
        network: Network | None = None,
        bases: Mapping[str, Part] = {},
        challengers: tuple[Player, ...] = (),
    ) -> None:
        super().__init__(decision, name, bases.get(decision.name))
        self.network, self.parameters = network, PARAMETERS[name]
        self.bases, self.challengers = dict(bases), challengers  # a base for each decision, or none

    def base_in(self, game: Description) -> Player | None:
        parts = (self.bases[decision] for decision in game.decisions)
        return Player("base", tuple(parts)) if self.bases else None

    def lesson(
        self,
        game: Description,
        rules: RuleOptions,
        players: int,
        given: dict[str, object],
        compiled: bool = True,
    ) -> Lesson:
        base = self.base_in(game)
        return lessons.for_expert(game, rules, players, given, compiled, base, self.challengers)

    @property
    def summary(self) -> str:
        return _SUMMARIES[self.name]

    def dependencies(self) -> Dependencies:
        others = [Player("", tuple(self.bases.values())), *self.challengers]
        code = [cached_dependencies(p.strategy) for o in others for p in o.parts if p.strategy]
        who = [(each.label, each.identity) for each in others]
        files = sorted({file for each in code for file in each.files})
        return Dependencies(fingerprint(self.name, lessons.version(), who), "", files)

    def brain_for(self, setting: Setting, parameters: dict[str, float]) -> Brain:
        if self.network:
            return Brain(setting, self.network, bool(self.base))
        if self.name == REPLY:
            raise InputError("reply needs a field to learn from, so it can only be a sweep's hero.")
        with _one_at_a_time:
            network = _expert_at(self, as_written(setting), tuple(parameters.items()))
            return Brain(setting, network, bool(self.base))


@lru_cache(maxsize=256)
def learners_for(decision: Decision) -> dict[str, Learner]:
    return {name: Learner(decision, name) for name in LEARNERS}


def is_learner(part: Part) -> bool:
    return isinstance(part.strategy, Learner)


def is_reply(part: Part) -> bool:
    return is_learner(part) and part.name == REPLY


@lru_cache(maxsize=64)
def _expert_at(expert: Learner, setting: Setting, given: tuple[tuple[str, float], ...]) -> Network:
    lesson = expert.lesson(describe(setting.game), setting.rules, setting.players, dict(given))
    listeners = solving.get(), training.get()
    return contextvars.copy_context().run(teach_here, [lesson], NetworkStore(), *listeners)[0]


def teach_here(
    wanted: list[Lesson],
    store: NetworkStore,
    on_solving: Tell = silently,
    on_training: Tell = silently,
) -> list[Network]:
    """Trains the lessons one after another, on this thread."""
    networks, runner = [], Runner(solving=on_solving, training=on_training)
    for lesson in wanted:
        network = store.find(lesson)
        while not (network and is_finished(network)):
            on_training(how_far([lesson], [network]))
            store.keep(lesson, network := TrainingTask(lesson, network).run(runner))
        networks.append(network)
    return networks


def taught(plan: Plan, teach: Teach) -> Plan:
    """The same plan, in which each learned part has its network. Fields learn before replies."""
    for name in EXPERT, PRACTICE, REPLY:
        plan = _with_networks(name, plan, teach)
    return plan


def _waits_for(name: str, player: Player, part: Part) -> bool:
    if not isinstance(learner := part.strategy, Learner):
        return False
    if name == PRACTICE:
        is_restricted = any(is_learner(p) and p.never is not None for p in player.parts)
        return part.name == EXPERT and is_restricted
    return part.name == name and not learner.network


def _lesson_for(name: str, cell: Cell, player: Player, part: Part) -> Lesson:
    match = cell.fixtures[0].match
    if isinstance(expert := part.strategy, Learner) and part.name == EXPERT:
        lesson = expert.lesson(cell.game, cell.rules, cell.players, part.parameters, match.compiled)
        if name == EXPERT:
            return lesson
        never = tuple(each.never or () for each in player.parts)
        return lessons.going_on(lesson, PRACTICE, expert.network or {}, lesson, never=never)
    rivals = (part.strategy for player in cell.entrants[1:] for part in player.parts)
    field = next((each for each in rivals if isinstance(each, Learner)), None)
    start, base = (field.network, field.base_in(cell.game)) if field else (None, None)
    return lessons.for_reply(match, part.parameters, is_reply, start, base)


def _with_networks(name: str, plan: Plan, teach: Teach) -> Plan:
    def place_of(cell: Cell, player: Player, part: Part) -> Hashable:
        never = [each.never for each in player.parts] if name == PRACTICE else None
        return cell.index, part.version, repr((part.parameters, never))

    wanted: dict[str, Lesson] = {}
    keys: dict[Hashable, str] = {}
    for cell in plan.cells:
        for player, part in ((each, part) for each in cell.entrants for part in each.parts):
            if _waits_for(name, player, part) and place_of(cell, player, part) not in keys:
                lesson = _lesson_for(name, cell, player, part)
                key = keys[place_of(cell, player, part)] = lessons.key_of(lesson)
                wanted[key] = lesson
    if not wanted:
        return plan
    networks = dict(zip(wanted, teach(list(wanted.values())), strict=True))
    parts: dict[Hashable, Part] = {}  # the engine shares the code of parts that are one object

    def part_in(cell: Cell, player: Player, part: Part) -> Part:
        if not _waits_for(name, player, part):
            return part
        key, decision = keys[place_of(cell, player, part)], part.runnable.decision
        if (place := (key, decision, repr(part))) not in parts:
            base = wanted[key].base
            bases = dict(zip(cell.game.decisions, base.parts, strict=True)) if base else {}
            challengers = wanted[key].challengers
            learner = Learner(decision, part.name, networks[key], bases, challengers)
            parts[place] = replace(part, strategy=learner)
        return parts[place]

    def ready(cell: Cell) -> Cell:
        def seated(players: tuple[Player, ...]) -> tuple[Player, ...]:
            return tuple(
                replace(each, parts=tuple(part_in(cell, each, part) for part in each.parts))
                for each in players
            )

        fixtures = tuple(
            replace(each, match=replace(each.match, lineup=seated(each.match.lineup)))
            for each in cell.fixtures
        )
        return replace(cell, entrants=seated(cell.entrants), fixtures=fixtures)

    return replace(plan, cells=tuple(map(ready, plan.cells)))
