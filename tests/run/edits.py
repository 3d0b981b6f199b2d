"""A game that reaches one number in many ways, and an edit to that number."""

import os

GAME = """
import dataclasses, enum, functools, os, sqlite3, types
from pathlib import Path
from typing import NamedTuple

import cfg
from simlab.kit import *

PRIZES = Path(__file__).with_name("prizes.csv")
{above}

class Prize(Game):
    players = 1
    {member}

    def run(self):
        self.score[0] = 10 * self.roll(2) + {value}
"""
METHOD = "    def points(self):\n        return self.rank * 1\n"
LOADER = "@functools.cache\ndef load(name='prizes.csv'):\n    return int(PRIZES.read_text())\n"
IN_CODE = {
    "named tuple": (
        f"class Card(NamedTuple):\n    rank: int\n{METHOD}C = Card(1)",
        "",
        "C.points()",
    ),
    "named tuples in a set": (
        f"class Card(NamedTuple):\n    rank: int\n{METHOD}C = {{Card(1)}}",
        "",
        "sum(card.points() for card in tuple(C))",
    ),
    "enum": (
        f"class Card(enum.IntEnum):\n    ACE = 1\n    rank = property(int)\n{METHOD}C = Card.ACE",
        "",
        "C.points()",
    ),
    "enum's attribute": (
        "class Card(enum.Enum):\n    ACE = 0\nCard.ACE.worth = 1 * 1\nC = Card.ACE",
        "",
        "C.worth",
    ),
    "list's class": (f"class Row(list):\n    rank = 1\n{METHOD}C = Row()", "", "C.points()"),
    "dict's class": (f"class Row(dict):\n    rank = 1\n{METHOD}C = Row()", "", "C.points()"),
    "read-only dict": ("C = types.MappingProxyType({0: 1 * 1})", "", "C.get(0)"),
    "globals": ("WORTH = 1 * 1", "", "globals()['WOR' + 'TH']"),
}
IN_A_MODULE = {
    "class attribute": ("", "cards = cfg", "self.cards.X"),
    "list": ("MODULES = [cfg]", "", "MODULES[0].X"),
    "getattr": ("", "", "getattr(cfg, 'X')"),
    "argument": ("def read(module):\n    return module.X", "", "read(cfg)"),
}
IN_A_FILE = {
    "top of the file": ("X = int(PRIZES.read_text())", "", "X"),
    "worked out": ("", "x = worked_out(lambda game: int(PRIZES.read_text()))", "self.x"),
    "start": ("", "x = public(lambda game: int(PRIZES.read_text()))", "self.x"),
    "cached loader": (LOADER, "", "load()"),
    "cached loader with an argument": (LOADER, "", "load('other')"),
    "cached loader that runs as Python": (LOADER, "", "load(str(self.roll(2)))"),
    "read by another program": (
        "",
        "x = worked_out(lambda game: int(os.popen(f'cat {PRIZES}').read()))",
        "self.x",
    ),
}


def project(folder, above, member, value):
    folder.mkdir(exist_ok=True)
    (folder / "prize.py").write_text(GAME.format(above=above, member=member, value=value))
    (folder / "cfg.py").write_text("X = 1 * 1\n")
    (folder / "prizes.csv").write_text("1")
    return {"game": "prize", "plugins": [str(folder / "prize.py")], "games": 200}


def edit(path, old, new):
    """The size and the time stamp stay the same."""
    before, text = path.stat(), path.read_text()
    assert text.count(old) == 1
    path.write_text(text.replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def mean(results):
    return results.win_rates.mean_score[0]
