"""Merges a `while` loop with the loops around it, so that no lane waits for another's turn to end.

In Pig, the loop of a turn lies in a loop over seats, within one over rounds. Written as they stand,
every turn lasts as long as the longest of 64. Merged, there is one loop. Each pass through it goes
from the top of `run` to the bottom, and takes every lane once through the innermost loop's body.
A lane that would go round any of these loops again waits, with its variables, and rejoins at the
top of that loop in the next pass. Lanes whose game has ended are given new games.

The *path* is the statements that lead from `run` to the innermost loop, through calls too.
"""

import ast
import operator
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.numbers import Flag, Number, Value, span
from simlab.compiler.evaluating import expressions
from simlab.compiler.reading import source
from simlab.compiler.refusal import Refusal
from simlab.compiler.values import loops, sequences
from simlab.compiler.values.compiler import Compiler, Indexed, WrittenLoop
from simlab.compiler.values.flow import Dead, Slot, Target
from simlab.compiler.values.lists import Computed
from simlab.compiler.values.symbolic import ABSENT, UNSET, Frame, merge, usable

Loop = ast.For | ast.While
Path = tuple[ast.stmt, ...]
NOT_MERGED = "not merged"  # the guess that is set if merging has failed
# All the rest of the outermost loop is done in every pass, and the rest of the game in many.
_LEAST_SHARE, _MOST_OUTSIDE = 0.5, 8


def best_path(written: Sequence[WrittenLoop], whole_cost: int) -> WrittenLoop | None:
    """The `while` loop within another that is worth merging, if there is one."""

    def cost_of(path: Path) -> int:
        return sum(each.cost for each in written if each.path == path)

    for loop in sorted(written, key=lambda each: each.cost):
        outer = [at for at, each in enumerate(loop.path[:-1]) if isinstance(each, Loop)]
        if outer and isinstance(loop.path[-1], ast.While) and _can_follow(loop.path):
            around = cost_of(loop.path[: outer[0] + 1])
            is_most = cost_of(loop.path) >= _LEAST_SHARE * around
            if is_most and whole_cost - around <= _MOST_OUTSIDE * loop.cost:
                return loop
    return None


def _can_follow(path: Path) -> bool:
    return all(
        (isinstance(outer, ast.If | Loop) and inner in outer.body)
        or (isinstance(outer, ast.If) and inner in outer.orelse)
        or _called_by(outer)
        for outer, inner in pairwise(path)
    )


def _called_by(statement: ast.stmt) -> str | None:
    """The name of the one function that a statement calls, if the path can lead through it."""
    call = None
    if isinstance(statement, ast.Expr | ast.Assign | ast.AugAssign | ast.Return):
        call = statement.value
    elif isinstance(statement, ast.If):
        call = statement.test
    if isinstance(call, ast.UnaryOp):
        call = call.operand
    if not isinstance(call, ast.Call):
        return None
    name = call.func.attr if isinstance(call.func, ast.Attribute) else ast.unparse(call.func)
    return name if sum(isinstance(each, ast.Call) for each in ast.walk(call)) == 1 else None


@dataclass(eq=False)
class _Range(Indexed):
    """A range as two numbers, so that a waiting lane can keep it among its variables."""

    first: Value
    count: Value

    def form(self) -> Hashable:
        return _Range

    def parts(self) -> Sequence[Value]:
        return self.first, self.count

    def made_of(self, parts: Sequence[Value]) -> Value:
        return _Range(*parts)

    def length(self, c: Compiler) -> Value:
        return self.count

    def at(self, c: Compiler, position: Value) -> Value:
        return c.operate(operator.add, self.first, position)


