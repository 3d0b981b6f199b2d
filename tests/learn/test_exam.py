"""The exam, and what a report may say after it."""

import re

import numpy as np
import pytest

import simlab
from simlab.learn import course, exam, training
from simlab.report.outline import outline
from simlab.report.ranking import by_sense, common_sense
from simlab.report.study import Study
from simlab.scenario import read_plan
from tests.learn.support import GALLERY, scenario, yardstick

pytestmark = pytest.mark.slow

TIC_TAC_TOE = {"game": "tic_tac_toe", "plugins": [str(GALLERY / "tic_tac_toe.py")], "games": 4000}


def experts(**given):
    return dict.fromkeys(("hero", "field"), {"name": "expert"} | given)


def answers(results):
    return {s.key: s.answer for s in outline(Study(results._plan, results.tables)).sections}


def test_an_under_trained_expert_fails_and_gives_no_verdict(tmp_path):
    results = simlab.sweep(TIC_TAC_TOE | experts(training=64) | {"balance": True}, out=tmp_path)
    exams = simlab.load(tmp_path).exams
    columns = "strategy", "challenger", "seat", "gain", "ci_low", "ci_high", "passed"
    assert tuple(exams.columns[:9]) == ("cell", "players", *columns)
    assert set(exams.challenger) == {"random", "centre_first", "win_or_block", "reply"}
    assert (exams.passed == (exams.ci_low <= 0.05)).all()
    worst = exams.loc[exams.gain.idxmax()]
    assert not worst.passed
    told = re.search(rf"failed.*{worst.challenger}.* ([\d.]+) points", results.findings[0])
    assert float(told[1]) == pytest.approx(100 * worst.gain, abs=0.06)
    assert all(word in results.findings[1] for word in ("base", "training", "features"))
    said = answers(results)
    assert all(said[key].startswith("No verdict") for key in ("seats", "balance", "skill"))
    assert results.seats.win_share.between(0.1, 0.9).all()


def test_a_gain_is_what_a_sweep_finds_in_that_seat():
    expert = {"name": "expert", "training": 2000}
    tables = {"lineup": [[expert, expert], [expert, "win_or_block"]]}
    results = simlab.sweep(TIC_TAC_TOE | {"sweep": tables, "rotate_seats": False, "games": 40_000})
    usual, challenged = results.seats.query("seat == 2").win_share
    row = results.exams.query("cell == 0 and seat == 2 and challenger == 'win_or_block'").iloc[0]
    assert row.gain == pytest.approx(challenged - usual, abs=row.ci_high - row.ci_low)
    assert row.rivals_gain == pytest.approx(-row.gain)


def test_intervals_cover_the_true_gain():
    match, generator = read_plan(TIC_TAC_TOE | experts()).matches[0], np.random.default_rng(1)
    luck = generator.random((1000, 2, 1024))
    marks = [exam.mark(match, "", 0, 1.0 * (each < 0.6), 1.0 * (each < 0.5)) for each in luck]
    covered = np.mean([mark.ci_low < 0.1 < mark.ci_high for mark in marks])
    assert covered == pytest.approx(0.95, abs=0.021)  # 3 standard errors


def test_one_that_passed_has_its_margin_and_a_range_for_the_seats():
    results = simlab.sweep(scenario("hands", games=40_000, **experts(training=200_000)))
    said, replies = answers(results), results.exams.query("challenger == 'reply'")
    assert results.exams.passed.all()
    assert "passed" in said["exam"]
    share, gains = results.seats.win_share[0], replies.gain.clip(0).tolist()
    ends = [float(each) / 100 for each in re.findall(r"([\d.]+)%", said["seats"])[:-1]]
    assert [ends[0], ends[-1]] == pytest.approx([share - gains[1], share + gains[0]], abs=0.001)
    assert said["seats"].startswith("No seat")


def test_failed_rules_have_no_say_but_the_others_do():
    heaps = [[1, 1, 0, 0], [1, 1, 1, 0], [1, 3, 5, 7]]
    study = yardstick("nim", sweep={"rules.heaps": heaps}, **experts(training=3000))
    results = simlab.sweep(study | {"rules": {"heaps": heaps[0]}})
    assert results.exams.groupby("cell").passed.all().tolist() == [True, True, False]
    said = answers(results)
    assert results.findings[0] == said["exam"]
    assert said["rules"].startswith("No verdict")  # the default rules are the base rules
    said = answers(simlab.sweep(study | {"sweep": {"rules.heaps": [*heaps[:2], [2, 4, 6, 7]]}}))
    assert "failed" in said["exam"] and "1, 1, 1, 0" in said["rules"].replace(":", ", ")


