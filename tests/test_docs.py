"""The manual's examples run, its links lead somewhere, and its lists are whole."""

import re
from pathlib import Path

import pytest
from click.testing import CliRunner

import simlab
from simlab.cli import main
from simlab.kit.declared import built_in_for
from simlab.kit.registry import built_in_games, defined
from simlab.scenario import read_plan
from tests.engine.support import match_of, player, runner_of
from tests.engine.views import fields_of, properties_of

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def scenarios(page):
    return [text for text in blocks(page, "yaml") if re.search("^game:", text, re.MULTILINE)]


@pytest.fixture
def study(tmp_path, monkeypatch):
    """A user's folder, and no games or strategies left defined afterwards."""
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(main, ["init"]).exit_code == 0
    monkeypatch.setattr(defined, "games", [])
    monkeypatch.setattr(defined, "strategies", [])
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.stem)
def test_python_examples_run(page, study):
    if page.name == "README.md":  # it reads what `make demo` wrote
        simlab.sweep("scenarios/duel.yaml", games=200, out="reports/duel", report=False)
    namespace = {"__name__": "example"}
    for number, code in enumerate(blocks(page, "python")):
        script = study / f"example_{number}.py"
        script.write_text(code)
        exec(compile(code, script, "exec"), namespace)
    assert namespace.keys() & {"simlab", "fashion", "miss_magix", "pd", "Game"}


@pytest.mark.parametrize("page", [p for p in PAGES if scenarios(p)], ids=lambda p: p.stem)
def test_scenario_examples_are_valid(page, study):
    for code in blocks(page, "python"):
        if named := re.match(r"# (\w+\.py)\n", code):
            (study / "scenarios" / named[1]).write_text(code)
    for text in scenarios(page):
        path = study / "scenarios" / "example.yaml"
        path.write_text(text)
        assert read_plan(path).cells


@pytest.mark.parametrize("page", [*PAGES, ROOT / "reports" / "README.md"], ids=lambda p: p.stem)
def test_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / (target or page.name)
        assert file.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", file.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("game", built_in_games.values(), ids=built_in_games)
def test_every_view_field_is_described(game):
    sections = re.split("^## ", (ROOT / "docs" / "views.md").read_text(), flags=re.MULTILINE)
    text = "".join(each for each in sections if each.startswith(("In every game", game.title)))
    match = match_of(game, [player(game, *["random"] * len(game.decisions))] * 2)
    played = runner_of(game).play_one(match, 0, 0).game
    view, options = played.View(played, 0), (ROOT / "docs" / "rules.md").read_text()
    past = view.history[0]
    parts = {"view": view, "rival": view.rivals[0], "past": past, "move": past.me}
    for prefix, part in (parts | {"rules": view.rules}).items():
        described = properties_of(part) | (properties_of(played.rules) if prefix == "rules" else {})
        for field in fields_of(part):
            meaning = f"{described[field].__doc__} |" if field in described else ""
            is_my_move = part is past and field in fields_of(past.me)
            is_an_option = prefix == "rules" and field in game.rules.model_fields
            assert f"| `{field}` |" in options or not is_an_option
            assert is_my_move or is_an_option or f"| `{prefix}.{field}` | {meaning}" in text


@pytest.mark.parametrize("game", built_in_games.values(), ids=built_in_games)
def test_every_built_in_strategy_is_described(game):
    strategies = (ROOT / "docs" / "strategies.md").read_text()
    for decision in game.decisions:
        for strategy in built_in_for(game.code, decision).values():
            row = re.search(rf"\| `{strategy.name}` \| [a-z].*", strategies)
            assert row and all(f"`{parameter}`" in row[0] for parameter in strategy.parameters)
    assert all(f"| `{preset}` |" in strategies for preset in game.presets)
