"""The `games` and `decisions` tables. They are large, so each column is made once."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from simlab.analysis.frames import Column, text_column, with_settings
from simlab.engine.block import WHOLE_WIN
from simlab.plan import Fixture, Outcome, narrowed

_COMMON = ("game", "seat", "player", "score", "share")


def games_table(settings: pd.DataFrame, outcomes: Sequence[Outcome]) -> pd.DataFrame:
    ordered = sorted(outcomes, key=lambda outcome: (outcome.cell.index, outcome.first_game))
    owners = [outcome for outcome in ordered for _ in outcome.games]
    pieces = [piece for outcome in ordered for piece in outcome.games]
    sizes = list(map(len, pieces))

    def of_players(names: list[list[str]]) -> Column:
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
    for name in dict.fromkeys(name for piece in pieces for name in piece.dtype.names or ()):
        if name not in _COMMON:
            owning = [piece for piece in pieces if name in (piece.dtype.names or ())]
            columns[name] = _with_gaps(_column(owning, name), pieces, name)
    places = settings.index.get_indexer([outcome.cell.index for outcome in owners])
    return with_settings(settings, np.repeat(places, sizes), columns)


def _column(pieces: list[np.ndarray], name: str) -> Column:
    kind = pieces[0].dtype[name].kind
    if kind == "U":
        return _text([_coded(piece[name]) for piece in pieces])
    # The engine's narrow numbers would wrap in users' arithmetic.
    wide = {"i": np.int64, "u": np.int64, "f": np.float64}.get(kind)
    return np.concatenate([piece[name] for piece in pieces], dtype=wide)


def _coded(texts: np.ndarray) -> tuple[list[str], np.ndarray]:
    words, codes = np.unique(texts, return_inverse=True)
    return words.tolist(), codes.astype(np.min_scalar_type(len(words)))


def _text(pieces: list[tuple[list[str], np.ndarray]]) -> Column:
    """A text column from pieces that `_coded` gave, without a Python string for each row."""
    starts = np.cumsum([0] + [len(words) for words, _ in pieces])
    places = np.concatenate([codes for _, codes in pieces], dtype=np.int64)
    places += np.repeat(starts[:-1], [len(codes) for _, codes in pieces])
    return text_column([word for words, _ in pieces for word in words]).take(places)


def decisions_table(settings: pd.DataFrame, outcomes: Sequence[Outcome]) -> pd.DataFrame:
    """The `decisions` table. To save memory, each column has the narrowest type that holds it."""
    ordered = sorted(outcomes, key=lambda outcome: (outcome.cell.index, outcome.first_game))
    owned = [(each, piece) for each in ordered for piece in each.decisions if len(piece)]
    pieces = [piece for _, piece in owned]

    def named(column: str, names_in: Callable[[Fixture], Sequence[str]]) -> pd.Categorical:
        each = [names_in(outcome.fixture) for outcome, _ in owned]
        words = list(dict.fromkeys(word for names in each for word in names))
        codes = [
            np.array([words.index(name) for name in names], np.int16)[piece[column]]
            for names, piece in zip(each, pieces, strict=True)
        ]
        return pd.Categorical.from_codes(np.concatenate(codes), pd.Index(text_column(words)))

    games = [piece["game"] + np.int64(outcome.first_game) for outcome, piece in owned]
    columns = {
        "game": narrowed(np.concatenate(games)),
        "seat": _narrow_column(pieces, "seat"),
        "role": named("player", lambda f: [f.role_names[role] for role in f.match.roles]),
        "step": _narrow_column(pieces, "step"),
        "decision": named("decision", lambda f: f.match.game.decisions),
    }
    for name in dict.fromkeys(name for piece in pieces for name in piece.dtype.names or ()):
        if name not in (*columns, *_COMMON):
            columns[name] = _narrow_column(pieces, name)
    columns["score"] = _narrow_column(pieces, "score")
    columns["win_share"] = (_narrow_column(pieces, "share") / WHOLE_WIN).astype(np.float32)
    places = settings.index.get_indexer([outcome.cell.index for outcome, _ in owned])
    texts = {name: "category" for name in settings if settings[name].dtype.kind == "O"}
    whole = {
        name: narrowed(each.to_numpy()) for name, each in settings.select_dtypes("int64").items()
    }
    front = settings.astype(texts).assign(**whole)
    return with_settings(front, np.repeat(places, list(map(len, pieces))), columns)


def _narrow_column(pieces: list[np.ndarray], name: str) -> Column:
    values = narrowed(np.concatenate([p[name] for p in pieces if name in (p.dtype.names or ())]))
    if values.dtype.kind == "S":
        words, codes = _coded(values)
        names = pd.Index(text_column([word.decode() for word in words]))  # type: ignore[attr-defined]
        values = pd.Categorical.from_codes(codes.astype(np.int32), names)
    return _with_gaps(values, pieces, name)


def _with_gaps(values: Column, pieces: list[np.ndarray], name: str) -> Column:
    """The column, left empty for pieces that lack it: with fewer players, or another variant."""
    has = [name in (piece.dtype.names or ()) for piece in pieces]
    if all(has):
        return values
    is_there = np.repeat(has, list(map(len, pieces)))
    return pd.array(values).take(np.where(is_there, is_there.cumsum() - 1, -1), allow_fill=True)
