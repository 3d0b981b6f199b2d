"""Plays a range of a match's deals, in lanes or as Python, and gives its counts."""

from collections.abc import Callable, Sequence
from typing import Protocol, runtime_checkable

import numpy as np

from simlab.engine import compiled_code, in_python, spread
from simlab.engine.block import HEAD, LANES, OFFSETS, PIECES, allocate, head_of
from simlab.engine.code_store import NotInLanes
from simlab.engine.compiled_code import Tell, silently
from simlab.engine.compiled_match import CompiledMatch
from simlab.engine.counts import Counters, counters_of
from simlab.engine.match import Match
from simlab.engine.playthrough import Playthrough
from simlab.engine.search.player import Bots
from simlab.engine.thread_state import Stopped, ThreadState, may_use_lanes
from simlab.engine.witnesses import Witness
from simlab.kit.description import fault
from simlab.kit.game import Answer

# A game's own 32-bit counters cannot overflow within this many deals.
MOST_DEALS_AT_ONCE = 4096 * LANES
_LINES_IN_A_STEP = 500  # this many lines of Python count as one roll, draw or decision
_SUMS = slice(OFFSETS["deals"], OFFSETS["totals"])
_DEAL_IN_HAND = slice(OFFSETS["deal"], OFFSETS["share"])

Watcher = Callable[[np.void], None]  # is called with the block's head whenever its games end


@runtime_checkable
class Tap(Protocol):
    """Listens to the decisions. The runner attaches it again whenever the games start over."""

    def tap_lanes(self, compiled: CompiledMatch, block: np.ndarray) -> None: ...

    def tap_python(self, answer: Answer, deal: int) -> Answer: ...


def is_compiled(match: Match) -> bool:
    """Whether the match and all its strategies ask to be compiled. That may still fail."""
    strategies = (part.runnable for player in match.lineup for part in player.parts)
    return may_use_lanes(match) and all(strategy.compiled for strategy in strategies)


