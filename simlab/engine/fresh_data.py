"""Makes a run see the user's data as it is now, even if this process read it before."""

from collections.abc import Iterable
from contextlib import suppress

from simlab.compiler.cache import programs
from simlab.compiler.reading.dependencies import Dependencies
from simlab.engine import opened_files
from simlab.engine.compiled_code import cached_dependencies
from simlab.engine.match import Match
from simlab.inputs.models import RuleOptions
from simlab.kit.description import Description
from simlab.kit.setting import setting_of


def renew(dependencies: Dependencies) -> None:
    """Clears the cached functions of a game or strategy, and watches the files that they load."""
    opened_files.watch(dependencies.files)
    for function in dependencies.caches:
        function.cache_clear()
    if dependencies.caches:
        programs.forget_cached_answers()


def renew_game(game: Description) -> None:
    if not game.is_built_in:
        renew(game.dependencies)
        setting_of.cache_clear()


def worked_out_version(game: Description, rules: RuleOptions, players: int) -> str:
    """A hash of all that a user's game works out before play, wherever that comes from."""
    if not game.is_built_in:
        with suppress(Exception):  # playing reports the fault, with its line
            return setting_of(game.played, rules, players).version
    return ""


def dependencies_in(matches: Iterable[Match]) -> list[Dependencies]:
    distinct = {id(match): match for match in matches}.values()
    games = {match.game for match in distinct}
    strategies = {part.strategy for m in distinct for player in m.lineup for part in player.parts}
    return [game.dependencies for game in games] + [
        cached_dependencies(strategy) for strategy in strategies if strategy
    ]


def sources_of(matches: Iterable[Match]) -> set[str]:
    """The user's source files behind these matches."""
    return {file for each in dependencies_in(matches) for file in each.files}
