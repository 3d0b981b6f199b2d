"""Where a game's nanoseconds go.

A copy of the kernel writes down which step it is in, and another thread samples that.
"""

import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import Any
from unittest import mock

import numpy as np
from llvmlite import ir
from numba import types
from simlab.engine.compiler.vectors import primitive
from simlab.engine.lanes import LANES, Primitive

from benchmarks.measuring import medians, print_table, scenario, timed
from simlab.engine import loops, streams
from simlab.engine.runner import MOST_DEALS_AT_ONCE, Runner
from simlab.games.fashion import kernel as fashion
from simlab.games.miss_magix import kernel as miss_magix
from simlab.scenario import read_plan

_TALLY = [(loops, "share_victory"), (loops, "tally_game"), (loops, "tally_deal")]
STEPS = {
    "miss_magix": {
        "shuffle": [(miss_magix, "deal")],
        "top up the display": [(miss_magix, "_top_up")],
        "strategies and choosing": [(miss_magix, "_choose_colours")],
        "duels": [(miss_magix, "_duel")],
        "take cards": [(miss_magix, "_take_cards")],
        "statistics": [(miss_magix, "_count_duels"), (miss_magix, "tally"), *_TALLY],
    },
    "fashion": {
        "deal": [(fashion, "deal")],
        "strategies and choosing": [(fashion, "choose"), (fashion, "decide_whether")],
        "expected points": [(fashion, "_prepare_view")],
        "move cards": [(fashion, "_take_turn")],
        "score months": [(fashion, "_score_month")],
        "statistics": [(fashion, "tally"), *_TALLY],
    },
}
_NOTES = np.zeros(2, np.int64)  # the step in hand, and the random bytes made for each lane
_STEP, _BYTES = _NOTES.ctypes.data, _NOTES.ctypes.data + 8


@primitive
def peek(_: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load_atomic(
            builder.inttoptr(args[0], ir.IntType(64).as_pointer()), "monotonic", 8
        )

    return types.int64(types.int64), emit


@primitive
def poke(_: Any, address: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store_atomic(
            args[1], builder.inttoptr(args[0], args[1].type.as_pointer()), "monotonic", 8
        )
        return context.get_dummy_value()

    return types.none(types.int64, types.int64), emit


_peek, _poke = Primitive("peek"), Primitive("poke")


def _marked(step: Callable[..., Any], number: int) -> Callable[..., Any]:
    def marked(*args: Any) -> Any:
        outer = _peek(_STEP)
        _poke(_STEP, number)
        result = step(*args)
        _poke(_STEP, outer)
        return result

    return marked


def _counted(draw: Callable[..., Any], size: int) -> Callable[..., Any]:
    def counted(stream: Any, position: int) -> Any:
        _poke(_BYTES, _peek(_BYTES) + size)
        return draw(stream, position)

    return counted


def _only_random_bytes(t: Any) -> None:
    bits = streams.random_bytes(t.dice_stream, 0)
    for draw in range(1, 1024):
        bits ^= streams.random_bytes(t.dice_stream, draw)
    t.rounds = bits


def _nothing(t: Any) -> None:
    pass


def _instrumented(game: str, kernel: Any) -> Runner:
    module = miss_magix if game == "miss_magix" else fashion
    with ExitStack() as patches:
        for number, functions in enumerate(STEPS[game].values(), 1):
            for home, name in functions:
                patches.enter_context(
                    mock.patch.object(home, name, _marked(getattr(home, name), number))
                )
        for home, name, size in (streams, "_random_halves", 2), (miss_magix, "random_bytes", 1):
            patches.enter_context(
                mock.patch.object(home, name, _counted(getattr(home, name), size))
            )
        return Runner(replace(kernel, deal=module.deal, tally=module.tally))


def _sample(runner: Runner, match: Any) -> tuple[Counter[int], float]:
    """How often each step was seen, and the random bytes for each game."""
    runner.seat(match)
    _NOTES[:], seen, repeats = 0, Counter[int](), 10
    deals = MOST_DEALS_AT_ONCE
    worker = threading.Thread(target=lambda: [runner.play(match, 0, deals) for _ in range(repeats)])
    worker.start()
    while worker.is_alive():
        seen[int(_NOTES[0])] += 1
        time.sleep(1e-5)
    return seen, _NOTES[1] * LANES / (repeats * deals * match.rotations)


def _column(game: str, instrumented: dict[str, Runner], **players: Any) -> dict[str, str]:
    match = read_plan(scenario(game, 3, 1, **players)).cells[0].fixtures[0].match
    if game not in instrumented:
        instrumented[game] = _instrumented(game, match.kernel)
    seen, random_bytes = _sample(instrumented[game], match)
    generator = Runner(
        replace(match.kernel, deal=_nothing, play=_only_random_bytes, tally=_nothing)
    )
    deals = 100_000
    runs = {"game": Runner(match.kernel), "bytes": generator}
    seconds = medians({name: timed(runner.play, match, 0, deals) for name, runner in runs.items()})
    total, floor = (1e9 * seconds[name] / (deals * match.rotations) for name in runs)
    steps = {name: total * seen[n] / seen.total() for n, name in enumerate(["other", *STEPS[game]])}
    steps["other"] = steps.pop("other")
    steps |= {"**whole game**": total, "the random bits alone": floor / 1024 * random_bytes}
    return {name: f"{nanoseconds:.1f}" for name, nanoseconds in steps.items()}


def report() -> None:
    print("Nanoseconds for each game, with three players.\n")
    built: dict[str, Runner] = {}
    print_table(["Miss Magix", "random"], list(_column("miss_magix", built).items()))
    simple, robust = (
        _column("fashion", built),
        _column("fashion", built, hero="robust", field="robust"),
    )
    print_table(
        ["Fashion", "simple", "robust"], [(name, simple[name], robust[name]) for name in simple]
    )
