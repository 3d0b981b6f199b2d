import pytest

import simlab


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
