"""The script that writes reports/README.md."""

from pathlib import Path

import pytest

import simlab
from reports.fairer import against_limits
from reports.findings import QUESTIONS, Quote, write_findings
from simlab.errors import SimlabError
from tests.report.runs import DUEL, MAGIX, texts_in

QUOTE = Quote("small", ("shares",), "A small run", figure="shares")


def test_its_numbers_and_figures_come_from_the_stored_run(tmp_path):
    scenario = MAGIX | {"sweep": {"players": [2, 3], "hero": ["greedy", "random"]}}
    results = simlab.sweep(scenario, out=tmp_path / "small", report=False)
    write_findings(tmp_path, {"Who wins?": [QUOTE]})
    page = (tmp_path / "README.md").read_text(encoding="utf-8")
    svg = (tmp_path / "figures" / "small-shares.svg").read_text(encoding="utf-8")
    assert "(figures/small-shares.svg)" in page
    for share in results.win_rates.query("role == 'hero' and hero == 'greedy'")["win_share"]:
        assert f"{share:.1%}" in page
        assert f"{share:.1%}" in texts_in(svg)


def test_a_missing_run_leaves_the_page_as_it_was(tmp_path):
    (tmp_path / "README.md").write_text("before")
    with pytest.raises(SimlabError, match="small"):
        write_findings(tmp_path, {"Who wins?": [QUOTE]})
    assert (tmp_path / "README.md").read_text() == "before"


def test_it_quotes_only_shipped_scenarios():
    quoted = {Path(quote.scenario).name for quotes in QUESTIONS.values() for quote in quotes}
    assert quoted <= {file.stem for file in DUEL.parent.rglob("*.yaml")}


def test_variants_are_set_against_the_limits():
    equals = {"game": "miss_magix", "players": 2, "hero": "random", "field": "random"}
    decks = {"sweep": {"rules.deck": ["1:1:1", "8:8:8"]}, "games": 40_000}
    results = simlab.sweep(equals | decks)
    assert (results.cells["tie_rate"] < 0.14).tolist() == [False, True]
    answer, table = against_limits(results)
    assert [row["Meets both"] for row in table.rows] == ["no", "yes"]
    assert "8:8:8" in answer
