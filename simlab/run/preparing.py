"""Compiles, solves and audits before a run, so that a fault costs no waiting."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from threading import Thread

import numpy as np

from simlab.compiler.reading.dependencies import dependencies_of
from simlab.engine.audit import at_random, at_the_extremes, audit
from simlab.engine.code_store import NotInLanes
from simlab.engine.compiled_code import driver
from simlab.engine.match import Match
from simlab.engine.runner import Runner, is_compiled
from simlab.engine.search.replayer import search_kernels
from simlab.kit.description import fault
from simlab.learn.brain import start_kernel_for
from simlab.learn.players import is_learner
from simlab.notices import notify
from simlab.run.progress import Meter, Stage, reporting_runner

_DEALS_TO_REPEAT = 8
# What the thread sends: its progress, its failure, or at the end its notes for the user.
_News = tuple[Stage, str] | BaseException | list[str]


class Preparer:
    """Prepares matches on a thread of its own, so that Ctrl-C reaches the caller at once."""

    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._mentioned: set[str] = set()
        self._news: SimpleQueue[_News] = SimpleQueue()
        self.runner = reporting_runner(lambda stage, what: self._news.put((stage, what)))

    def prepare(self, matches: Sequence[Match], compiles_all: bool = True) -> None:
        """On a cluster `compiles_all` is false, as the workers compile for themselves."""

        def work() -> None:
            try:
                self._news.put(_prepare(self.runner, matches, compiles_all))
            except BaseException as error:
                self._news.put(error)

        # A daemon, so that a strategy that never returns cannot keep the process alive.
        Thread(target=work, name="simlab", daemon=True).start()
        while not isinstance(news := self._next(), list):
            if isinstance(news, BaseException):
                raise news
            self._meter.tell(*news)
        self.mention(news)

    def mention(self, notes: Sequence[str]) -> None:
        """Shows each note to the user, but only once."""
        for note in notes:
            if note not in self._mentioned:
                self._mentioned.add(note)
                notify(note[0].upper() + note[1:])

    def _next(self) -> _News:
        while True:
            with suppress(Empty):
                return self._news.get(timeout=0.1)  # Windows does not interrupt an endless wait


def _prepare(runner: Runner, matches: Sequence[Match], compiles_all: bool) -> list[str]:
    """Returns what the user should know."""
    seen: set[object] = set()
    notes: dict[str, None] = {}
    with_networks = [match for match in matches if compiles_all and _has_a_network(match)]
    for game in {match.game for match in with_networks}:
        start_kernel_for(game)  # numba works on that while the other matches are compiled
    for match in sorted(matches, key=_has_a_network) if compiles_all else ():
        setting = match.game, id(match.rules), match.players, match.follows_race
        parts = [part for player in match.lineup for part in player.parts]
        needs = {
            setting,
            *((setting, part.version, part.mistakes > 0, not part.never) for part in parts),
        }
        if not needs <= seen and not runner.stopping:
            seen |= needs
            runner.compiled_match(match)
    runner.attach_to_this_thread()
    driver()
    if any(match.has_searchers for match in matches):
        search_kernels()  # here, where the user is told of it
    for match in at_the_extremes(matches):
        audit(runner, match)
        if not is_compiled(match) or runner.obstacles:
            notes |= dict.fromkeys(_unrepeatable(runner, match))
    return list(dict.fromkeys([*runner.obstacles.values(), *notes]))


def _has_a_network(match: Match) -> bool:
    return any(is_learner(part) for player in match.lineup for part in player.parts)


def _unrepeatable(runner: Runner, match: Match) -> list[str]:
    """Warns of strategies in Python that use their own random numbers, or keep a memory."""
    plain = replace(match, lineup=tuple(replace(player, budget=0) for player in match.lineup))
    repeats = _repeats(runner, plain)
    if not match.game.is_built_in:
        _refuse_an_unrepeatable_game(runner, plain, repeats)
    if repeats:
        return []
    strategies = {part.runnable for player in match.lineup for part in player.parts}
    names = sorted({s.name for s in strategies if not s.function.__module__.startswith("simlab.")})
    who = " or ".join(f"strategy {name}" for name in names)
    return [
        f"One seed gave different games twice, so {who} must use random numbers of its own, or "
        "remember other games. The results cannot be repeated, and their tables may disagree. "
        "To choose at random, return weights with mixed=True."
    ]


def _repeats(runner: Runner, match: Match) -> bool:
    first, again = (runner.play(match, 0, _DEALS_TO_REPEAT) for _ in range(2))
    return np.array_equal(first, again)


def _refuse_an_unrepeatable_game(runner: Runner, match: Match, repeats: bool) -> None:
    """A strategy that cannot be repeated gets a warning, but such a game is an error."""
    game = match.game
    if not repeats:
        repeats = _repeats(runner, at_random(match, lambda part: True))
    if not repeats or dependencies_of(game.played).fingerprint != game.dependencies.fingerprint:
        with suppress(NotInLanes):
            runner.codes.game(match)  # the compiler knows the line
    if not repeats:
        raise fault(
            game.code,
            "gave different games twice from one seed. Use self.roll and self.draw for chance, "
            "and declared fields for all that changes.",
        )
