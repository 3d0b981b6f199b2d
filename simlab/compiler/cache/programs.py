"""Compiles a function for the kinds of input that it is given, and keeps the code on disk.

A program is `int64 run(block *, data *, int64 lane)`. It returns 0 or a failed check's number.
`lane` is any lane that is in play.
"""

import gc
import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from simlab import disk_cache
from simlab.compiler.emitting import groups, machine_code
from simlab.compiler.emitting.builder import Builder, HasFloats
from simlab.compiler.emitting.numbers import LANES, LEAST, MOST, roomy
from simlab.compiler.reading.origins import engine_version
from simlab.compiler.refusal import Refusal
from simlab.compiler.values.data import Data, Inputs, Packed, kind_of
from simlab.compiler.values.flow import LENGTH_OF, SIZE_OF, WRITTEN_OUT, Check, Dead, Guesses

if TYPE_CHECKING:
    from simlab.compiler.evaluating.evaluator import Evaluator

_WIDTH_OF_FLOATS = 8  # more would not stay in registers, and would take long to compile
_programs: dict[str, "Program"] = {}


@dataclass(frozen=True)
class Source:
    key: str  # changes with all that `write` depends on, except its inputs
    write: Callable[["Evaluator"], None]
    first_guesses: Callable[[], Guesses] = dict
    splits_floats: bool = False  # whether it may be run on a few lanes at a time
    name: str = ""
    announce: Callable[[str], None] = lambda name: None


@dataclass(eq=False)
class Program:
    key: str
    inputs: dict[str, tuple[int, str]]  # the place and kind of each
    words: int
    guesses: Guesses
    checks: list[Check]
    reads: list[str]
    notes: dict[str, Any]
    address: int = field(default=0, repr=False)
    has_cached_answers: bool = False  # if so, it is not kept on disk: no key covers those answers

    def pack(self, inputs: Inputs) -> Packed:
        return Packed(self.inputs, self.words, inputs)


def load(source: Source, inputs: Inputs) -> Program:
    """Returns the program for these inputs: from memory, from disk, or compiled now."""
    key = source.key
    while True:
        program = _programs.get(key) or _stored_or_compiled(key, source, inputs)
        kinds = {name: kind_of(inputs(name)) for name in program.inputs}
        if all(kinds[name] == kind for name, (_, kind) in program.inputs.items()):
            return program
        key = hashlib.sha256(repr((key, kinds)).encode()).hexdigest()


def forget_cached_answers() -> None:
    with machine_code.lock:
        for key in [key for key, program in _programs.items() if program.has_cached_answers]:
            del _programs[key]


def _stored_or_compiled(key: str, source: Source, inputs: Inputs) -> Program:
    with machine_code.lock:
        if not _load_if_stored(key):
            source.announce(source.name)
            with disk_cache.making(file_name(key)):
                if not _load_if_stored(key):
                    _compile(key, source, inputs, source.first_guesses())
        return _programs[key]


def _load_if_stored(key: str) -> bool:
    if key not in _programs and (stored := disk_cache.read(file_name(key))):
        _programs[key] = _linked(key, stored)
    return key in _programs


@cache
def _toolchain() -> str:
    return engine_version() + machine_code.target()


def file_name(key: str) -> str:
    return hashlib.sha256((key + _toolchain()).encode()).hexdigest()[:40] + ".code"


def _facts_in(stored: bytes) -> dict[str, Any]:
    """A stored program is a line of JSON, and then its object file."""
    facts = json.loads(stored.partition(b"\n")[0])
    return facts | {"checks": [Check(tuple(place), *rest) for place, *rest in facts["checks"]]}


def _linked(key: str, stored: bytes) -> Program:
    return Program(key, **_facts_in(stored), address=machine_code.link(stored.partition(b"\n")[2]))


def _written(source: Source, inputs: Inputs, guesses: Guesses) -> tuple["Evaluator", Builder]:
    """Writes the code until its guesses hold. The builder has what follows the groups of lanes."""
    from simlab.compiler.evaluating.evaluator import Evaluator

    width = LANES
    while True:
        b, after = Builder(width, source.splits_floats and width == LANES), Builder(LANES)
        c = Evaluator(b, guesses, Data(inputs))
        try:
            _write(c, source.write)
        except HasFloats:
            width = _WIDTH_OF_FLOATS
            continue
        c.b, c.variables = after, {}
        _write(c, c.finish)
        c.b = b
        if not c.has_widened:
            return c, after


def _write(c: "Evaluator", write: Callable[["Evaluator"], None]) -> None:
    try:
        write(c)
        c.b.block.end = "ret i64 0"
    except Dead:
        pass
    except Refusal:
        if c.has_shortened:
            c.widen(WRITTEN_OUT, 0, 1)
        if not c.has_widened:
            raise
    except RecursionError:
        raise Refusal("its calls are nested too deeply") from None


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Pauses the garbage collector, which would scan the many new values again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _compile(key: str, source: Source, inputs: Inputs, guesses: Guesses) -> None:
    with _without_collecting():
        c, after = _written(source, inputs, guesses)
    object_file = machine_code.assemble(groups.module_of(c.b, after), "run")
    facts = {"inputs": c.data.places, "words": c.data.words, "guesses": guesses}
    facts |= {"checks": c.checks, "reads": sorted(c.reads), "notes": c.notes}
    if c.has_cached_answers:
        address = machine_code.link(object_file)
        _programs[key] = Program(key, **facts, address=address, has_cached_answers=True)  # type: ignore[arg-type]
        return
    stored = json.dumps(facts).encode() + b"\n" + object_file
    disk_cache.write(file_name(key), stored)
    _programs[key] = _linked(key, stored)


def failed_lanes(block: np.ndarray) -> list[int]:
    bits, first = block[:16].view(np.uint64).tolist()
    return [first + lane for lane in range(LANES) if bits >> lane & 1]


def widen(
    program: Program, check: Check, block: np.ndarray, source: Source, inputs: Inputs
) -> None:
    """Compiles the program again, with room for the number that stopped it."""
    assert check.guess is not None
    first = int(block[:16].view(np.int64)[1])
    seen = block[64 : 64 + 8 * LANES].view(f"i{check.bits // 8}")[
        np.array(failed_lanes(block)) - first
    ]
    low, high = program.guesses.get(check.guess, (0, 1))
    # A number that has left its range once will go further, and compiling takes time.
    growth = 2 if check.guess.startswith(LENGTH_OF) or high < 63 else 16
    low = max(int(seen.min()) * growth, LEAST) if seen.min() < low else low
    high = min(int(seen.max()) * growth, MOST) if seen.max() > high else high
    # Code is written for each card that a pile may hold.
    wider = (low, high) if check.guess.startswith(SIZE_OF) else roomy(low, high)
    with machine_code.lock:
        if _programs.get(program.key) is not program:
            return
        source.announce(f"{source.name}, for what came up in play")
        with disk_cache.making(file_name(program.key)):
            stored = disk_cache.read(file_name(program.key))
            room = _facts_in(stored)["guesses"].get(check.guess) if stored else None
            if stored and room == list(wider) and room != program.guesses.get(check.guess):
                _programs[program.key] = _linked(program.key, stored)  # by another process
            else:
                _compile(program.key, source, inputs, program.guesses | {check.guess: wider})
