"""Decides how the network takes in each number: as an amount, and as a kind.

A 7 is more than a 6, but it may also be a card that does something quite different. So each value
gets weights of its own, beside those of the amount. Sample games show which values there are.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simlab.kit.game import ANSWER_BITS
from simlab.kit.setting import Setting
from simlab.learn.kernels.memory import BASE_CHANCE, BASE_GAP, BASE_RANK, IS_ILLEGAL, READING
from simlab.learn.option_facts import (
    Column,
    Source,
    describe_offer,
    describe_options,
    describe_seats,
    values_of,
)
from simlab.learn.sight import ROUNDS, SEAT, Sight

_MOST_KINDS, _MOST_KINDS_OF_A_CARD = 56, 256  # the second is also for a difference
_KINDS_OF_AN_AMOUNT = 24  # a wider number lies between two of so many
_MOST_ROWS_OF_KINDS = 8192  # in a large state, the longest lists do without
_MOST_SAMPLES = 2048  # for each decision


class Scale(NamedTuple):
    """How one number is scaled and sorted into kinds. See `READING`."""

    usual: float = 0
    scale: float = 1
    low: float = 0
    kinds_per_unit: float = 0
    kinds: int = 0


def scale_of(values: np.ndarray, most_kinds: int = _MOST_KINDS) -> Scale:
    """Fits a scale to sample values, with spare kinds for values that only good play reaches."""
    if not values.size:
        return Scale()
    found, times = np.unique(values, return_counts=True)
    low, high, usual = float(found[0]), float(found[-1]), float(found[times.argmax()])
    span, is_whole = high - low, bool((found == np.floor(found)).all())
    scale = 1 / max(span / 4, 1) if is_whole or not span else 4 / span
    if not span or (is_whole and span <= 1):
        return Scale(usual, scale)
    if 4 * times.max() < values.size:  # no value stands out, so the amount is centred
        usual = math.floor(np.sort(values, axis=None)[values.size // 2]) + 0.5 * is_whole
    low, high = low - span // 4 * (low < -1), high + span // 2 + is_whole
    if is_whole and span <= most_kinds:
        low = min(low, max(low - span, 0))
        return Scale(usual, scale, low, 1, int(high - low) + 1)
    low = min(low, max(low - span, 0))
    return Scale(usual, scale, low, (_KINDS_OF_AN_AMOUNT - 1) / (high - low), _KINDS_OF_AN_AMOUNT)


class _Rows:
    """Hands out the rows of a first layer. Row 0 is left out, so that a bag of 0 means none."""

    def __init__(self) -> None:
        self.count = 1

    def take(self, count: int) -> int:
        self.count += count
        return self.count - count


class Readings:
    """A network's readings: the common ones, then each decision's own and its options'."""

    def __init__(
        self, setting: Setting, sight: Sight, inputs: np.ndarray, steps: np.ndarray, has_base: bool
    ) -> None:
        self._sight, self._has_base = sight, has_base
        self._one = sight.size
        counts = [len(names) for names in setting.declared.options.values()]
        self._most_options = max(counts)
        self._kinds = [each.kind for each in setting.declared.decisions.values()]
        self.trunk_rows, self.option_rows = _Rows(), _Rows()
        self._all: list[tuple[float, ...]] = []
        self.bits = 0.0  # about how much there is to know about the present position
        self._read_state(inputs, counts)
        self.sections = []  # by decision: its first, its options' first, and how many each has
        for decision, options in enumerate(counts):
            own = inputs[steps["decision"] == decision]
            own = own[:: len(own) // _MOST_SAMPLES + 1]
            first = len(self._all)
            self._read_decision(options, own)
            first_of_options = len(self._all)
            self._read_options(self._kinds[decision], options, own)
            per_option = (len(self._all) - first_of_options) // options
            self.sections.append((first, first_of_options, per_option))
        self.table = np.array(self._all, READING)

    def _read_list(self, numbers: np.ndarray, scale: Scale, by_place: bool, bag: bool) -> None:
        rows = self.trunk_rows
        shared = rows.take(scale.kinds) if scale.kinds and bag and by_place else 0
        for number in numbers.ravel().tolist():
            if by_place:
                self._all.append((*Source(number), *scale, rows.take(1 + scale.kinds), shared))
            else:
                self._all.append((*Source(number), *scale._replace(kinds=0), rows.take(1), 0))

    def _read_state(self, inputs: np.ndarray, counts: list[int]) -> None:
        sight = self._sight
        lists = [(np.array(number), True) for number in (SEAT, ROUNDS)]
        lists += [(seen.items, not seen.rounds_back) for seen in sight.fields]
        lists += [(seen.lengths, False) for seen in sight.fields if seen.field.grows]
        lists += [(numbers, part.area != "top") for part, numbers in sight.piles.items()]
        samples, room = inputs[:: len(inputs) // _MOST_SAMPLES + 1], _MOST_ROWS_OF_KINDS
        for numbers, is_present in sorted(lists, key=lambda each: each[0].size):
            values = (inputs if numbers.size < 100 else samples)[:, numbers.ravel()]
            scale = scale_of(values)
            room -= numbers.size * scale.kinds
            self._read_list(numbers, scale, room >= 0, numbers.size > 1 and scale.kinds > 5)
            if is_present and len(values):
                self.bits += sum(int(span).bit_length() for span in np.ptp(values, axis=0))
        for (decision, _), numbers in sight.answers.items():
            options = 2**ANSWER_BITS if self._kinds[decision] == "one_of" else counts[decision]
            self._read_list(numbers, Scale(-1, 0, 0, 1, options), True, False)

    def _facts(self, fact: int, options: int) -> np.ndarray:
        return self._one + 1 + fact * self._most_options + np.arange(options)

    def _read_decision(self, options: int, samples: np.ndarray) -> None:
        self._read_list(np.array(self._one), Scale(), True, False)
        illegal = self._facts(IS_ILLEGAL, options)
        usual = 2 * samples[:, illegal].astype(bool).sum(axis=0) > len(samples)
        for number, mostly in zip(illegal, usual.tolist(), strict=True):
            self._read_list(number, Scale(mostly), True, False)

    def _read_options(self, kind: str, options: int, samples: np.ndarray) -> None:
        rows, columns = self.option_rows, []
        by_kind = {"one_of": describe_offer, "one_seat": describe_seats}
        describe = by_kind.get(kind, describe_options)
        found = describe(self._sight, options, self._one, samples) if len(samples) else None
        facts: list[Column] = found.columns if found else []
        for fact in (BASE_CHANCE, BASE_RANK, BASE_GAP) if self._has_base and found else ():
            facts.append(list(map(Source, self._facts(fact, options).tolist())))
        for together in [[column] for column in facts] + (found.subsets if found else []):
            is_difference = any(source and source.times for source in together[0])
            most_kinds = _MOST_KINDS_OF_A_CARD if is_difference or kind == "one_of" else _MOST_KINDS
            scale = scale_of(np.concatenate([values_of(c, samples) for c in together]), most_kinds)
            if len(together) > 1:
                scale = scale._replace(usual=scale.usual + 0.25)  # so that every item counts
            row = rows.take(1 + scale.kinds)
            columns += [self._column(column, scale, [row] * options) for column in together]
        for groups in [range(options), *found.digits] if found and columns else ():
            first = rows.take(max(groups) + 1)
            ones: Column = [Source(self._one)] * options
            columns.append(self._column(ones, Scale(), [first + group for group in groups]))
        self._all += [reading for of_option in zip(*columns, strict=True) for reading in of_option]

    def _column(self, column: Column, scale: Scale, rows: Sequence[int]) -> list[tuple[float, ...]]:
        nothing = *Source(self._one), *Scale(usual=1), 0, 0
        return [
            (*source, *scale, row, 0) if source else nothing
            for source, row in zip(column, rows, strict=True)
        ]
