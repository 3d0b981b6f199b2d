from pathlib import Path

import pytest

from tests.report.outlines import figures, percent, sections_of
from tests.report.runs import MAGIX, Run, played

SCENARIOS = Path(__file__).parents[2] / "scenarios"
POOL = {"game": "miss_magix", "tournament": ["greedy", "proportional"], "games": 120_000}


@pytest.fixture(scope="module")
def run():
    return played(POOL | {"sweep": {"players": [2, 4]}})


def test_a_dominant_strategy_is_named(run):
    finding = sections_of(run)["tournament"].findings[0]
    best = run.tables["rankings"].iloc[0]
    assert finding.startswith("With 2 players, among greedy and proportional, greedy dominates")
    assert f"({percent(best['win_share'])}, counting games against itself;" in finding
    assert f"at worst {percent(best['worst_share'])} against others)" in finding


def test_a_swept_pool_is_named_once():
    pools = [["greedy", "random"], ["greedy", "any_pile"]]
    run = played({"game": "miss_magix", "players": 2, "games": 600, "sweep": {"tournament": pools}})
    first, _ = sections_of(run)["tournament"].findings
    assert first.count("random") == 1


def test_it_says_when_no_strategy_dominates(run):
    """With four players, each of these beats a table of the other."""
    sections = sections_of(run)
    finding, paragraph = sections["tournament"].findings[1], sections["payoffs"].body[0]
    assert finding.startswith("With 4 players, no strategy dominates")
    payoffs = run.tables["payoffs"].query("players == 4").set_index(["strategy", "rival"])
    for one, table in ("greedy", "proportional"), ("proportional", "greedy"):
        share = percent(payoffs["win_share"].sort_index()[one, table].item())
        assert f"{one} wins {share} against a table of {table}" in paragraph
    for row in run.tables["rankings"].query("players == 4").itertuples():
        assert f"{percent(row.equilibrium, 0)} {row.strategy}" in finding


def test_the_figures_hold_the_rankings(run):
    sections, rankings = sections_of(run), run.tables["rankings"]
    charts = [figures(sections[key])[0].chart for key in ("tournament", "equilibrium")]
    drawn = {
        name: rows["value"].tolist()
        for chart in charts
        for name, rows in chart.frame.groupby("Measure")
    }
    columns = {"overall": "win_share", "worst case": "worst_share", "alpha-rank": "alpha_rank"}
    columns["equilibrium"] = "equilibrium"
    assert drawn == {name: rankings[column].tolist() for name, column in columns.items()}
    assert "Who beats whom" in run.page


def test_few_games_prove_nothing():
    run = played(POOL | {"players": 4, "games": 40})
    (finding,) = sections_of(run)["tournament"].findings
    assert "do not show whether any strategy dominates" in finding
    assert "cannot be told from" in finding
    assert "other deals may give another" in finding
    assert "Equilibrium" in run.page


def test_many_tournaments_are_counted():
    run = played(POOL | {"players": 2, "games": 6000, "sweep": {"seed": [1, 2, 3, 4, 5]}})
    (finding,) = sections_of(run)["tournament"].findings
    assert finding.startswith("Of 5 tournaments with 2 players, greedy dominates in 5.")


def test_a_run_without_some_line_ups_claims_no_equilibrium(run):
    cut = Run(run.plan, [o for o in run.outcomes if o.cell.players == 4][:2])
    sections = sections_of(cut)
    assert "equilibrium" not in sections
    assert "equilibrium" not in sections["tournament"].findings[0]
    assert sections["tournament"].body[1].startswith("Not every line-up was played")


def test_other_runs_have_no_tournament():
    assert not sections_of(played(MAGIX)).keys() & {"tournament", "payoffs", "equilibrium"}


@pytest.mark.parametrize("game", ["magix", "fashion"])
def test_the_shipped_tournaments(game):
    run = played(SCENARIOS / f"{game}_tournament.yaml", games=2000, **{"sweep.players": [2]})
    assert list(sections_of(run))[:3] == ["tournament", "payoffs", "equilibrium"]
