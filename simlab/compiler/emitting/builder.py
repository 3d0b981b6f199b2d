"""Writes one LLVM function as text, which is many times quicker than building it from objects."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache

RARELY = '!0 = !{!"branch_weights", i32 1, i32 100000}'
DIVISIONS = "sdiv", "udiv", "fdiv", "srem", "urem", "frem"
_REGISTER_BITS = 256
_BITS = {"i1": 8, "float": 32, "double": 64, "ptr": 64}


class HasFloats(Exception):
    """Raised at the first float, to have the code written again for fewer lanes at a time."""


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
class Instruction:
    number: int  # in the order of writing
    text: str
    opcode: str
    operands: Sequence[Reg]
    result: Reg | None = None
    has_effect: bool = False  # so it stays, even if nothing uses its result
    is_pure: bool = False  # whether the same operands always give the same result


@dataclass(eq=False, slots=True)
class Block:
    label: str
    phis: dict[Reg, list[tuple[Reg, "Block"]]] = field(default_factory=dict)
    instructions: list[Instruction] = field(default_factory=list)
    end: str = "unreachable"
    test: Reg | None = None  # the condition, if the block ends in a branch


@dataclass(eq=False, slots=True)
class Guard:
    """A stretch of code that may be skipped when no lane needs it."""

    parent: "Guard | None"
    before: Block
    is_closed: bool = False
    last: Block | None = None
    after: Block | None = None  # set only if a jump over the stretch was written
    escaped: dict[Reg, Reg] = field(default_factory=dict)


def literal(type: str, value: object) -> Reg:
    name = f"splat ({element_of(type)} {value})" if type[0] == "<" else str(value)
    return Reg(type, name, is_fixed=True)


@cache
def element_of(type: str) -> str:
    return type.rpartition(" ")[2].rstrip(">")


@cache
def count_in(type: str) -> int:
    """The number of elements in a vector type, or 0 for any other type."""
    return int(type[1:].partition(" ")[0]) if type[0] == "<" else 0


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
        self.deeds = 0  # counts side effects, such as stores
        self._stops_at_floats = stops_at_floats
        self.declarations: dict[str, str] = {}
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
        """Roughly, how many instructions the function has."""
        return self._count - self._taken_back

    def _name(self) -> str:
        self._count += 1
        return f"v{self._count}"

    def op(
        self, type: str, template: str, *operands: Reg, pure: bool = True, calls_out: bool = False
    ) -> Reg:
        """Writes an instruction, a pure one only once. A line that sets `%own` may precede it.

        `calls_out` marks a call to anything but one of LLVM's own functions.
        """
        reached = [self.reach(each) for each in operands]
        text = template.format(*reached)
        if pure and (known := self._known.get(text)) and _is_always_set(known):
            return known
        opcode = text.rpartition("\n")[2].partition(" ")[0]
        may_trap = calls_out or opcode in DIVISIONS
        # What never changes is worked out at the start, and not in every turn of a loop.
        is_fixed = pure and not may_trap and all(each.is_fixed for each in operands)
        reg = Reg(type, f"%{self._name()}", None if is_fixed else self._guard, is_fixed=is_fixed)
        first, _, last = text.replace("%own", f"{reg.name}.own").rpartition("\n")
        is_pure = not calls_out and (pure or opcode != "load")
        written = Instruction(
            self._count, f"{first}\n{reg.name} = {last}", opcode, reached, reg, calls_out, is_pure
        )
        (self.blocks[0] if is_fixed else self.block).instructions.append(written)
        self.cost += max(1, self.width * bits_of(type) // _REGISTER_BITS) if type[0] == "<" else 0
        if pure:
            self._known[text] = reg
        return reg

    def do(self, template: str, *operands: Reg) -> None:
        reached = [self.reach(each) for each in operands]
        text = template.format(*reached)
        self.block.instructions.append(
            Instruction(self._count, text, text.partition(" ")[0], reached, None, True)
        )
        self.cost += 2
        self.deeds += 1

    def call(self, type: str, function: str, *operands: Reg, pure: bool = True) -> Reg:
        types = ", ".join(operand.type for operand in operands)
        self.declarations.setdefault(function, f"declare {type} @{function}({types})")
        slots = ", ".join(f"{{{number}}}" for number in range(len(operands)))
        template, calls_out = f"call {type} @{function}({slots})", not function.startswith("llvm.")
        return self.op(type, template, *operands, pure=pure, calls_out=calls_out)

    def call_address(self, address: Reg, *operands: Reg) -> Reg:
        """Calls other compiled code, which returns a whole number."""
        slots = ", ".join(f"{{{number + 1}}}" for number in range(len(operands)))
        template = f"call i64 {{0:v}}({slots})"
        return self.op("i64", template, address, *operands, pure=False, calls_out=True)

    def intrinsic(self, name: str, *operands: Reg) -> Reg:
        """Calls one of LLVM's own functions. The result has the first operand's type."""
        type = operands[0].type
        element = "f64" if element_of(type) == "double" else element_of(type)
        suffix = f"v{count_in(type)}{element}" if count_in(type) else element
        return self.call(type, f"llvm.{name}.{suffix}", *operands)

    def stack_space(self, type: str) -> Reg:
        reg = Reg("ptr", f"%{self._name()}")
        written = Instruction(
            self._count, f"{reg.name} = alloca {type}, align 64", "alloca", (), reg
        )
        self.blocks[0].instructions.insert(0, written)
        return reg

    def reach(self, reg: Reg) -> Reg:
        """The register as code here can read it, though it may have been set in skipped code."""
        guard = reg.guard
        while guard and guard.is_closed:
            if guard.after and guard.last:
                if reg not in guard.escaped:
                    ways = [(reg, guard.last), (Reg(reg.type, reg.idle), guard.before)]
                    guard.escaped[reg] = Reg(reg.type, f"%{self._name()}", guard.parent, reg.idle)
                    guard.after.phis[guard.escaped[reg]] = ways
                reg = guard.escaped[reg]
            guard = guard.parent
        return reg

    def or_if_skipped(self, reg: Reg, other: Reg) -> Reg:
        """Gives `reg`, or the older `other` if the stretch that just set `reg` was skipped."""
        guard = reg.guard
        if not (guard and guard.last and guard.after):
            return reg
        either = self.phi(guard.after, reg.type, other, guard.before)
        guard.after.phis[either].append((reg, guard.last))
        return either

    def new_block(self) -> Block:
        self.blocks.append(Block(self._name()))
        return self.blocks[-1]

    def go_to(self, block: Block) -> None:
        self.block.end = f"br label %{block.label}"
        self.block = block

    def fork(self, test: Reg, if_true: Block, if_false: Block, is_rare: bool = False) -> None:
        self.block.test = test = self.reach(test)
        self.block.end = f"br {test}, label %{if_true.label}, label %{if_false.label}"
        if is_rare:
            self.block.end += ", !prof !0"

    def phi(self, block: Block, type: str, first: Reg, source: Block) -> Reg:
        reg = Reg(type, f"%{self._name()}", self._guard)
        block.phis[reg] = [(self.reach(first), source)]
        return reg

    def feed(self, block: Block, phi: Reg, value: Reg) -> None:
        """Give a loop's register its value for the next turn, coming from here."""
        block.phis[phi].append((self.reach(value), self.block))

    @contextmanager
    def skippable(
        self, is_needed: Callable[[], Reg | None], is_rare: bool = False
    ) -> Iterator[None]:
        """Wraps code that may be jumped over. `is_needed` then gives the test, or None."""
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
                self.fork(test, first, guard.after, is_rare)
                self.block = last
                self.go_to(guard.after)

    @contextmanager
    def rarely(self, test: Reg) -> Iterator[None]:
        """Wraps code that runs only if `test` holds, and that returns from the function."""
        aside, onward, known = self.new_block(), self.new_block(), self._known
        self.fork(test, aside, onward, is_rare=True)
        self.block, self._known = aside, {}
        yield
        self.block, self._known = onward, known

    def mark(self) -> Callable[[], None]:
        """Returns a function that undoes everything written from now on."""
        block, lines, blocks = self.block, len(self.block.instructions), len(self.blocks)
        known, cost, size = dict(self._known), self.cost, self.size

        def undo() -> None:
            del self.blocks[blocks:], block.instructions[lines:]
            self.block, self._known, self.cost = block, known, cost
            self._taken_back = self._count - size

        return undo

    def text(self, heading: str) -> str:
        lines = [f"define {heading} nounwind {{"]
        for block in self.blocks:
            lines.append(f"{block.label}:")
            for reg, ways in block.phis.items():
                sources = ", ".join(f"[{value.name}, %{source.label}]" for value, source in ways)
                lines.append(f"{reg.name} = phi {reg.type} {sources}")
            lines += [*(each.text for each in block.instructions), block.end]
        return "\n".join([*lines, "}"])


def _is_always_set(reg: Reg) -> bool:
    guard = reg.guard
    while guard and guard.is_closed:
        if guard.after:
            return False
        guard = guard.parent
    return True
