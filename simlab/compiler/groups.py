"""Runs a function on one group of lanes after another, as floats are too wide for all at once.

Small whole numbers would waste most of a register there. So what can be worked out from the block
alone, without floats, is moved in front of the groups and done once for all lanes.
"""

import re

from simlab.compiler.ir import RARELY, Builder, bits_of
from simlab.compiler.numbers import LANES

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
_NAME = re.compile(r"%\w+")
_COUNT_OF_LANES = re.compile(r"(?<=<)\d+(?= x )|(?<=\.v)\d+(?=i)")
_CALL = r"call (?!.*@llvm\.)"
# What is too wide, mixes lanes, has an effect, or is only safe behind the checks before it.
_STAYS = re.compile(rf"(double|float|i64|i128|ptr)>|i32> <|{_CALL}|(div|rem) .*, %")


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
    """The lines that come before the groups, and how many bytes they leave for them."""
    places = {line: (block, at) for block in b.blocks for at, line in enumerate(block.lines)}
    early, worked_out, ahead = {"%block", "%data", "%lane", "%first"}, {}, []
    for line, (reg, may_move) in b.results.items():
        inputs = set(_NAME.findall(line)) - {reg.name}
        if not may_move or line not in places or not inputs <= early or _STAYS.search(line):
            continue
        if reg.type[0] == "<" or "<" not in line:
            early.add(reg.name)
            ahead.append(_for_all_lanes(line, b.width))
            if reg.type in map(b.vector, ("i8", "i16", "i32")) and "= load" not in line:
                worked_out[reg.name] = reg.type, *places[line]
    size = 0
    for name in sorted(_needed(b, set(worked_out)) & set(worked_out)):
        type, block, at = worked_out[name]
        item = bits_of(type) // 8
        address = f"{name}.at = getelementptr [{item} x i8], ptr %ready, i64 %first, i64 {size}"
        block.lines[at] = f"{address}\n{name} = load {type}, ptr {name}.at, align 1"
        ahead += [address, _for_all_lanes(f"store {type} {name}, ptr {name}.at, align 1", b.width)]
        size += item * LANES
    for name, declaration in list(b.declarations.items()):
        if name.startswith("llvm.") and not _STAYS.search(declaration):
            b.declarations[_for_all_lanes(name, b.width)] = _for_all_lanes(declaration, b.width)
    return ahead, size


def _for_all_lanes(text: str, width: int) -> str:
    return _COUNT_OF_LANES.sub(lambda count: str(int(count[0]) * LANES // width), text)


def _needed(b: Builder, given: set[str]) -> set[str]:
    """The registers that the function's effects and branches depend on."""
    made_by, waiting = dict[str, str](), list[str]()
    for block in b.blocks:
        made_by |= {reg.name: " ".join(ways) for reg, ways in block.phis}
        waiting.append(block.end)
        for line in block.lines:
            if line in b.results and not re.search(_CALL, line):
                made_by[b.results[line][0].name] = line
            else:
                waiting.append(line)
    needed: set[str] = set()
    while waiting:
        new = set(_NAME.findall(waiting.pop())) - needed
        needed |= new
        waiting += [made_by[name] for name in new - given if name in made_by]
    return needed
