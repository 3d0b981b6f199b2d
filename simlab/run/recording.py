"""`record`: a row for each game and seat. A cell's games are numbered through its main fixtures."""

from collections.abc import Iterator

import numpy as np

from simlab.engine.block import LANES
from simlab.engine.match import Match
from simlab.errors import InputError
from simlab.plan import Cell, Fixture

_TAKEN = {"cell", "game", "seat", "player", "role", "strategy", "share", "win_share", "rounds"}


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


class GameRecorder:
    """Makes a row for each game and seat of one chunk."""

    def __init__(self, match: Match) -> None:
        self._match = match
        self._blocks: dict[tuple[int, int], np.ndarray] = {}

    def watch(self, head: np.void) -> None:
        match, number, rotation = self._match, int(head["number"]), int(head["rotation"])
        seats = np.arange(match.players)[:, None]
        won, scores = head["winners"] >> seats & 1, head["amounts"][2 : 2 + match.players]
        columns = {
            "game": (number * LANES + np.arange(LANES)) * match.rotations + rotation,
            "seat": (seats + 1).astype(np.int8),
            "player": np.array(match.seatings[rotation], np.int8)[:, None],
            "score": scores.astype(np.int16 if match.game.is_built_in else np.int64),
            "share": (won * head["each_winner"]).astype(np.int16),
            **match.game.extras.facts(head["facts"][:, : match.players]),
            "rounds": head["amounts"][0].astype(np.int32),
        }
        first = 2 + match.players
        for name, per_seat in match.game.measures.items():
            column = f"measure_{name}" if name in _TAKEN else name
            end = first + (match.players if per_seat else 1)
            columns[column], first = head["amounts"][first:end], end
        rows = np.empty((LANES, match.players), [(name, of.dtype) for name, of in columns.items()])
        for name, values in columns.items():
            rows[name].T[:] = values
        self._blocks[number, rotation] = rows[head["active"] != 0].ravel()

    def rows(self) -> np.ndarray:
        """Returns the rows, ordered by game and then seat."""
        rows = np.concatenate(list(self._blocks.values()))
        return rows[np.argsort(rows["game"], kind="stable")]
