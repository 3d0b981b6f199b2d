"""Against a real cluster of processes on the loopback interface."""

import os
import signal
import socket
import sys
import threading

import pytest
from distributed import Client, LocalCluster

import simlab
from simlab.games import miss_magix
from simlab.run import cluster as cluster_module
from simlab.run.cluster import Cluster
from tests.run.edits import IN_A_FILE, edit, mean, project
from tests.run.own_games import VARIANTS, in_a_notebook, with_own_games
from tests.run.support import DUEL, games_played, same_tables, store, wait_for, with_plugin

LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False},
}


@pytest.fixture(scope="module")
def client():
    simlab.sweep(DUEL)  # the workers then find the game compiled
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **LOOPBACK) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.mark.parametrize("extra", [{"record": 100}, {"games": 1e6, "precision": 0.01}])
@pytest.mark.slow
def test_an_address_and_a_client_give_the_tables_of_threads(client, tmp_path, extra):
    truth = simlab.sweep(DUEL | extra)
    same_tables(simlab.sweep(DUEL | extra, scheduler=client), truth)
    stored, _ = games_played(DUEL | extra, tmp_path, scheduler=client.scheduler.address)
    same_tables(stored, truth)
    assert games_played(DUEL | extra, tmp_path)[1] == 0
    assert client.status == "running"


@pytest.mark.slow
def test_plugins_and_their_helpers_need_no_shared_disk(client, tmp_path, monkeypatch):
    scenario = with_plugin(tmp_path / "code", liked=2)
    (tmp_path / "code" / "taste.py").write_text("def liked():\n    return 2\n")
    source = (tmp_path / "code" / "mine.py").read_text()
    source = source.replace("from taste import LIKED", "import taste")
    (tmp_path / "code" / "mine.py").write_text(source.replace("LIKED", "taste.liked()"))
    plan = simlab.scenario.read_plan(scenario)
    (tmp_path / "code").rename(tmp_path / "gone")
    same_tables(simlab.api.sweep_plan(plan, scheduler=client), simlab.api.sweep_plan(plan))


@pytest.mark.slow
def test_so_does_a_module_that_only_this_process_can_import(client, tmp_path, monkeypatch):
    (tmp_path / "local_helpers.py").write_text("def worth(cards):\n    return -cards\n")
    monkeypatch.syspath_prepend(tmp_path)
    from local_helpers import worth

    @miss_magix.strategy(compiled=False)
    def modest(view, colour):
        return worth(view.display[colour])

    scenario = DUEL | {"hero": "modest", "games": 60}
    same_tables(simlab.sweep(scenario, scheduler=client), simlab.sweep(scenario))


@pytest.mark.slow
def test_a_faulty_strategy_gives_the_message_of_threads(client):
    @miss_magix.strategy(compiled=False)
    def broken(view, colour):
        return 1 / 0

    messages = []
    for scheduler in (None, client):
        with pytest.raises(simlab.StrategyError) as caught:
            simlab.sweep(DUEL | {"hero": "broken"}, scheduler=scheduler)
        messages.append(str(caught.value))
    assert messages[0] == messages[1]


@pytest.mark.slow
def test_a_strategy_that_cannot_travel_is_named(client):
    lock = threading.Lock()

    @miss_magix.strategy(compiled=False)
    def rooted(view, colour):
        return lock.locked()

    with pytest.raises(simlab.StrategyError, match=r"rooted .* cannot be sent"):
        simlab.sweep(DUEL | {"hero": "rooted"}, scheduler=client)


@pytest.mark.parametrize("joins_later", [False, True])
@pytest.mark.slow
def test_another_version_on_a_worker_is_an_error(client, monkeypatch, joins_later):
    def pose_as(version):
        import simlab._version

        simlab._version.__version__ = version

    if joins_later:
        monkeypatch.setattr(Cluster, "_check_workers", lambda self: None)
    client.run(pose_as, "0.0.1")
    try:
        with pytest.raises(simlab.SimlabError, match=r"worker .* has simlab 0\.0\.1"):
            simlab.sweep(DUEL, scheduler=client)
    finally:
        client.run(pose_as, simlab.__version__)


