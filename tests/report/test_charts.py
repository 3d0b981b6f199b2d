import re

import numpy as np
import pandas as pd
import pytest

from simlab.report import words
from simlab.report.charts import Dots, Heatmap, Lines
from simlab.report.drawing import painter_of
from simlab.report.drawing.canvas import text_width, wrap
from simlab.report.drawing.scales import axis_scale
from simlab.report.panels import select
from tests.report.runs import texts_in


def frame(**columns):
    rows = pd.DataFrame(columns)
    return rows.assign(ci_low=rows["win_share"] - 0.01, ci_high=rows["win_share"] + 0.01)


def drawn(chart):
    selection = select(chart)
    return painter_of(selection).draw(selection.panels[0], 340).svg()


def text_places(svg):
    found = re.findall(r"translate\(([\d.]+) ([\d.]+)\)[^>]*>([^<]*)</text>", svg)
    return {text: (float(x), float(y)) for x, y, text in found}


def marker_places(svg):
    return [(float(x), float(y)) for x, y in re.findall(r'<use [^>]*x="([1-9].*?)" y="(.*?)"', svg)]


def test_rows_for_one_mark_are_refused_rather_than_averaged():
    with pytest.raises(ValueError, match="add a facet"):
        select(Dots(frame=frame(hero=["a", "a"], win_share=[0.2, 0.4]), y="hero"))


def test_dots_lie_at_their_row_and_value():
    svg = drawn(Dots(frame=frame(hero=["b", "a"], win_share=[0.4, 0.2]), y="hero"))
    at = text_places(svg)
    wanted = [(at["40%"][0], at["b"][1]), (at["20%"][0], at["a"][1])]
    np.testing.assert_allclose(marker_places(svg), wanted, atol=0.1)


def test_lines_pass_through_their_values_on_a_log_scale():
    svg = drawn(Lines(frame=frame(budget=[4096, 16, 256], win_share=[0.4, 0.2, 0.3]), x="budget"))
    at = text_places(svg)
    wanted = [(at[x][0], at[y][1]) for x, y in (("16", "20%"), ("256", "30%"), ("4,096", "40%"))]
    np.testing.assert_allclose(marker_places(svg), wanted, atol=0.1)
    assert at["256"][0] == pytest.approx((at["16"][0] + at["4,096"][0]) / 2, abs=0.1)
    assert "budget (log scale)" in at


def test_a_heat_map_puts_each_number_in_its_row_and_column():
    rows = frame(hero=["a", "a", "b"], field=["y", "x", "x"], win_share=[0.1, 0.2, 0.3])
    at = text_places(drawn(Heatmap(frame=rows, x="field", y="hero", reference=0.25)))
    for row in rows.itertuples():
        wanted = at[row.field][0], at[row.hero][1]
        assert at[f"{row.win_share:.1%}"] == pytest.approx(wanted, abs=0.1)


@pytest.mark.parametrize(
    ("values", "logarithmic"),
    [([1024, 4096, 16384], True), (range(1, 200), False), ([0, 10, 1000], False)],
)
def test_only_orders_of_magnitude_get_a_log_scale(values, logarithmic):
    assert axis_scale(np.array(values, float), 300).logarithmic == logarithmic


def test_series_differ_in_marker_as_well_as_colour():
    rows = frame(x=[1] * 8, hero=list("abcdefgh"), win_share=[0.5] * 8)
    looks = [
        look for look, _ in painter_of(select(Lines(frame=rows, x="x", series="hero"))).legend()
    ]
    assert len({look.marker for look in looks}) == len({look.colour for look in looks}) == 8


def test_too_many_panels_are_cut_and_counted():
    rows = frame(seed=range(50), hero=["a"] * 50, win_share=[0.5] * 50)
    selection = select(Dots(frame=rows, y="hero", facets=["seed"]))
    assert [selection.panels[i].title for i in (0, -1)] == ["seed 0", "seed 49"]
    assert selection.omissions == ["12 of 50 panels"]


def test_control_codes_do_not_break_a_picture():
    assert "a b" in texts_in(drawn(Dots(frame=frame(hero=["a\x1bb"], win_share=[0.5]), y="hero")))


@pytest.mark.parametrize("text", ["tactical/outlook/fixed(month=6)", "W" * 30, "漢字" * 12])
def test_wrapping_keeps_every_letter_within_the_width(text):
    lines = wrap(text, 100)
    assert "".join(lines) == text
    assert max(map(text_width, lines)) <= 100


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (words.share(0.3214, 0.319, 0.3238), "32.1% (31.9 to 32.4)"),
        (words.share(0.375, 0.07, 0.74), "38% (7 to 74)"),
        (words.share(0.5, 0.4997, 0.5003), "50.00% (49.97 to 50.03)"),
        (words.points(-0.0001), "0.0 points"),
        (words.count(9_720_000, "game"), "9.72 million games"),
        (words.count(999_700_000, "game"), "1,000 million games"),
        (words.number(0.00001234), "0.0000123"),
        (words.runs([8, 1, 2, 5, 6, 7]), "1, 2 and 5 to 8"),
        (words.listing(range(20), most=3), "0, 1 and 18 more"),
        (
            words.settings({"players": 3, "rules_die": "3:2:1", "seed": None}),
            "3 players, die 3:2:1",
        ),
    ],
)
def test_words(text, wanted):
    assert text == wanted
