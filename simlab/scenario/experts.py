"""Gives an expert its base, and the challengers of its exam."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from simlab.engine.match import Part, Player
from simlab.errors import StrategyError
from simlab.inputs.problems import Invalid
from simlab.kit.declared import built_in_for
from simlab.kit.description import EXPERT, LEARNERS
from simlab.learn.lesson import PUPIL
from simlab.learn.players import Learner
from simlab.scenario.library import Library

ReadPart = Callable[[object, str, Library, object], Part]  # a value, the decision, and its preset


def expert_for(
    library: Library, decision: str, bases: Mapping[str, Part], read_part: ReadPart
) -> Learner:
    """The expert for one decision, with its challengers.

    `bases` is empty, or has the part that the expert starts from for each decision. That player
    is a challenger too.
    """
    game = library.game
    base = Player("base", tuple(bases[each] for each in game.decisions if bases))
    if (key := (decision, base.identity)) not in library.experts:
        challengers = {each.identity: each for each in _challengers(library, read_part)}
        challengers = {base.identity: base} | challengers if bases else challengers
        declared, everybody = getattr(game.code, decision), tuple(challengers.values())
        library.experts[key] = Learner(declared, EXPERT, None, bases, everybody)
    return library.experts[key]


def _challengers(library: Library, read_part: ReadPart) -> Iterator[Player]:
    """The presets, and the strategies that come with the game or stand in its file.

    Strategies from other files do not count, so that the expert is the same in every scenario.
    """
    game, used = library.game, set()
    modules = {kind.__module__ for kind in game.code.__mro__}
    for name, preset in game.presets.items():
        with suppress(Invalid, StrategyError):
            if name not in LEARNERS:
                parts = tuple(read_part({}, each, library, preset[each]) for each in game.decisions)
                used |= {part.strategy for part in parts}
                if not any(isinstance(part.strategy, Learner) for part in parts):
                    yield Player(name, parts)
    for decision in game.decisions:
        own = [s for s in library.of(decision).values() if s.function.__module__ in modules]
        if not game.presets:
            built_in = built_in_for(game.code, decision).values()
            own += [each for each in built_in if each.name not in game.extras.solvers]
        for strategy in own:
            with suppress(Invalid, StrategyError):
                if strategy not in used:
                    part = read_part(strategy, decision, library, None)
                    parts = tuple(part if each == decision else PUPIL for each in game.decisions)
                    label = f"{EXPERT}({decision}={part.name})" if game.presets else part.name
                    yield Player(label, parts)


def for_variant(part: Part, library: Library, read_part: ReadPart) -> Part:
    """An expert that was read for one variant of a game meets the challengers of another."""
    if not isinstance(part.strategy, Learner) or part.name != EXPERT:
        return part
    decision, bases = part.strategy.decision.name, part.strategy.bases
    expert = expert_for(library, decision, bases, read_part)
    return replace(part, strategy=expert, version=library.version(expert))
