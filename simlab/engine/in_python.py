"""Plays a game as ordinary Python, on the same random numbers as compiled code."""

import dis
import math
import numbers
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from simlab.compiler import limits
from simlab.compiler.reading.origins import is_simlab_file, is_users_file
from simlab.engine import outcome
from simlab.engine.match import Match, Part
from simlab.engine.random_keys import keys_of
from simlab.errors import GameError, Place, SimlabError, sentence
from simlab.inputs.models import RuleOptions
from simlab.inputs.names import nearest
from simlab.inputs.problems import Invalid
from simlab.kit import choosing
from simlab.kit.declaration_checks import Misdeclared
from simlab.kit.declared import built_in_for
from simlab.kit.description import fault, misdeclared
from simlab.kit.fields import NO_SHUFFLE, StateList
from simlab.kit.game import Answer, Game
from simlab.kit.piles import Pile, PileBySeat
from simlab.kit.setting import Setting, setting_of
from simlab.kit.strategy import Strategy
from simlab.kit.views import View, for_one_decision, option_for, option_names

_LONGEST_POSITION = 400
_OF_A_PILE = "shuffle", "deal", "move", "move_all", "swap", "show", "count", "index", "top"


@dataclass(frozen=True)
class Finished:
    game: Game
    winners: int  # seats, as bits
    each_winner: int  # each winner's share
    amounts: list[int]
    lines: int = 0  # lines of the user's Python that ran, if they were counted


class EndlessGame(GameError):
    """A game ran too long as Python. Compiled code has higher limits, and may finish it."""


def setting_for(match: Match, code: type | None = None) -> Setting:
    try:
        return setting_of(code or match.game.played, match.rules, match.players)
    except Misdeclared as error:
        raise misdeclared(match.game.code, error) from None


def new_game(
    match: Match, deal: int, rotation: int, answer: Answer, code: type[Game] | None = None
) -> Game:
    """`code` is a subclass to play in place of the match's own game."""
    setting = setting_for(match, code)
    game = setting.game(setting, *keys_of(match.seed, deal, rotation), answer)
    roles = [match.roles[match.player_at(seat, rotation)] for seat in game.seats]
    vars(game).update(_follows_race=match.follows_race, _roles=roles)
    return game


def by_strategies(match: Match, rotation: int) -> Answer:
    def answer(game: Game, decision: str, seat: int, legal: Sequence[bool]) -> int:
        player = match.lineup[match.player_at(seat, rotation)]
        part = player.parts[match.game.decisions.index(decision)]
        return move_by(part, game, decision, seat, legal)

    return answer


def play_out(match: Match, game: Game) -> Finished:
    with blaming(match, game):
        return Finished(game, *outcome.play_out(game), limits.lines_so_far())


@contextmanager
def blaming(match: Match, game: Game) -> Iterator[None]:
    """Adds the file, line and position to an error or endless loop in the user's code."""
    try:
        with limits.watched() if _may_never_end(match) else nullcontext():
            yield
    except (SimlabError, Invalid):
        raise
    except (Exception, SystemExit) as error:
        setting = game._setting
        fields = {name: vars(game)[name] for name in (*setting.shapes, *setting.declared.piles)}
        position = position_of(fields, setting)
        problem = f"{sentence(what_went_wrong(error))}\nPosition: {position}{_variables_of(error)}"
        blamed = fault(match.game.code, problem, place_of(error))
        raise (EndlessGame(blamed) if isinstance(error, limits.Endless) else blamed) from None


def _may_never_end(match: Match) -> bool:
    """Whether to watch for endless loops. That is slow, so simlab's own code is trusted."""
    strategies = (part.runnable for player in match.lineup for part in player.parts)
    return not match.game.is_built_in or any(
        each.compiled and not is_simlab_file(each.function.__code__.co_filename)
        for each in strategies
    )


def what_went_wrong(error: BaseException) -> str:
    if isinstance(error, limits.Endless):
        return str(error)
    owner = getattr(error, "obj", None) if isinstance(error, AttributeError) else None
    if isinstance(owner, Game | StateList) and "shuffle" in (getattr(error, "name", None) or ""):
        return f"has no {getattr(error, 'name', '')}; {NO_SHUFFLE}"
    if isinstance(owner, Pile | PileBySeat) and (name := getattr(error, "name", None)):
        if isinstance(owner, PileBySeat):
            return f"must name a seat's pile, as in self.{owner._name}[seat].{name}"
        return f"uses .{name} of a pile, which has {', '.join(_OF_A_PILE)}"
    if isinstance(owner, Game | RuleOptions) and (name := getattr(error, "name", None)):
        known = [*dir(type(owner)), *vars(owner)] if isinstance(owner, Game) else vars(owner)
        near = nearest(name, [each for each in known if each[0] != "_"])
        missing = "field, decision or method" if isinstance(owner, Game) else "rule option"
        return f"has no {missing} called {name}" + (f"; did you mean {near}?" if near else "")
    return f"raised {type(error).__name__}: {error}".removesuffix(": ")


