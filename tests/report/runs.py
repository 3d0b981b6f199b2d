"""Small runs of many shapes, played once for all the report's tests."""

import base64
import re
import warnings
from functools import cache
from pathlib import Path
from unittest.mock import patch
from xml.etree import ElementTree

import simlab
from simlab.report.blocks import Chart, TextTable
from simlab.report.page import render

DUEL = Path(__file__).parents[2] / "scenarios" / "duel.yaml"
MARKUP = "<b>$x^2$</b> & [red]é"
# With seed 1 it is greedy, and with any other it goes for the smallest pile.
FICKLE = """
from simlab.games import miss_magix

@miss_magix.strategy
def fickle(view, colour, seed=1):
    return view.display[colour] if seed == 1 else -view.display[colour]
"""
MAGIX = {
    "game": "miss_magix",
    "players": 3,
    "hero": "greedy",
    "field": "proportional",
    "games": 6000,
}
POWERS = MAGIX | {"hero": "proportional"}
LINEUP = {"game": "miss_magix", "lineup": ["greedy", "random", "proportional"], "games": 6000}
SCENARIOS = {
    "no axes": MAGIX,
    "one deal": MAGIX | {"games": 1},
    "ten games": MAGIX | {"games": 10, "sweep": {"hero": ["greedy", "proportional"]}},
    "players": MAGIX | {"sweep": {"players": [2, 3, 4]}},
    "named": MAGIX | {"sweep": {"hero": ["random", "greedy"], "field": ["random", "proportional"]}},
    "numeric": POWERS | {"sweep": {"hero.power": [0, 0.5, 1, 4], "players": [2, 3]}},
    "twins": MAGIX | {"sweep": {"hero": ["random", "greedy", {"name": "greedy", "label": "twin"}]}},
    "one label": MAGIX
    | {"hero": {"name": "proportional", "label": "me"}, "sweep": {"hero.power": [0, 4]}},
    "capped": MAGIX | {"sweep": {"rules.max_rounds": [1, 10, 100]}},
    "ceiling": MAGIX | {"sweep": {"precision": [0.001, 0.05]}},
    "flags": MAGIX | {"sweep": {"rules.empty_duels": [True, False], "seed": [1, 2, 3]}},
    "no duels": MAGIX | {"players": 2, "games": 2, "field": "random", "rules": {"max_rounds": 1}},
    "dice": MAGIX | {"games": 300, "sweep": {"rules.die": [[1, 1, n] for n in range(5)]}},
    "grids": MAGIX
    | {"sweep": [{"hero": ["greedy", "random"]}, {"players": [2, 4], "hero.mistakes": [0, 1]}]},
    "line-up": LINEUP,
    "fixed seats": LINEUP | {"rotate_seats": False, "sweep": {"rules.display": [2, 3, 4]}},
    "line-ups": {
        "game": "miss_magix",
        "games": 600,
        "sweep": {"lineup": [["greedy", "random"], ["random"] * 3]},
    },
    "tournament": {"game": "miss_magix", "players": 2, "tournament": ["greedy", "random"]}
    | {"games": 600},
    "fashion": {"game": "fashion", "players": 3, "hero": "casual", "games": 3000}
    | {"sweep": {"field": ["random", "casual"]}},
    "rules": {"game": "fashion", "players": 3, "hero": "casual", "field": "casual", "games": 6000}
    | {"balance": True, "sweep": {"rules": [{"points": "3:2"}, {}, {"points": "1:0"}]}},
    "months": {"game": "fashion", "players": 3, "hero": "casual", "field": "casual", "games": 900}
    | {"record": 50, "sweep": {"hero.lock.month": [2, 5, 8], "field.lock.month": [3, 6, 9]}},
    "markup": MAGIX
    | {
        "name": f"</title><script>alert(1)</script>{MARKUP}",
        "sweep": {
            "hero": [{"name": "greedy", "label": MARKUP}, {"name": "random", "label": "W" * 60}],
            "field": ["random", {"name": "random", "label": "漢字 $a$ " + "long " * 9}],
        },
    },
}


def played(source, **options):
    with warnings.catch_warnings(action="ignore", category=simlab.SimlabWarning):
        return simlab.sweep(source, workers=1, **options)


@cache
def run(name):
    return played(DUEL, games=3000) if name == "duel" else played(SCENARIOS[name])


@cache
def page_of(name):
    return render(run(name)._plan, run(name).tables, run(name).manifest)


def page_without_pictures(results):
    """It has all the text and tables, and takes a small part of the time."""
    with patch("simlab.report.page._pictures", return_value=[("", 0, 0)] * 2):
        return render(results._plan, results.tables, results.manifest)


def study_of(results):
    return results._study()


def sections_of(results):
    return {section.key: section for section in results._outline().sections}


def charts(section):
    return [block for block in section.body if isinstance(block, Chart)]


def tables(section):
    return [block for block in section.body if isinstance(block, TextTable)]


def column(table, heading):
    """Without its small print."""
    return [row[heading].partition("\n")[0] for row in table.rows]


def heroes(results):
    return results.win_rates.query("role == 'hero'")


def pictures(page):
    return [base64.b64decode(code).decode() for code in re.findall(r'base64,([^"]+)"', page)]


def texts_in(svg):
    return [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]
