import os
import platform
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pandas as pd
import pytest

import simlab
from simlab import InputError, SimlabWarning
from simlab.learn import course, training
from simlab.replay import narrate
from simlab.scenario import read_plan
from simlab.terminal.checking import check_code
from tests.learn.support import GAMES, hero_of, scenario, stored

pytestmark = pytest.mark.slow

BRIEFLY = {"name": "expert", "training": 3000}
DOORS = scenario("doors", BRIEFLY, players=2, field="random")


def refuse_to_train(monkeypatch):
    monkeypatch.setattr(course.TrainingTask, "run", lambda *_: pytest.fail("trained again"))


def test_an_expert_learns_what_it_can_see_and_nothing_else():
    hero = {"name": "expert", "training": "60k"}
    (row,) = hero_of(simlab.sweep(scenario("doors", hero, players=1, games=40_000))).itertuples()
    # A point for the door and one for the coin. The secret gives half, with an error of 0.0025.
    assert 2.45 < row.mean_score < 2.51
    assert row.strategy == "expert(training=60000)"


def test_self_play_mixes_and_a_reply_finds_a_habit():
    cells = {"field": ["rocky", {"name": "expert", "training": "100k"}]}
    hero = {"name": "reply", "training": "30k"}
    shares = hero_of(simlab.sweep(scenario("hands", hero, games=100_000, sweep=cells))).win_share
    assert shares[0] == pytest.approx(1 / 2 + 1 / 8, abs=0.01)  # always paper
    assert shares[1] == pytest.approx(1 / 2, abs=0.02)


def test_a_reply_is_trained_as_python_against_a_field_that_runs_so():
    hero = {"name": "reply", "training": 1500}
    results = simlab.sweep(scenario("hands", hero, field="only_rock", games=200))
    assert hero_of(results).win_share[0] > 0.95


def test_moves_are_the_same_as_python_and_with_mistakes():
    clumsy = DOORS | {"field": BRIEFLY | {"mistakes": 0.3}, "games": 200, "record": 200}
    in_lanes, in_python = (simlab.sweep(clumsy, compiled=way).games for way in (True, False))
    pd.testing.assert_frame_equal(in_lanes, in_python)


def test_weights_follow_the_seed_whatever_the_workers_and_interruptions(
    tmp_path, monkeypatch, cached_networks
):
    seeds = DOORS | {"sweep": {"hero.seed": [0, 2]}}
    simlab.sweep(seeds, out=tmp_path / "whole", workers=1, report=False)
    cached_networks.clear()
    monkeypatch.setattr(course, "SECONDS_IN_A_STINT", 0)
    run, tasks = course.TrainingTask.run, []

    def counted(task, runner):
        tasks.append(task)
        if len(tasks) == 30:
            raise KeyboardInterrupt
        return run(task, runner)

    monkeypatch.setattr(course.TrainingTask, "run", counted)
    with pytest.raises(KeyboardInterrupt):
        simlab.sweep(seeds, out=tmp_path / "cut", workers=2, report=False)
    results = simlab.sweep(seeds, out=tmp_path / "cut", workers=2, report=False)
    assert sum(task.progress is None for task in tasks) == 2  # neither started again
    first, second = stored(tmp_path / "whole").values()
    assert first["inner"] != second["inner"]
    assert stored(tmp_path / "cut") == stored(tmp_path / "whole")
    assert hero_of(results).hero_seed.tolist() == [0, 2]


def train_thinned(out):
    thinned = training.IN_SELF_PLAY._replace(minibatch=128)  # though its batches are small
    with mock.patch.object(training, "IN_SELF_PLAY", thinned):
        return simlab.sweep(DOORS, out=out, report=False)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it stands in for an older x86")
def test_a_processor_without_wide_vectors_trains_and_plays_the_same(tmp_path, cached_networks):
    here = train_thinned(tmp_path / "here")
    script = "import sys, tests.learn.test_training as t; t.train_thinned(sys.argv[1])"
    old = os.environ | {"SIMLAB_CPU": "x86-64", "SIMLAB_CACHE": str(tmp_path / "cache")}
    subprocess.run(
        [sys.executable, "-c", script, tmp_path / "old"],
        env=old,
        check=True,
        cwd=Path(__file__).parents[2],
    )
    assert stored(tmp_path / "old") == stored(tmp_path / "here")
    pd.testing.assert_frame_equal(simlab.load(tmp_path / "old").win_rates, here.win_rates)


