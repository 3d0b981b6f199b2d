"""A match that is ready to be played in lanes: its code, and a block that is set up for it."""

from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from typing import NoReturn

import numpy as np

from simlab.compiler.cache import programs
from simlab.compiler.limits import at_most
from simlab.compiler.values import loops
from simlab.compiler.values.flow import Check
from simlab.engine import in_python
from simlab.engine.block import IN_A_STRATEGY, LANES, head_of
from simlab.engine.code_store import GAME_IN_PYTHON, PYTHON_INSTEAD, Blame, CodeStore, blaming
from simlab.engine.compiled_code import Code
from simlab.engine.match import Match
from simlab.engine.python_strategy import PythonCode
from simlab.kit import pile_memory
from simlab.kit.description import fault
from simlab.kit.game import Game

_LINES_TO_EXPLAIN = 20_000_000


class CompiledMatch:
    def __init__(
        self, match: Match, codes: CodeStore, records: bool = False, code: type[Game] | None = None
    ) -> None:
        self.match, self._codes = match, codes
        self.game = codes.game(match, records, code)
        self.strategies = [
            [
                codes.strategy_or_python(self.game, *each)
                for each in zip(match.game.decisions, player.parts, strict=True)
            ]
            for player in match.lineup
        ]

    @property
    def asks_python(self) -> bool:
        """Whether any strategy runs as Python, which is slow."""
        return any(isinstance(code, PythonCode) for player in self.strategies for code in player)

    def seat(self, head: np.void) -> None:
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
        """Whether the failed check is a real error, and not just a range guessed too narrow."""
        head, code = head_of(block), self.game
        if number == IN_A_STRATEGY:
            code, number = self.strategies[head["player"]][head["decision"]], head["check"]
        return code.program.checks[number - 1].guess is None

    def widen_or_raise(self, number: int, block: np.ndarray, replays: bool = True) -> None:
        """Handles a failed check: compiles again with wider ranges, or raises the user's error."""
        head, match = head_of(block), self.match
        code: Code = self.game
        blame: Blame = partial(fault, match.game.code)
        hint = GAME_IN_PYTHON
        on_refusal: AbstractContextManager[None] = nullcontext()
        if number == IN_A_STRATEGY:
            player, decision, number = (int(head[name]) for name in ("player", "decision", "check"))
            code, hint = self.strategies[player][decision], PYTHON_INSTEAD
            if isinstance(code, PythonCode) and code.failure:
                raise code.failure
            part = match.lineup[player].parts[decision]
            blame, on_refusal = part.runnable.fault, self._codes.or_else_python(self.game, part)
        check: Check = code.program.checks[number - 1]
        if check.guess is None:
            self._explain(check, block, blame, hint, replays)
        with on_refusal, blaming(blame):
            code.widen(check, block)
        self._codes.forget()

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
