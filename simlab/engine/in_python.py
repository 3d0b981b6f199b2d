"""Plays a game as ordinary Python, on the same random numbers as compiled code."""

import dis
import math
import numbers
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from simlab.compiler.reach import is_library_file, is_simlab_file
from simlab.engine import ending
from simlab.engine.keys import keys_of
from simlab.engine.match import Match, Part, Player
from simlab.errors import SimlabError
from simlab.kit import choosing
from simlab.kit.declared import built_in_for
from simlab.kit.description import fault
from simlab.kit.game import MOST_STEPS, Answer, Endless
from simlab.kit.setting import Setting, setting_of
from simlab.kit.strategy import Strategy

_LONGEST_POSITION = 400
Place = tuple[str, int]


@dataclass(frozen=True)
class Finished:
    game: Any
    winners: int  # seats, as bits
    each_winner: int  # their share
    amounts: list[int]


def setting_for(match: Match, code: Any = None) -> Setting:
    try:
        return setting_of(code or match.game.played, match.rules, match.players)
    except Exception as error:
        raise fault(match.game.code, f"cannot be set up: {error}.", place_of(error)) from None


def new_game(match: Match, deal: int, rotation: int, answer: Answer, code: Any = None) -> Any:
    """`code` is a subclass to play in place of the match's own game."""
    setting = setting_for(match, code)
    game = setting.game(setting, *keys_of(match.seed, deal, rotation), answer)
    roles = [match.roles[match.player_at(seat, rotation)] for seat in game.seats]
    vars(game).update(_follows_race=match.follows_race, _roles=roles)
    return game


def by_strategies(match: Match, rotation: int) -> Answer:
    def answer(game: Any, decision: str, seat: int, legal: Sequence[bool]) -> Any:
        return move_of(match.lineup[match.player_at(seat, rotation)], game, decision, seat, legal)

    return answer


def play_out(match: Match, game: Any) -> Finished:
    try:
        return Finished(game, *ending.play_out(game))
    except SimlabError:
        raise
    except (Exception, SystemExit) as error:
        problem = f"raised {type(error).__name__}: {error}"
        if isinstance(error, Endless):
            problem = f"is still going after {MOST_STEPS:,} rolls, draws and decisions, which is the limit"
        position = position_of(
            {name: vars(game)[name] for name in game._setting.shapes}, match.players
        )
        raise fault(match.game.code, f"{problem}.\nPosition: {position}", place_of(error)) from None


def draw_for(game: Any, decision: str, seat: int, purpose: int) -> choosing.Draw:
    index = list(game._setting.declared.decisions).index(decision)
    return choosing.draw_for(
        game._dice_key, index, seat, purpose, game._times_asked[decision, seat]
    )


def slips(player: Player, game: Any, decision: str, seat: int) -> bool:
    mistakes = _part_of(player, game, decision).mistakes
    return choosing.happens(mistakes, draw_for(game, decision, seat, choosing.SLIP))


def _part_of(player: Player, game: Any, decision: str) -> Part:
    return player.parts[list(game._setting.declared.decisions).index(decision)]


def move_of(player: Player, game: Any, decision: str, seat: int, legal: Sequence[bool]) -> Any:
    part = _part_of(player, game, decision)
    strategy, arguments, purpose = (
        part.runnable,
        part.runnable.arguments(part.parameters),
        choosing.MOVE,
    )
    if slips(player, game, decision, seat):
        strategy, arguments, purpose = (
            built_in_for(type(game), decision)["random"],
            {},
            choosing.BLUNDER,
        )
    view, names = game.View(game, seat), game._setting.declared.options[decision]

    def rate(*option: int) -> Any:
        return rating_of(strategy, arguments, view, option, names)

    draw = draw_for(game, decision, seat, purpose)
    return choosing.choose(rate, legal, strategy.decision.is_yes_or_no, strategy.mixed, draw)


def rating_of(
    strategy: Strategy,
    arguments: dict[str, Any],
    view: Any,
    option: tuple[int, ...],
    names: Sequence[str],
) -> float:
    """`option` is empty for a yes or no."""
    try:
        rating = strategy.py_func(view, *option, **arguments)
        if (problem := objection_to(strategy, rating)) is None:
            return float(rating)
        place = _only_return(strategy)
    except SimlabError:
        raise
    except (Exception, SystemExit) as error:
        if isinstance(error, Endless):
            raise
        place, problem = place_of(error), f"raised {type(error).__name__}: {error}"
    rated = "".join(f", when rating {names[each]}" for each in option)
    raise strategy.fault(f"{problem}{rated}.\nPosition: {seen_by(view)}", place)


def objection_to(strategy: Strategy, rating: Any) -> str | None:
    if not isinstance(rating, numbers.Real | np.bool_):
        return f"returned {rating!r:.60}, not a number"
    number = float(rating)
    if math.isnan(number):
        return "returned NaN"
    if strategy.decision.is_yes_or_no and not 0 <= number <= 1:
        return f"returned {number:g}, not True, False or a probability"
    if strategy.mixed and not 0 <= number <= choosing.LARGEST_WEIGHT:
        return f"returned {'a negative' if number < 0 else 'an infinite'} weight, {number:g}"
    return None


def _only_return(strategy: Strategy) -> Place | None:
    code = strategy.py_func.__code__
    steps = [step for step in dis.get_instructions(code) if step.opname.startswith("RETURN")]
    lines = {step.positions.lineno for step in steps if step.positions}
    return (code.co_filename, lines.pop() or 0) if len(lines) == 1 else None


def place_of(error: BaseException) -> Place | None:
    """The innermost line of the user's."""
    frames = reversed(traceback.extract_tb(error.__traceback__))
    own = (f for f in frames if not is_library_file(f.filename) and not is_simlab_file(f.filename))
    return next(((frame.filename, frame.lineno or 0) for frame in own), None)


def seen_by(view: Any) -> str:
    fields = view._game._setting.declared.fields
    shown = {
        name: getattr(view, name)
        for name, field in fields.items()
        if field.sight in ("public", "private")
    }
    return position_of(shown | {"_rounds": view._game._rounds}, view.players, view.seat, view._game)


def position_of(
    fields: dict[str, Any], players: int, seat: int | None = None, game: Any = None
) -> str:
    counts_rounds = (
        game and game._setting.declared.round_is == "end_round" and "month" not in fields
    )
    words = [f"round {fields['_rounds'] + 1}"] * bool(counts_rounds)
    words.append(f"seat {seat} of {players}" if seat else f"{players} player{'s' * (players > 1)}")
    text = ", ".join(
        words + [f"{name} {value}" for name, value in fields.items() if name[0] != "_"]
    )
    return text if len(text) <= _LONGEST_POSITION else text[:_LONGEST_POSITION] + "…"


@contextmanager
def at_most(lines: int) -> Iterator[None]:
    """Raises `Endless` after so many lines of Python, which unlike seconds is the same every time."""
    before = sys.gettrace()

    def count(frame: Any, event: str, _: Any) -> Any:
        nonlocal lines
        lines -= 1
        if lines < 0:
            raise Endless
        return count

    def enter(frame: Any, event: str, _: Any) -> Any:
        return None if is_simlab_file(frame.f_code.co_filename) else count

    sys.settrace(enter)
    try:
        yield
    finally:
        sys.settrace(before)
