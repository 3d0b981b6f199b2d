"""Runs the search's kernel on a game and its strategies, in lanes or else as Python."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

import numpy as np

from simlab.compiler.cache import kernels
from simlab.compiler.emitting.numbers import LEAST, MOST
from simlab.compiler.reading.origins import version_of
from simlab.compiler.values.flow import Guesses
from simlab.compiler.values.memory import Cells
from simlab.engine import in_python, seat_record
from simlab.engine.block import BLOCK_VERSION, LANES, allocate, head_of
from simlab.engine.code_store import NotInLanes
from simlab.engine.compiled_code import ENTRY, address_of_callback
from simlab.engine.compiled_match import CompiledMatch
from simlab.engine.layout import Layout
from simlab.engine.match import Match
from simlab.engine.search import tapes
from simlab.engine.search.replayed import replayed
from simlab.engine.thread_state import ThreadState
from simlab.kit import pile_memory
from simlab.kit.cards import MOST_KINDS
from simlab.kit.description import fault
from simlab.kit.game import Game
from simlab.kit.pile_memory import PileMemory

_FILES = "tapes", "memory", "following", "dealing", "changing", "kernel"
Number = tuple[int, int, int]  # see `tapes.NUMBER`


@cache
def _version() -> str:
    sources = *(f"engine/search/{name}.py" for name in _FILES), *pile_memory.SOURCES
    return version_of(*sources) + BLOCK_VERSION + str(pile_memory.PLAN)


def search_kernels() -> tuple[int, int]:
    """The addresses of `run` and `follow`. If they must be compiled, that is done side by side."""
    module = f"{__package__}.kernel"
    kernels.start(module, "follow", version=_version())
    address = partial(kernels.address_of, module, version=_version(), name="the search")
    return address("run"), address("follow")


class _Settled(BaseException):
    """Ends a Python game that the search is done with. `except Exception` cannot catch it."""


class Replayer:
    """Replays tapes; the match's players make the moves that those lack. One for each thread."""

    def __init__(self, runner: ThreadState, match: Match) -> None:
        self._runner, self.match, self._code = runner, match, replayed(match.game.code)
        self.setting = in_python.setting_for(match, self._code)
        runner.attach_to_this_thread()
        self._run, self._follow = search_kernels()
        self._memory = np.zeros(1, tapes.SEARCH)
        self.search: Any = self._memory[0]
        decisions = self.setting.declared.decisions.values()
        self.search["has_offer"][: len(decisions)] = [each.kind == "one_of" for each in decisions]
        self.search["is_open"][: len(decisions)] = [each.is_open for each in decisions]
        self.search["by_score"] = match.game.objective == "score"
        self._in_python = ENTRY(self._play_in_python)
        self._failure: BaseException | None = None
        self.compiled: CompiledMatch | None = None
        self._compile()

    def _compile(self, check: int = 0) -> None:
        try:
            if check and self.compiled:
                self.compiled.widen_or_raise(check, self._block, replays=False)
            self._runner.attach_to_this_thread()
            self.compiled = CompiledMatch(self.match, self._runner.codes, code=self._code)
        except NotInLanes as obstacle:
            self.compiled, self._runner.obstacles[self._code] = None, str(obstacle)
        widest: Guesses = dict.fromkeys(self.setting.shapes, (LEAST, MOST))
        self.layout = self.compiled.game.layout if self.compiled else Layout(self.setting, widest)
        self._block: np.ndarray = allocate(self.layout.size)
        head, search, piles = head_of(self._block), self.search, self.setting.piles
        head["play"] = address_of_callback(self._in_python)
        if self.compiled:
            self.compiled.seat(head)
        if piles:
            self._plan = self.compiled.plan if self.compiled else piles.plan(LANES, True)
            search["plan"], search["pile_kernel"] = self._plan.ctypes.data, pile_memory.kernel()
        head["kernel"], head["kernel_data"] = self._follow, self._memory.ctypes.data
        head["active"], head["keeps_history"] = -1, 1
        search["block"] = self._block.ctypes.data
        search["memory"] = self._block.ctypes.data + self.layout.piles

    def run(self) -> bool:
        """Does the current task. Returns False if the code was too narrow and was replaced."""
        self._runner.raise_if_stopped()
        check = ENTRY(self._run)(self._memory.ctypes.data, 0, 0)
        failure, self._failure = self._failure, None
        if failure:
            raise failure
        if check:
            self._compile(check)
        return not check

    def numbers_in(self, look: seat_record.Look) -> Iterator[Number]:
        for name, index, value in look.fields:
            yield from _numbers_in(self.layout.cells[name], index, value)

    # The rest is for rules that do not compile. One game after another is copied into its lane.

    def _play_in_python(self, *_: int) -> int:
        try:
            for lane in range(LANES):
                with suppress(_Settled):
                    self._play_one(lane)
        except BaseException as error:  # ctypes would print it and carry on
            self._failure = error
        return self._failure is not None

    def _play_one(self, lane: int) -> None:
        self._runner.raise_if_stopped()
        match, head, setting = self.match, head_of(self._block), self.setting
        game = in_python.new_game(match, 0, 0, in_python.by_strategies(match, 0), self._code)
        keys = {
            f"_{n}": tuple(head[n][:, lane].view("u2").tolist()) for n in ("card_key", "dice_key")
        }
        self._recorder = seat_record.Recorder(int(self.search["seat"]))
        self._recorder.begin(game)
        vars(game).update(keys, _report=partial(self._report, lane, game))
        if setting.declared.piles and setting.piles:
            rows = self.layout.pile_rows(self._block)
            rows[pile_memory.ASKED] = 0
            vars(game)["_piles"] = piles = PileMemory(setting.piles, rows[:, lane])
            vars(piles)["_run"] = partial(self._tell, lane, game)
            piles.start(game._card_key)
        ended = in_python.play_out(match, game)
        head["winners"][lane], head["each_winner"][lane] = ended.winners, ended.each_winner
        head["amounts"][: len(ended.amounts), lane] = ended.amounts

    def _report(self, lane: int, game: Game, event: int, counts: Sequence[int], *given: int) -> int:
        head = head_of(self._block)
        if len(counts) > MOST_KINDS:
            problem = f"cannot be searched, as it draws from more than {MOST_KINDS} kinds of card."
            raise fault(self.match.game.code, problem)
        head["event"][tapes.IS_ASKED] = 0
        head["event"][: 1 + len(given), lane] = 1, *given
        head["event_counts"][: len(counts), lane] = counts
        if event == tapes.ASK and not counts:
            self.layout.set_offer(self._block, lane, game._offered_rows)
        self._tell(lane, game, event)
        return int(head["event"][tapes.OUTCOME, lane])

    def _tell(self, lane: int, game: Game, event: int) -> None:
        state = self.search["lanes"][lane]
        if state["state"] == tapes.FOLLOWING and state["read"] >= state["trusted"]:
            self._recorder.look(game)
            words = self._block.view(np.uint8)
            for offset, size, value in self.numbers_in(self._recorder.record[-1]):  # type: ignore[arg-type]
                words[offset : offset + LANES * size].view(f"i{size}")[lane] = value
        ENTRY(self._follow)(int(self.search["memory"]), self._memory.ctypes.data, event)
        if state["state"] == tapes.SETTLED:
            raise _Settled


def _numbers_in(cells: Cells, index: tuple[int, ...], value: Any) -> Iterator[Number]:
    if cells.lengths and len(index) == len(cells.shape) - 1:
        yield from _numbers_in(cells.lengths, index, len(value))
    if len(index) < len(cells.shape) - 1:
        for at, item in enumerate(value):
            yield from _numbers_in(cells, (*index, at), item)
        return
    first, size, sign = cells.offset_of(index), cells.bits // 8, -1 if cells.kind is bool else 1
    for at, item in enumerate(value if len(index) < len(cells.shape) else [value]):
        yield first + at * LANES * size, size, sign * item
