"""The manual's examples run, its links lead somewhere, and its lists are whole."""

import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from simlab.engine.views import Facet, properties

from simlab.cli import main
from simlab.games import find_game, game_names
from simlab.scenario import read_plan

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def scenarios(page):
    return [text for text in blocks(page, "yaml") if re.search("^game:", text, re.MULTILINE)]


@pytest.fixture
def study(tmp_path, monkeypatch):
    """A user's folder, and no strategies left defined afterwards."""
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(main, ["init"]).exit_code == 0
    for name in game_names():
        for part in find_game(name).kernel.parts:
            monkeypatch.setattr(part, "defined", {})
    return tmp_path


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.stem)
def test_python_examples_run(page, study):
    namespace = {"__name__": "example"}
    for number, code in enumerate(blocks(page, "python")):
        script = study / f"example_{number}.py"
        script.write_text(code)
        exec(compile(code, script, "exec"), namespace)
    assert namespace.keys() & {"simlab", "fashion", "miss_magix", "pd"}


@pytest.mark.parametrize("page", [p for p in PAGES if scenarios(p)], ids=lambda p: p.stem)
def test_scenario_examples_are_valid(page, study):
    for text in scenarios(page):
        path = study / "scenarios" / "example.yaml"
        path.write_text(text)
        assert read_plan(path).cells


@pytest.mark.parametrize("page", [*PAGES, ROOT / "reports" / "README.md"], ids=lambda p: p.stem)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("name", game_names())
def test_every_view_field_and_built_in_strategy_is_described(name):
    game = find_game(name)
    views, strategies = ((ROOT / "docs" / f"{p}.md").read_text() for p in ("views", "strategies"))
    for facet in vars(game.module("view")).values():
        if isinstance(facet, type) and issubclass(facet, Facet):
            for field, member in properties(facet).items():
                assert f".{field}` | {member.__doc__} |" in views
    for part in game.kernel.parts:
        for strategy in part.built_in.values():
            row = re.search(rf"\| `{strategy.name}` \| [a-z].*", strategies)
            assert row and all(f"`{parameter}`" in row[0] for parameter in strategy.parameters)
    assert all(f"| `{preset}` |" in strategies for preset in game.presets)
