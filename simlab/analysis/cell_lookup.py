"""Finds a cell by its number, or by the values of its axes."""

from collections.abc import Mapping
from numbers import Real

from simlab.errors import InputError
from simlab.plan import Axis, Cell, Plan

_MOST_LISTED = 12


def cell_index(plan: Plan, cell: object) -> int:
    if isinstance(cell, Mapping):
        return _cell_with(plan, cell)
    last = len(plan.cells) - 1
    if isinstance(cell, Real) and not isinstance(cell, bool) and cell in range(last + 1):
        return int(float(cell))
    raise InputError(f"there is no cell {cell!r}: cells are numbered from 0 to {last}")


def _cell_with(plan: Plan, wanted: Mapping[str, object]) -> int:
    """The one cell that has these values. An axis is named by its path or by its column."""
    cells = {cell.index: _facts_of(cell) for cell in plan.cells}
    known = list(dict.fromkeys(column for facts in cells.values() for column in facts))
    for key, value in wanted.items():
        if (column := key if key in known else Axis(str(key), ()).column) not in known:
            raise InputError(f"there is no axis {key!r}; a cell is named by {', '.join(known)}")
        values = dict.fromkeys(repr(facts.get(column)) for facts in cells.values())
        cells = {n: facts for n, facts in cells.items() if _is_same(facts.get(column), value)}
        if not cells:
            listed = ", ".join(list(values)[:_MOST_LISTED])
            if len(values) > _MOST_LISTED:
                listed += ", …"
            raise InputError(f"no cell has {dict(wanted)}; {key} can there be {listed}")
    if len(cells) > 1:
        open_axes = [c for c in known if len({facts.get(c) for facts in cells.values()}) > 1]
        advice = f"Also give {' or '.join(open_axes)}" if open_axes else "Give one's number"
        numbers = ", ".join(map(str, list(cells)[:_MOST_LISTED]))
        raise InputError(f"{len(cells):,} cells have {dict(wanted)}, such as {numbers}. {advice}")
    return next(iter(cells))


def _facts_of(cell: Cell) -> dict[str, object]:
    """The players, hero and field name a cell even where they are not swept."""
    roles = ("hero", "field") if cell.seating == "hero" else ()
    facts: dict[str, object] = {"players": cell.players}
    facts |= {role: player.label for role, player in zip(roles, cell.entrants, strict=False)}
    return facts | {
        column: v for column, v in cell.values.items() if v is not None or column not in facts
    }


def _is_same(value: object, wanted: object) -> bool:
    if isinstance(wanted, list | tuple):
        wanted = ":".join(map(str, wanted))
    if isinstance(value, Real) and isinstance(wanted, Real):
        return abs(float(value) - float(wanted)) <= 1e-12 * abs(float(value))
    return bool(value == wanted)