def test_the_most_sensible_play_is_that_of_the_winner_and_not_of_the_expert():
    players = [{"name": "expert", "training": 64}, "centre_first", "win_or_block"]
    tables = [[each, each] for each in players] + [players[1:]]
    results = simlab.sweep(TIC_TAC_TOE | {"sweep": {"lineup": tables}})
    study = Study(results._plan, results.tables)
    ranks = by_sense(study, study.cases[:3], common_sense)
    assert [case.cell.index for _, cases in ranks for case in cases] == [2, 1, 0]
    assert len(ranks) == 3


@pytest.mark.parametrize(
    ("study", "truth"),  # seat 1's win share, or its lead in chips
    [
        (TIC_TAC_TOE, 50),
        (yardstick("nim", rules={"heaps": [3, 4, 5, 0]}), 100),
        (yardstick("nim"), 0),
        (yardstick("goofspiel"), 50),
        (yardstick("leduc"), -0.171),
    ],
    ids=["tic_tac_toe", "nim_345", "nim_1357", "goofspiel", "leduc"],
)
def test_over_five_seeds_the_verdict_on_seats_is_right_or_withheld(study, truth):
    for seed, games in enumerate((500, 2000, 5000, 10_000, 40_000)):
        verdict = answers(simlab.sweep(study | experts(seed=seed, training=games)))["seats"]
        if verdict.startswith("No verdict"):
            continue
        text = re.search(r"seat (\d) (?:wins|scores) (.*?)(, where| more)", verdict)
        ends = [
            float(each)
            for each in re.findall(r"-?[\d.]+", re.sub(r"from (?=\S+ less)", "-", text[2]))
        ]
        ends, allowed = np.array(ends) * (1 if text[1] == "1" else -1), 5 * (truth >= 0)
        assert ends.min() - allowed <= truth <= ends.max() + allowed, verdict
        assert not (truth == 50 and "Seats matter" in verdict)


@pytest.fixture
def stages(monkeypatch):
    """Those of a default course whose units of work are tiny."""
    monkeypatch.setattr(training, "_GAMES", 1500)
    monkeypatch.setattr(course, "_USUAL_DEALS", 1024)
    found, start = {}, training.Training.__init__

    def noted(self, lesson, runner, stage):
        found[lesson.after] = lesson.name, stage
        start(self, lesson, runner, stage)

    monkeypatch.setattr(training.Training, "__init__", noted)
    return found


def test_a_course_stops_once_it_no_longer_improves(stages, monkeypatch):
    monkeypatch.setattr(training, "_GAMES", 20_000)  # so that the first stage learns all there is
    results = simlab.sweep(yardstick("nim", rules={"heaps": [2, 0, 0, 0]}, **experts()))
    assert results.exams.passed.all()
    assert [name for name, _ in stages.values()] == ["expert", "expert", "reply"]


def test_a_course_spars_with_a_winner_until_its_ceiling(stages):
    results = simlab.sweep(yardstick("nim", **experts()))
    assert not results.exams.passed.all()
    assert 20 <= sum(stage.units for _, stage in stages.values()) <= 23
    own = [stage for name, stage in stages.values() if name == "expert"]
    assert not own[0].sparring
    assert "perfect" in {each.label for each in own[-1].sparring}


def test_a_new_or_faulty_strategy_in_the_games_file_repeats_only_the_exam(tmp_path, stages):
    text = (GALLERY / "tic_tac_toe.py").read_text()
    study = TIC_TAC_TOE | experts(training=500) | {"plugins": [str(tmp_path / "game.py")]}
    (tmp_path / "game.py").write_text(text)
    before = simlab.sweep(study)
    stages.clear()
    for name, rating in ("last", "square"), ("faulty", "1 / view.board[square]"):
        text += f"\n\n@TicTacToe.square\ndef {name}(view, square):\n    return {rating}\n"
    (tmp_path / "game.py").write_text(text)
    after = simlab.sweep(study)
    assert set(after.exams.challenger) - set(before.exams.challenger) == {"last"}
    assert not stages
