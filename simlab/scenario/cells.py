"""Checks what the sections of one cell mean together, and makes the cell."""

from types import ModuleType
from typing import Any

from simlab.engine.match import Player
from simlab.errors import InputError, sentence
from simlab.inputs.models import RuleOptions
from simlab.inputs.names import one_of
from simlab.inputs.problems import Keys, Problem, Problems, invalid, under
from simlab.kit.description import Description
from simlab.learn.players import is_learner, is_reply
from simlab.plan import AxisValue, Cell, Seating
from simlab.scenario.choices import PlayerChoice
from simlab.scenario.seating import MOST_POOL, fixtures_of
from simlab.scenario.settings import Settings

_WAYS = "`hero` with `field`, a `lineup`, or a `tournament`"


def seating_of(game: Description, present: list[str]) -> Seating:
    """How a cell is seated. `present` lists its keys among hero, field, lineup and tournament."""
    ways = list(dict.fromkeys("hero" if key == "field" else key for key in present))
    if not ways and not game.decisions:
        return "lineup"
    if not ways:
        raise invalid(f"nobody is seated. Give {_WAYS}.")
    if len(ways) > 1:
        message = f"cannot be used with {present[0]}. Seat a table one way: {_WAYS}."
        raise invalid(message, ways[1])
    is_together = game.objective == "together"
    if is_together and ways == ["tournament"]:
        problem = (
            f"has nobody to beat in {game.title}, where all win together. Sweep `hero` instead."
        )
        raise invalid(problem, "tournament")
    if present == ["field"] or (present == ["hero"] and game.players[0] > 1 and not is_together):
        missing = "field" if present == ["hero"] else "hero"
        raise invalid(f"needs a `{missing}` to play against.", present[0])
    return "hero" if ways == ["hero"] else "lineup" if ways == ["lineup"] else "tournament"


def check_players(game: Description, players: int | None, key: str = "players") -> None:
    if players is not None and players not in game.players:
        seats = " to ".join(map(str, dict.fromkeys([game.players[0], game.players[-1]])))
        raise invalid(f"{game.title} is for {seats} players, not {players}.", key)


def make_cell(
    game: Description,
    seating: Seating,
    sections: dict[str, Any],  # by name, what `SectionReader.read` gave
    compiled: bool,
    index: int,
    grid: int,
    values: dict[str, AxisValue],
) -> Cell:
    settings: Settings = sections["settings"]
    rules: RuleOptions = sections["rules"]
    if seating == "hero":
        choices: dict[Keys, PlayerChoice] = {
            (key,): sections[key] for key in ("hero", "field") if key in sections
        }
    else:
        choices = {
            (seating, str(n)): choice for n, choice in enumerate(sections.get(seating, ()), 1)
        }
    players = _player_count(game, seating, settings, len(choices))
    _check_entrants(seating, choices, rules)
    _check_learners(choices)
    entrants = (
        tuple(choice.player for choice in choices.values()) or (Player("player", ()),) * players
    )
    if seating == "hero" and players > len(entrants) == 1 and game.objective != "together":
        raise invalid("needs a `field` to play against.", "hero")
    if players == 1 and settings.precision is not None and game.objective != "together":
        raise invalid(
            "is about win shares, and a lone player always wins. Use `games`.", "precision"
        )
    fixtures = fixtures_of(game, rules, seating, entrants, players, settings, compiled)
    first = fixtures[0].match
    if first.rotate and len(set(map(len, first.sides))) > 1 and first.mixes_partners:
        problem = "has different partners in teams of different sizes, which cannot change places."
        raise invalid(f"{problem} Add `rotate_seats: false`.", "lineup")
    if "players" in values:
        values["players"] = players
    record = settings.record
    if record.decisions and not game.decisions:
        raise invalid(f"{game.title} has no decisions.", "record", "decisions")
    cell = Cell(
        index,
        grid,
        values,
        players,
        rules,
        seating,
        entrants,
        fixtures,
        precision=settings.precision,
        record=record.games,
        exact=settings.exact,
        balance=settings.balance,
        decisions=record.decisions and record.games > 0,
        reversals=record.reversals and record.games > 0,
        worth=settings.worth and under("worth", _worth_decision, settings.worth, game, seating),
    )
    if cell.reversals:
        _check_reversals(game, cell)
    if game.extras.exact:
        _check_solvable(game.extras.exact(), choices, cell)
    if settings.exact:
        _check_exact(game, cell)
    return cell


