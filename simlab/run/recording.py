"""`record`: a row for each game and seat. A cell's games are numbered through its main fixtures."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from simlab.engine.lanes import LANES
from simlab.engine.match import Kernel
from simlab.errors import InputError
from simlab.plan import Cell, Fixture


def numbered(cell: Cell) -> Iterator[tuple[Fixture, int]]:
    """Each main fixture, with the number of its first game."""
    start = 0
    for fixture in cell.fixtures:
        if fixture.purpose == "main":
            yield fixture, start
            start += fixture.deals * fixture.match.rotations


def locate(cell: Cell, game: int) -> tuple[Fixture, int, int]:
    """The fixture, deal and rotation of one of a cell's games."""
    end = 0
    for fixture, start in numbered(cell):
        end = start + fixture.deals * fixture.match.rotations
        if start <= game < end:
            return fixture, *divmod(game - start, fixture.match.rotations)
    raise InputError(f"cell {cell.index} has games 0 to {end - 1}, not {game}")


class Recorder:
    """Watches the games of one chunk end."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel
        self._blocks: list[np.ndarray] = []

    def watch(self, t: Any, event: int, detail: int) -> None:
        players = int(t.players)
        columns = {
            "game": (t.number * LANES + np.arange(LANES)) * t.rotations + t.rotation,
            "seat": np.arange(1, players + 1, dtype=np.int8)[:, None],
            "player": t.seated[:players, None].astype(np.int8),
            "score": t.score[:players],
            "share": t.share[:players],
            **self._kernel.facts(t),
        }
        rows = np.empty((LANES, players), [(name, of.dtype) for name, of in columns.items()])
        for name, values in columns.items():
            rows[name].T[:] = values
        self._blocks.append(rows[t.active.view(np.int8) != 0].ravel())

    def rows(self) -> np.ndarray:
        """By game within the match, then seat."""
        rows = np.concatenate(self._blocks)
        return rows[np.argsort(rows["game"], kind="stable")]
