import importlib
import os
import pickle
import sys

import cloudpickle
import pytest

from simlab.games import fashion
from simlab.kit import registry
from simlab.scenario import read_plan
from tests.scenario.samples import FASHION, MAGIX

HEADER = "from simlab.games import fashion, miss_magix\n"
MINE = "@miss_magix.strategy\ndef mine(view, colour):\n    return {}\n"
SCENARIO = MAGIX.replace("proportional", "mine") + "plugins: [plug.py]"


def part_of(plan):
    return plan.cells[0].entrants[0].parts[0]


def test_a_plugin_is_found_beside_its_scenario_and_leaves_no_trace(tmp_path, monkeypatch):
    folder = tmp_path / "études"
    (folder / "mes idées").mkdir(parents=True)
    (folder / "mes idées" / "rusé.py").write_text(HEADER + MINE.format(7), "utf-8-sig")
    (folder / "été.yaml").write_text(SCENARIO.replace("plug.py", "mes idées\\rusé.py"), "utf-8")
    monkeypatch.chdir(tmp_path)
    read_plan({"game": "miss_magix", "lineup": ["greedy"] * 2})
    before = set(sys.modules), list(sys.path), list(sys.meta_path)
    plan = read_plan("études/été.yaml")
    assert (plan.name, part_of(plan).runnable(None, 0)) == ("été", 7)
    assert (set(sys.modules), sys.path, sys.meta_path) == before
    assert part_of(plan).runnable not in registry.defined.strategies
    assert not list(folder.rglob("__pycache__"))
    assert part_of(read_plan(plan.document)) == part_of(plan)


@pytest.mark.parametrize("helper", ["aid.py", "aid/__init__.py"])
@pytest.mark.parametrize("imported_before", [False, True])
def test_an_edited_helper_takes_effect(read, tmp_path, monkeypatch, helper, imported_before):
    (tmp_path / "plug.py").write_text(f"{HEADER}import aid\n{MINE.format('aid.BONUS')}")
    path = tmp_path / helper
    path.parent.mkdir(exist_ok=True)
    parts = []
    for bonus in (1, 2):
        path.write_text(f"BONUS = {bonus}")
        os.utime(path, (1e9, 1e9))  # the same size and time would satisfy a .pyc
        if imported_before and bonus == 1:
            monkeypatch.syspath_prepend(tmp_path)
            importlib.import_module("aid")
        parts.append(part_of(read(SCENARIO)))
    assert (sys.modules.pop("aid", None) is not None) == imported_before
    assert [part.runnable(None, 0) for part in parts] == [1, 2]
    assert parts[0].version != parts[1].version


def test_a_plugin_travels_without_its_files(read, tmp_path):
    (tmp_path / "aids").mkdir()
    (tmp_path / "aids" / "sums.py").write_text("def twice(x):\n    return 2 * x\n")
    source = f"{HEADER}from aids import sums\n{MINE.format('sums.twice(colour)')}"
    (tmp_path / "plug.py").write_text(source)
    parcel = cloudpickle.dumps(part_of(read(SCENARIO)))
    (tmp_path / "aids" / "sums.py").unlink()
    assert pickle.loads(parcel).runnable(None, 21) == 42


def test_a_plugin_shadows_a_built_in_except_in_presets(read, tmp_path):
    (tmp_path / "plug.py").write_text(f"{HEADER}@fashion.lock\ndef fixed(view):\n    return 1\n")
    plan = read(FASHION + "plugins: plug.py", {"hero.lock": "fixed"})
    hero, casual = (player.parts[2].runnable for player in plan.cells[0].entrants)
    assert casual is fashion.lock.built_in["fixed"]
    assert hero is not casual


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def broken(:\n", "plug.py, line 2: SyntaxError"),
        ("x = 1\ny = x / 0\n", "plug.py, line 3: ZeroDivisionError: division by zero"),
        ("import json\njson.loads('{')\n", "plug.py, line 3: JSONDecodeError"),
        ("import absent_module\n", "plug.py, line 2: ModuleNotFoundError"),
        ("import aid\n", "aid.py, line 1: NameError"),
        ("raise SystemExit(0)\n", "plug.py, line 2: SystemExit"),
        (
            "@miss_magix.strategy\ndef mine(view): ...\n",
            "(plug.py, line 2) must take (view, option",
        ),
        (MINE.format(1) + MINE.format(2), "called mine: plug.py, line 2 and plug.py, line 5"),
    ],
)
def test_a_broken_plugin_is_named_in_one_line(refusal, tmp_path, source, message):
    (tmp_path / "plug.py").write_text(HEADER + source)
    (tmp_path / "aid.py").write_text("oops")
    found = refusal(SCENARIO)
    assert message in found
    assert "\n" not in found


def test_one_plugin_may_import_another(read, tmp_path):
    (tmp_path / "plug.py").write_text(HEADER + MINE.format(1))
    (tmp_path / "more.py").write_text("from plug import mine\n")
    assert part_of(read(SCENARIO.replace("plug.py", "plug.py, more.py"))).name == "mine"


def test_a_missing_plugin(refusal, tmp_path):
    (tmp_path / "plugs.py").touch()
    place, _, cause = refusal(SCENARIO).rpartition(": ")
    assert place == "study.yaml, line 5: plugins.1"
    assert "no file plug.py" in cause and cause.endswith("plugs.py?")
