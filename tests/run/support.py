"""Scenarios and checks that the tests of running and storing share."""

import multiprocessing
import subprocess
import sys
import time

import pandas as pd

import simlab
from simlab.run.journal import Journal
from simlab.run.playing import play_on
from simlab.run.pool import open_pool
from simlab.run.progress import Meter

DUEL = {
    "game": "miss_magix",
    "games": 6000,
    "hero": "greedy",
    "field": "random",
    "sweep": {"players": [2, 3]},
}
PLUGIN = """
from simlab.games import miss_magix
from taste import LIKED

@miss_magix.strategy
def picky(view, colour):
    return view.display[colour] + 2 * (colour == LIKED)
"""


def play(plan, workers=None, progress=None):
    """One outcome for each fixture, in the plan's order."""
    with open_pool(plan, workers, None) as pool:
        return play_on(pool, plan, Journal(), Meter(progress))


def same_tables(one, other):
    assert list(one.tables) == list(other.tables)
    for name in one.tables:
        pd.testing.assert_frame_equal(one.tables[name], other.tables[name], check_exact=True)


def store(scenario, out, **options):
    return simlab.sweep(scenario, out=out, **{"report": False} | options)


def games_played(scenario, out, **options):
    """The results, and how many games it took that the folder did not hold."""
    seen = []
    results = store(scenario, out, progress=seen.append, **options)
    last = [progress for progress in seen if progress.stage == "playing"][-1]
    assert last.done == last.total
    return results, last.done - last.reused


def with_plugin(folder, liked=0):
    folder.mkdir(exist_ok=True)
    (folder / "mine.py").write_text(PLUGIN)
    (folder / "taste.py").write_text(f"LIKED = {liked}\n")
    return DUEL | {"hero": "picky", "plugins": [str(folder / "mine.py")]}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def forked(work):
    """The exit code of a child that does this work."""
    child = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    child.start()
    child.join(120)
    return child.exitcode


def command(*arguments, **options):
    start = [sys.executable, "-m", "simlab", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(start, **pipes | options)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
