"""Checks that users' games and strategies give the same games compiled as they do in Python."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from simlab import disk_cache
from simlab.compiler.cache.programs import file_name
from simlab.compiler.reading.origins import is_simlab_file
from simlab.engine.code_store import GAME_IN_PYTHON, PYTHON_INSTEAD
from simlab.engine.in_python import EndlessGame
from simlab.engine.match import Match, Part, Player
from simlab.engine.runner import Runner
from simlab.kit.declared import built_in_for
from simlab.kit.description import fault
from simlab.kit.strategy import Strategy

# Work is counted in rolls, draws and decisions, so the verdict does not depend on the machine.
_MOST_DEALS, _MOST_STEPS = 24, 4000
_covered: dict[Hashable, tuple[float, float]] = {}  # by setting, the range that has passed


def _own_strategies(match: Match) -> list[Strategy]:
    every = dict.fromkeys(part.runnable for player in match.lineup for part in player.parts)
    return [each for each in every if not is_simlab_file(each.function.__code__.co_filename)]


def _settings(match: Match) -> Iterator[tuple[Hashable, float]]:
    """Yields each number given to the user's code, with a key that has that code's version."""
    rules = [("players", match.players), *match.rules]
    owners: dict[Hashable, list[tuple[str, object]]] = {}
    if not match.game.is_built_in:
        owners[match.game.version] = rules
    for part in (part for player in match.lineup for part in player.parts):
        if not is_simlab_file(part.runnable.function.__code__.co_filename):
            owners.setdefault((match.game.version, part.version), list(rules)).extend(
                part.parameters.items()
            )
    for owner, settings in owners.items():
        for name, value in settings:
            for place, item in enumerate(value if isinstance(value, tuple | list) else [value]):
                if isinstance(item, int | float):
                    yield (owner, name, place), item
                else:  # any other value is a setting of its own
                    yield (owner, name, repr(item)), 0


def at_the_extremes(matches: Iterable[Match], anew: bool = False) -> list[Match]:
    """The matches that take some setting lower or higher than any audit has so far."""
    reached, chosen = {} if anew else dict(_covered), {}
    for match in matches:
        for name, value in _settings(match):
            least, most = reached.get(name, (math.inf, -math.inf))
            reached[name] = min(least, value), max(most, value)
            if value < least:
                chosen[name, min] = match
            if value > most:
                chosen[name, max] = match
    return list({id(match): match for match in chosen.values()}.values())


def at_random(match: Match, is_replaced: Callable[[Part], bool]) -> Match:
    """The match with the `random` strategy in place of some parts."""

    def seated(player: Player) -> Player:
        spares = (built_in_for(match.game.code, each)["random"] for each in match.game.decisions)
        parts = (
            Part(spare.name, spare.name, {}, strategy=spare, never=part.never)
            if is_replaced(part)
            else part
            for part, spare in zip(player.parts, spares, strict=True)
        )
        return replace(player, parts=tuple(parts))

    return replace(match, lineup=tuple(map(seated, match.lineup)))


def audit(runner: Runner, match: Match, again: bool = False) -> None:
    """Raises if compiled and Python games differ. Skips a match that has passed, unless `again`."""
    compilable = at_random(match, lambda part: not part.runnable.compiled)
    if runner.compiled_match(compilable) is None:
        return
    lineup = [player.identity for player in compilable.lineup]
    entry = file_name(f"audit {match.game.version} {match.rules!r} {lineup} {match.follows_race}")
    if again or disk_cache.read(entry) is None:
        with suppress(EndlessGame):  # too long for Python, so there is nothing to compare
            _compare(runner, compilable)
        disk_cache.write(entry, b"")
    for name, value in _settings(compilable):
        least, most = _covered.get(name, (value, value))
        _covered[name] = min(least, value), max(most, value)


def _compare(runner: Runner, match: Match) -> None:
    # Compiled code goes first, as it notices a game that never ends.
    compiled, limit = runner.play(match, 0, _MOST_DEALS), runner.steps_in_python + _MOST_STEPS
    is_in_lanes = runner.compiled_match(match) is not None  # playing may have changed that
    for deal in range(_MOST_DEALS if is_in_lanes else 0):
        in_python = runner.play(replace(match, compiled=False), deal, deal + 1)
        if not np.array_equal(compiled[:, deal], in_python[:, deal]):
            problem = (
                f"plays deal {deal} differently when compiled than as Python. It may turn on the "
                "last digit of a float, draw random numbers, or keep something between calls."
            )
            if match.game.is_built_in and (own := _own_strategies(match)):
                raise own[0].fault(f"{problem}\n{PYTHON_INSTEAD}")
            raise fault(match.game.code, f"or a strategy of it {problem}\n{GAME_IN_PYTHON}")
        if runner.steps_in_python > limit:
            return
