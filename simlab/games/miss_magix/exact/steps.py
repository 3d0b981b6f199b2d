"""One round of one layer, backwards or forwards, for the engine's compiler.

Rows are overwritten in place. That is sound because a round leads only to later layers, or to the
same table and split under other bans.
"""

from collections.abc import Callable

import numpy as np

from simlab.engine.layout import Layout, lookup, part, shared
from simlab.games.miss_magix.equilibrium import ENTRY, VALUE
from simlab.games.miss_magix.exact import matrix
from simlab.games.miss_magix.exact.matrix import Triple
from simlab.games.miss_magix.exact.size import MOST_PLAYERS
from simlab.games.miss_magix.exact.space import COLOUR_SETS, split_number
from simlab.games.miss_magix.options import COLOURS

_MOST_BANS = 1 + COLOURS * (2**MOST_PLAYERS - 1)
_CHOICES = COLOURS**MOST_PLAYERS
_PER_HERO_CHOICE = _CHOICES // COLOURS


class Chooser(Layout):
    """See solver.Policy."""

    mixes = lookup(np.float64)
    first_row = lookup(np.int64)
    split_step = shared()


class Outcomes(Layout):
    """See outcomes.Outcome."""

    choices = lookup(np.int64)
    chance = lookup(np.float64)
    colours_won = lookup(np.int64)
    pair_gain = lookup(np.int64)
    hero_gain = lookup(np.int64)
    bans = lookup(np.int64)


class Work(Layout):
    # The space. Arrays are flat.
    bans = shared()
    banned = shared(_MOST_BANS, MOST_PLAYERS)
    choosing = shared()
    stack = lookup(np.int32)
    display = lookup(np.int32)
    splits = lookup(np.int64)
    first_row = lookup(np.int64)
    pair = lookup(np.int64)
    after_round = lookup(np.int64)
    after_draw = lookup(np.int64)
    first_outcome = lookup(np.int64)
    end_outcome = lookup(np.int64)
    outcomes = part(Outcomes)

    # The task.
    first_table = shared()
    end_table = shared()
    choosers = part(Chooser, MOST_PLAYERS)
    rows = lookup(np.float64)  # backwards, the hero's win shares; forwards, the rows' chances
    solution = lookup(np.float64)  # as equilibrium.py reads it
    change = shared(of=np.float64)  # the largest that a step backwards has made

    by_choices = shared(_CHOICES, of=np.float64)


def _row_after(t: Work, table: int, split: int, outcome: int) -> int:
    pair, outcomes = t.pair[split], t.outcomes
    hero = split - split_number(pair, 0) + outcomes.hero_gain[outcome]
    split = split_number(pair + outcomes.pair_gain[outcome], hero)
    first = t.after_round[table * COLOUR_SETS + outcomes.colours_won[outcome]]
    return first + split * t.bans + outcomes.bans[outcome]


def _mix(t: Work, player: int, table: int, split: int, bans: int) -> Triple:
    chooser = t.choosers[player]
    first = (chooser.first_row[table] + split * chooser.split_step + bans) * COLOURS
    return chooser.mixes[first], chooser.mixes[first + 1], chooser.mixes[first + 2]


def _three(t: Work, first: int, step: int) -> Triple:
    return t.by_choices[first], t.by_choices[first + step], t.by_choices[first + 2 * step]


def _against_the_field(t: Work, table: int, split: int, bans: int) -> Triple:
    """What each colour is worth to the hero."""
    seconds, thirds = _mix(t, 1, table, split, bans), _mix(t, 2, table, split, bans)
    orange = pink = turquoise = 0.0
    for second in range(COLOURS):
        for third in range(COLOURS):
            chance = seconds[second] * thirds[third]
            worth = _three(t, second * COLOURS + third, _PER_HERO_CHOICE)
            orange += chance * worth[0]
            pink += chance * worth[1]
            turquoise += chance * worth[2]
    return orange, pink, turquoise


def _instead(worth: Triple, banned: int, penalty: float) -> Triple:
    return (
        penalty if banned == 0 else worth[0],
        penalty if banned == 1 else worth[1],
        penalty if banned == 2 else worth[2],
    )


def _as_played(t: Work, table: int, split: int, bans: int) -> float:
    mix, worth = _mix(t, 0, table, split, bans), _against_the_field(t, table, split, bans)
    return mix[0] * worth[0] + mix[1] * worth[1] + mix[2] * worth[2]


def _best_reply(t: Work, table: int, split: int, bans: int) -> float:
    return max(_instead(_against_the_field(t, table, split, bans), t.banned[bans][0], 0.0))


