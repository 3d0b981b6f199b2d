import html
import re

import matplotlib as mpl
import matplotlib.style
import pandas as pd
import pytest

from simlab import report
from simlab.games import miss_magix
from tests.report.runs import MAGIX, MARKUP, POWERS, SCENARIOS, Run, pictures, played, run, texts_in


def section(page, key):
    return re.search(rf'<section id="{key}">.*?</section>', page, re.S)[0]


def rows_of(markup):
    rows = re.findall(r"<tr>(<td.*)</tr>", markup)
    return [[html.unescape(text) for text in re.findall(r"<td.*?>(.*?)</td>", row)] for row in rows]


@pytest.mark.parametrize("name", SCENARIOS)
def test_any_scenario_gets_findings_and_figures_with_their_numbers(name):
    page = run(name).page
    for text in run(name).findings:
        assert text in html.unescape(section(page, "findings"))
    figures = re.findall(r"<figure>.*?</figure>", page, re.S)
    assert len(figures) >= 2
    for figure in figures:
        assert rows_of(figure)
        assert re.search(r"<figcaption>\S", figure)
        assert re.search(r'alt="\w', figure)
    assert not re.search(r"\bnan\b", " ".join(map(" ".join, map(texts_in, pictures(page)))))
    assert not re.search(r">nan|\bnan%|>None<", page)


def test_the_duel_report_has_every_section_and_all_its_shares():
    page = run("duel").page
    keys = re.findall(r'<section id="(\w+)"', page)
    wanted = ["findings", "shares", "matchups", "duels", "seats", "ties", "length", "reproduce"]
    assert [key for key in keys if key in wanted] == wanted
    shown = {tuple(row[:4]): row[4] for row in rows_of(section(page, "shares"))}
    assert shown == {
        (str(row.players), row.field, row.hero, row.rules_die): f"{row.win_share:.1%}"
        for row in run("duel").heroes.itertuples()
    }


def test_a_slice_is_named_and_holds_that_slice():
    matchups = section(run("duel").page, "matchups")
    assert "Only this slice is shown: die 3:2:1." in matchups
    shares = run("duel").heroes.query("rules_die == '3:2:1'")["win_share"]
    drawn = [text for svg in pictures(matchups) for text in texts_in(svg) if text.endswith("%")]
    assert sorted(drawn) == sorted(f"{share:.1%}" for share in shares)


def test_markup_and_dollars_are_shown_as_typed():
    page = run("markup").page
    assert "<b>" not in page
    assert "<script" not in page
    assert MARKUP in html.unescape(section(page, "findings"))
    drawn = ["".join(texts_in(svg)).replace(" ", "") for svg in pictures(page)]
    assert any(MARKUP.replace(" ", "") in text for text in drawn)


def test_the_page_refers_to_nothing_outside_itself():
    addresses = re.findall(r'(?:src|srcset|href)="(.{5})', run("duel").page)
    assert addresses
    assert all(address.startswith(("data:", "#")) for address in addresses)


def test_the_page_is_the_same_under_any_matplotlib_settings_and_changes_none():
    first = run("numeric").page
    theirs = {"text.usetex": True, "font.size": 30, "figure.autolayout": True, "svg.hashsalt": "x"}
    with mpl.rc_context(mpl.style.library["dark_background"] | theirs):
        before = dict(mpl.rcParams.copy().items())
        again = Run(run("numeric").plan, run("numeric").outcomes).page
        assert dict(mpl.rcParams.copy().items()) == before
    assert again == first


def test_the_printed_scenario_plays_the_same_games(tmp_path):
    text = re.search(r"<pre.*?>(.*)</pre>", run("markup").page, re.S)[1]
    (tmp_path / "scenario.yaml").write_text(html.unescape(text), encoding="utf-8")
    again = played(tmp_path / "scenario.yaml")
    pd.testing.assert_frame_equal(again.tables["win_rates"], run("markup").tables["win_rates"])


def test_a_run_stopped_after_its_last_game_is_still_partial():
    result = run("no axes")
    assert "This run is partial" in report.render(result.plan, result.tables, {}, partial=True)


def test_ten_thousand_cells_stay_usable_and_say_what_is_left_out():
    powers = {"from": 0, "to": 9.9, "step": 0.1}
    result = played(POWERS | {"games": 30, "sweep": {"hero.power": powers, "field.power": powers}})
    assert len(result.plan.cells) == 10_000
    assert len(result.page) < 4_000_000
    assert sum(map(len, result.findings)) < 1500
    assert "30 of the 100 values of “hero’s power”" in result.page
    assert "The first 600 of 10,000 rows" in result.page


def test_each_strategy_under_one_label_is_described():
    rows = rows_of(section(run("one label").page, "setup"))
    described = [row[1] for row in rows if row[0] == "me"]
    assert [re.search(r"power (\d)", text)[1] for text in described] == ["0", "4"]


def test_a_users_strategy_does_not_get_the_description_of_its_namesake(monkeypatch):
    summary = miss_magix.strategy.built_in["greedy"].summary.removesuffix(".")
    assert summary in html.unescape(run("no axes").page)
    monkeypatch.setattr(miss_magix.strategy, "defined", {})

    @miss_magix.strategy(compiled=False)
    def greedy(view, colour):
        return -view.display[colour]

    page = html.unescape(played(MAGIX | {"games": 30}).page)
    assert "Not the built-in greedy" in page and summary not in page


def test_grids_may_seat_their_tables_in_different_ways():
    grids = [
        {"tournament": [["greedy", "random"]]},
        {"hero": ["greedy", "random"], "field": ["random"]},
        {"lineup": [["greedy", "proportional"]]},
    ]
    result = played({"game": "miss_magix", "players": 2, "games": 600, "sweep": grids})
    text = " ".join(result.findings)
    assert "greedy does best against random" in text
    assert "at a table of greedy and proportional" in text
    cells = [row[0] for row in rows_of(section(result.page, "setup")) if row[0].isdigit()]
    assert cells == ["0", "0", "1", "2", "3", "3"]
