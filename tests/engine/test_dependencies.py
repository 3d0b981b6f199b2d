"""What a strategy's version must notice, and what its compiled code must not."""

import importlib
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import simlab
from simlab.compiler.reading.dependencies import dependencies_of, fingerprint
from simlab.games import miss_magix
from simlab.kit.declared import built_in_for
from simlab.kit.registry import built_in_games, collecting
from tests.engine.support import strategy_for

INSTALLED = """
from simlab.games import miss_magix
def sign(): return SIGN
@miss_magix.strategy
def theirs(view, colour): return sign() * view.display[colour]
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Writes a module into a site-packages folder, as if for a new process."""
    folder = tmp_path / "site-packages"
    folder.mkdir()
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(text):
        (folder / "their_module.py").write_text(text)
        sys.modules.pop("their_module", None)
        importlib.invalidate_caches()

    yield write
    sys.modules.pop("their_module", None)


def share(strategy):
    scenario = {"game": "miss_magix", "players": 2, "hero": strategy, "field": "random"}
    return simlab.sweep(scenario, games=500).win_rates["win_share"][0]


def test_an_installed_strategy_follows_its_constants(install):
    shares = []
    for sign in 1, -1:
        install(f"SIGN = {sign}{INSTALLED}")
        with collecting():
            shares.append(share(importlib.import_module("their_module").theirs))
    assert shares[0] > 0.9 and shares[1] < 0.1


def test_a_module_imported_inside_a_strategy_counts_before_it_has_run(install):
    def late_importer(view, colour):
        import their_module

        return their_module.SIGN * view.display[colour]

    strategy, versions = strategy_for(miss_magix.strategy, late_importer, compiled=False), []
    for sign in 1, -1, 1:
        install(f"SIGN = {sign}")
        versions.append(strategy.dependencies().fingerprint)
    assert versions[0] == versions[2] != versions[1]


def test_changing_a_large_array_does_not_change_the_code_of_its_earlier_contents():
    def reader_of(table):
        return strategy_for(miss_magix.strategy, lambda view, c: table[view.display[c]], name="t")

    table = np.arange(200_000.0)
    before = share(reader_of(table))
    table *= -1
    assert share(reader_of(table)) < 0.1 < before == share(reader_of(np.arange(200_000.0)))


def versions_of_built_ins():
    found = []
    for game in built_in_games.values():
        found.append(dependencies_of(game.played).fingerprint)
        for decision in game.decisions:
            found += [
                s.dependencies().fingerprint for s in built_in_for(game.code, decision).values()
            ]
    return found


def test_built_in_games_and_strategies_have_the_same_versions_in_every_process():
    """Or nothing would be found in the cache, and no run could be resumed or replayed."""
    script = "import tests.engine.test_dependencies as t; print(*t.versions_of_built_ins())"
    elsewhere = subprocess.check_output(
        [sys.executable, "-c", script], cwd=Path(__file__).parents[2], text=True
    )
    assert elsewhere.split() == versions_of_built_ins()


def test_a_scripts_class_counts_although_a_library_is_the_main_module(monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", pytest)
    one, other = (type("Die", (), {"__module__": "__main__", "faces": n}) for n in (6, 8))
    assert fingerprint(one) != fingerprint(other)
