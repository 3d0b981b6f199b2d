"""What piles cost, and how long and how well the search plays."""

import time
from functools import partial
from pathlib import Path

import simlab
from benchmarks.measuring import print_table, scenario
from simlab.terminal.examples import shipped_examples

_OWN = Path(__file__).with_name("games")
# players, strategy, and games with the search
TABLES = {
    "love_letter": (3, "careful", 600),
    "whist": (4, "thrifty", 120),
    "deck_builder": (2, "money", 40),
    "hanabi": (2, "careful", 60),
}


def _timed(table: dict, games: int) -> tuple[float, simlab.Results]:
    """Processor time, once all is compiled."""
    start = time.process_time()
    results = simlab.sweep(table, games=games, workers=1)
    return time.process_time() - start, results


def _share(results: simlab.Results) -> str:
    hero = results.win_rates.iloc[0]
    return f"{hero['win_share']:.0%} ({hero['ci_low']:.0%} to {hero['ci_high']:.0%})"


def _row(game: str, file: Path, players: int, base: str, games: int, budget: int) -> list[str]:
    table = scenario(game, players, base, plugins=[str(file)])
    searcher = {"name": "rollout", "base": base, "budget": budget}
    searching = table | {"hero": searcher}
    _timed(table, 6400), _timed(searching, 4)
    (seconds, plain), (spent, searched) = _timed(table, 64_000), _timed(searching, games)
    cell = searched.cells.iloc[0]
    return [
        f"{64_000 / seconds:,.0f}",
        f"{1000 * spent / cell['searches']:.0f}",
        f"{cell['searches_without_samples']} of {cell['searches']:,}",
        f"{plain.win_rates['win_share'].iloc[0]:.0%}",
        _share(searched),
    ]


def report(folder: Path) -> int:
    header = ["Game", "Players", "Base", "Budget", "Its games a second", "ms a search"]
    header += ["Without samples", "The base wins", "`rollout` wins"]
    gallery = shipped_examples() / "games"
    tables = [(game, gallery / f"{game}.py", *table, 4096) for game, table in TABLES.items()]
    tables.append(("cant_stop", _OWN / "cant_stop.py", 2, "rule28", 100, 128))
    rows = [
        ([game, n, base, budget], partial(_row, game, file, n, base, games, budget))
        for game, file, n, base, games, budget in tables
    ]
    return print_table(header, rows)
