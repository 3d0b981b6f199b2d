"""What each learned player is trained on, and the name under which its weights are kept."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

from simlab.compiler.reading.dependencies import fingerprint
from simlab.compiler.reading.origins import simlab_files, version_of
from simlab.engine.match import Match, Part, Player
from simlab.inputs.models import RuleOptions
from simlab.kit.description import EXPERT, REPLY, Description
from simlab.kit.registry import built_in_games
from simlab.kit.setting import setting_of
from simlab.learn import shipped
from simlab.learn.features import encoding_of
from simlab.learn.lesson import EXAM, PUPIL, Lesson, self_play
from simlab.learn.network import Network

_DEFAULT_SEED = 1


@cache
def version() -> str:
    """A hash of all that a learned player's moves depend on, besides the game and the engine."""
    weights = [entry for entry in simlab_files("games") if entry[0].endswith(".npz")]
    return fingerprint(version_of("learn"), weights)


def _shipped_for(game: Description, rules: RuleOptions, players: int) -> Network | None:
    """The built-in expert of the game or of its parent class, if the features are the same."""
    for parent in built_in_games.values():
        if issubclass(game.code, parent.code) and players in parent.players:
            encoding = encoding_of(setting_of(game.played, rules, players))
            if encoding and encoding.offered is parent.code.features:
                return shipped.network_of(parent, players)
    return None


def for_expert(
    game: Description,
    rules: RuleOptions,
    players: int,
    given: dict[str, Any],
    compiled: bool = True,
    base: Player | None = None,
    challengers: tuple[Player, ...] = (),
) -> Lesson:
    match = self_play(game, rules, players, given.get("seed", _DEFAULT_SEED), compiled)
    lesson = Lesson(match, given.get("training"), None, EXPERT, (), base, challengers)
    if lesson.games or base:
        return replace(lesson, games=lesson.games or given.get("practice"))
    is_ready = not given and shipped.is_shipped(game, rules)
    parent = _shipped_for(game, rules, players)
    tuning = parent["tuning"].tolist() if parent and "tuning" in parent else ()
    return replace(
        lesson, games=0 if is_ready else given.get("practice"), parent=parent, tuning=tuning
    )


def for_reply(
    match: Match,
    given: dict[str, Any],
    is_reply: Callable[[Part], bool],
    start: Network | None,
    base: Player | None,
) -> Lesson:
    """A reply's lesson. Starting from the field's network, `start`, makes a sterner test."""
    parts = tuple(
        replace(PUPIL, never=part.never or None) if is_reply(part) else replace(part, mistakes=0.0)
        for part in match.lineup[0].parts
    )
    seed = given.get("seed", _DEFAULT_SEED)
    match = replace(match.with_hero(Player(REPLY, parts)), seed=seed, follows_race=False)
    parent = start or _shipped_for(match.game, match.rules, match.players)
    return Lesson(match, given.get("training"), parent, REPLY, base=base)


def going_on(lesson: Lesson, name: str, parent: Network, after: Lesson, **more: Any) -> Lesson:
    """A lesson called `PRACTICE` or `EXAM`, for the network that an earlier lesson gave."""
    own = replace(lesson, name=name, parent=parent, after=key_of(after), games=lesson.games or None)
    return replace(own, **more)


def _digest(lesson: Lesson, of_part: Callable[[Part], object], *more: object) -> str:
    match = lesson.match
    players = *match.lineup, *filter(None, [lesson.base])
    lineup = [[(of_part(p), p.parameters, p.mistakes) for p in each.parts] for each in players]
    facts: tuple[object, ...] = match.rules.model_dump_json(), lineup, match.rotate
    facts += match.seed, lesson.games
    nevers = [part.never for player in players for part in player.parts]
    facts += (lesson.never, nevers) if lesson.never or any(nevers) else ()
    return hashlib.sha256(repr((facts, bool(lesson.parent), more)).encode()).hexdigest()[:32]


def key_of(lesson: Lesson) -> str:
    """Lessons with the same key give the same weights."""

    def of_part(part: Part) -> object:
        return part.version, part.strategy and (part.name, part.strategy.compiled)

    code = version(), lesson.match.game.version, lesson.match.worked_out
    challengers = [(each.label, each.identity) for each in lesson.challengers]
    return _digest(lesson, of_part, *code, challengers, lesson.after, lesson.name == EXAM)


def file_name_of(lesson: Lesson) -> str:
    """A name that survives a change of code, so that a stale file is found and replaced."""
    digest, match = _digest(lesson, lambda part: part.name), lesson.match
    return f"{lesson.name}-{match.game.name}-{match.players}-{digest[:12]}.npz"
