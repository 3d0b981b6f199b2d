"""How long a first sweep takes, and how that grows with the size of a game."""

import json
import re
import shutil
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.measuring import COMMAND, Row, print_table, scenario, seconds_to_run

_GAMES = Path(__file__).with_name("games")
_NETWORK = {"play": "by_network", "pick": "leader", "lock": "fixed"}


class Sample(NamedTuple):
    game: str
    players: int
    hero: object
    field: object
    file: str
    sizes: str = ""  # a line to stand in place of the file's own


_CONNECT_FOUR = Sample("connect_four", 2, "random", "random", "connect_four.py")
_SORTING = Sample("sorting", 2, "by_suit", "by_suit", "sorting.py")
_MARKET = Sample("market", 2, "eager", "eager", "market.py")
FIRST_SWEEPS = {
    "A network written with loops": Sample("fashion", 3, _NETWORK, "casual", "looped_network.py"),
    "Sushi Go": Sample("sushi_go", 3, "sensible", "sensible", "sushi_go.py"),
    "Sorting 26 cards": _SORTING,
    "Connect Four on 8 × 8": _CONNECT_FOUR._replace(sizes="COLUMNS, ROWS = 8, 8"),
    "Can’t Stop": Sample("cant_stop", 2, "rule28", "rule28", "cant_stop.py"),
}
TENFOLD = {
    "A sorted hand of 13 cards": (_SORTING._replace(sizes="HAND = 13"), "HAND = 130"),
    "A pile of 24 kinds": (_MARKET, "KINDS, OPTIONS = 240, 6"),
    "A board of 24 squares": (_CONNECT_FOUR, "COLUMNS, ROWS = 16, 15"),
    "6 options": (_MARKET._replace(sizes="KINDS, OPTIONS = 25, 6"), "KINDS, OPTIONS = 25, 60"),
}


def _sweep(scratch: Path, cache: str, sample: Sample) -> float:
    games = shutil.copytree(_GAMES, scratch / "games", dirs_exist_ok=True)
    file, path = games / sample.file, scratch / "scenario.yaml"
    if names := sample.sizes.partition(" =")[0]:
        file.write_text(re.sub(f"(?m)^{names} = .*", sample.sizes, file.read_text()))
    written = scenario(sample.game, sample.players, sample.field, plugins=[str(file)], games=1000)
    path.write_text(json.dumps(written | {"hero": sample.hero}))
    arguments = "sweep", path, "--out", scratch / "results", "--no-report", "--fresh"
    return seconds_to_run(*COMMAND, *arguments, SIMLAB_CACHE=str(scratch / cache))


def _first_sweep(scratch: Path, name: str) -> list[str]:
    sample = FIRST_SWEEPS[name]
    return [f"{_sweep(scratch, cache, sample):.1f} s" for cache in (name, "used", "used")]


def _tenfold(scratch: Path, small: Sample, larger: str) -> list[str]:
    """The first sweep's time, less that of a later one."""
    seconds = [
        _sweep(scratch, "used", sample) - _sweep(scratch, "used", sample)
        for sample in (small, small._replace(sizes=larger))
    ]
    return [f"{each:.1f} s" for each in seconds]


def report(scratch: Path) -> int:
    _sweep(scratch, "used", _MARKET._replace(sizes="KINDS, OPTIONS = 20, 4"))
    rows: list[Row] = [([name], partial(_first_sweep, scratch, name)) for name in FIRST_SWEEPS]
    header = ["A sweep of 1,000 games", "Empty cache", "After another game", "Again"]
    failures = print_table(header, rows)
    rows = [([name], partial(_tenfold, scratch, *sizes)) for name, sizes in TENFOLD.items()]
    return failures + print_table(
        ["Compiling and auditing", "As it is", "Ten times the size"], rows
    )
