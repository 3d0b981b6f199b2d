"""One round of one layer, backwards or forwards, compiled by numba.

Rows are overwritten in place. That is sound because a round leads only to later layers, or to the
same table and split under other bans.
"""

from collections.abc import Sequence
from typing import Any

import numba
from numba import types

from simlab.games.miss_magix.equilibrium import ENTRY, VALUE
from simlab.games.miss_magix.exact import matrix, space
from simlab.games.miss_magix.exact.matrix import Triple, jit
from simlab.games.miss_magix.exact.space import COLOUR_SETS
from simlab.games.miss_magix.exact.work import CHOICES, Chooser, Step, Work
from simlab.games.miss_magix.options import COLOURS

_PER_HERO_CHOICE = CHOICES // COLOURS
split_number = jit(space.split_number)


@jit
def _row_after(t: Work, table: int, split: int, outcome: int) -> int:
    pair, outcomes = t.pair[split], t.outcomes
    hero = split - split_number(pair, 0) + outcomes.hero_gain[outcome]
    split = split_number(pair + outcomes.pair_gain[outcome], hero)
    first = t.after_round[table * COLOUR_SETS + outcomes.colours_won[outcome]]
    return first + split * t.bans + outcomes.bans[outcome]


@jit
def _mix(chooser: Chooser, table: int, split: int, bans: int) -> Triple:
    first = (chooser.first_row[table] + split * chooser.split_step + bans) * COLOURS
    return chooser.mixes[first], chooser.mixes[first + 1], chooser.mixes[first + 2]


@jit
def _three(t: Work, first: int, step: int) -> Triple:
    return t.by_choices[first], t.by_choices[first + step], t.by_choices[first + 2 * step]


@jit
def _against_the_field(t: Work, table: int, split: int, bans: int) -> Triple:
    """What each colour is worth to the hero."""
    seconds, thirds = _mix(t.second, table, split, bans), _mix(t.third, table, split, bans)
    orange = pink = turquoise = 0.0
    for second, its_chance in enumerate(seconds):
        for third, other_chance in enumerate(thirds):
            chance = its_chance * other_chance
            worth = _three(t, second * COLOURS + third, _PER_HERO_CHOICE)
            orange += chance * worth[0]
            pink += chance * worth[1]
            turquoise += chance * worth[2]
    return orange, pink, turquoise


@jit
def _instead(worth: Triple, banned: int, penalty: float) -> Triple:
    return (
        penalty if banned == 0 else worth[0],
        penalty if banned == 1 else worth[1],
        penalty if banned == 2 else worth[2],
    )


@jit
def _as_played(t: Work, table: int, split: int, bans: int) -> float:
    mix, worth = _mix(t.hero, table, split, bans), _against_the_field(t, table, split, bans)
    return mix[0] * worth[0] + mix[1] * worth[1] + mix[2] * worth[2]


@jit
def _best_reply(t: Work, table: int, split: int, bans: int) -> float:
    worth = _against_the_field(t, table, split, bans)
    return matrix.most(_instead(worth, t.banned[bans * t.players], 0.0))


@jit
def _payoffs(t: Work, colour: int, bans: int) -> Triple:
    """A banned colour pays its player less than any win share, so it is never chosen."""
    if colour == t.banned[bans * t.players]:
        return -1.0, -1.0, -1.0
    return _instead(
        _three(t, colour * _PER_HERO_CHOICE, COLOURS), t.banned[bans * t.players + 1], 2.0
    )


@jit
def _perfect_play(t: Work, table: int, split: int, bans: int) -> float:
    shown = table * COLOURS
    piles = 1.0 * t.display[shown], 1.0 * t.display[shown + 1], 1.0 * t.display[shown + 2]
    payoffs = _payoffs(t, 0, bans), _payoffs(t, 1, bans), _payoffs(t, 2, bans)
    value, mix = matrix.solve(payoffs, piles)
    entry = (t.first_row[table] + split * t.bans + bans) * ENTRY
    for colour, chance in enumerate(mix):
        t.solution[entry + colour] = chance
    t.solution[entry + VALUE] = value
    return value


