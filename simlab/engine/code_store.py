"""Keeps a thread's compiled games and strategies, and says why any could not be compiled."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from simlab.compiler.reading.origins import is_simlab_file
from simlab.compiler.refusal import Refusal
from simlab.engine import in_python
from simlab.engine.compiled_code import GameCode, StrategyCode, Tell
from simlab.engine.match import Match, Part
from simlab.engine.never import RestrictedCode
from simlab.engine.python_strategy import PythonCode
from simlab.errors import CodeError, Place, SimlabError, sentence
from simlab.kit.description import fault
from simlab.kit.game import Game

PYTHON_INSTEAD = "To run it as ordinary Python, which is slower, decorate it with compiled=False."
GAME_IN_PYTHON = (
    "To run it as ordinary Python, which is far slower, use --python or compiled=False."
)
_SLOWLY = "runs as Python, many times more slowly"
_BUGS = AssertionError, AttributeError, LookupError, TypeError, ValueError
Blame = Callable[[str, Place | None], CodeError]


class NotInLanes(Exception):
    """Code cannot be compiled, but can run as Python. The message names the line at fault."""

    def __init__(self, blame: Blame, problem: str, place: Place | None) -> None:
        error = blame(f"{_SLOWLY}: {problem}", place)
        super().__init__(str(error))
        self.finding = error.finding


def _if_users(place: Place | None) -> Place | None:
    return None if place and is_simlab_file(place[0]) else place


@contextmanager
def blaming(blame: Blame, hint: str = "") -> Iterator[None]:
    """Turns errors from compiling, which also runs some of the user's code, into reports."""
    try:
        yield
    except Refusal as refusal:
        if not refusal.is_mistake:
            raise NotInLanes(blame, sentence(refusal), _if_users(refusal.place)) from None
        advice = hint or (GAME_IN_PYTHON if refusal.runs_as_python == "both" else "")
        if refusal.runs_as_python == "neither" or isinstance(refusal.__context__, AttributeError):
            advice = ""
        problem = f"does not compile: {sentence(refusal)}\n{advice}".rstrip()
        raise blame(problem, refusal.place) from None
    except Exception as error:
        if isinstance(error, SimlabError):
            raise
        if place := in_python.place_of(error):
            raise blame(sentence(in_python.what_went_wrong(error)), place) from None
        if not isinstance(error, _BUGS):
            raise
        problem = f"the compiler {sentence(in_python.what_went_wrong(error))} That is simlab's bug."
        raise NotInLanes(blame, problem, None) from error


class CodeStore:
    """Keeps the code of recent games and strategies, which the next match often shares."""

    def __init__(self, compiling: Tell) -> None:
        self._compiling = compiling
        self.notes: dict[Hashable, str] = {}  # by strategy, why it runs as Python
        self._games: dict[Hashable, GameCode] = {}
        self._strategies: dict[Hashable, tuple[Part, Any]] = {}
        self._refused: set[tuple[str, str]] = set()

    def forget(self) -> None:
        self._games.clear()
        self._strategies.clear()

    def game(self, match: Match, records: bool = False, code: type[Game] | None = None) -> GameCode:
        setting = in_python.setting_for(match, code)
        key = setting, match.game.version, match.follows_race, records
        if key not in self._games:
            if len(self._games) > 64:
                self.forget()
            version = (
                f"{match.game.version} {match.game.dependencies.places} {setting.game.__qualname__}"
            )
            with blaming(partial(fault, match.game.code)):
                self._games[key] = GameCode(
                    setting, version, self._compiling, match.follows_race, records, code is None
                )
        return self._games[key]

    def strategy_or_python(self, game: GameCode, decision: str, part: Part) -> Any:
        if part.runnable.compiled and (game.version, part.version) not in self._refused:
            with self.or_else_python(game, part):
                return self.strategy(game, decision, part)
        return PythonCode(game, decision, part)

    @contextmanager
    def or_else_python(self, game: GameCode, part: Part) -> Iterator[None]:
        try:
            yield
        except NotInLanes as obstacle:
            self._refused.add((game.version, part.version))
            self.notes[part.runnable] = str(obstacle)

    def strategy(
        self, game: GameCode, decision: str, part: Part, gives_weights: bool = False
    ) -> StrategyCode:
        key = game, decision, id(part), gives_weights
        if key not in self._strategies:
            if len(self._strategies) > 4096:
                self._strategies.clear()
            make = getattr(part.runnable, "own_code", StrategyCode)  # a network has its own
            with blaming(part.runnable.fault, PYTHON_INSTEAD):
                code = make(game, decision, part, self._compiling, gives_weights)
                if part.never:
                    code = RestrictedCode(code, game, decision, part.never)
                self._strategies[key] = part, code
        return self._strategies[key][1]
