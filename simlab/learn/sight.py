"""The numbers that a seat can see: their values in a Python game, and their places in a block.

They are the seat, the finished rounds, each visible field, the last rounds of the history, the
last answers that the seat gave or heard, the piles, the options on offer, and the cards' traits.
What is not there, such as the rest of a list that grows, is -1.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from simlab.compiler.values.memory import Cells
from simlab.engine.block import LANES
from simlab.engine.layout import Layout
from simlab.engine.sample_games import widest_option
from simlab.kit.game import ANSWER_BITS, ANSWERS_KEPT, Game
from simlab.kit.setting import Setting
from simlab.learn.kernels.memory import PLACE
from simlab.learn.sight_of_cards import offer_values, pile_parts, place_offer, traits_of

SEAT, ROUNDS = 0, 1
_MOST_ROUNDS_BACK, _NUMBERS_OF_HISTORY = 16, 256


class Shown(NamedTuple):
    """A field of the view."""

    name: str
    shape: tuple[int, ...]  # for one seat
    grows: bool
    of_rivals: bool  # whether the rivals' values can be seen too


def shown_in(setting: Setting) -> tuple[Shown, ...]:
    return tuple(
        Shown(
            name,
            setting.shapes[name][field.per_seat :],
            field.most is not None,
            field.per_seat and field.sight == "public",
        )
        for name, field in setting.declared.fields.items()
        if field.sight in ("public", "private")
    )


def flat(value: Any, shape: tuple[int, ...], grows: bool) -> list[int]:
    """Flattens a field. A list that grows becomes its length, then its items, padded with -1."""
    if not shape:
        return [value]
    if grows and len(shape) == 1:
        return [len(value), *[value[at] if at < len(value) else -1 for at in range(shape[0])]]
    return [number for at in range(shape[0]) for number in flat(value[at], shape[1:], grows)]


class Seen(NamedTuple):
    """One field, of one seat, at one time."""

    field: Shown
    left: int | None  # how many seats to my left, if there is one for each seat
    rounds_back: int
    numbers: np.ndarray  # their places among all that is seen, in the order of `flat`

    @property
    def stored_as(self) -> str:
        return f"_past_{self.field.name}" if self.rounds_back else self.field.name

    @property
    def items(self) -> np.ndarray:
        return self.numbers[..., 1:] if self.field.grows else self.numbers

    @property
    def lengths(self) -> np.ndarray:
        return self.numbers[..., 0]


class Sight:
    def __init__(self, setting: Setting) -> None:
        self._setting, self.size = setting, ROUNDS + 1
        declared, shown = setting.declared, shown_in(setting)
        self.fields = list(self._fields(shown, 0))
        kept = tuple(each for each in shown if each.name in declared.remembered)
        each_round = sum(seen.numbers.size for seen in self.fields if seen.field in kept)
        rounds = max(_NUMBERS_OF_HISTORY // max(each_round, 1), 1)
        for back in range(1, min(rounds, _MOST_ROUNDS_BACK, declared.most_rounds) + 1):
            self.fields += self._fields(kept, back)
        # By decision and seats to the left, the newest first.
        self.answers = {
            (number, left): self._next((ANSWERS_KEPT,))
            for number, decision in enumerate(declared.decisions.values())
            for left in range(setting.players if decision.is_open else 1)
            if setting.game.features is None
        }
        self.piles = {part: self._next(part.shape) for part in pile_parts(setting)}
        offered = [
            len(declared.options[n]) for n, d in declared.decisions.items() if d.kind == "one_of"
        ]
        self._offered = self._next((1 if offered else 0,))
        offer_rows = 2 * widest_option(setting) if offered else 0
        self.offer = self._next((offer_rows, max(offered, default=0)))
        self._traits = traits_of(list(setting.cards.kinds)) if offered else []
        self.traits = self._next((len(self._traits), len(setting.cards.kinds)))
        self.reads = sorted({seen.stored_as for seen in self.fields} | {"_answers"})
        self.reads += ["_pile_known"] if any(part.area == "known" for part in self.piles) else []

    def _next(self, shape: tuple[int, ...]) -> np.ndarray:
        first, self.size = self.size, self.size + math.prod(shape)
        return np.arange(first, self.size).reshape(shape)

    def _fields(self, shown: tuple[Shown, ...], back: int) -> Iterator[Seen]:
        for field in shown:
            shape = (*field.shape[:-1], field.shape[-1] + 1) if field.grows else field.shape
            is_per_seat = self._setting.declared.fields[field.name].per_seat
            for left in range(self._setting.players if field.of_rivals else 1):
                yield Seen(field, left if is_per_seat else None, back, self._next(shape))

    @property
    def lists(self) -> dict[Any, np.ndarray]:
        """The indices of all the numbers, under names that mean the same under other rules."""
        return {
            "first": np.array([SEAT, ROUNDS]),
            **{(s.field.name, s.left, s.rounds_back): s.numbers for s in self.fields},
            **self.answers,
            **{part._replace(shape=()): numbers for part, numbers in self.piles.items()},
            **{"offered": self._offered, "offer": self.offer, "traits": self.traits},
        }

    @property
    def score_at(self) -> int:
        return next(int(seen.numbers) for seen in self.fields if seen.field.name == "score")

    def numbers(self, game: Game, seat: int, is_asked: bool = True) -> list[int]:
        numbers = [seat + 1, game._rounds * self._setting.declared.shows_rounds]
        for seen in self.fields:
            if seen.rounds_back > game._rounds:
                numbers += [-1] * seen.numbers.size
                continue
            value = getattr(game, seen.stored_as)
            value = value[game._rounds - seen.rounds_back] if seen.rounds_back else value
            value = value if seen.left is None else value[(seat + seen.left) % game.players]
            numbers += flat(value, seen.field.shape, seen.field.grows)
        for decision, left in self.answers:
            answers = game._answers[decision][(seat + left) % game.players]
            ages = range(ANSWERS_KEPT)
            numbers += [(answers >> ANSWER_BITS * age) % 2**ANSWER_BITS - 1 for age in ages]
        for part in self.piles:
            numbers += part.values(game, seat)
        if self._offered.size:
            numbers += offer_values(game._offered_rows if is_asked else [], self.offer.shape)
        return numbers + [value for trait in self._traits for value in trait]

    def places(self, layout: Layout) -> np.ndarray:
        """Where each number lies in a block, indexed by seat and number."""
        players = self._setting.players
        table = np.zeros((players, self.size), PLACE)
        table["position"] = -1
        for seat, places in enumerate(table):
            _place(places, np.array(ROUNDS), layout.cells["_rounds"], 0)
            places["mask"][ROUNDS] *= self._setting.declared.shows_rounds
            for seen in self.fields:
                whose = 0 if seen.left is None else (seat + seen.left) % players
                _place_field(places, seen, layout.cells[seen.stored_as], whose)
            for (decision, left), numbers in self.answers.items():
                whose = decision * players + (seat + left) % players
                for age, number in enumerate(numbers):
                    _place(places, np.array(number), layout.cells["_answers"], whose)
                    decoding = ANSWER_BITS * age, 2**ANSWER_BITS - 1, -1
                    places[["down", "mask", "plus"]][number] = decoding
            for part, numbers in self.piles.items():
                size_at = int(self.piles[part._replace(area="sizes", shape=())])
                part.place(places, numbers, size_at, layout, seat)
            for count_at in self._offered.tolist():
                place_offer(places, count_at, self.offer, layout)
            places["bytes"][self.traits] = 1  # with no mask, so that only `plus` counts
            places["plus"][self.traits] = np.reshape(self._traits, self.traits.shape)
        return table


def _place_field(places: np.ndarray, seen: Seen, cells: Cells, whose: int) -> None:
    back = seen.rounds_back
    _place(places, seen.items, cells, whose, back)
    if back:
        places["guard"][seen.numbers], places["position"][seen.numbers] = ROUNDS, back - 1
    if cells.lengths:  # the list grows
        _place(places, seen.lengths, cells.lengths, whose, back)
        places["guard"][seen.items] = seen.lengths[..., None]
        places["position"][seen.items] = np.arange(seen.field.shape[-1])


def _place(
    places: np.ndarray, numbers: np.ndarray, cells: Cells, which: int, back: int = 0
) -> None:
    """Points the numbers at group `which` of the cells, which may have a group for each seat."""
    size = cells.dtype.itemsize
    rows = which * numbers.size + np.arange(numbers.size).reshape(numbers.shape)
    places["offset"][numbers] = cells.offset + rows * LANES * size
    places["bytes"][numbers], places["mask"][numbers] = size, 1 if cells.kind is bool else -1
    if back:
        places["counted_by"][numbers], places["back"][numbers] = ROUNDS, back
        places["step_bytes"][numbers] = cells.size // cells.shape[0]


sight_of = lru_cache(maxsize=64)(Sight)
