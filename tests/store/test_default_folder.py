"""Without `--out`, two scenarios of one name must not share `reports/<name>`."""

import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import simlab
from simlab.cli import main

STUDY = "game: miss_magix\nplayers: 2\ngames: 200\nfield: random\nhero: {}\n"


def sweep(*words):
    return CliRunner().invoke(main, ["sweep", *map(str, words), "--no-report"])


def hero():
    return simlab.load("reports/study").win_rates.strategy[0]


@pytest.fixture
def project(tmp_path, monkeypatch):
    for folder, name in ("a", "greedy"), ("b", "any_pile"):
        (tmp_path / "project" / folder).mkdir(parents=True)
        (tmp_path / "project" / folder / "study.yaml").write_text(STUDY.format(name))
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"


def test_the_second_is_refused_until_it_is_asked_for(project):
    assert sweep("a/study.yaml").exit_code == 0
    refused = sweep("b/study.yaml")
    assert refused.exit_code == 2 and "a/study.yaml" in refused.output and "--out" in refused.output
    assert hero() == "greedy"
    assert sweep("b/study.yaml", "--out", "reports/study").exit_code == 0
    assert hero() == "any_pile"


@pytest.mark.parametrize("spelt", [Path, Path.resolve], ids=["relative", "absolute"])
def test_an_edit_or_a_move_goes_on_in_the_folder(project, monkeypatch, spelt):
    assert sweep(spelt(Path("a/study.yaml"))).exit_code == 0
    monkeypatch.chdir(shutil.move(project, project.with_name("moved")))
    assert "200 from an earlier run" in sweep("./b/../a/study.yaml").output
    Path("a/study.yaml").write_text(STUDY.format("proportional"))
    assert sweep("a/study.yaml").exit_code == 0
    assert hero() == "proportional"
