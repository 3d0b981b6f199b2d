"""The `games` table. It can have millions of rows, so each column is made once, at full size."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from simlab.analysis.frames import text_column, with_settings
from simlab.engine.block import WHOLE_WIN
from simlab.plan import Outcome

_COMMON = ("game", "seat", "player", "score", "share")


def games_table(settings: pd.DataFrame, outcomes: Sequence[Outcome]) -> pd.DataFrame:
    ordered = sorted(outcomes, key=lambda outcome: (outcome.cell.index, outcome.first_game))
    owners = [outcome for outcome in ordered for _ in outcome.games]
    pieces = [piece for outcome in ordered for piece in outcome.games]
    sizes = list(map(len, pieces))

    def of_players(names: list[list[str]]) -> Any:
        return _text([(each, p["player"]) for each, p in zip(names, pieces, strict=True)])

    fixtures = [outcome.fixture for outcome in owners]
    columns = {
        "game": _column(pieces, "game"),
        "seat": _column(pieces, "seat"),
        "role": of_players([[f.role_names[role] for role in f.match.roles] for f in fixtures]),
        "strategy": of_players([[player.label for player in f.match.lineup] for f in fixtures]),
        "score": _column(pieces, "score"),
        "win_share": _column(pieces, "share") / WHOLE_WIN,
    }
    columns["game"] += np.repeat([outcome.first_game for outcome in owners], sizes)
    for name in pieces[0].dtype.names or ():
        if name not in _COMMON and all(name in (piece.dtype.names or ()) for piece in pieces):
            columns[name] = _column(pieces, name)
    places = settings.index.get_indexer([outcome.cell.index for outcome in owners])
    return with_settings(settings, np.repeat(places, sizes), columns)


def _column(pieces: list[np.ndarray], name: str) -> Any:
    kind = pieces[0].dtype[name].kind
    if kind == "U":
        return _text([_coded(piece[name]) for piece in pieces])
    # The engine's narrow numbers would wrap in users' arithmetic.
    wide = {"i": np.int64, "u": np.int64, "f": np.float64}.get(kind)
    return np.concatenate([piece[name] for piece in pieces], dtype=wide)


def _coded(texts: np.ndarray) -> tuple[list[str], np.ndarray]:
    words, codes = np.unique(texts, return_inverse=True)
    return words.tolist(), codes.astype(np.min_scalar_type(len(words)))


def _text(pieces: list[tuple[list[str], np.ndarray]]) -> Any:
    """From each piece's words and its rows' places in them. No row gets a Python string."""
    starts = np.cumsum([0] + [len(words) for words, _ in pieces])
    places = np.concatenate([codes for _, codes in pieces], dtype=np.int64)
    places += np.repeat(starts[:-1], [len(codes) for _, codes in pieces])
    return text_column([word for words, _ in pieces for word in words]).take(places)
