"""A match that is ready to be played in lanes: its code, and a block that is set up for it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from typing import Any, NoReturn, cast

import numpy as np

from simlab.compiler import loops, programs
from simlab.compiler.flow import Check
from simlab.compiler.limits import at_most
from simlab.compiler.origins import is_simlab_file
from simlab.compiler.values import Refusal
from simlab.engine import in_python
from simlab.engine.block import IN_A_STRATEGY, LANES, head_of
from simlab.engine.compiled import GameCode, StrategyCode, Tell
from simlab.engine.lane_by_lane import PythonCode
from simlab.engine.match import Match, Part
from simlab.engine.never import RestrictedCode
from simlab.errors import Place, SimlabError, sentence
from simlab.kit import pile_memory
from simlab.kit.description import fault

PYTHON_INSTEAD = "To run it as ordinary Python, which is slower, decorate it with compiled=False."
GAME_IN_PYTHON = (
    "To run it as ordinary Python, which is far slower, use --python or compiled=False."
)
_LINES_TO_EXPLAIN = 20_000_000
_SLOWLY = "runs as Python, many times more slowly"
_BUGS = AssertionError, AttributeError, LookupError, TypeError, ValueError
Blame = Callable[[str, Place | None], SimlabError]


class NotInLanes(Exception):
    """It can be played all the same, as Python. The message names the line that prevents it."""

    def __init__(self, blame: Blame, problem: str, place: Place | None) -> None:
        error = blame(f"{_SLOWLY}: {problem}", place)
        super().__init__(str(error))
        self.finding = error.finding


def _if_users(place: Place | None) -> Place | None:
    return None if place and is_simlab_file(place[0]) else place


@contextmanager
def _blaming(blame: Blame, hint: str = "") -> Iterator[None]:
    """While compiling, which also runs the user's `worked_out` values and properties of `Rules`."""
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


class Workshop:
    """Keeps the code of the last setting and of its players, which the next match often shares."""

    def __init__(self, compiling: Tell) -> None:
        self._compiling = compiling
        self.notes: dict[Any, str] = {}  # on each strategy that runs as Python
        self._games: dict[Any, GameCode] = {}
        self._strategies: dict[Any, tuple[Part, Any]] = {}
        self._refused: set[Any] = set()

    def forget(self) -> None:
        self._games.clear()
        self._strategies.clear()

    def game(self, match: Match, records: bool = False, code: Any = None) -> GameCode:
        setting = in_python.setting_for(match, code)
        key = setting, match.game.version, match.follows_race, records
        if key not in self._games:
            if len(self._games) > 64:
                self.forget()
            version = (
                f"{match.game.version} {match.game.dependencies.places} {setting.game.__qualname__}"
            )
            with _blaming(partial(fault, match.game.code)):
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
            with _blaming(part.runnable.fault, PYTHON_INSTEAD):
                code = make(game, decision, part, self._compiling, gives_weights)
                if part.never:
                    code = RestrictedCode(code, game, decision, part.never)
                self._strategies[key] = part, code
        return self._strategies[key][1]


class Table:
    def __init__(
        self, match: Match, workshop: Workshop, records: bool = False, code: Any = None
    ) -> None:
        self.match, self._workshop = match, workshop
        self.game = workshop.game(match, records, code)
        self.strategies = [
            [
                workshop.strategy_or_python(self.game, *each)
                for each in zip(match.game.decisions, player.parts, strict=True)
            ]
            for player in match.lineup
        ]

    @property
    def asks_python(self) -> bool:
        """Whether any strategy is called for every game, and so is slow."""
        return any(isinstance(code, PythonCode) for player in self.strategies for code in player)

    def seat(self, head: Any) -> None:
        head["play"], head["play_data"] = self.game.program.address, self.game.data.address
        codes = {self.game, *(code for player in self.strategies for code in player)}
        reads = {name for code in codes for name in code.program.reads}
        head["keeps_history"] = any(name.startswith("_past_") for name in reads)
        head["keeps_answers"] = any("_answers" in c.program.reads for c in codes - {self.game})
        match, players = self.match, range(self.match.players)
        head["player_at"][: match.rotations, : match.players] = match.seatings
        if piles := self.game.setting.piles:
            self.plan = piles.plan(
                LANES, any(f"_pile_{area}" in reads for area in pile_memory.KNOWLEDGE)
            )
            head["kernel"], head["kernel_data"] = pile_memory.kernel(), self.plan.ctypes.data
        answers, data, groups = head["answer"], head["answer_data"], head["answers_for"]
        groups[:] = 0
        seats = [
            [sum(1 << s for s in players if by[s] == p) for by in match.seatings] for p in players
        ]
        for decision, column in enumerate(zip(*self.strategies, strict=True)):
            head["is_by_chance"][decision] = any(
                c.program.notes.get("is_by_chance", True) for c in column
            )
            for player, code in enumerate(column):
                answers[player, decision] = code.program.address
                data[player, decision] = code.data.address
                groups[: match.rotations, column.index(code), decision] |= seats[player]

    def is_a_fault(self, number: int, block: np.ndarray) -> bool:
        """Whether the check that has stopped the code is anything but a guess that was wrong."""
        head, code = head_of(block), self.game
        if number == IN_A_STRATEGY:
            code, number = self.strategies[head["player"]][head["decision"]], head["check"]
        return code.program.checks[number - 1].guess is None

    def mend(self, number: int, block: np.ndarray, replays: bool = True) -> None:
        """After a check has stopped the code: compile it with more room, or raise the fault."""
        head, match = head_of(block), self.match
        code: Any = self.game
        blame: Blame = partial(fault, match.game.code)
        hint, on_refusal = GAME_IN_PYTHON, cast(Any, nullcontext())
        if number == IN_A_STRATEGY:
            player, decision, number = (int(head[name]) for name in ("player", "decision", "check"))
            code, hint = self.strategies[player][decision], PYTHON_INSTEAD
            if isinstance(code, PythonCode) and code.failure:
                raise code.failure
            part = match.lineup[player].parts[decision]
            blame, on_refusal = part.runnable.fault, self._workshop.or_else_python(self.game, part)
        check: Check = code.program.checks[number - 1]
        if check.guess is None:
            self._explain(check, block, blame, hint, replays)
        with on_refusal, _blaming(blame):
            code.widen(check, block)
        self._workshop.forget()

    def _explain(
        self, check: Check, block: np.ndarray, blame: Blame, hint: str, replays: bool
    ) -> NoReturn:
        """Compiled code only knows where it stopped. Playing the games again in Python says why."""
        head, match, lane = head_of(block), self.match, programs.failed_lanes(block)[0]
        first, rotation = int(head["number"]) * LANES, int(head["rotation"])
        wanted = head["first_deal"], head["end_deal"] - 1  # the other lanes repeat these
        if replays and check.problem != loops.ENDLESS:
            with suppress(in_python.EndlessGame), at_most(_LINES_TO_EXPLAIN):
                for deal in dict.fromkeys(np.clip(first + np.arange(lane + 1), *wanted).tolist()):
                    answer = in_python.by_strategies(match, rotation)
                    in_python.play_out(
                        match, in_python.new_game(match, deal, rotation, answer, match.game.code)
                    )
        setting = in_python.setting_for(match, match.game.code)
        fields = {name: self.game.layout.value_of(name, block, lane) for name in setting.shapes}
        position = in_python.position_of(fields, setting)
        advice = f"\n{hint}" if check.problem != loops.ENDLESS else ""
        raise blame(f"{check.problem}.\nPosition: {position}{advice}", check.place)