@pytest.mark.slow
def test_a_killed_worker_costs_only_time_and_tasks_stay_bounded(client, monkeypatch):
    monkeypatch.setattr(Cluster, "task_seconds", 1e-9)  # so each is the smallest possible
    monkeypatch.setattr(cluster_module, "_MOST_WAITING", 6)
    victim, real, in_flight = min(client.run(os.getpid).values()), Cluster.submit, []

    def submit(self, number, chunks):
        real(self, number, chunks)
        in_flight.append(len(self._tasks))
        if number == 10:
            os.kill(victim, signal.SIGKILL)

    monkeypatch.setattr(Cluster, "submit", submit)
    scenario = DUEL
    same_tables(simlab.sweep(scenario, scheduler=client), simlab.sweep(scenario))
    assert len(in_flight) > 20
    assert max(in_flight) == 10
    wait_for(lambda: not client.cluster.scheduler.tasks)


@pytest.mark.slow
def test_a_scheduler_without_workers_is_mentioned_and_its_loss_is_an_error(monkeypatch):
    monkeypatch.setattr(cluster_module, "_SECONDS_WITHOUT_WORKERS", 0)
    with LocalCluster(n_workers=0, **LOOPBACK) as empty:

        def close(progress):
            if empty.scheduler.tasks:
                empty.close()

        with (
            pytest.warns(simlab.SimlabWarning, match="no workers"),
            pytest.raises(simlab.SimlabError, match="lost the connection"),
        ):
            simlab.sweep(DUEL, scheduler=empty.scheduler_address, progress=close)


def test_an_unreachable_scheduler_is_an_error_that_touches_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_module, "_SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(simlab.SimlabError, match=f"no Dask scheduler answered at {address}"):
            simlab.sweep(DUEL, scheduler=address, out=tmp_path / "out")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("scheduler", ["", 8786, "pigeon://127.0.0.1:1", "127.0.0.1:port"])
def test_what_is_no_address_is_refused(scheduler):
    with pytest.raises(simlab.InputError, match="address"):
        simlab.sweep(DUEL, scheduler=scheduler)


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(simlab.InputError, match=r"pip install .*\[cluster\]"):
        simlab.sweep(DUEL, scheduler=object())


@pytest.mark.slow
def test_a_users_game_needs_no_file_on_the_workers_and_an_edit_reaches_them(client, tmp_path):
    found = []
    for faces in (6, 8):
        scenario = with_own_games(tmp_path, faces) | {"record": 9, "sweep": {"game": VARIANTS}}
        plan = simlab.scenario.read_plan(scenario)
        (tmp_path / "own.py").unlink()
        found.append(simlab.api.sweep_plan(plan, scheduler=client))
        same_tables(found[-1], simlab.api.sweep_plan(plan))
    assert found[0].measures["mean"][0] > found[1].measures["mean"][0]
    assert not python_on_workers(client)


def python_on_workers(client):
    """Why any of them has played as Python."""

    def obstacles():
        import gc

        runners = [each for each in gc.get_objects() if type(each).__name__ == "Runner"]
        return [text for each in runners for text in getattr(each, "obstacles", {}).values()]

    return [text for texts in client.run(obstacles).values() for text in texts]


@pytest.mark.slow
def test_so_does_a_game_of_a_notebook(client, monkeypatch):
    for faces in (6, 8):
        scenario = in_a_notebook(monkeypatch, faces)
        same_tables(simlab.sweep(scenario, scheduler=client), simlab.sweep(scenario))
    assert not python_on_workers(client)


@pytest.mark.filterwarnings("ignore::simlab.SimlabWarning")
@pytest.mark.slow
def test_workers_follow_an_edit_to_the_data(client, tmp_path):
    scenario = project(tmp_path, *IN_A_FILE["worked out"])
    before = mean(store(scenario, tmp_path / "out", scheduler=client))
    edit(tmp_path / "prizes.csv", "1", "5")
    assert mean(store(scenario, tmp_path / "out", scheduler=client)) == pytest.approx(before + 4)
