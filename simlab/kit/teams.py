"""Reads and checks a game's `teams`: which seats win together."""

from collections.abc import Sequence
from types import FunctionType
from typing import TYPE_CHECKING, Any

from simlab.kit.declaration_checks import Misdeclared
from simlab.kit.declared import uses

if TYPE_CHECKING:
    from simlab.kit.game import Game

Teams = tuple[tuple[int, ...], ...]  # of seats. Where each plays alone, there are none.


def teams_of(game: "Game") -> Teams:
    """Returns the teams. There are none if the game uses the name `teams` for something else."""
    kind = type(game)
    if kind.objective == "together":
        return (tuple(game.seats),)
    given: Any = getattr(kind, "teams", None)
    is_a_function = isinstance(given, FunctionType)
    if is_a_function and given.__name__ == "teams" and uses(kind, "teams"):
        return ()
    try:
        teams = given(game) if is_a_function else given
    except Exception as error:
        problem = f"teams, a function of the game, raised {type(error).__name__}: {error}"
        raise Misdeclared(problem, "teams") from None
    if not _are_groups_of_numbers(teams):
        if is_a_function and teams is not None:
            raise Misdeclared("teams must give lists of seats, as in [(0, 2), (1, 3)]", "teams")
        return ()
    seats = sorted(seat for team in teams for seat in team)
    if seats != list(game.seats) or len(teams) < 2 or not all(teams):
        if uses(kind, "teams") and seats != list(range(len(seats))):
            return ()
        raise Misdeclared(
            f"with {game.players} players, teams must divide the seats 0 to {game.players - 1} "
            f"into two teams or more, and {teams!r:.60} does not",
            "teams",
        )
    found = tuple(sorted(tuple(sorted(team)) for team in teams))
    return found if len(found) < game.players else ()


def _are_groups_of_numbers(teams: object) -> bool:
    return (
        isinstance(teams, list | tuple)
        and all(
            isinstance(team, Sequence | set | frozenset) and all(type(seat) is int for seat in team)
            for team in teams
        )
        and bool(teams)
    )