def _payoffs(t: Work, colour: int, bans: int) -> Triple:
    """A banned colour pays its player less than any win share, so it is never chosen."""
    if colour == t.banned[bans][0]:
        return -1.0, -1.0, -1.0
    return _instead(_three(t, colour * _PER_HERO_CHOICE, COLOURS), t.banned[bans][1], 2.0)


def _perfect_play(t: Work, table: int, split: int, bans: int) -> float:
    shown = table * COLOURS
    piles = 1.0 * t.display[shown], 1.0 * t.display[shown + 1], 1.0 * t.display[shown + 2]
    payoffs = _payoffs(t, 0, bans), _payoffs(t, 1, bans), _payoffs(t, 2, bans)
    value, mix = matrix.solve(payoffs, piles)
    entry = (t.first_row[table] + split * t.bans + bans) * ENTRY
    for colour in range(COLOURS):
        t.solution[entry + colour] = mix[colour]
    t.solution[entry + VALUE] = value
    return value


def _backwards(value_of: Callable[[Work, int, int, int], float]) -> Callable[[Work], None]:
    def choose(t: Work) -> None:
        change = 0.0
        for table in range(t.first_table, t.end_table):
            for split in range(t.splits[table]):
                _value_choices(t, table, split)
                first = t.first_row[table] + split * t.bans
                for bans in range(t.bans):
                    value = value_of(t, table, split, bans)
                    change = max(change, abs(value - t.rows[first + bans]))
                    t.rows[first + bans] = value
        t.change = change

    return choose


def _value_choices(t: Work, table: int, split: int) -> None:
    for choices in range(_CHOICES):
        t.by_choices[choices] = 0
    for outcome in range(t.first_outcome[table], t.end_outcome[table]):
        value = t.rows[_row_after(t, table, split, outcome)]
        t.by_choices[t.outcomes.choices[outcome]] += t.outcomes.chance[outcome] * value


def _draw(t: Work, table: int, colour: int) -> tuple[float, int]:
    """The chance that this colour is turned up next, and the first row that it leads to."""
    first = table * COLOURS
    chance = t.stack[first + colour] / (t.stack[first] + t.stack[first + 1] + t.stack[first + 2])
    return chance, t.after_draw[(table - t.choosing) * COLOURS + colour]


def _refill_backwards(t: Work) -> None:
    rows = t.rows
    for table in range(t.first_table, t.end_table):
        first = t.first_row[table]
        (a, orange), (b, pink) = _draw(t, table, 0), _draw(t, table, 1)
        c, turquoise = _draw(t, table, 2)
        for i in range(t.splits[table] * t.bans):
            rows[first + i] = a * rows[orange + i] + b * rows[pink + i] + c * rows[turquoise + i]


def _choose_forwards(t: Work) -> None:
    for table in range(t.end_table - 1, t.first_table - 1, -1):
        for split in range(t.splits[table]):
            if _gather_choices(t, table, split):
                for outcome in range(t.first_outcome[table], t.end_outcome[table]):
                    chance = t.by_choices[t.outcomes.choices[outcome]] * t.outcomes.chance[outcome]
                    t.rows[_row_after(t, table, split, outcome)] += chance


def _gather_choices(t: Work, table: int, split: int) -> bool:
    """Move the split's chances to `by_choices`. False if it has none."""
    first, reached = t.first_row[table] + split * t.bans, False
    for choices in range(_CHOICES):
        t.by_choices[choices] = 0
    for bans in range(t.bans):
        chance, t.rows[first + bans] = t.rows[first + bans], 0.0
        if chance > 0:
            reached, choices = True, 0
            for hero in _mix(t, 0, table, split, bans):
                for second in _mix(t, 1, table, split, bans):
                    for third in _mix(t, 2, table, split, bans):
                        t.by_choices[choices] += chance * hero * second * third
                        choices += 1
    return reached


def _refill_forwards(t: Work) -> None:
    for table in range(t.end_table - 1, t.first_table - 1, -1):
        first, count = t.first_row[table], t.splits[table] * t.bans
        for colour in range(COLOURS):
            chance, after = _draw(t, table, colour)
            for i in range(count):
                t.rows[after + i] += chance * t.rows[first + i]
        for i in range(count):
            t.rows[first + i] = 0


ENTRIES = {
    "as_played": _backwards(_as_played),
    "best_reply": _backwards(_best_reply),
    "perfect_play": _backwards(_perfect_play),
    "refill_backwards": _refill_backwards,
    "choose_forwards": _choose_forwards,
    "refill_forwards": _refill_forwards,
}
