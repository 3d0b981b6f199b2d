import subprocess
import sys
from pathlib import Path

import pytest

import simlab

HERE = Path(__file__).parent
SCENARIOS = sorted([*HERE.glob("scenarios/*.yaml"), *HERE.glob("examples/*.yaml")])
RUN_EACH = "import runpy, sys\nfor path in sys.argv[1:]: runpy.run_path(path, run_name='__main__')"
SMALL_DECK = {"rules.deck": [3, 3, 3]}
# Searching and solving are slow, so these scenarios get less of it.
CHEAPER = {
    "exact": SMALL_DECK,
    "exact_1": SMALL_DECK,
    "rollout": {"sweep.hero.budget": [16]},
    "magix_rollout": SMALL_DECK | {f"sweep.{grid}.games": [4] for grid in (1, 2, 3)},
    "vogue_rollout": {f"sweep.{grid}.games": [3] for grid in (1, 2, 3, 4)},
}


def test_the_manuals_python_runs(study):
    """In a process of its own, since the examples define strategies."""
    pages = sorted(HERE.glob("examples/*.py"))
    assert len(pages) == 11
    ran = subprocess.run([sys.executable, "-c", RUN_EACH, *pages], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    for written in ("first.html", "sly.html", "duel.html", "reports/duel/win_rates.parquet"):
        assert (study / written).stat().st_size


@pytest.mark.filterwarnings("ignore:.*ceiling:simlab.SimlabWarning")
@pytest.mark.parametrize("path", SCENARIOS, ids=lambda path: path.stem)
def test_a_scenario_runs(path):
    results = simlab.sweep(path, games=12, set=CHEAPER.get(path.stem))
    assert (results.cells.games > 0).all()
    assert set(results.win_rates.cell) == set(results.cells.cell)
    assert results.seats.groupby("cell").win_share.sum().tolist() == pytest.approx(
        [1] * len(results.cells)
    )


def test_the_plug_ins_parts_for_fashion_play(study):
    hero = {"play": "tactical", "pick": "rich_and_held", "lock": "after_a_rival"}
    field = {"name": "casual", "lock": {"month": 3}}
    scenario = {"game": "fashion", "players": 2, "hero": hero, "field": field, "games": 20}
    locks = simlab.sweep(scenario | {"plugins": ["scenarios/my_strategies.py"]}).locks
    assert set(locks.query("role == 'hero' and locks > 0").month) <= {3, 4}


def test_every_keyword_of_sweep_and_load(study):
    seen = []
    results = simlab.sweep(
        "scenarios/my_strategies.yaml",
        out="out",
        games=4,
        seed=5,
        set={"players": 2, "rules.die": "4:1:1"},
        workers=1,
        scheduler=None,
        fresh=True,
        report=False,
        compiled=False,
        progress=seen.append,
    )
    assert isinstance(results, simlab.Results)
    assert not simlab.load("out", partial=True).partial
    last = [progress for progress in seen if progress.stage == "playing"][-1]
    assert (last.done, last.total, last.reused, last.detail) == (24, 24, 0, "")
    manifest = simlab.load("out").manifest
    assert (manifest["game"], manifest["seed"], manifest["games"]) == ("miss_magix", 5, 24)
    assert manifest.keys() >= {
        *("format", "name", "source", "scenario", "created", "simlab", "versions", "engine"),
        *("strategies", "plugins", "plugins_from_here", "tables", "plan"),
    }
    gap = results.compare(0, 0, role="hero", role_b="field")
    assert gap.difference == pytest.approx(gap.share_a - gap.share_b)
    assert gap.ci_low <= gap.difference <= gap.ci_high
    assert 0 <= gap.p_value <= 1 and gap.distinct in (True, False)


def test_the_errors_keep_their_family():
    assert issubclass(simlab.ResultsError, simlab.InputError)
    assert issubclass(simlab.InputError, simlab.SimlabError)
    assert issubclass(simlab.StrategyError, simlab.SimlabError)
    assert issubclass(simlab.SimlabWarning, Warning)
