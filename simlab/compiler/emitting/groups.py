"""Runs a function on one group of lanes after another, as floats are too wide for all at once.

Small whole numbers would waste most of a register there. So what can be worked out from the block
alone, without floats, is moved in front of the groups and done once for all lanes.
"""

from collections.abc import Sequence

from simlab.compiler.emitting.builder import (
    DIVISIONS,
    RARELY,
    Builder,
    Instruction,
    Reg,
    bits_of,
    count_in,
)
from simlab.compiler.emitting.numbers import LANES

_ARGUMENTS = "ptr noalias %block, ptr noalias %data, i64 %lane, ptr noalias %ready, i64 %first"
_ENTRY = """
define i64 @run(ptr noalias %block, ptr noalias %data, i64 %lane) {{
before:
  %ready = alloca [{size} x i8], align 64
  call void @prepare(ptr %block, ptr %data, i64 %lane, ptr %ready, i64 0)
  br label %group
group:
  %first = phi i64 [0, %before], [%next, %onward]
  %check = call i64 @lanes(ptr %block, ptr %data, i64 %lane, ptr %ready, i64 %first)
  %next = add i64 %first, {width}
  %failed = icmp ne i64 %check, 0
  br i1 %failed, label %stop, label %onward
onward:
  %more = icmp slt i64 %next, {lanes}
  br i1 %more, label %group, label %after
after:
  %last = call i64 @finish(ptr %block, ptr %data, i64 %lane, ptr %ready, i64 0)
  ret i64 %last
stop:
  ret i64 %check
}}"""
_ARGUMENT_NAMES = "%block", "%data", "%lane", "%first"
_NARROW = "i8", "i16", "i32"


def module_of(b: Builder, finish: Builder) -> str:
    """The text of `run`. `finish` comes after the groups, for all lanes."""
    ahead, size = _move_ahead(b) if b.width < LANES else ([], 0)
    parts = [
        *(b.declarations | finish.declarations).values(),
        *[f"define internal void @prepare({_ARGUMENTS}) alwaysinline {{", *ahead, "ret void }"],
        b.text(f"internal i64 @lanes({_ARGUMENTS}) alwaysinline"),
        finish.text(f"internal i64 @finish({_ARGUMENTS}) alwaysinline"),
        _ENTRY.format(size=size, width=b.width, lanes=LANES),
    ]
    return "\n".join([*parts, RARELY])


def _move_ahead(b: Builder) -> tuple[list[str], int]:
    """Returns the lines that run before the groups, and the bytes that their results need."""
    early, ahead = set(_ARGUMENT_NAMES), list[str]()
    worked_out: dict[str, Instruction] = {}
    for each in _in_order(b):
        if each.result and _may_move(b, each) and all(_is_early(x, early) for x in each.operands):
            early.add(each.result.name)
            ahead.append(_for_all_lanes(each.text, b.width))
            if each.result.type in map(b.vector, _NARROW) and each.opcode != "load":
                worked_out[each.result.name] = each
    size = 0
    for name in sorted(_needed(b, set(worked_out)) & set(worked_out)):
        instruction = worked_out[name]
        assert instruction.result
        type = instruction.result.type
        item = bits_of(type) // 8
        address = f"{name}.at = getelementptr [{item} x i8], ptr %ready, i64 %first, i64 {size}"
        instruction.text = f"{address}\n{name} = load {type}, ptr {name}.at, align 1"
        ahead += [address, _for_all_lanes(f"store {type} {name}, ptr {name}.at, align 1", b.width)]
        size += item * LANES
    for name, declaration in list(b.declarations.items()):
        if name.endswith(tuple(f".v{b.width}{element}" for element in _NARROW)):
            b.declarations[_for_all_lanes(name, b.width)] = _for_all_lanes(declaration, b.width)
    return ahead, size


def _in_order(b: Builder) -> list[Instruction]:
    """Lists the instructions as they were written, so each follows those that it reads."""
    written = (each for block in b.blocks for each in block.instructions)
    return sorted(written, key=lambda each: each.number)


def _is_early(operand: Reg, early: set[str]) -> bool:
    return operand.name in early or not operand.name.startswith("%")


def _may_move(b: Builder, each: Instruction) -> bool:
    """An instruction stays if it is too wide, mixes lanes, or is only safe after a check."""
    assert each.result
    narrow = {*map(b.vector, ("i1", *_NARROW)), f"<{2 * b.width} x i8>"}
    vectors = {x.type for x in (each.result, *each.operands) if count_in(x.type)}
    is_a_spread = each.opcode == "shufflevector" and len(each.operands) == 1 and len(vectors) == 1
    mixes_lanes = (each.opcode == "shufflevector" and not is_a_spread) or (
        bool(vectors) and not count_in(each.result.type)
    )
    may_trap = each.opcode in DIVISIONS and each.operands[-1].name.startswith("%")
    return each.is_pure and vectors <= narrow and not mixes_lanes and not may_trap


def _for_all_lanes(text: str, width: int) -> str:
    """Widens the vector types and function names in LLVM text from `width` to all lanes."""
    text = text.replace(f"<{2 * width} x ", f"<{2 * LANES} x ")
    return text.replace(f"<{width} x ", f"<{LANES} x ").replace(f".v{width}i", f".v{LANES}i")


def _needed(b: Builder, given: set[str]) -> set[str]:
    """The registers that the function's effects and branches depend on."""
    made_of: dict[str, Sequence[Reg]] = {}
    waiting = [block.test for block in b.blocks if block.test]
    for block in b.blocks:
        made_of |= {reg.name: [value for value, _ in ways] for reg, ways in block.phis.items()}
    for each in _in_order(b):
        if each.result and not each.has_effect:
            made_of[each.result.name] = each.operands
        else:
            waiting += each.operands
    needed: set[str] = set()
    while waiting:
        if (name := waiting.pop().name) not in needed:
            needed.add(name)
            waiting += () if name in given else made_of.get(name, ())
    return needed