def play(
    c: Compiler,
    path: Path,
    run: Callable[[], None],
    start: Callable[[], None],
    end: Callable[[], Flag],
    enough: Value,
) -> None:
    """Writes the merged loop. Once `enough` games are over, `end` gives the lanes to `start`."""
    b, holder, shared = c.b, Frame(frozenset(), None, None, ast.Pass()), dict(c.variables)
    depths = [depth for depth, each in enumerate(path) if isinstance(each, Loop)]
    starting, ended = (holder, "starting"), (holder, "ended")

    def one_pass(_: Value) -> Flag:
        state, follower = c.variables, _Follower(c, path)
        for depth in depths:
            follower.arriving[depth] = state[holder, f"at {depth}"], state[holder, f"kept {depth}"]
        c.mask, c.variables, c.follower = state[starting], dict(shared), follower.run
        c.targets.append(follower.next_pass)
        try:
            with c.skipped_unless_any(c.mask, True):
                start()
            run()
            state[ended] = numbers.either(b, state[ended], c.mask)
        except Dead:
            pass
        finally:
            c.follower = None
            c.targets.pop()
        if any(lanes is not False for lanes, _ in follower.arriving.values()):
            raise Refusal("lanes wait at a loop that cannot be reached")
        running: Flag = False
        for depth in depths:
            lanes, state[holder, f"kept {depth}"] = follower.waiting.get(depth, (False, ABSENT))
            state[holder, f"at {depth}"], running = lanes, numbers.either(b, running, lanes)
        is_running = numbers.flag(b, numbers.any_lane(b, running))
        is_enough = numbers.compare(b, operator.ge, numbers.count_lanes(b, state[ended]), enough)
        is_due = numbers.either(b, is_enough, numbers.negate(b, is_running))
        c.mask, c.variables, state[starting] = state[ended], dict(shared), False
        if c.mask is not False:
            again = c.branch(is_due, end, lambda: False)
            state[starting] = numbers.both(b, state[ended], again)
        state[ended] = numbers.both(b, state[ended], numbers.negate(b, is_due))
        c.mask, c.variables = True, state
        return numbers.flag(b, numbers.any_lane(b, numbers.either(b, running, state[starting])))

    c.variables |= {starting: True, ended: False}
    for depth in depths:
        c.variables |= {(holder, f"at {depth}"): False, (holder, f"kept {depth}"): ABSENT}
    loops.repeat(c, one_pass, None, if_endless=NOT_MERGED)


