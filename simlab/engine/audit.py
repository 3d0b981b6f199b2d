"""Checks, once, that a user's strategy rates real positions compiled as it does in Python."""

import ctypes
import hashlib
import math
import time
from contextlib import suppress
from dataclasses import replace

from simlab import disk_cache
from simlab.engine.block import NARROW, Ratings
from simlab.engine.layout import allocate, raw_bytes
from simlab.engine.match import Match, Player, Tactic
from simlab.engine.native import Loaded
from simlab.engine.rating import PYTHON_INSTEAD, compiled_code
from simlab.engine.reach import is_simlab_file
from simlab.engine.runner import Runner, Stopped

_DEALS = 24
_MOST_SECONDS = 1.0
_RATE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)
_passed: set[str] = set()


def _entry(match: Match, tactic: Tactic) -> str:
    return hashlib.sha256((match.kernel.version + tactic.version).encode()).hexdigest()[:40] + ".ok"


def _is_due(match: Match, tactic: Tactic) -> bool:
    if tactic.version in _passed or not (match.compiled and tactic.runnable.compiled):
        return False
    built_in = is_simlab_file(tactic.runnable.py_func.__code__.co_filename)
    if built_in or disk_cache.read(_entry(match, tactic)) is not None:
        _passed.add(tactic.version)
    return tactic.version not in _passed


def audit(match: Match) -> None:
    due = [tactic for player in match.lineup for tactic in player.tactics if _is_due(match, tactic)]
    if not due:
        return
    lineup = tuple(replace(player, budget=0) for player in match.lineup)
    with suppress(Stopped):
        _Auditor(match, due).play(replace(match, lineup=lineup), 0, _DEALS)
    for tactic in due:
        _passed.add(tactic.version)
        disk_cache.write(_entry(match, tactic), b"")


class _Auditor(Runner):
    """Plays the strategies under audit in Python, and asks their compiled code as well."""

    def __init__(self, match: Match, due: list[Tactic]) -> None:
        super().__init__(match.kernel)
        self._due = {
            t.version: compiled_code(t, match.kernel.version, self._compiling) for t in due
        }
        self._compiled = allocate(Ratings)
        self._deadline = time.monotonic() + _MOST_SECONDS

    def _audit(self, match: Match) -> None:
        pass

    def _code(self, player: Player, tactic: Tactic, compiled: bool) -> Loaded | None:
        return None if tactic.version in self._due else super()._code(player, tactic, compiled)

    def _rate(self, part: int) -> None:
        if time.monotonic() > self._deadline:
            raise Stopped
        super()._rate(part)
        t, tactic = self.block, self._mover()[1].tactics[part]
        if tactic.version not in self._due:
            return
        parameters = t.agents[t.seated[t.mover]].parts[part].parameters
        rate = _RATE(self._due[tactic.version].addresses["rate"])
        kind = rate(self._address, raw_bytes(self._compiled).ctypes.data, parameters.ctypes.data)
        ratings = self._compiled.narrow if kind == NARROW else self._compiled.wide
        for lane, options in self._asked(part):
            for option in options:
                mine, python = float(ratings[option, lane]), t.ratings.wide[option, lane]
                if not math.isclose(mine, python, rel_tol=1e-9, abs_tol=1e-9):
                    result = "fails" if math.isnan(mine) else f"gives {mine:.12g}"
                    raise tactic.runnable.fault(
                        f"{result} when compiled, but gives {python:.12g} as Python.\n"
                        f"Position: {self.kernel.describe(self.view(lane, part))}\n{PYTHON_INSTEAD}"
                    )