def test_a_cluster_trains_the_same_players(tmp_path, cached_networks):
    from distributed import Client

    both = DOORS | {"hero": {"name": "reply", "training": 2000}, "field": BRIEFLY}
    here = simlab.sweep(both, out=tmp_path / "here", report=False)
    cached_networks.clear()
    with Client(processes=False, n_workers=1, dashboard_address=None) as client:
        there = simlab.sweep(both, out=tmp_path / "there", report=False, scheduler=client)
    assert len(stored(tmp_path / "there")) == 2
    assert stored(tmp_path / "there") == stored(tmp_path / "here")
    pd.testing.assert_frame_equal(there.win_rates, here.win_rates)


def test_stored_weights_serve_more_games_and_replays(tmp_path, monkeypatch, cached_networks):
    replying = DOORS | {"hero": {"name": "reply", "training": 2000}, "record": 10}
    results = simlab.sweep(replying, out=tmp_path, report=False)
    cached_networks.clear()
    refuse_to_train(monkeypatch)
    story = narrate(tmp_path, 0, 3)  # which holds the scores against the record
    assert "reply(training=2000)" in "\n".join(story)
    more = simlab.sweep(replying, out=tmp_path, games=8000, report=False)
    pd.testing.assert_frame_equal(more.games, results.games)


@pytest.mark.parametrize("harm", ["damaged", "stale"])
def test_a_bad_file_is_named_and_trained_again(tmp_path, cached_networks, harm):
    simlab.sweep(DOORS | {"sweep": {"hero.seed": [1, 2]}}, out=tmp_path, report=False)
    before, (path, other) = stored(tmp_path), sorted((tmp_path / "networks").iterdir())
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content if harm == "damaged" else other.read_bytes())
    cached_networks.clear()
    with pytest.warns(SimlabWarning, match=f"{path.name} is {harm}"):
        simlab.sweep(DOORS | {"sweep": {"hero.seed": [1, 2]}}, out=tmp_path, report=False)
    assert stored(tmp_path) == before


def test_progress_is_told_and_check_says_what_is_left_to_train():
    def to_train():
        return [line.strip() for line in check_code(read_plan(DOORS), print) if "games" in line]

    assert to_train() == [
        "expert (doors, 2 players): 3,000 games of self-play, from nothing, seed 1"
    ]
    news = []
    simlab.sweep(DOORS, progress=news.append)
    assert (news[0].stage, news[0].detail) == ("training", "expert for 2 players, 0%")
    assert to_train() == []


@pytest.mark.parametrize(
    ("seats", "message"),
    [
        ({"hero": "rocky", "field": "reply"}, "must be its `hero`"),
        ({"tournament": ["reply", "rocky"]}, "must be its `hero`"),
        ({"hero": "reply", "field": "rollout"}, "against a search"),
        ({"hero": {"name": "rollout", "base": "reply"}, "field": "rocky"}, "Use expert"),
        ({"hero": {"name": "expert", "training": 0}, "field": "rocky"}, "hero.training"),
        ({"hero": BRIEFLY | {"practice": 5}, "field": "rocky"}, "but not both"),
        ({"hero": {"name": "reply", "practice": 5}, "field": "rocky"}, "practice"),
        ({"hero": {"name": "expert", "trainig": 5}, "field": "rocky"}, "training"),
    ],
)
def test_a_learner_in_the_wrong_place_is_refused(seats, message):
    document = {key: value for key, value in scenario("hands").items() if key != "hero"}
    with pytest.raises(InputError, match=message):
        read_plan(document | seats)


def test_a_folder_keeps_an_unfinished_training_that_the_cache_has_dropped(
    tmp_path, monkeypatch, cached_networks
):
    monkeypatch.setattr(course, "SECONDS_IN_A_STINT", 0)
    tasks, run = [], course.TrainingTask.run

    def counted(task, runner):
        tasks.append(task)
        if len(tasks) == 4:
            raise KeyboardInterrupt
        return run(task, runner)

    monkeypatch.setattr(course.TrainingTask, "run", counted)
    with pytest.raises(KeyboardInterrupt):
        simlab.sweep(DOORS, out=tmp_path, report=False)
    cached_networks.clear()
    simlab.sweep(DOORS, out=tmp_path, report=False)
    assert sum(task.progress is None for task in tasks) == 1
    assert not list((tmp_path / ".simlab").rglob("*.npz"))


def test_a_sweep_says_that_it_runs_as_python_before_it_trains(tmp_path, monkeypatch):
    text = Path(GAMES).read_text().replace("self.roll(2) - 1\n", "len(str(self.roll(10))) - 1\n")
    (tmp_path / "games.py").write_text(text)

    def interrupted(task, runner):
        raise KeyboardInterrupt

    monkeypatch.setattr(course.TrainingTask, "run", interrupted)
    with pytest.warns(SimlabWarning, match="runs as Python"), pytest.raises(KeyboardInterrupt):
        simlab.sweep(DOORS | {"plugins": [str(tmp_path / "games.py")]})
