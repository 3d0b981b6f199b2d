"""Gives each of a game's fields its place in a block, and as few bits as it seems to need."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from simlab.compiler.emitting.numbers import LEAST, MOST
from simlab.compiler.values.flow import SIZE_OF, Guesses
from simlab.compiler.values.memory import Cells
from simlab.engine.block import HEAD, LANES, MOST_AMOUNTS, MOST_FACTS, OFFSETS, WHOLE_WIN
from simlab.kit.cards import MOST_KINDS
from simlab.kit.decisions import MOST_OPTIONS
from simlab.kit.declared import MOST_SEATS
from simlab.kit.game import ANSWER_BITS, ANSWERS_KEPT
from simlab.kit.offers import ROW
from simlab.kit.pile_memory import KEY, MOST_OFFERED, PileLayout
from simlab.kit.setting import Setting

_USUAL = 0, 63


def _in_the_head(setting: Setting) -> Iterator[Cells]:
    def cells(name: str, shape: tuple[int, ...], *form: Any) -> Cells:
        return Cells(f"_{name}", shape, OFFSETS[name], *form)

    for name in "active", "asked":
        yield cells(name, (), bool)
    for name in "card_key", "dice_key":
        yield cells(name, (4,), int, -(2**15), 2**15 - 1)
    yield cells("seat", (), int, 0, setting.players - 1)
    for name in "legal", "best_rated":
        yield cells(name, (MOST_OPTIONS,), bool)
    yield cells("choice", (), int, 0, MOST_OPTIONS - 1)
    yield cells("weights", (MOST_OPTIONS,), float)
    yield cells("event", (4,), int, -(2**31), 2**31 - 1)
    yield cells("event_counts", (MOST_KINDS,), int, -(2**31), 2**31 - 1)
    yield cells("winners", (), int, 0, 2**MOST_SEATS - 1)
    yield cells("each_winner", (), int, 0, WHOLE_WIN)
    yield cells("amounts", (MOST_AMOUNTS,), int, LEAST, MOST)
    yield cells("facts", (MOST_FACTS, MOST_SEATS), int, LEAST, MOST)


class Layout:
    """Places fields by their ranges in `guesses`. Flags with no guessed range stay flags."""

    def __init__(self, setting: Setting, guesses: Guesses) -> None:
        self.setting, self._guesses = setting, guesses
        self.cells = {cells.name: cells for cells in _in_the_head(setting)}
        self.size = HEAD.itemsize + -HEAD.itemsize % LANES
        declared = setting.declared
        by_decision = max(len(declared.decisions), 1), setting.players
        self._guessed("_times_asked", by_decision)
        self._add(Cells("_answers", by_decision, 0, int, 0, 2 ** (ANSWER_BITS * ANSWERS_KEPT)))
        self._guessed("_draws", ())
        self.piles = self.size  # the offset of the piles' memory
        if setting.piles:
            self._add_piles(setting.piles)
        for name, field in sorted(declared.fields.items(), key=lambda item: item[0] == "_on_top"):
            shape = setting.shapes[name]
            if field.sight == "counter":
                self._add(Cells(name, shape, 0, int, 0, 2**30, only_in=self.cells["_active"]))
            elif name not in guesses and np.array(setting.starts[name]).dtype == bool:
                self._add(Cells(name, shape, 0, bool, guess=name), field.most)
            else:
                self._guessed(name, shape, field.most)
            if shape and name[0] != "_":
                self._guessed(f"_draws_{name}", shape[:-1])
        for name in declared.remembered:
            now = self.cells[name]
            past = replace(now, name=f"_past_{name}", shape=(declared.most_rounds, *now.shape))
            self._add(past, declared.fields[name].most)

    def _add_piles(self, piles: PileLayout) -> None:
        """Adds the piles' memory, whose widths the pile kernel fixes."""
        areas = {"arguments": (KEY + 4,)} | piles.shapes
        for name, shape in areas.items():
            self._add(Cells(f"_pile_{name}", shape, 0, int, -(2**15), 2**15 - 1))
        self.size = self.piles + 2 * LANES * piles.offer
        for name, shape in ("count", ()), ("given", (ROW,)), ("rows", (MOST_OFFERED, ROW)):
            self._add(Cells(f"_offer_{name}", shape, 0, int, -(2**31), 2**31 - 1))

    def pile_rows(self, block: np.ndarray) -> np.ndarray:
        end = self.cells["_offer_count"].offset
        return block[self.piles : end].view(np.int16).reshape(-1, LANES)

    def set_offer(self, block: np.ndarray, lane: int, rows: list[list[int]]) -> None:
        self.cells["_offer_count"].within(block)[lane] = len(rows)
        self.cells["_offer_rows"].within(block)[: len(rows), :, lane] = np.reshape(rows, (-1, ROW))

    def usual_size(self, pile: str) -> int:
        return self._guesses.get(SIZE_OF + pile, (0, 15))[1]

    def _guessed(self, name: str, shape: tuple[int, ...], most: int | None = None) -> None:
        low, high = self._guesses.setdefault(name, _USUAL)
        self._add(Cells(name, shape, 0, int, low, high, name), most)

    def _add(self, cells: Cells, most: int | None = None) -> None:
        if most is not None:
            self._add(Cells(f"the length of {cells.name}", cells.shape[:-1], 0, int, 0, most))
            cells = replace(cells, lengths=self.cells[f"the length of {cells.name}"])
        self.cells[cells.name] = replace(cells, offset=self.size)
        self.size += cells.size

    @cached_property
    def signature(self) -> str:
        forms = [(c.name, c.shape, c.kind, c.low, c.high) for c in self.cells.values()]
        return hashlib.sha256(repr((forms, self.setting.words_version)).encode()).hexdigest()

    def value_of(self, name: str, block: np.ndarray, lane: int, most: int | None = None) -> Any:
        """One lane's field as Python would have it, or only its first `most` items."""
        cells = self.cells[name]
        at = (..., lane) if most is None else (slice(most), ..., lane)
        values: np.ndarray = cells.within(block)[at].astype(cells.kind)
        if cells.lengths is None:
            return values.tolist()
        return _cut(values.tolist(), cells.lengths.within(block)[at].tolist())

    def values_of(self, name: str, block: np.ndarray, lanes: list[int]) -> list[object]:

        def listed(cells: Cells) -> list[object]:
            return np.moveaxis(cells.within(block)[..., lanes], -1, 0).astype(cells.kind).tolist()

        cells = self.cells[name]
        return _cut(listed(cells), listed(cells.lengths)) if cells.lengths else listed(cells)


def _cut(values: Any, lengths: Any) -> list[object]:
    return list(map(_cut, values, lengths)) if isinstance(lengths, list) else values[:lengths]
