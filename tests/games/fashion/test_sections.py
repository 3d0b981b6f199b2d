"""Fashion's sections say what the tables say, however the scenario is spelt."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from simlab.analysis import comparisons
from simlab.games import fashion
from simlab.scenario import read_plan
from tests.engine.support import strategy_for
from tests.report.outlines import figures, percent, sections_of, tables
from tests.report.runs import MARKUP, Run, played

SCENARIOS = Path(__file__).parents[3] / "scenarios"
TIMED = {"play": "tactical", "pick": "outlook", "lock": "fixed"}
BASE = {"game": "fashion", "players": 3, "games": 6000, "hero": TIMED, "field": "robust"}
MONTHS = {"hero.lock.month": [1, 3, 4, 8, 12]}
CASUAL = BASE | {"hero": "casual", "field": "casual"}
SEARCHER = {"name": "rollout", "budget": 64}


def in_month(month):
    return TIMED | {"lock": {"name": "fixed", "month": month}}


def numbers(text):
    """The whole numbers of "1, 3 and 5 to 8"."""
    runs = re.findall(r"(\d+)(?: to (\d+))?", text)
    return {n for first, last in runs for n in range(int(first), int(last or first) + 1)}


def marked(figure, **where):
    frame = figure.chart.frame
    for column, value in where.items():
        frame = frame[frame[column] == value]
    return set(frame["month"][frame["best"]])


@pytest.fixture(scope="module")
def vogue():
    return played(SCENARIOS / "vogue.yaml", games=4000)


def test_the_shipped_scenario_has_the_whole_answer(vogue):
    sections = sections_of(vogue)
    assert list(sections) == ["timing", "replies", "observed", "leaders", "seats", "ties"]
    for figure in figures(sections["timing"]):
        assert len(figure.chart.frame) == 4 * 12
        assert set(figure.chart.levels["players"]) == {2, 3, 4, 5}
    casual, tactical, _ = figures(sections["replies"])
    assert "casual" in casual.title
    assert "tactical" in tactical.title
    assert len(casual.chart.frame) == len(tactical.chart.frame) == 12 * 12
    assert "descriptive" in sections["observed"].title
    assert "Win share by both months" in vogue.page


def test_the_advice_names_the_contenders_the_rivals_and_the_player_counts():
    run = played(BASE | {"sweep": {"players": [2, 5], **MONTHS}})
    (finding,) = sections_of(run)["timing"].findings
    assert finding.startswith("For tactical play against robust rivals:")
    assert "Only months 1, 3, 4, 8 and 12 were compared" in finding
    clauses = re.findall(r"with ([\d or]+) players, lock (.*?) \(win share (.*?)\)", finding)
    said = {n: (numbers(months), shares) for ns, months, shares in clauses for n in numbers(ns)}
    ranked = comparisons.best(run.tables["batches"], by=["players"])
    for players, rows in ranked.groupby("players"):
        assert said[players][0] == set(rows["hero_lock_month"][rows["contender"]])
        assert percent(rows["win_share"].max()) in said[players][1]
    assert ("cannot be told apart" in finding) == (ranked["contender"].sum() > 2)


@pytest.mark.parametrize(
    "spelling",
    [
        {"sweep": {"hero": [in_month(m) for m in (12, 8, 4, 3, 1)]}},
        {"sweep": {"hero.lock": [{"name": "fixed", "month": m} for m in (1, 3, 4, 8, 12)]}},
        {"sweep": [{"hero.lock.month": [1, 3, 4]}, {"hero.lock.month": [4, 8, 12]}]},
        {"sweep": {"games": [600, 6000], **MONTHS}},
    ],
    ids=["whole heroes", "whole locks", "overlapping grids", "games too"],
)
def test_the_answer_does_not_depend_on_the_spelling(spelling):
    plain = sections_of(played(BASE | {"sweep": MONTHS}))["timing"]
    assert sections_of(played(BASE | spelling))["timing"].findings == plain.findings


def test_a_line_up_gives_the_same_curve_as_a_hero():
    lineups = [[in_month(m), "robust", "robust"] for m in MONTHS["hero.lock.month"]]
    lineup = played({"game": "fashion", "games": 6000, "sweep": {"lineup": lineups}})
    hero = played(BASE | {"sweep": MONTHS})
    (figure,) = figures(sections_of(lineup)["timing"])
    assert figure.chart.frame["win_share"].tolist() == hero.heroes["win_share"].tolist()


@pytest.mark.parametrize(
    ("axis", "values"),
    [
        ("rules.months", [8, 12]),
        ("rules.deadline", ["before_last_month", "own_turn"]),
        ("seed", [1, 2]),
        ("rotate_seats", [True, False]),
        ("hero.play.spite", [0.5, 2]),
        ("hero.mistakes", [0, 0.5]),
        ("field.lock.lead", [0, 4]),
    ],
)
def test_other_axes_are_never_averaged(axis, values):
    run = played(BASE | {"games": 1500, "sweep": {axis: values, "hero.lock.month": [1, 4, 8]}})
    section = sections_of(run)["timing"]
    drawn = [share for figure in figures(section) for share in figure.chart.frame["win_share"]]
    assert drawn == run.heroes["win_share"].tolist()
    assert len({finding.split(":")[0] for finding in section.findings}) == 2


def test_many_settings_get_one_sentence_and_a_row_each():
    run = played(BASE | {"games": 900, "sweep": {"field.lock.lead": [0, 1, 2, 3, 4], **MONTHS}})
    section = sections_of(run)["timing"]
    (finding,) = section.findings
    assert "5 settings" in finding
    assert len(tables(section)[0]) == 5


def test_too_few_games_give_no_advice():
    both = {"hero.lock.month": [4, 5], "field.lock.month": [4, 5]}
    (curve,) = sections_of(played(BASE | {"games": 3, "sweep": MONTHS}))["timing"].findings
    (grid,) = sections_of(played(CASUAL | {"games": 3, "sweep": both}))["replies"].findings
    assert "no month can be told from the best" in curve
    assert "no reply can be told from the best" in grid


def test_the_rules_of_thumb_are_marked_replies_and_cover_every_month(vogue):
    section = sections_of(vogue)["replies"]
    for finding, figure in zip(section.findings, figures(section), strict=False):
        covered = []
        for months, reply in re.findall(r"against months? (.*?), lock (.*?)[;.]", finding):
            for theirs in numbers(months):
                named = {"one month before them": theirs - 1, "only when forced": 12}
                named["in the same month"] = theirs
                assert (named.get(reply) or min(numbers(reply))) in marked(figure, theirs=theirs)
                covered.append(theirs)
        assert sorted(covered) == list(range(1, 13))
        assert "one month before them" in finding


def test_the_heat_map_marks_the_paired_contenders():
    sweep = {"field.lock.month": [1, 6, 11], "hero.lock.month": [1, 5, 10, 11, 12]}
    run = played(CASUAL | {"rules": {"deadline": "own_turn"}, "sweep": sweep})
    sections = sections_of(run)
    (figure,) = figures(sections["replies"])
    ranked = comparisons.best(run.tables["batches"], by=["field_lock_month"])
    for theirs, rows in ranked[ranked["contender"]].groupby("field_lock_month"):
        assert marked(figure, theirs=theirs) == set(rows["hero_lock_month"])
    # Under this deadline, months 11 and 12 are the same thing.
    assert marked(figure, theirs=1) == {11, 12}
    assert "against month 1, lock only when forced" in sections["replies"].findings[0]
    assert len(figures(sections["timing"])) == 3


def test_sweeping_only_the_rivals_month_gives_the_worst_case():
    run = played(BASE | {"hero": "robust", "field": TIMED, "sweep": {"field.lock.month": [3, 9]}})
    sections = sections_of(run)
    (finding,) = sections["replies"].findings
    assert "timing" not in sections
    assert "robust against tactical play does worst when the rivals lock in month 3" in finding
    assert percent(run.heroes["win_share"].min()) in finding


def test_an_adaptive_policy_is_praised_only_if_it_beats_every_month():
    def finding(lock):
        heroes = [in_month(1), in_month(6), TIMED | {"lock": lock}]
        run = played(BASE | {"players": 2, "sweep": {"hero": heroes}})
        return sections_of(run)["timing"].findings[0]

    assert "Better still is to lock on a lead of 1" in finding({"name": "margin", "lead": 1})
    assert "No adaptive policy tried is shown to beat that" in finding("random")


def test_the_best_leads_are_the_paired_contenders():
    run = played(BASE | {"hero": "robust", "sweep": {"hero.lock.lead": [0, 1, 2, 6]}})
    sections = sections_of(run)
    ranked = comparisons.best(run.tables["batches"])
    leads = re.search(
        r"with 3 players, lock on a lead of (.*?), or else", sections["leads"].findings[0]
    )
    assert numbers(leads[1]) == set(ranked["hero_lock_lead"][ranked["contender"]])
    assert not numbers(leads[1]) & {0, 6}
    assert "timing" not in sections


def test_a_lead_is_advised_only_with_a_last_month_that_suits_it():
    sweep = {"hero.lock.lead": [1, 1.5, 2, 3], "hero.lock.by": [4, 8]}
    run = played(BASE | {"players": 2, "hero": "robust", "games": 20_000, "sweep": sweep})
    best = comparisons.best(run.tables["batches"]).query("contender")
    finding = sections_of(run)["leads"].findings[0]
    leads, by = re.search(r"a lead of (.*?), or else in month (\d+)", finding).groups()
    assert set(best["hero_lock_by"]) == {4, 8}
    suited = best["hero_lock_lead"][best["hero_lock_by"] == int(by)]
    assert set(map(float, re.findall(r"[\d.]+", leads))) == set(suited)


def test_the_scenario_on_leads_opens_with_them():
    sections = sections_of(played(SCENARIOS / "vogue_lead.yaml", games=600))
    assert next(iter(sections)) == "leads"
    assert not sections["timing"].findings


def test_choosing_a_month_is_set_against_being_made_to():
    run = played(BASE | {"sweep": {"hero": [in_month(1), in_month(6), "robust"]}})
    (finding,) = sections_of(run)["observed"].findings
    chose = run.tables["locks"].query("cell == 2 and role == 'hero' and month == 6")
    assert f"chose to lock in month 6 won {percent(chose['win_share'].item(), 0)}" in finding
    assert f"made to lock then won {percent(run.heroes['win_share'].iloc[1], 0)}" in finding


def test_a_month_chosen_at_random_does_not_mislead():
    heroes = [*map(in_month, range(1, 13)), TIMED | {"lock": "random"}]
    assert not sections_of(played(BASE | {"sweep": {"hero": heroes}}))["observed"].findings


def test_seats_matter_when_all_lock_together_and_not_among_random_players(vogue):
    (finding,) = sections_of(vogue)["seats"].findings
    seats = vogue.tables["seats"].groupby("cell")["win_share"]
    alike = [c.index for c in vogue.plan.cells if len({p.identity for p in c.entrants}) == 1]
    widest = (seats.max() - seats.min())[alike].idxmax()
    assert percent(seats.max()[widest]) in finding
    assert "all tactical, locking in month" in finding
    assert "No advantage is shown for “all random”" in finding


@pytest.mark.parametrize(
    "scenario",
    [
        BASE,
        BASE | {"sweep": {"players": [2, 3]}},
        BASE | {"sweep": {"hero": [in_month(3), "casual"]}},  # card play differs too
        BASE | {"sweep": [{"players": [2], "hero.lock.month": [1]}, {"hero.lock.month": [2]}]},
        {"game": "fashion", "players": 2, "tournament": [in_month(1), in_month(5)]},
    ],
    ids=["one cell", "players", "two styles", "two tables", "tournament"],
)
def test_without_an_experiment_there_is_no_advice(scenario):
    shown = sections_of(played(scenario, games=300)).keys()
    assert not shown & {"timing", "replies", "leads", "searchers", "survival"}
    assert shown & {"shares", "tournament"}


def test_cells_outside_the_experiment_keep_the_general_chart():
    extra = {"hero": ["casual"], "field": ["random"]}
    assert "shares" not in sections_of(played(BASE | {"sweep": MONTHS}, games=300))
    assert "shares" in sections_of(played(BASE | {"sweep": [MONTHS, extra]}, games=300))


def test_an_interrupted_run_speaks_only_of_what_was_played():
    whole = played(BASE | {"sweep": MONTHS})
    (finding,) = sections_of(Run(whole.plan, whole.outcomes[:2]))["timing"].findings
    assert "lock in month 3" in finding
    assert "Only months 1 and 3 were compared" in finding
    assert "timing" not in sections_of(Run(whole.plan, whole.outcomes[:1]))


@pytest.mark.parametrize(
    ("sweep", "key", "warning"),
    [
        (
            [{"hero.lock.month": list(range(1, 13))}, {"players": [4], "hero.lock.month": [9, 10]}],
            "timing",
            "With 4 players, only months 9 and 10 were compared.",
        ),
        (
            {"seed": [1, 2, 3, 4], "hero.lock.month": [9, 10]},
            "timing",
            "Only months 9 and 10 were compared.",
        ),
        (
            {"hero.lock.month": [1, 8, 12], "field.lock.month": [6, 9]},
            "replies",
            "Only months 1, 8 and 12 were compared as replies.",
        ),
        ({"field.lock.month": [2, 4]}, "replies", "Only months 2 and 4 were compared."),
        (
            {"hero": ["robust"], "field": ["robust"], "hero.lock.lead": [6, 8, 10]},
            "leads",
            "the smallest lead tried won most, so a smaller one may do better",
        ),
        (
            {"hero.lock.month": [1, 8, 12], "field.lock.month": [6, 9]},
            "seats",
            "This covers 2 of the 6 cells",
        ),
    ],
)
def test_a_finding_says_what_it_did_not_look_at(sweep, key, warning):
    assert warning in sections_of(played(CASUAL | {"sweep": sweep}))[key].findings[0]


def test_a_line_up_says_which_month_merged_with_a_rival():
    def findings(**label):
        rival = {"name": "casual", "lock": {"month": 6}}
        lineup = [{"name": "casual", **label}, rival, "robust"]
        sweep = {"lineup.1.lock.month": [3, 6, 9]}
        run = played({"game": "fashion", "games": 600, "lineup": lineup, "sweep": sweep})
        return " ".join(sections_of(run)["timing"].findings)

    assert "leaves out cell 1." in findings()
    assert "Only months 3, 6 and 9 were compared" in findings(label="me")
    assert "leaves out" not in findings(label="me")


def test_a_short_game_has_no_sixth_month():
    run = played(CASUAL | {"rules": {"months": 4}, "sweep": {"hero.lock.month": [1, 2, 3, 4]}})
    assert "rivals who lock only when forced" in sections_of(run)["timing"].findings[0]
    assert run.tables["locks"].query("role == 'field' and month == 4")["lock_rate"].eq(1).all()


def test_a_users_lock_is_not_taken_for_the_built_in_of_its_name():
    def fixed(view, month=6):
        return view.month >= 13 - month

    hero = {"name": "casual", "lock": strategy_for(fashion.lock, fixed)}
    run = played(CASUAL | {"hero": hero, "sweep": {"hero.lock.month": [2, 8]}})
    assert not sections_of(run).keys() & {"timing", "replies"}


def test_a_game_with_no_leader_at_half_time_still_has_findings():
    run = played(CASUAL | {"players": 2, "rules": {"points": [1, 1], "months": 2}}, games=20)
    assert run.tables["leaders"]["sole_leaders"][0] == 0
    assert run.findings


def test_leads_that_all_tie_have_no_winner():
    leads = {"hero": ["robust"], "hero.lock.lead": [1, 2, 4]}
    run = played(BASE | {"rules": {"points": [0, 0]}, "sweep": leads}, games=30)
    assert "won most" not in sections_of(run)["leads"].findings[0]


def test_mistakes_in_one_part_are_named():
    run = played(CASUAL | {"sweep": {"hero.lock.mistakes": [0.5], **MONTHS}}, games=300)
    assert "casual (lock mistakes 0.5) play" in sections_of(run)["timing"].findings[0]


def test_labels_stay_as_typed():
    rivals = {"name": "robust", "label": MARKUP}
    run = played(BASE | {"games": 300, "field": rivals, "sweep": MONTHS})
    assert f"against {MARKUP} rivals" in sections_of(run)["timing"].findings[0]
    assert MARKUP not in run.page


def test_a_searcher_is_described_from_its_recorded_games():
    run = played(BASE | {"players": 2, "games": 22, "record": 22, "hero": SEARCHER})
    (finding,) = sections_of(run)["searchers"].findings
    games = run.tables["games"].query("role == 'hero'")
    leads = games.query("lock_month < 12")["lock_lead"]
    month, lead = (np.sort(x)[(len(x) - 1) // 2] for x in (games["lock_month"], leads))
    assert f"median lock month is {month} with 2 players" in finding
    assert f"median lead in points is {lead:.0f},".replace("-", "−") in finding
    assert f"{percent((leads > 0).mean(), 0)} of the {len(leads)} locks" in finding


def test_a_searcher_has_no_fixed_month_whatever_its_base():
    heroes = [SEARCHER | {"base": in_month(month)} for month in (2, 5)]
    sections = sections_of(played(BASE | {"players": 2, "games": 2, "sweep": {"hero": heroes}}))
    assert "timing" not in sections
    assert "add “record”" in sections["searchers"].body[-1]


@pytest.mark.parametrize(
    ("order", "verdict"), [((0, 1), "the advice survives"), ((1, 0), "that advice fails")]
)
def test_whether_the_advice_survives(order, verdict):
    """Searchers are too slow to settle it here, so they are credited with the plain games."""
    months = {"hero.lock.month": [3, 12]}
    plain = played(BASE | {"sweep": months})
    plan = read_plan(BASE | {"sweep": {"field": ["robust", SEARCHER], **months}})
    outcomes = [
        type(outcome)(cell, cell.fixtures[0], outcome.deals, outcome.counts)
        for cell, outcome in zip(
            plan.cells, [plain.outcomes[i] for i in (0, 1, *order)], strict=True
        )
    ]
    (finding,) = sections_of(Run(plan, outcomes))["survival"].findings
    assert "month 3 wins most for tactical play against robust rivals" in finding
    assert verdict in finding


@pytest.mark.parametrize("name", ["rollout", "vogue_rollout"])
def test_the_search_studies_seat_a_searcher_and_record_its_leads(name):
    cells = read_plan(SCENARIOS / f"{name}.yaml").cells
    searching = [cell for cell in cells if any(player.budget for player in cell.entrants)]
    assert len(searching) > 2
    assert all(cell.record for cell in searching)


def test_findings_need_no_matplotlib():
    scenario = CASUAL | {"games": 30, "sweep": MONTHS}
    code = (
        "import sys; from tests.report.runs import played;"
        f"assert 'casual play' in played({scenario}).findings[0];"
        "assert 'matplotlib' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=SCENARIOS.parent)


def test_tables_are_drawn_in_the_order_of_the_scenario():
    heroes = [TIMED | {"lock": {"name": "margin", "lead": lead}} for lead in (3, 10, 4)]
    run = played(BASE | {"sweep": {"hero": heroes}}, games=300)
    (figure,) = figures(sections_of(run)["leaders"])
    names = figure.chart.frame["Table"].unique()
    assert [re.search(r"lead=(\d+)", name)[1] for name in names] == ["3", "10", "4"]