class Runner(ThreadState):
    """Plays matches. Each thread needs a runner of its own."""

    def __init__(
        self, compiling: Tell = silently, solving: Tell = silently, training: Tell = silently
    ) -> None:
        super().__init__(compiling, solving, training)
        self.block = allocate(HEAD.itemsize)
        self.head = head_of(self.block)
        self.steps_in_python = 0
        self._failure: BaseException | None = None

    def stop(self) -> None:
        super().stop()
        self.head["stopped"] = 1

    def play(
        self,
        match: Match,
        first: int,
        end: int,
        watcher: Watcher | None = None,
        tap: Tap | None = None,
    ) -> np.ndarray:
        """Returns the deals' counts. A watcher may see games twice, if code is compiled again."""
        assert end - first <= MOST_DEALS_AT_ONCE
        counters = counters_of(match)
        while compiled := self.compiled_match(match, watcher is not None):
            try:
                if self.play_in_lanes(compiled, first, end, watcher, tap=tap):
                    cells = compiled.game.layout.cells
                    return self._counts(
                        counters, [cells[name].within(self.block) for name, _ in counters.own]
                    )
            except NotInLanes as obstacle:
                self.leave_lanes(match, obstacle)
        return self._play_in_python(match, first, end, watcher, tap)

    def spread(self) -> np.ndarray:
        """The histogram bins of the games that were just played."""
        return spread.bins_of(self._histograms)

    def play_in_lanes(
        self,
        compiled: CompiledMatch,
        first: int,
        end: int,
        watcher: Watcher | None = None,
        replays: bool = True,
        tap: Tap | None = None,
        refills: bool = True,
    ) -> bool:
        """Returns False if the code's ranges were too narrow and it has been compiled again."""
        layout, program = compiled.game.layout, compiled.game.program
        if len(self.block) < layout.size:
            self.block = allocate(layout.size)
            self.head = head_of(self.block)
        self._begin(compiled.match, first, end, program.notes.get("is_large"))
        for name, field in layout.setting.declared.fields.items():
            if field.sight == "counter":
                layout.cells[name].within(self.block)[...] = 0
        compiled.seat(self.head)
        if tap:
            tap.tap_lanes(compiled, self.block)
        refills &= "is_merged" in program.notes and not (watcher or tap or compiled.asks_python)
        self.head["refills"] = refills
        play = compiled_code.ENTRY(program.address)

        def watched(block: int, data: int, lane: int) -> int:
            check: int = play(block, data, lane)
            if watcher and not check:
                watcher(self.head)
            return check

        if check := self._drive(watched if watcher else None):
            # Only a run without refills can tell which game is at fault.
            if refills and compiled.is_a_fault(check, self.block):
                return self.play_in_lanes(compiled, first, end, replays=replays, refills=False)
            compiled.widen_or_raise(check, self.block, replays)
        return not check

    def _play_in_python(
        self, match: Match, first: int, end: int, watcher: Watcher | None, tap: Tap | None
    ) -> np.ndarray:
        counters, head = counters_of(match), self.head
        own = [np.zeros((*shape, LANES), np.int64) for _, shape in counters.own]

        def play(*_: int) -> int:
            rotation = int(head["rotation"])
            for lane in np.flatnonzero(head["active"]).tolist():
                if self.stopping:
                    raise Stopped
                ended = self.play_one(match, int(head["number"]) * LANES + lane, rotation, tap=tap)
                self.steps_in_python += ended.game._steps + ended.lines // _LINES_IN_A_STEP
                head["winners"][lane], head["each_winner"][lane] = ended.winners, ended.each_winner
                if max(map(abs, ended.amounts)) >= 2**63:
                    raise fault(
                        match.game.code, "ends with a score or measure that does not fit 64 bits."
                    )
                head["amounts"][: len(ended.amounts), lane] = ended.amounts
                for (name, _), sums in zip(counters.own, own, strict=True):
                    sums[..., lane] += getattr(ended.game, name)
                for seat in ended.game.seats if watcher else ():
                    facts = ended.game._facts_of(seat)
                    head["facts"][: len(facts), seat, lane] = facts
            if watcher:
                watcher(head)
            return 0

        self._begin(match, first, end, None)
        self._drive(play)
        return self._counts(counters, own)

    def play_one(
        self,
        match: Match,
        deal: int,
        rotation: int,
        witnesses: Sequence[Witness] = (),
        tap: Tap | None = None,
    ) -> in_python.Finished:
        """Plays one game as ordinary Python."""
        listened = (lambda answer: tap.tap_python(answer, deal)) if tap else (lambda answer: answer)
        if not match.has_searchers and not witnesses:  # on this thread, where a debugger is
            answer = listened(in_python.by_strategies(match, rotation))
            return in_python.play_out(match, in_python.new_game(match, deal, rotation, answer))
        bots = Bots(self, match, rotation)
        with Playthrough(match, deal, rotation, [*bots.recorders.values(), *witnesses]) as game:
            answer = listened(lambda *_: bots.answer(game))
            game.start()
            while game.question:
                game.answer(answer(game.game, *game.question))
        assert game.ended
        if match.has_searchers:
            game.ended.amounts.extend([bots.searches, bots.searches_without_samples])
        return game.ended

    def _begin(self, match: Match, first: int, end: int, is_large: list[bool] | None) -> None:
        head, counters = self.head, counters_of(match)
        head["seed"], head["first_deal"], head["end_deal"] = match.seed, first, end
        head["rotations"], head["players"] = match.rotations, match.players
        head["refills"] = False
        head["role_count"] = counters.roles
        for name, values in ("role_at", match.roles_by_seat), ("counts_share", match.counts_share):
            head[name][: match.rotations, : match.players] = values
        seats, rows, large, is_spread = counters.sources
        head["amount_count"] = count = len(seats)
        head["amount_seat"][:count], head["amount_row"][:count] = seats, rows
        head["amount_is_large"][:count] = large & np.array(is_large or True)
        head["amount_is_spread"][:count] = is_spread
        self._histograms = np.zeros(rows[-1] + counters.roles, spread.HISTOGRAM)
        head["histograms"] = self._histograms.ctypes.data
        self.block[_SUMS] = self.block[_DEAL_IN_HAND] = 0
        head["totals"][: rows[-1] + counters.roles] = 0

    def _drive(self, instead: Callable[..., int] | None) -> int:
        """Runs the driver, which calls `instead`, if given, in place of the game's code."""

        def guarded(*args: int) -> int:
            # ctypes would print an exception and carry on, so it waits until the driver returns.
            try:
                return instead(*args) if instead else 0
            except BaseException as error:
                self._failure = error
                return 1

        if instead:
            callback = compiled_code.ENTRY(guarded)
            self.head["play"] = compiled_code.address_of_callback(callback)
        self.head["stopped"] = self.stopping
        self.head["driver"] = driver = compiled_code.driver()
        check: int = compiled_code.DRIVER(driver)(self.block.ctypes.data, 0)
        failure, self._failure = self._failure, None
        if self.stopping:
            raise Stopped
        if failure:
            raise failure
        return check

    def _counts(self, counters: Counters, own: list[np.ndarray]) -> np.ndarray:
        head, row = self.head, 0
        rows = [
            head[name][: shape[0]] if shape else head[name]
            for name, shape in counters.of_the_driver.items()
        ]
        for _, per_seat, may_be_large in counters.amounts:
            count = counters.roles if per_seat else 1
            rows.append(head["totals"][row : row + count, : PIECES if may_be_large else 1])
            row += count
        for (name, _), sums in zip(counters.own, own, strict=True):
            rows.append(sums[: counters.roles] if counters.is_by_role(name) else sums)
        return np.concatenate([each.reshape(-1, LANES) for each in rows], dtype=np.int64)
