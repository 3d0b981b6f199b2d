"""The ways in which a user can give simlab the games of `dare.py`."""

import linecache
from pathlib import Path

from simlab.kit import registry

GAMES_FILE = Path(__file__).with_name("dare.py")
DARE = {"game": "dare", "players": 2, "hero": "dares", "field": "dares", "games": 4000}
VARIANTS = ["dare", "consoled"]


def _text(faces):
    return GAMES_FILE.read_text("utf-8").replace("FACES = 6", f"FACES = {faces}")


def with_own_games(folder, faces=6):
    (folder / "own.py").write_text(_text(faces), "utf-8")
    return DARE | {"plugins": [str(folder / "own.py")]}


def in_a_notebook(monkeypatch, faces=6):
    """Runs a cell as IPython does: in `__main__`, with its text in linecache alone."""
    for kind in ("games", "strategies"):
        monkeypatch.setattr(registry.defined, kind, list(getattr(registry.defined, kind)))
    name, text = f"<cell-{faces}>", _text(faces)
    monkeypatch.setitem(linecache.cache, name, (len(text), None, text.splitlines(True), name))
    exec(compile(text, name, "exec"), {"__name__": "__main__"})
    return DARE


def mean_pot(limit, faces=6, comfort=0):
    rolls = range(1, faces + 1)
    pots = [a if a > limit else a + b if b > 1 else comfort for a in rolls for b in rolls]
    return sum(pots) / len(pots)
