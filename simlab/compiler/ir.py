"""Writes one LLVM function as text, which is many times quicker than building it from objects."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache

RARELY = '!0 = !{!"branch_weights", i32 1, i32 100000}'
_MAY_TRAP = re.compile(r"div |rem |call (?!.*@llvm\.)")
_REGISTER_BITS = 256
_BITS = {"i1": 8, "float": 32, "double": 64, "ptr": 64}


class HasFloats(Exception):
    """The code is to be written again, for fewer lanes at a time."""


@dataclass(eq=False, slots=True)
class Reg:
    """A register or a literal. In a template `{0}` is its type and name, and `{0:v}` its name."""

    type: str
    name: str
    guard: "Guard | None" = None
    idle: str = "zeroinitializer"  # what it holds if the code that sets it was skipped
    is_fixed: bool = False  # whether it is the same throughout the function

    def __format__(self, spec: str) -> str:
        return self.name if spec else f"{self.type} {self.name}"


@dataclass(eq=False, slots=True)
class Block:
    label: str
    phis: list[tuple[Reg, list[str]]] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    end: str = "unreachable"


@dataclass(eq=False, slots=True)
class Guard:
    """A stretch of code that may be skipped when no lane needs it."""

    parent: "Guard | None"
    before: Block
    is_closed: bool = False
    last: Block | None = None
    after: Block | None = None  # only if it really is skipped
    escaped: dict[Reg, Reg] = field(default_factory=dict)


def literal(type: str, value: object) -> Reg:
    name = f"splat ({element_of(type)} {value})" if type[0] == "<" else str(value)
    return Reg(type, name, is_fixed=True)


@cache
def element_of(type: str) -> str:
    return type.rpartition(" ")[2].rstrip(">")


@cache
def bits_of(type: str) -> int:
    element = element_of(type)
    return _BITS.get(element) or int(element[1:])


class Builder:
    def __init__(self, width: int, stops_at_floats: bool = False) -> None:
        self.width = width
        self.block = Block("start")
        self.blocks = [self.block]
        self.cost = 0  # roughly, in machine instructions
        self.deeds = 0  # counts what would matter even if nothing used its result
        self._stops_at_floats = stops_at_floats
        self.declarations: dict[str, str] = {}
        self.results: dict[str, tuple[Reg, bool]] = {}  # by line, with whether it may move
        self._guard: Guard | None = None
        self._known: dict[str, Reg] = {}
        self._count = self._taken_back = 0

    def vector(self, element: str) -> str:
        if element == "double" and self._stops_at_floats:
            raise HasFloats
        return f"<{self.width} x {element}>"

    @property
    def stretch(self) -> "Guard | None":
        """The innermost stretch of code that is open, and may be skipped."""
        return self._guard

    @property
    def size(self) -> int:
        """Roughly, how many instructions it holds."""
        return self._count - self._taken_back

    def _name(self) -> str:
        self._count += 1
        return f"v{self._count}"

    def op(self, type: str, template: str, *operands: Reg, pure: bool = True) -> Reg:
        """A pure instruction is written only once. A line that sets `%own` may come before it."""
        text = template.format(*map(self.reach, operands))
        if pure and (known := self._known.get(text)) and _is_at_hand(known):
            return known
        # What never changes is worked out at the start, and not in every turn of a loop.
        is_fixed = pure and all(each.is_fixed for each in operands) and not _MAY_TRAP.search(text)
        reg = Reg(type, f"%{self._name()}", None if is_fixed else self._guard, is_fixed=is_fixed)
        first, _, last = text.replace("%own", f"{reg.name}.own").rpartition("\n")
        line = f"{first}\n{reg.name} = {last}"
        (self.blocks[0] if is_fixed else self.block).lines.append(line)
        self.results[line] = reg, pure or "load" not in text
        self.cost += max(1, self.width * bits_of(type) // _REGISTER_BITS) if type[0] == "<" else 0
        if pure:
            self._known[text] = reg
        return reg

    def do(self, template: str, *operands: Reg) -> None:
        self.block.lines.append(template.format(*map(self.reach, operands)))
        self.cost += 2
        self.deeds += 1

    def call(self, type: str, function: str, *operands: Reg, pure: bool = True) -> Reg:
        types = ", ".join(operand.type for operand in operands)
        self.declarations.setdefault(function, f"declare {type} @{function}({types})")
        slots = ", ".join(f"{{{number}}}" for number in range(len(operands)))
        return self.op(type, f"call {type} @{function}({slots})", *operands, pure=pure)

    def intrinsic(self, name: str, *operands: Reg) -> Reg:
        """One of LLVM's own functions, whose result has the type of its first operand."""
        type = operands[0].type
        suffix = re.sub(r"<(\d+) x (\w+)>", r"v\1\2", type).replace("double", "f64")
        return self.call(type, f"llvm.{name}.{suffix}", *operands)

    def stack_space(self, type: str) -> Reg:
        reg = Reg("ptr", f"%{self._name()}")
        self.blocks[0].lines.insert(0, f"{reg.name} = alloca {type}, align 64")
        return reg

    def reach(self, reg: Reg) -> Reg:
        """The register as code here can read it, though it may have been set in skipped code."""
        guard = reg.guard
        while guard and guard.is_closed:
            if guard.after and guard.last:
                if reg not in guard.escaped:
                    ways = [
                        f"{reg.name}, %{guard.last.label}",
                        f"{reg.idle}, %{guard.before.label}",
                    ]
                    guard.escaped[reg] = Reg(reg.type, f"%{self._name()}", guard.parent, reg.idle)
                    guard.after.phis.append((guard.escaped[reg], ways))
                reg = guard.escaped[reg]
            guard = guard.parent
        return reg

    def or_if_skipped(self, reg: Reg, other: Reg) -> Reg:
        """Straight after the code that sets `reg`. `other` was set before it."""
        guard = reg.guard
        if not (guard and guard.last and guard.after):
            return reg
        either = self.phi(guard.after, reg.type, other, guard.before)
        guard.after.phis[-1][1].append(f"{reg.name}, %{guard.last.label}")
        return either

    def new_block(self) -> Block:
        self.blocks.append(Block(self._name()))
        return self.blocks[-1]

    def go_to(self, block: Block) -> None:
        self.block.end = f"br label %{block.label}"
        self.block = block

    def fork(self, test: Reg, if_true: Block, if_false: Block) -> None:
        self.block.end = f"br {self.reach(test)}, label %{if_true.label}, label %{if_false.label}"

    def phi(self, block: Block, type: str, first: Reg, source: Block) -> Reg:
        reg = Reg(type, f"%{self._name()}", self._guard)
        block.phis.append((reg, [f"{self.reach(first).name}, %{source.label}"]))
        return reg

    def feed(self, block: Block, phi: Reg, value: Reg) -> None:
        """Give a loop's register its value for the next turn, coming from here."""
        ways = next(ways for reg, ways in block.phis if reg is phi)
        ways.append(f"{self.reach(value).name}, %{self.block.label}")

    @contextmanager
    def skippable(
        self, is_needed: Callable[[], Reg | None], is_rare: bool = False
    ) -> Iterator[None]:
        """Afterwards `is_needed` writes the test that stands before the code, if it wants one."""
        guard = self._guard = Guard(self._guard, self.block)
        first = self.new_block()
        self.go_to(first)
        try:
            yield
        finally:
            last, known = self.block, self._known
            self._guard, guard.is_closed = guard.parent, True
            self.block, self._known = guard.before, {}  # what is known now was not known there
            test, self._known = is_needed(), known
            if test is None:
                self.block = last
            else:
                guard.last, guard.after = last, self.new_block()
                self.fork(test, first, guard.after)
                self.block.end += ", !prof !0" * is_rare
                self.block = last
                self.go_to(guard.after)

    @contextmanager
    def rarely(self, test: Reg) -> Iterator[None]:
        """Code that leaves the function."""
        aside, onward, known = self.new_block(), self.new_block(), self._known
        self.fork(test, aside, onward)
        self.block.end += ", !prof !0"
        self.block, self._known = aside, {}
        yield
        self.block, self._known = onward, known

    def mark(self) -> Callable[[], None]:
        """Returns what takes back everything that is written from now on."""
        block, lines, blocks = self.block, len(self.block.lines), len(self.blocks)
        known, cost, size = dict(self._known), self.cost, self.size

        def undo() -> None:
            del self.blocks[blocks:], block.lines[lines:]
            self.block, self._known, self.cost = block, known, cost
            self._taken_back = self._count - size

        return undo

    def text(self, heading: str) -> str:
        lines = [f"define {heading} nounwind {{"]
        for block in self.blocks:
            lines.append(f"{block.label}:")
            for reg, ways in block.phis:
                lines.append(f"{reg.name} = phi {reg.type} [{'], ['.join(ways)}]")
            lines += [*block.lines, block.end]
        return "\n".join([*lines, "}"])


def _is_at_hand(reg: Reg) -> bool:
    guard = reg.guard
    while guard and guard.is_closed:
        if guard.after:
            return False
        guard = guard.parent
    return True
