"""Control flow for many games at once. A mask says which lanes are in play at each point.

Lanes that take different branches run both in turn, and their variables are merged afterwards.
Lanes that `break` or `return` wait at a `Target`, with their variables, for the others.
"""

import ast
import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.builder import Builder, Reg, bits_of, literal
from simlab.compiler.emitting.numbers import (
    Flag,
    Number,
    Value,
    both,
    compare,
    either,
    negate,
    span,
)
from simlab.compiler.reading.origins import is_built_in_games_file, is_users_file
from simlab.compiler.refusal import Refusal
from simlab.compiler.values.pairing import paired
from simlab.compiler.values.symbolic import ABSENT, UNSET, Either, Frame, clock, merge
from simlab.errors import Place

# (frame, name) for a variable, (list, None) for a list's contents, (cells, index) for a number in
# memory that has been loaded.
Slot = tuple[Any, Any]
Guesses = dict[str, Sequence[int]]  # by name, the range that a number is thought to stay in
Variables = dict[Slot, Value]
WRITTEN_OUT = "written out"  # the guess that is set if shortened code was refused
LENGTH_OF, SIZE_OF = "the length of ", "the size of "  # the guesses for lists and piles start so
_WORTH_SKIPPING = 60  # instructions
_RESULT = Frame(frozenset(), None, None, ast.Pass()), "result"  # of a branch, while it is merged
BLOCK, FIRST_LANE, LANE_IN_PLAY = Reg("ptr", "%block"), Reg("i64", "%first"), Reg("i64", "%lane")


class Dead(Exception):
    """Raised while compiling, when no lane gets past this point."""


class Check(NamedTuple):
    """A way for the compiled code to stop."""

    place: Place
    problem: str
    guess: str | None  # the range that was too narrow, which is no fault of the program's
    bits: int  # of the number that is left for the caller to see


@dataclass(eq=False)
class Target:
    catches: tuple[type, ...] = ()
    waiting: list[tuple[Flag, Variables]] = field(default_factory=list)


