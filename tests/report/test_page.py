import html
import re

import matplotlib as mpl
import matplotlib.style
import pandas as pd
import pytest

from simlab.report.page import render
from simlab.terminal.summary import summarise
from tests.report.runs import (
    MARKUP,
    POWERS,
    SCENARIOS,
    page_of,
    page_without_pictures,
    pictures,
    played,
    run,
    texts_in,
)

DRAWN_ANYWAY = "named", "numeric", "markup"  # by the other tests here


@pytest.mark.slow
@pytest.mark.parametrize("name", SCENARIOS)
def test_any_scenario_gets_its_answers_and_figures_with_their_numbers(name):
    page = page_without_pictures(run(name))
    for text in run(name).findings:
        assert text in html.unescape(page)
    figures = re.findall(r"<figure.*?</figure>", page, re.S)
    assert figures and all("<td" in figure for figure in figures)
    assert not re.search(r"[> (]nan\b|\bNone\b", page)


@pytest.mark.parametrize(
    "name",
    [n if n in DRAWN_ANYWAY else pytest.param(n, marks=pytest.mark.slow) for n in SCENARIOS],
)
def test_any_scenarios_figures_are_drawn_without_a_nan(name):
    drawn = pictures(page_of(name))
    assert drawn
    assert not re.search(r"\bnan\b", " ".join(map(" ".join, map(texts_in, drawn))))


def test_the_terminal_prints_the_same_answer_and_table(tmp_path):
    opening = run("named")._outline().opening
    printed = " ".join(" ".join(summarise(run("named"), tmp_path, False)).split())
    assert printed.index(opening.answer) < printed.index(" ".join(opening.table.headings))
    for row in opening.table.rows:
        assert (
            " ".join(re.sub(r"\n(.*)", r" (\1)", text) for text in row.values()).strip() in printed
        )


def test_markup_is_shown_as_typed():
    page = page_of("markup")
    assert "<b>" not in page and "<script" not in page
    assert MARKUP in html.unescape(page)


def test_the_page_refers_to_nothing_outside_itself():
    addresses = re.findall(r'(?:src|srcset|href)="(.{5})', page_of("named"))
    assert addresses
    assert all(address.startswith(("data:", "#")) for address in addresses)


def test_the_page_is_the_same_under_any_matplotlib_settings_and_changes_none():
    first = page_of("numeric")
    theirs = {"text.usetex": True, "font.size": 30, "figure.autolayout": True, "svg.hashsalt": "x"}
    with mpl.rc_context(mpl.style.library["dark_background"] | theirs):
        before = dict(mpl.rcParams.copy().items())
        again = page_of.__wrapped__("numeric")
        assert dict(mpl.rcParams.copy().items()) == before
    assert again == first


def test_the_printed_scenario_plays_the_same_games(tmp_path):
    text = re.search(r"<pre.*?>(.*)</pre>", page_of("markup"), re.S)[1]
    (tmp_path / "scenario.yaml").write_text(html.unescape(text), encoding="utf-8")
    pd.testing.assert_frame_equal(
        played(tmp_path / "scenario.yaml").win_rates, run("markup").win_rates
    )


@pytest.mark.slow
def test_a_large_sweep_stays_small_and_says_what_is_left_out():
    powers = {"from": 0, "to": 3.9, "step": 0.1}
    results = played(POWERS | {"games": 30, "sweep": {"hero.power": powers, "field.power": powers}})
    page = render(results._plan, results.tables, {})
    assert len(page) < 2_000_000 and sum(map(len, results.findings)) < 1000
    assert "The first 600 of 1,600 rows" in page
    assert results.figures["shares"].axes[0].images[0].get_array().shape == (40, 40)


def test_grids_may_seat_their_tables_in_different_ways():
    grids = [
        {"tournament": [["greedy", "random"]]},
        {"hero": ["greedy", "random"], "field": ["random"]},
        {"lineup": [["greedy", "proportional"]]},
    ]
    results = played({"game": "miss_magix", "players": 2, "games": 600, "sweep": grids})
    assert [row["Best"] for row in results._outline().opening.table.rows] == ["greedy"] * 3
    assert "Who beats whom" in render(results._plan, results.tables, {})