@jit
def _choose_backwards(t: Work, step: int, first_table: int, end_table: int) -> float:
    """The largest change that it makes."""
    change = 0.0
    for table in range(first_table, end_table):
        for split in range(t.splits[table]):
            _value_choices(t, table, split)
            first = t.first_row[table] + split * t.bans
            for bans in range(t.bans):
                if step == Step.AS_PLAYED:
                    value = _as_played(t, table, split, bans)
                elif step == Step.BEST_REPLY:
                    value = _best_reply(t, table, split, bans)
                else:
                    value = _perfect_play(t, table, split, bans)
                change = max(change, abs(value - t.rows[first + bans]))
                t.rows[first + bans] = value
    return change


@jit
def _value_choices(t: Work, table: int, split: int) -> None:
    for choices in range(CHOICES):
        t.by_choices[choices] = 0
    for outcome in range(t.first_outcome[table], t.end_outcome[table]):
        value = t.rows[_row_after(t, table, split, outcome)]
        t.by_choices[t.outcomes.choices[outcome]] += t.outcomes.chance[outcome] * value


@jit
def _draw(t: Work, table: int, colour: int) -> tuple[float, int]:
    """The chance that this colour is turned up next, and the first row that it leads to."""
    first = table * COLOURS
    chance = t.stack[first + colour] / (t.stack[first] + t.stack[first + 1] + t.stack[first + 2])
    return chance, t.after_draw[(table - t.choosing) * COLOURS + colour]


@jit
def _refill_backwards(t: Work, first_table: int, end_table: int) -> None:
    rows = t.rows
    for table in range(first_table, end_table):
        first = t.first_row[table]
        (a, orange), (b, pink) = _draw(t, table, 0), _draw(t, table, 1)
        c, turquoise = _draw(t, table, 2)
        for i in range(t.splits[table] * t.bans):
            rows[first + i] = a * rows[orange + i] + b * rows[pink + i] + c * rows[turquoise + i]


@jit
def _choose_forwards(t: Work, first_table: int, end_table: int) -> None:
    for table in range(end_table - 1, first_table - 1, -1):
        for split in range(t.splits[table]):
            if _gather_choices(t, table, split):
                for outcome in range(t.first_outcome[table], t.end_outcome[table]):
                    chance = t.by_choices[t.outcomes.choices[outcome]] * t.outcomes.chance[outcome]
                    t.rows[_row_after(t, table, split, outcome)] += chance


@jit
def _gather_choices(t: Work, table: int, split: int) -> bool:
    """Move the split's chances to `by_choices`. False if it has none."""
    first, reached = t.first_row[table] + split * t.bans, False
    for choices in range(CHOICES):
        t.by_choices[choices] = 0
    for bans in range(t.bans):
        chance, t.rows[first + bans] = t.rows[first + bans], 0.0
        if chance > 0:
            reached, choices = True, 0
            for hero in _mix(t.hero, table, split, bans):
                for second in _mix(t.second, table, split, bans):
                    for third in _mix(t.third, table, split, bans):
                        t.by_choices[choices] += chance * hero * second * third
                        choices += 1
    return reached


@jit
def _refill_forwards(t: Work, first_table: int, end_table: int) -> None:
    for table in range(end_table - 1, first_table - 1, -1):
        first, count = t.first_row[table], t.splits[table] * t.bans
        for colour in range(COLOURS):
            chance, after = _draw(t, table, colour)
            for i in range(count):
                t.rows[after + i] += chance * t.rows[first + i]
        for i in range(count):
            t.rows[first + i] = 0


def _run(work: Sequence[Work], step: int, first_table: int, end_table: int) -> float:
    t = work[0]
    if step == Step.REFILL_BACKWARDS:
        _refill_backwards(t, first_table, end_table)
    elif step == Step.CHOOSE_FORWARDS:
        _choose_forwards(t, first_table, end_table)
    elif step == Step.REFILL_FORWARDS:
        _refill_forwards(t, first_table, end_table)
    else:
        return _choose_backwards(t, step, first_table, end_table)
    return 0.0


def _type_of(kind: Any) -> types.Type:
    if kind is int:
        return types.int64
    if hasattr(kind, "_fields"):
        return types.NamedTuple([_type_of(field) for field in kind.__annotations__.values()], kind)
    return types.CPointer(numba.from_dtype(*kind.__metadata__))


def translated() -> tuple[str, str]:
    """LLVM's text, and the name in it of `double run(Work *, step, first_table, end_table)`."""
    signature = types.float64(types.CPointer(_type_of(Work)), *[types.int64] * 3)
    function = numba.cfunc(signature, error_model="numpy")(_run)
    return function.inspect_llvm(), function.native_name