class Flow:
    def __init__(self, b: Builder, guesses: Guesses) -> None:
        self.b = b
        self.mask: Flag = True
        self.variables: Variables = {}
        self.targets: list[Target] = []
        self.checks: list[Check] = []
        self.guesses = guesses  # the ranges of numbers that nothing bounds, by name
        self.places: list[Place] = []  # the current line of each function that is being called
        self.reads: set[str] = set()  # cells by name, and attributes as Class.name
        self.tested: Flag = True  # lanes already tested: if none is in play, dear code is skipped
        self.loop_began_at = -1  # when the innermost real loop began, on `clock`
        self.effects = 0  # counts the steps that are too dear to take for no lane
        self.changes = 0  # counts the writes to memory

    @property
    def place(self) -> Place:
        """The innermost line of the user's, or else of a game's."""
        for is_wanted in (is_users_file, is_built_in_games_file):
            for place in reversed(self.places):
                if place[0] and is_wanted(place[0]):
                    return place
        return self.places[-1] if self.places else ("", 0)

    def choose(self, test: Flag, x: Value, y: Value) -> Value:
        def pick(x: Value, y: Value) -> Value:
            return y if x is ABSENT else x if y is ABSENT else numbers.select(self.b, test, x, y)

        return (x if test else y) if isinstance(test, bool) else merge(pick, x, y)

    def _choose_variables(
        self, in_all: Flag, x: Variables, y: Variables, in_play: Flag = None
    ) -> Variables:
        """Merges two branches' variables. With `in_play`, lanes that left a loop keep theirs."""
        merged = {}
        for slot in x | y:
            left, right = x.get(slot, ABSENT), y.get(slot, ABSENT)
            if left is right:
                merged[slot] = left
                continue
            is_outer = (
                in_play
                and slot is not _RESULT
                and getattr(slot[0], "made_at", self.loop_began_at) < self.loop_began_at
            )
            test = in_play if is_outer else in_all
            if isinstance(slot[0], Frame):
                merged[slot] = self.choose(test, x.get(slot, UNSET), y.get(slot, UNSET))
            elif slot[1] is None:
                merged[slot] = self.choose(
                    test, x.get(slot, slot[0].start), y.get(slot, slot[0].start)
                )
            elif not (left is ABSENT or right is ABSENT or numbers.varies(test, left, right)):
                merged[slot] = self.choose(test, left, right)
        return merged

    def _waiting(self) -> int:
        return sum(len(target.waiting) for target in self.targets)

    def branch(
        self,
        test: Flag,
        then: Callable[[], Value],
        otherwise: Callable[[], Value],
        skips: bool = False,
    ) -> Value:
        """Writes both sides of an `if`. With `skips`, a long side that no lane takes is skipped."""
        if isinstance(test, bool):
            return then() if test else otherwise()
        b, mask, variables, waiting = self.b, self.mask, self.variables, self._waiting()
        ends, since = [], next(clock)
        for condition, action in (test, then), (negate(b, test), otherwise):
            self.mask = both(b, mask, condition) if test.varies else mask
            self.variables, counts = dict(variables), [len(each.waiting) for each in self.targets]
            end = None
            with (
                self.skipped_unless_any(self.mask if test.varies else condition, skips),
                suppress(Dead),
            ):
                value = action()
                end = self.mask, self.variables, value
            if not test.varies:  # that was a real branch, which the masks so far know nothing of
                end = end and (both(b, end[0], condition), *end[1:])
                for target, count in zip(self.targets, counts, strict=True):
                    new = target.waiting[count:]
                    target.waiting[count:] = [(both(b, lanes, condition), v) for lanes, v in new]
            ends += [end] if end else []
        if not ends:
            raise Dead
        self.mask, self.variables, value = ends[0]
        if len(ends) == 2:
            self.mask = either(b, self.mask, ends[1][0])
            first, second = ({**each, _RESULT: result} for _, each, result in ends)
            second = paired(first, second, since)
            in_play = both(b, mask, test) if test.varies else None
            self.variables = self._choose_variables(test, first, second, in_play)
            value = self.variables.pop(_RESULT)
        if self._waiting() == waiting:
            self.mask = mask
        return value

    def when(self, test: Flag, action: Callable[[], Value]) -> None:
        self.branch(test, lambda: action() and None, lambda: None, skips=True)

    @contextmanager
    def skipped_unless_any(self, lanes: Flag, if_long: bool) -> Iterator[None]:
        cost, effects, deeds = self.b.cost, self.effects, self.b.deeds

        def is_needed() -> Reg | None:
            is_long = if_long and self.b.cost - cost > _WORTH_SKIPPING
            is_vital = not numbers.varies(lanes) and self.b.deeds > deeds
            if lanes is not True and (is_long or is_vital or self.effects > effects):
                return numbers.any_lane(self.b, lanes)
            return None

        outer, self.tested = self.tested, lanes
        try:
            with self.b.skippable(is_needed):
                yield
        finally:
            self.tested = outer

    def apply(self, function: Callable[..., Value], *args: Value) -> Value:
        """Calls the function, in a branch for each thing that an `Either` argument may be."""
        at = next((at for at, arg in enumerate(args) if isinstance(arg, Either)), None)
        if at is None:
            return function(*args)

        def from_here(ways: list[tuple[Flag, Value]]) -> Value:
            (test, value), *rest = ways
            test = test if rest else True
            plain = (*args[:at], value, *args[at + 1 :])
            return self.branch(test, lambda: self.apply(function, *plain), lambda: from_here(rest))

        return from_here(list(args[at].ways.values()))

    def checkpoint(self) -> Callable[[], None]:
        """Returns a function that undoes everything written from now on."""
        mask, variables, checks = self.mask, dict(self.variables), len(self.checks)
        undo, waiting = self.b.mark(), [len(each.waiting) for each in self.targets]

        def take_back() -> None:
            undo()
            self.mask, self.variables = mask, variables
            del self.checks[checks:]
            for target, count in zip(self.targets, waiting, strict=True):
                del target.waiting[count:]

        return take_back

    def leave(self, target: Target) -> NoReturn:
        target.waiting.append((self.mask, self.variables))
        raise Dead

    @contextmanager
    def gathering(self, target: Target) -> Iterator[Target]:
        """Lanes that leave for this target join the others afterwards."""
        mask, waiting, since = self.mask, self._waiting(), next(clock)
        self.targets.append(target)
        try:
            yield target
            target.waiting.append((self.mask, self.variables))
        except Dead:
            pass
        finally:
            self.targets.pop()
        self.mask, self.variables = self.united(target.waiting, since)
        if self._waiting() == waiting:
            self.mask = mask

    def united(
        self, groups: list[tuple[Flag, Variables]], since: int | None = None
    ) -> tuple[Flag, Variables]:
        if not groups:
            raise Dead
        mask, variables = groups[-1]
        for lanes, their_variables in reversed(groups[:-1]):
            if since is not None:
                variables = paired(their_variables, variables, since)
            variables = self._choose_variables(lanes, their_variables, variables)
            mask = either(self.b, mask, lanes)
        return mask, variables

    def fail(self, error: type[BaseException], problem: str) -> NoReturn:
        """Raises in the lanes in play: they go to a matching `except`, or else the code stops."""
        for target in reversed(self.targets):
            if issubclass(error, target.catches):
                self.leave(target)
        self.stop_if(True, problem)
        raise Dead

    def fail_if(self, test: Flag, error: type[BaseException], problem: str) -> None:
        if test is True or any(issubclass(error, target.catches) for target in self.targets):
            self.branch(test, lambda: self.fail(error, problem), lambda: None)
        else:
            self.stop_if(test, problem)

    def stop_if(self, test: Flag, problem: str, guess: str | None = None, seen: Value = 0) -> None:
        """Writes a check. If it fails, the code stores the lanes and `seen`, and returns."""
        if test is False:
            return
        if numbers.varies(test):
            lanes = both(self.b, self.mask, test)
            self.stop_lanes(numbers.any_lane(self.b, lanes), lanes, problem, guess, seen)
            return
        with self.b.skippable(lambda: numbers.any_lane(self.b, test), is_rare=True):
            self.stop_lanes(numbers.any_lane(self.b, self.mask), self.mask, problem, guess, seen)

    def stop_lanes(
        self, test: Reg, lanes: Flag, problem: str, guess: str | None, seen: Value
    ) -> None:
        b = self.b
        with b.rarely(test):
            failed = numbers.resize(b, numbers.lane_bits(b, lanes), "i64", "zext")
            b.do("store {0}, {1}", failed, BLOCK)
            shown = numbers.as_reg(b, seen, int, True, numbers.bits_for(*span(seen)))
            b.do("store {0}, {1}", FIRST_LANE, b.op("ptr", "getelementptr i8, {0}, i64 8", BLOCK))
            if guess:
                at = b.op("ptr", "getelementptr i8, {0}, {1}", BLOCK, literal("i64", 64))
                b.do("store {0}, {1}, align 1", shown, at)
            self.checks.append(Check(self.place, problem, guess, bits_of(shown.type)))
            b.block.end = f"ret i64 {len(self.checks)}"

    def refuse_if(self, test: Flag, reason: str) -> None:
        """Writes a check. If `test` ever holds in play, the code is run as Python instead."""
        guess = f"{reason} in {self.place[0]}, line {self.place[1]}"
        if test is not False and guess in self.guesses:
            raise Refusal(reason)
        self.stop_if(test, "", guess)
        if test is True:
            raise Dead

    def outside(self, x: Value, low: int, high: int) -> Flag:
        b = self.b
        return either(b, compare(b, operator.lt, x, low), compare(b, operator.gt, x, high))

    def assume(self, x: Value, low: int, high: int, guess: str) -> Value:
        """If the number leaves this range, the code stops and is compiled again with more room."""
        if not isinstance(x, Number) and not numbers.LEAST <= x <= numbers.MOST:
            raise Refusal(f"the number {x} does not fit 64 bits")
        self.guesses[guess] = [low, high]
        self.stop_if(self.outside(x, low, high), "", guess, x)
        return numbers.within(self.b, x, low, high)
