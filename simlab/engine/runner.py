"""Sets a block up for a match, runs the kernel on it, and answers the kernel's calls."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from simlab.engine import native
from simlab.engine.block import FAULT, GAME_OVER, RATE, UNSCRIPTED
from simlab.engine.choosing import best_options
from simlab.engine.counts import counters_of
from simlab.engine.lanes import LANES
from simlab.engine.layout import Field, allocate, raw_bytes
from simlab.engine.match import Kernel, Match, Move, Player, Position, Tactic
from simlab.engine.rating import PYTHON_INSTEAD, compiled_code, rate_in_python, version_of
from simlab.engine.search import Searcher
from simlab.engine.views import OneLane

# The 32-bit counters cannot overflow within this many deals.
MOST_DEALS_AT_ONCE = 4096 * LANES
_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)
_ENTRY = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
_EVERY_EVENT = 1 << 30

Watcher = Callable[[Any, int, int], None]  # (block, event, detail)


class Stopped(Exception):
    """The runner was told to stop, so its counts are incomplete."""


def _silently(what: str) -> None:
    pass


class Runner:
    """One block. A thread needs a runner of its own."""

    def __init__(
        self,
        kernel: Kernel,
        searching: bool = False,
        compiling: Callable[[str], None] = _silently,
        solving: Callable[[str], None] = _silently,
    ) -> None:
        self.kernel, self._compiling, self._solving = kernel, compiling, solving
        self.block = t = allocate(kernel.block)
        self._address = raw_bytes(t).ctypes.data
        self._field = Field("part", kernel.block)
        self._tally = raw_bytes(t.tally).view(np.int32).reshape(-1, LANES)
        self._run = _ENTRY(kernel.code(searching, compiling).addresses["run"])
        self._callback = _CALLBACK(self._answer)
        t.callback = ctypes.cast(self._callback, ctypes.c_void_p).value
        t.script = UNSCRIPTED
        self._stopping = False
        self._seated: Match | None = None
        self._agents: dict[int, tuple[Player, bool, frozenset[str] | None]] = {}
        self.reads: list[frozenset[str] | None] = []  # by player; see _load_agent
        self._lookups: dict[str, np.ndarray] = {}
        self._blunderer: Player | None = None
        self._watcher: Watcher | None = None
        self._failure: BaseException | None = None
        self._scout: Runner | None = None
        self._searchers: dict[str, Searcher] = {}

    def stop(self) -> None:
        """For good. It may be called from any thread."""
        self._stopping = True
        self.block.stopped = 1
        if self._scout:
            self._scout.stop()

    def play(
        self,
        match: Match,
        first: int,
        end: int,
        watcher: Watcher | None = None,
        moves: bool = False,
    ) -> np.ndarray:
        """The counts of deals `first` to `end`. A watcher sees each game end, or each move."""
        assert end - first <= MOST_DEALS_AT_ONCE
        t, rows = self.block, counters_of(match).tally_rows
        self.seat(match)
        t.first_deal, t.end_deal = first, end
        t.watched_events = _EVERY_EVENT if moves else GAME_OVER + (watcher is not None)
        self._watcher = watcher
        self._searchers.clear()
        self._tally[rows] = 0
        self._go()
        return self._tally[rows]

    def try_moves(
        self, match: Match, position: Position, moves: list[Move], blocks: int, seed: int
    ) -> np.ndarray:
        """The mover's win shares after each move, summed by lane, on the same samples."""
        t = self.block
        self.seat(match)
        position.load(t)
        t.seed, t.end_deal, t.watched_events = seed, blocks * LANES, GAME_OVER
        t.search.seat, t.search.moves, t.search.shares = position.mover, len(moves), 0
        t.search.answers[: len(moves), : len(moves[0])] = moves
        self._go()
        return t.search.shares[: len(moves)].astype(np.int64)

    def _go(self) -> None:
        self._run(self._address)
        failure, self._failure = self._failure, None
        if self._stopping:
            raise Stopped
        if failure:
            t = self.block
            t.stopped = t.deal_role_share = t.deal_seat_share = 0
            raise failure

    def seat(self, match: Match) -> None:
        """Load the rules and the players, compiling what is new."""
        before, t = self._seated, self.block
        if before is match:
            return
        self._seated = None
        if not before or before.rules is not match.rules or before.players != match.players:
            t.players = match.players
            self.kernel.set_up(t, match.rules, match.players)
            self._lookups.clear()
        t.seed, t.rotations, t.follows_race = match.seed, match.rotations, match.follows_race
        t.roles = max(match.roles) + 1
        reads: list[frozenset[str] | None] = []
        for index, player in enumerate(match.lineup):
            t.agents[index].role = match.roles[index]
            reads.append(self._load_agent(index, t.agents[index], player, match.compiled))
        if any(tactic.mistakes for player in match.lineup for tactic in player.tactics):
            reads.append(self._load_agent(-1, t.blunderer, self._random_player(), True))
        self.reads = reads[: match.players]
        t.keeps_history = any(names is None or "history" in names for names in reads)
        for name in self.kernel.lookups:
            if any(names and name in names for names in reads):
                setattr(t, name, self._lookup(match, name).ctypes.data)
        self._audit(match)
        self._seated = match

    def _audit(self, match: Match) -> None:
        from simlab.engine.audit import audit  # it plays with a runner of its own

        audit(match)

    def _report_solving(self, detail: str) -> None:
        if self._stopping:
            raise Stopped
        self._solving(detail)

    def _random_player(self) -> Player:
        if self._blunderer is None:
            strategies = [part.built_in["random"] for part in self.kernel.parts]
            tactics = tuple(Tactic("random", version_of(s), {}, strategy=s) for s in strategies)
            self._blunderer = Player("random", tactics)
        return self._blunderer

    def _load_agent(
        self, index: int, agent: Any, player: Player, compiled: bool
    ) -> frozenset[str] | None:
        """The fields that the player reads, or None if it runs in Python and may read any."""
        known = self._agents.pop(index, None)
        if not known or known[0] is not player or known[1] != compiled:
            codes = [self._code(player, tactic, compiled) for tactic in player.tactics]
            for decider, tactic, code in zip(agent.parts, player.tactics, codes, strict=False):
                decider.address = code.addresses["rate"] if code else 0
                decider.mixed = tactic.runnable.mixed and not player.budget
                decider.reads_extras = not code or bool(code.reads & self.kernel.extras)
                decider.mistakes = tactic.mistakes
                decider.parameters[: len(tactic.parameters)] = list(tactic.parameters.values())
            loaded = [code.reads for code in codes if code]
            reads = frozenset().union(*loaded) if len(loaded) == len(codes) else None
            known = player, compiled, reads
        self._agents[index] = known
        return known[2]

    def _code(self, player: Player, tactic: Tactic, compiled: bool) -> native.Loaded | None:
        if player.budget or not (compiled and tactic.runnable.compiled):
            return None
        return compiled_code(tactic, self.kernel.version, self._compiling)

    def _lookup(self, match: Match, name: str) -> np.ndarray:
        if name not in self._lookups:
            self._lookups[name] = self.kernel.lookups[name](
                match.rules, match.players, self._report_solving
            )
        return self._lookups[name]

    def view(self, lane: int, part: int = 0) -> Any:
        """What the mover sees now."""
        match = self._seated
        assert match is not None
        at = OneLane(self._field, self.block, lane, lambda name: self._lookup(match, name))
        return self.kernel.parts[part].view(at)

    def _answer(self, event: int, detail: int, _: int) -> int:
        # ctypes would print an exception and carry on, so it waits until the kernel returns.
        try:
            if self.block.stopped:
                return 0
            if event == RATE:
                self._rate(detail)
            elif event == FAULT:
                self._explain_fault(detail)
            elif self._watcher:
                self._watcher(self.block, event, detail)
        except BaseException as error:
            self._failure = error
            self.block.stopped = 1
        return 0

    def _asked(self, part: int) -> Iterator[tuple[int, list[int]]]:
        legal = self.block.legal[: self.kernel.parts[part].options].view(np.int8)
        for lane in np.flatnonzero(legal.any(axis=0)).tolist():
            if self._stopping:
                raise Stopped
            yield lane, np.flatnonzero(legal[:, lane]).tolist()

    def _mover(self) -> tuple[Match, Player]:
        assert self._seated is not None
        return self._seated, self._seated.lineup[self.block.seated[self.block.mover]]

    def _rate(self, part: int) -> None:
        _, player = self._mover()
        tactic, ratings = player.tactics[part], self.block.ratings.wide
        ratings[:], self.block.ratings.best = tactic.runnable.unrated, 0
        for lane, options in self._asked(part):
            view = self.view(lane, part)
            if player.budget:
                answer = self._searched(view, lane, part)
                ratings[0, lane], self.block.ratings.best[lane] = answer, 1 << answer
                continue
            for option in options:
                ratings[option, lane] = rate_in_python(tactic, view, option, self.kernel.describe)
            self.block.ratings.best[lane] = best_options(tuple(ratings[:, lane].tolist()))

    def _explain_fault(self, part: int) -> None:
        """Compiled code only says that it failed. Running it again in Python says how."""
        self._rate(part)
        problem = (
            f"fails when compiled, as with numbers past 2**63, but not as Python.\n{PYTHON_INSTEAD}"
        )
        raise self._mover()[1].tactics[part].runnable.fault(problem)

    def _searched(self, view: Any, lane: int, part: int) -> int:
        t, (match, player) = self.block, self._mover()
        if player.identity not in self._searchers:
            self._scout = self._scout or Runner(self.kernel, searching=True)
            self._searchers[player.identity] = Searcher(self._scout, match, player)
        turn = int(t.number), int(t.rotation), int(t.mover), int(t.turn)
        return self._searchers[player.identity].answer(view, part, lane, turn)