def _variables_of(error: BaseException) -> str:
    """Lists the numbers and lists in the user's innermost function."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    own = [frame for frame in frames if is_users_file(frame.f_code.co_filename)]
    shown = [
        f"{name} = {value}"
        for name, value in (own[-1].f_locals if own else {}).items()
        if name[0].isalpha() and isinstance(value, int | float | list | tuple) and _is_short(value)
    ]
    return f"\nVariables: {_cut(', '.join(shown))}" if shown else ""


def _is_short(value: object) -> bool:
    if isinstance(value, list | tuple):
        return all(isinstance(item, int | float) and _is_short(item) for item in value)
    return not isinstance(value, int) or value.bit_length() <= 128


def draw_for(game: Game, decision: str, seat: int, purpose: int) -> choosing.Draw:
    index = list(game._setting.declared.decisions).index(decision)
    return choosing.draw_for(
        game._dice_key, index, seat, purpose, game._times_asked[decision, seat]
    )


def makes_a_mistake(part: Part, game: Game, decision: str, seat: int) -> bool:
    return choosing.happens(part.mistakes, draw_for(game, decision, seat, choosing.MISTAKE))


def allowed(
    part: Part, game: Game, decision: str, seat: int, legal: Sequence[bool]
) -> Sequence[bool]:
    """The legal options without those in the part's `never`, unless that leaves none."""
    if not part.never:
        return legal
    unwanted = {
        o for o, name in enumerate(option_names(game, decision, seat)) if name in part.never
    }
    left = tuple([is_legal and option not in unwanted for option, is_legal in enumerate(legal)])
    return left if any(left) else legal


def move_by(part: Part, game: Game, decision: str, seat: int, legal: Sequence[bool]) -> int:
    legal = allowed(part, game, decision, seat, legal)
    strategy, purpose = part.runnable, choosing.MOVE
    arguments = strategy.arguments(part.parameters)
    if part.mistakes and makes_a_mistake(part, game, decision, seat):
        strategy = built_in_for(type(game), decision)["random"]
        arguments, purpose = {}, choosing.BLUNDER
    rate = rater_of(strategy, arguments, game, decision, seat, legal)
    draw = draw_for(game, decision, seat, purpose)
    return choosing.choose(rate, legal, strategy.decision.is_yes_or_no, strategy.mixed, draw)


def weights_by(
    part: Part, game: Game, decision: str, seat: int, legal: Sequence[bool]
) -> list[float]:
    """Weights in proportion to the part's chance of each option, mistakes aside."""
    strategy = part.runnable
    rate = rater_of(strategy, strategy.arguments(part.parameters), game, decision, seat, legal)
    if strategy.decision.is_yes_or_no:
        return [1 - (yes := rate()), yes]
    return choosing.weights_of(rate, legal, strategy.mixed)


def rater_of(
    strategy: Strategy,
    arguments: dict[str, object],
    game: Game,
    decision: str,
    seat: int,
    legal: Sequence[bool],
) -> Callable[..., float]:
    """Returns a function that rates an option. For a yes or no, it takes no argument."""
    view = for_one_decision(game.View)(game, seat)
    if hasattr(strategy, "rater"):  # a network, which rates all options at once
        return strategy.rater(view, arguments, legal)
    return lambda *option: rating_of(strategy, arguments, view, decision, option)


def rating_of(
    strategy: Strategy,
    arguments: dict[str, object],
    view: View,
    decision: str,
    option: tuple[int, ...],
) -> float:
    """Calls the strategy and checks its result. `option` is empty for a yes or no."""
    try:
        with nullcontext() if strategy.compiled else limits.unwatched():
            given = [option_for(view, decision, each) for each in option]
            rating = strategy.function(view, *given, **arguments)
        if (problem := objection_to(strategy, rating)) is None:
            return float(rating)
        place = _only_return(strategy)
    except SimlabError:
        raise
    except (Exception, SystemExit) as error:
        if isinstance(error, limits.Endless):
            raise
        place, problem = place_of(error), what_went_wrong(error)
    names = option_names(view._game, decision, view._seat)
    rated = "".join(f", when rating {names[each]}" for each in option)
    raise strategy.fault(f"{sentence(problem + rated)}\nPosition: {seen_by(view)}", place)


def objection_to(strategy: Strategy, rating: object) -> str | None:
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
    code = strategy.function.__code__
    steps = [step for step in dis.get_instructions(code) if step.opname.startswith("RETURN")]
    lines = {step.positions.lineno for step in steps if step.positions}
    return (code.co_filename, lines.pop() or 0) if len(lines) == 1 else None


def place_of(error: BaseException) -> Place | None:
    """The innermost line of the user's code in the error's traceback."""
    frames = reversed(traceback.extract_tb(error.__traceback__))
    own = (frame for frame in frames if is_users_file(frame.filename))
    return next(((frame.filename, frame.lineno or 0) for frame in own), None)


def seen_by(view: View) -> str:
    game = view._game
    fields = game._setting.declared.fields.items()
    shown = {name: getattr(view, name) for name, f in fields if f.sight in ("public", "private")}
    shown |= {name: getattr(view, name) for name in game._setting.declared.piles}
    return position_of(shown | {"_rounds": game._rounds}, game._setting, view.seat)


def position_of(fields: dict[str, Any], setting: Setting, seat: int | None = None) -> str:
    players = setting.players
    counts_rounds = setting.declared.round_is == "end_round" and "month" not in fields
    words = [f"round {fields['_rounds'] + 1}"] if counts_rounds else []
    words.append(
        f"seat {seat} of {players}" if seat else f"{players} player{('s' if players > 1 else '')}"
    )
    words += [f"{name} {value}" for name, value in fields.items() if name[0] != "_"]
    return _cut(", ".join(words))


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_POSITION else text[:_LONGEST_POSITION] + "…"
