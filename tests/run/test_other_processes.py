"""Other installations, processes and threads than the plain ones."""

import copy
import functools
import os
import pickle
import random
import shutil
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cloudpickle
import pytest

import simlab
from simlab.games import miss_magix
from simlab.kit import Game, choice, public, yes_or_no
from simlab.kit.registry import collecting
from simlab.run import remote
from simlab.scenario import read_plan
from tests.run.own_games import VARIANTS, in_a_notebook, with_own_games
from tests.run.support import DUEL, same_tables, with_plugin

pytestmark = pytest.mark.slow

PACKAGE = Path(simlab.__file__).parent
KEYS = """
import sys, numpy
numpy.__version__ += sys.argv[2]
import simlab, simlab.games
from simlab.scenario import read_plan
from simlab.run.chunks import keys_of
plans = [read_plan(scenario) for scenario in eval(sys.argv[1])]
print(keys_of([cell.fixtures[0].match for plan in plans for cell in plan.cells]))
"""


def keys_in_a_process(scenarios, path, numpy="", **environment):
    """What saved games are filed under."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path))} | environment
    command = [sys.executable, "-c", KEYS, repr(scenarios), numpy]
    return subprocess.check_output(command, env=environment, cwd=path[0], text=True)


def test_line_ends_and_numpys_version_leave_saved_games_valid_but_an_edit_does_not(tmp_path):
    twin = shutil.copytree(PACKAGE, tmp_path / "simlab", ignore=shutil.ignore_patterns("*.pyc"))
    fashion = {"game": "fashion", "players": 2, "hero": "robust", "field": "casual"}
    scenarios = [DUEL | {"hero": "for_the_lead"}, fashion, with_own_games(tmp_path)]
    before = keys_in_a_process(scenarios, [PACKAGE.parent])
    for path in [*twin.rglob("*.py"), tmp_path / "own.py"]:
        path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    assert keys_in_a_process(scenarios, [tmp_path], numpy="1") == before
    with (twin / "engine" / "keys.py").open("a") as file:
        file.write("EDITED = 1\n")
    assert not set(eval(keys_in_a_process(scenarios, [tmp_path]))) & set(eval(before))


@pytest.mark.parametrize(
    "file", ["learn/training.py", "games/fashion/strategies.py", "games/fashion/expert_3.npz"]
)
def test_a_worker_with_an_older_learner_or_strategy_is_refused(tmp_path, file):
    twin = shutil.copytree(PACKAGE, tmp_path / "simlab", ignore=shutil.ignore_patterns("*.pyc"))
    with (twin / file).open("ab") as edited:
        edited.write(b"OLDER = 1\n")
    script = "from simlab.run.remote import stamp; print(tuple(stamp()))"
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    theirs = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    with pytest.raises(simlab.SimlabError, match=f"differs in {file}\\. "):
        remote.require_same(remote.stamp(), remote.Stamp(*eval(theirs)), "A")


def test_a_refused_worker_is_told_what_differs():
    here = remote.stamp()
    edited = here._replace(files=tuple((dict(here.files) | {"kit/game.py": "0"}).items()))
    with pytest.raises(simlab.SimlabError, match=r"which differs in kit/game\.py\. Install"):
        remote.require_same(here, edited, "A")
    with pytest.raises(simlab.SimlabError, match=r"on Python 3\.99, but this is"):
        remote.require_same(here, edited._replace(python="3.99"), "A")


@pytest.mark.parametrize("install", ["target", "linked package", "linked prefix"])
def test_a_library_counts_as_one_wherever_it_is_installed(tmp_path, install):
    place, environment = tmp_path / "libraries", {}
    (place / "aid").mkdir(parents=True)
    (place / "aid" / "__init__.py").write_text(
        "import os\n_STATE = os.urandom(8)\ndef worth(x):\n    return x * bool(_STATE)\n"
    )
    if install == "linked package":
        (tmp_path / "site-packages").mkdir()
        (tmp_path / "site-packages" / "aid").symlink_to(place / "aid")
        place = tmp_path / "site-packages"
    else:
        (place / "aid-1.0.dist-info").mkdir()
        (place / "aid-1.0.dist-info" / "RECORD").write_text("aid/__init__.py,,\n")
    if install == "linked prefix":
        (tmp_path / "prefix").symlink_to(sys.base_prefix)
        environment["PYTHONHOME"] = str(tmp_path / "prefix")
    (tmp_path / "mine.py").write_text(
        "import aid, logging\nfrom simlab.games import miss_magix\n"
        "@miss_magix.strategy(compiled=False)\ndef mine(view, colour):\n"
        "    logging.debug('rating')\n    return aid.worth(view.display[colour])\n"
    )
    scenarios = [DUEL | {"hero": "mine", "plugins": [str(tmp_path / "mine.py")]}]
    path = [PACKAGE.parent, place]
    assert keys_in_a_process(scenarios, path, **environment) == keys_in_a_process(scenarios, path)


@pytest.mark.parametrize("kind", ["built in", "plug-in", "own game", "notebook"])
def test_results_can_be_pickled_and_copied(kind, tmp_path, monkeypatch):
    scenario = {
        "built in": lambda: DUEL,
        "plug-in": lambda: with_plugin(tmp_path),
        "own game": lambda: with_own_games(tmp_path) | {"sweep": {"game": VARIANTS}},
        "notebook": lambda: in_a_notebook(monkeypatch),
    }[kind]()
    results = simlab.sweep(scenario, out=tmp_path / "out", report=False)
    for original in (results, simlab.load(tmp_path / "out")):
        for twin in (pickle.loads(pickle.dumps(original)), copy.deepcopy(original)):
            same_tables(twin, results)
            assert (twin.findings, twin.manifest) == (results.findings, original.manifest)


SCRIPT = f"""
import multiprocessing, simlab
from simlab.games import miss_magix

