import pickle

import pytest
from click.testing import CliRunner
from IPython.core.formatters import DisplayFormatter
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from simlab.cli import main
from simlab.report.drawing import saved
from simlab.report.figures import write_figures
from tests.report.runs import MARKUP, SCENARIOS, heroes, played, run, texts_in


def bars(figure):
    for axes in figure.axes:
        names = (label.get_text() for label in axes.get_yticklabels())
        yield from zip(names, axes.patches, strict=True)


def test_figures_are_plain_and_have_stable_names_titles_and_legends():
    figures = run("named").figures
    assert list(figures) == ["shares", "duels", "spread-rounds", "spread-score"]
    assert all(type(figure) is Figure and figure.get_suptitle() for figure in figures.values())
    assert [text.get_text() for text in figures["shares"].legends[0].texts] == ["fair share"]
    assert run("named").figures["shares"] is figures["shares"]
    assert pickle.loads(pickle.dumps(figures["shares"])).get_suptitle()


def test_a_figure_shows_in_a_fresh_notebook():
    shown, _ = DisplayFormatter().format(run("named").figures["shares"])
    assert shown["image/png"].startswith(b"\x89PNG")


def test_bars_are_the_win_shares_and_a_strategy_keeps_its_colour():
    drawn = list(bars(run("duel").figures["shares"]))
    shares = heroes(run("duel")).query("cell < 30")
    assert sorted((name, bar.get_width()) for name, bar in drawn) == sorted(
        zip(shares["hero"], shares["win_share"], strict=True)
    )
    colours = {(name, bar.get_facecolor()) for name, bar in drawn}
    assert len(colours) == len({colour for _, colour in colours}) == 5


def test_a_strategy_keeps_its_colour_between_figures():
    figures = played(
        SCENARIOS["twins"] | {"field": "greedy", "balance": True, "games": 300}
    ).figures
    colour = {name: to_hex(bar.get_facecolor()) for name, bar in bars(figures["shares"])}
    lines = {line.get_label().strip(): line.get_color() for line in figures["skill"].axes[0].lines}
    assert lines["twin"] == colour["twin"] != colour["random"]


def test_fashions_colours_are_their_own():
    colours = {
        name: bar.get_facecolor()[:3] for name, bar in bars(run("months").figures["colours"])
    }
    assert [colours[name].index(max(colours[name])) for name in ("red", "green", "blue")] == [
        0,
        1,
        2,
    ]


@pytest.mark.parametrize("name", ["named", "numeric"])
def test_the_fair_share_is_in_view_and_on_top(name):
    for axes in run(name).figures["shares"].axes:
        (fair,) = (line for line in axes.lines if line.get_label() == "fair share")
        low, high = axes.get_xlim() if axes.patches else axes.get_ylim()
        assert low < (fair.get_xdata() if axes.patches else fair.get_ydata())[0] < high
        others = {*axes.lines, *axes.patches, *axes.collections, *axes.texts} - {fair}
        assert fair.zorder > max(artist.zorder for artist in others)


def test_names_are_drawn_as_typed():
    drawn = "".join(texts_in(saved(run("markup").figures["shares"], "svg")))
    assert MARKUP.replace(" ", "") in drawn.replace(" ", "")


@pytest.mark.parametrize(("kind", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_a_figure_is_known_again_in_each_format(tmp_path, kind, start):
    for _ in range(2):
        write_figures({"one": run("no axes").figures["shares"]}, tmp_path, kind)
    assert (tmp_path / f"one.{kind}").read_bytes().startswith(start)


def test_the_command_writes_each_figure_and_spares_a_strangers_file(tmp_path):
    results = played(SCENARIOS["no axes"], out=tmp_path, report=False)
    command = ["report", str(tmp_path), "--figures", "svg"]
    for _ in range(2):
        assert CliRunner().invoke(main, command).exit_code == 0
    files = sorted((tmp_path / "figures").iterdir())
    assert [file.name for file in files] == sorted(f"{name}.svg" for name in results.figures)
    assert all(file.read_bytes().startswith(b"<?xml") for file in files)
    files[0].write_text("mine")
    refused = CliRunner().invoke(main, command)
    assert refused.exit_code == 2 and files[0].name in refused.stderr
    assert files[0].read_text() == "mine"