def _player_count(game: Description, seating: Seating, settings: Settings, entrants: int) -> int:
    players = settings.players
    if players is None and len(game.players) == 1:
        players = game.players[0]
    if seating == "lineup" and game.decisions:
        if players not in (None, entrants):
            raise invalid(f"is {players}, but the lineup seats {entrants}.", "players")
        check_players(game, entrants, "lineup")
        return entrants
    if players is None:
        example = game.players[1] if len(game.players) > 2 else game.players[0]
        raise invalid(f"is missing. Add a line such as `players: {example}`.", "players")
    if seating == "tournament":
        if not 2 <= entrants <= MOST_POOL:
            raise invalid(f"needs 2 to {MOST_POOL} strategies, not {entrants}.", "tournament")
        if not settings.rotate_seats:
            message = "a tournament always rotates. For fixed seats, sweep `lineup`."
            raise invalid(message, "rotate_seats")
    return players


def _check_entrants(
    seating: Seating, choices: dict[Keys, PlayerChoice], rules: RuleOptions
) -> None:
    problems, labelled = Problems(), {}
    for keys, choice in choices.items():
        problems += (problem.under(*keys) for problem in choice.limit_problems(rules))
        player = choice.player
        if player.label not in labelled:
            labelled[player.label] = player
        elif labelled[player.label].identity != player.identity:
            message = (
                f'another strategy is also called "{player.label}". Give each its own `label`.'
            )
            problems.append(Problem(keys, message))
        elif seating == "tournament":
            problems.append(Problem(keys, f'"{player.label}" is in the tournament twice.'))
    problems.check()


def _check_learners(choices: dict[Keys, PlayerChoice]) -> None:
    for keys, choice in choices.items():
        learners = filter(is_learner, choice.player.parts)
        if any({"training", "practice"} <= part.parameters.keys() for part in learners):
            raise invalid(
                "give `training` to start from nothing, or `practice` to go on from the shipped "
                "expert, but not both.",
                *keys,
            )
        if not any(map(is_reply, choice.player.parts)):
            continue
        if keys != ("hero",) or ("field",) not in choices:
            raise invalid("reply is trained against a `field`, so it must be its `hero`.", *keys)
        if choices["field",].budget:
            raise invalid("reply cannot be trained against a search, which is too slow.", *keys)


def _worth_decision(name: str, game: Description, seating: Seating) -> str:
    if not game.decisions:
        raise invalid(f"{game.title} has no decisions.")
    if seating != "hero":
        raise invalid(f"needs a `hero` to do without each option, not a {seating}.")
    return one_of(name, game.decisions, "decision")


def _check_reversals(game: Description, cell: Cell) -> None:
    keys = "record", "reversals"
    if not game.extras.reversal:
        raise invalid(f"is for the locks of Fashion itself, not for {game.title}.", *keys)
    if any(player.budget for player in cell.entrants):
        raise invalid("cannot be played by a search, which is too slow.", *keys)


def _check_solvable(solver: ModuleType, choices: dict[Keys, PlayerChoice], cell: Cell) -> None:
    """A strategy that plays a solution needs a game that can be solved."""
    for keys, choice in choices.items():
        try:
            for part in choice.player.parts:
                solver.check_seat(part.runnable, cell.rules, cell.players)
        except InputError as error:
            raise invalid(sentence(error), *keys) from None


def _check_exact(game: Description, cell: Cell) -> None:
    if not game.is_built_in:
        raise invalid(
            f"the solver knows only Miss Magix under its own rules, not {game.title}.", "exact"
        )
    if not game.extras.exact:
        raise invalid(f"{game.title} has far too many positions to be solved exactly.", "exact")
    if cell.seating != "hero":
        raise invalid(f"needs `hero` and `field`, not a {cell.seating}.", "exact")
    if any(part.never for player in cell.entrants for part in player.parts):
        raise invalid("the solver cannot take a player with `never`.", "exact")
    try:
        game.extras.exact().check(cell)
    except InputError as error:
        raise invalid(sentence(error), "exact") from None