class _Follower:
    """Writes one pass along the path."""

    def __init__(self, c: Compiler, path: Path) -> None:
        self._c, self._path, self._depth, self._stretch = c, path, 0, c.b.stretch
        self._slots: list[Slot] = []  # the variables of all functions and loops on the way
        self._frame: Frame | None = None
        # By the depth of a loop: lanes and their variables, from the last pass and for the next.
        self.arriving: dict[int, tuple[Flag, Value]] = {}
        self.waiting: dict[int, tuple[Flag, Value]] = {}
        self.next_pass = Target()

    def run(self, body: list[ast.stmt]) -> bool:
        """Writes these statements if the path leads through them, and says whether it does."""
        c, depth = self._c, self._depth
        if depth == len(self._path) or (statement := self._path[depth]) not in body:
            return False
        if c.frame is not self._frame:
            self._enter(c.frame)
        at = body.index(statement)
        self._depth = len(self._path)  # nothing before it is on the path
        self._write_if_needed(body[:at])
        self._depth = depth + 1
        c.note_line(statement)
        if isinstance(statement, Loop):
            self._loop(statement, depth)
        elif isinstance(statement, ast.If) and self._path[depth + 1] in ast.walk(statement):
            self._branch(statement, self._path[depth + 1] in statement.body)
        elif isinstance(statement, ast.AugAssign):
            self._update(statement, depth)
        else:
            c.run_one(statement)
        self._depth = len(self._path)
        self._write_if_needed(body[at + 1 :])
        return True

    def _enter(self, frame: Frame) -> None:
        expected = _called_by(self._path[self._depth - 1]) if self._depth else "run"
        if getattr(frame.node, "name", None) != expected or self._c.b.stretch is not self._stretch:
            raise Refusal("the loop is not reached by a plain call")
        self._frame = frame
        self._slots += [(frame, name) for name in sorted(frame.names)]

    def _write_if_needed(self, statements: list[ast.stmt]) -> None:
        with self._c.skipped_unless_any(self._c.mask, True):
            self._c.run(statements)

    def _branch(self, node: ast.If, is_in_body: bool) -> None:
        c, test = self._c, self._c.test(node.test)
        own, other = (node.body, node.orelse) if is_in_body else (node.orelse, node.body)

        def turn_off() -> None:
            c.run(other)
            c.leave(after)

        with c.gathering(Target()) as after:
            c.when(numbers.negate(c.b, test) if is_in_body else test, turn_off)
            c.run(own)

    def _update(self, node: ast.AugAssign, depth: int) -> None:
        """In `score[seat] += self.turn()`, Python reads the old value first, so lanes keep it."""
        c, held = self._c, (self._c.frame, f"held {depth}")
        c.variables[held] = expressions.read_for_update(c, node.target)
        self._slots.append(held)
        change = c.value(node.value)
        expressions.update(c, node, usable(c.variables.pop(held)), change)

    def _loop(self, node: Loop, depth: int) -> None:
        c, place = self._c, (self._c.frame, f"place {depth}")
        # A test that rolls or asks is the loop's work, so it is written only once.
        tests_first = isinstance(node, ast.While) and any(
            isinstance(each, ast.Call) and isinstance(each.func, ast.Attribute)
            for each in ast.walk(node.test)
        )
        if isinstance(node, ast.For):
            c.variables[place] = self._items_of(node), 0
            self._slots.append(place)
        dead = {(c.frame, name) for name in source.temporaries_of(node, c.frame.node)}
        slots = [slot for slot in self._slots if slot not in dead]

        def leave_if_over() -> None:
            c.note_line(node)
            goes_on = c.test(node.test) if isinstance(node, ast.While) else self._has_more(place)
            c.when(numbers.negate(c.b, goes_on), lambda: c.leave(finished))

        with c.gathering(Target()) as broken:
            with c.gathering(Target()) as finished:
                if not tests_first:
                    leave_if_over()
                self._rejoin(depth, slots, dead)
                if tests_first:
                    leave_if_over()
                if isinstance(node, ast.For):
                    expressions.assign(c, node.target, self._take_next(place))
                with c.gathering(Target()) as continued, c.jumping_to(broken, continued):
                    c.run(node.body)
                if not tests_first:
                    leave_if_over()
                self._wait(depth, slots)
            self._depth = len(self._path)
            c.run(node.orelse)

    def _items_of(self, node: ast.For) -> Value:
        c, call = self._c, node.iter
        items = c.value(call)
        is_a_range = (
            isinstance(call, ast.Call)
            and len(call.args) < 3
            and isinstance(call.func, ast.Name)
            and c.variable(call.func.id) is range
        )
        if isinstance(items, range) and items.step == 1:
            return _Range(items.start, len(items))
        if isinstance(items, Computed) and is_a_range:
            return _Range(items.at(c, 0), items.count)
        if not sequences.is_sequence(items):
            raise Refusal("a loop goes over something other than a range, a tuple or a list")
        return items

    def _has_more(self, place: Slot) -> Flag:
        items, position = self._c.variables[place]
        return self._c.compare(operator.lt, position, self._c.call(len, items))

    def _take_next(self, place: Slot) -> Value:
        c = self._c
        items, position = c.variables[place]
        sequence = sequences.indexed(c, items)
        most = span(sequence.length(c))[1]
        position = numbers.within(c.b, position, 0, most - 1)
        # With its whole range at once, or it would be taken for a total that keeps growing.
        after = c.operate(operator.add, position, 1)
        after = numbers.as_reg(c.b, after, int, True, numbers.bits_for(0, most))
        c.variables[place] = items, numbers.whole(c.b, after, 0, most)
        return sequence.at(c, position)

    def _rejoin(self, depth: int, slots: list[Slot], dead: set[Slot]) -> None:
        c, (lanes, kept) = self._c, self.arriving.pop(depth)
        if lanes is False:
            return
        own = {slot: value for slot, value in c.variables.items() if slot not in dead}
        # What belongs to no function is the same in all lanes between two statements.
        theirs = {slot: own[slot] for slot in own if _is_shared(slot, c.loop_began_at)}
        theirs |= dict(zip(slots, kept, strict=True))
        c.mask, c.variables = c.united([(lanes, theirs), (c.mask, own)], c.loop_began_at)

    def _wait(self, depth: int, slots: list[Slot]) -> None:
        c = self._c

        def in_range(x: Value, _: Value) -> Value:
            """Gives the other lanes a value in range, so that they fail no check of it."""
            is_whole = isinstance(x, Number) and x.kind is int and x.varies
            return numbers.select(c.b, c.mask, x, max(x.low, min(x.high, 0))) if is_whole else x

        kept = tuple(c.variables.get(slot, UNSET) for slot in slots)
        kept = loops.lists_to_contents(c, kept, c.variables, c.loop_began_at, set())
        self.waiting[depth] = c.mask, merge(in_range, kept, ABSENT)
        c.leave(self.next_pass)


def _is_shared(slot: Slot, loop_began_at: int) -> bool:
    return isinstance(slot[0], Frame) and slot[0].made_at < loop_began_at