@miss_magix.strategy
def shy(view, colour):
    return -view.display[colour]

def run(hero):
    return simlab.sweep({DUEL} | {{"hero": hero}})

if __name__ == "__main__":
    heroes = [shy, miss_magix.strategies.greedy]
    here = [run(hero).win_rates for hero in heroes]
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        there = pool.map(run, heroes)
    print([results.win_rates.equals(table) for results, table in zip(there, here)])
"""


def test_a_worker_process_is_sent_strategies_and_returns_results(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    environment = os.environ | {"PYTHONPATH": str(PACKAGE.parent)}
    command = [sys.executable, tmp_path / "script.py"]
    assert subprocess.check_output(command, text=True, env=environment) == "[True, True]\n"


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda s: pickle.loads(cloudpickle.dumps(s))])
@pytest.mark.filterwarnings("error::simlab.SimlabWarning")
def test_a_strategy_can_be_copied_or_sent_by_value_as_joblib_sends_it(clone):
    with collecting():
        shy = miss_magix.strategy(name="shy")(lambda view, colour: -view.display[colour])
    twin = clone(shy)
    assert twin.dependencies().fingerprint == shy.dependencies().fingerprint
    same_tables(simlab.sweep(DUEL | {"hero": twin}), simlab.sweep(DUEL | {"hero": shy}))


def whimsical(view, colour):
    return random.random()


def test_random_numbers_of_a_strategys_own_are_pointed_out():
    with collecting():
        plain, compiled = (miss_magix.strategy(whimsical, compiled=c) for c in (False, True))
    with pytest.warns(simlab.SimlabWarning, match="strategy whimsical must use random.*mixed=True"):
        simlab.sweep(DUEL | {"hero": plain, "games": 6})
    with pytest.raises(simlab.StrategyError, match=r"whimsical(.|\n)*mixed=True"):
        simlab.sweep(DUEL | {"hero": compiled, "games": 6})


WRAPPED = """
import functools
from simlab.games import miss_magix

def negated(function):
    @functools.wraps(function)
    def wrapper(view, colour):
        return -function(view, colour)
    return wrapper

{}
{}
def mine(view, colour):
    return -view.display[colour]
"""


def test_a_wrapper_is_applied_below_the_decorator_and_refused_above_it(tmp_path):
    scenario, plugin = DUEL | {"hero": "mine", "plugins": [tmp_path / "w.py"]}, tmp_path / "w.py"
    plugin.write_text(WRAPPED.format("@miss_magix.strategy", "@negated"))
    assert simlab.sweep(scenario).batches.wins.equals(simlab.sweep(DUEL).batches.wins)
    plugin.write_text(WRAPPED.format("@negated", "@miss_magix.strategy"))
    with pytest.raises(simlab.StrategyError, match=r"mine .* has a decorator above(.|\n)*first"):
        simlab.sweep(scenario)


def test_a_wrapper_above_the_decorator_is_refused_inside_a_function_too():
    def wrapped(function):
        return functools.wraps(function)(lambda view, colour: 0)

    @wrapped
    @miss_magix.strategy
    def wrapped_late(view, colour):
        return colour

    with pytest.raises(simlab.StrategyError, match="has a decorator above"):
        simlab.sweep(DUEL | {"hero": "wrapped_late"})
    with pytest.raises(simlab.InputError, match="above any other decorator"):
        simlab.sweep(DUEL | {"hero": wrapped_late})


def test_a_wrapper_around_another_strategy_is_what_plays():
    @functools.wraps(miss_magix.strategies.greedy)
    def indifferent(view, colour):
        return 0

    with collecting():
        wrapped = simlab.sweep(DUEL | {"hero": miss_magix.strategy(indifferent)})
    assert wrapped.batches.wins.equals(simlab.sweep(DUEL | {"hero": "random"}).batches.wins)


def test_threads_leave_the_warnings_filters_as_they_were(tmp_path):
    scenarios = [DUEL, with_plugin(tmp_path), with_own_games(tmp_path), DUEL | {"record": 5}]

    def work(scenario):
        return read_plan(scenario), simlab.sweep(scenario, workers=1)

    list(map(work, scenarios))  # libraries may add filters when they are imported
    before, interval = list(warnings.filters), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, scenarios * 4))
    finally:
        sys.setswitchinterval(interval)
    assert warnings.filters == before


def test_a_game_that_is_sent_by_value_keeps_the_order_of_its_declarations():
    class _Backwards(Game):
        players = 2
        zebra, apple = public([1, 2]), public([3, 4])
        stay, bid = yes_or_no(), choice(3)

        def run(self):
            pass

    script = (
        "import pickle, sys; from simlab.kit.declared import declared_by\n"
        "found = declared_by(pickle.load(sys.stdin.buffer))\n"
        "print(*list(found.fields)[-2:], *found.decisions)"
    )
    parcel = cloudpickle.dumps(_Backwards)
    arrived = subprocess.check_output(
        [sys.executable, "-c", script], input=parcel, cwd=PACKAGE.parent
    )
    assert arrived.split() == [b"zebra", b"apple", b"stay", b"bid"]
