"""Slow links, TLS and clusters that grow, all on the loopback interface."""

import contextlib
import socket
import threading
import time

import dask
import pytest
import trustme
from distributed import Client, LocalCluster, Security

import simlab
from simlab.run import cluster as cluster_module
from tests.run.support import DUEL, same_tables

pytestmark = pytest.mark.slow

LOOPBACK = {
    "host": "127.0.0.1",
    "processes": False,
    "threads_per_worker": 1,
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False},
}


@contextlib.contextmanager
def slow_link(port, bytes_per_second):
    """The address of a relay to this port."""

    def pass_on(source, sink):
        with contextlib.suppress(OSError), source:
            while content := source.recv(4096):
                time.sleep(len(content) / bytes_per_second)
                sink.sendall(content)
            sink.shutdown(socket.SHUT_RDWR)

    def relay():
        with contextlib.suppress(OSError):
            while True:
                near, far = server.accept()[0], socket.create_connection(("127.0.0.1", port))
                for ends in (near, far), (far, near):
                    threading.Thread(target=pass_on, args=ends, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=relay, daemon=True).start()
        yield f"tcp://127.0.0.1:{server.getsockname()[1]}"


def test_a_download_may_take_seconds_and_the_wait_is_mentioned(monkeypatch):
    monkeypatch.setattr(cluster_module, "_SECONDS_WITHOUT_RESULTS", 0.8)
    scenario = DUEL | {"games": 15_000, "record": 15_000, "sweep": {"players": [2]}}
    truth = simlab.sweep(scenario)  # 30,000 rows, of 10 bytes or more
    with (
        LocalCluster(n_workers=1, protocol="tcp", **LOOPBACK) as cluster,
        slow_link(cluster.scheduler.port, 150_000) as address,
        pytest.warns(simlab.SimlabWarning, match="No games have come .* being downloaded"),
    ):
        same_tables(simlab.sweep(scenario, scheduler=address), truth)


def test_a_long_run_makes_an_adaptive_cluster_ask_for_more_workers():
    class Seen(Exception):
        pass

    simlab.sweep(DUEL)
    with (
        LocalCluster(n_workers=3, protocol="tcp", **LOOPBACK) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        looks = []

        def look(progress):
            if progress.done:
                looks.append(client.sync(client.scheduler.adaptive_target))
            if looks and (looks[-1] >= 4 or len(looks) == 300):
                raise Seen

        with pytest.raises(Seen):
            simlab.sweep(DUEL, games=1e11, scheduler=client, progress=look)
    assert looks[-1] >= 4


@pytest.fixture(scope="module")
def certified(tmp_path_factory):
    """A scheduler that uses TLS, and a folder with its files and a stranger's."""
    folder = tmp_path_factory.mktemp("tls")
    for name in ("own", "other"):
        authority = trustme.CA()
        authority.cert_pem.write_to_path(folder / f"{name}-ca")
        authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(
            folder / name
        )
    (folder / "junk").write_text("no certificate")
    own = {f"tls_{side}_cert": str(folder / "own") for side in ("scheduler", "worker", "client")}
    security = Security(tls_ca_file=str(folder / "own-ca"), require_encryption=True, **own)
    with LocalCluster(n_workers=1, protocol="tls", security=security, **LOOPBACK) as cluster:
        yield cluster.scheduler_address, folder


def settings(folder, authority, certificate):
    files = {"ca-file": authority, "client.cert": certificate}
    return dask.config.set(
        {f"distributed.comm.tls.{key}": str(folder / name) for key, name in files.items() if name}
    )


@pytest.mark.parametrize(
    ("authority", "certificate", "cause"),
    [
        (None, None, "needs a TLS certificate"),
        ("own-ca", None, "needs a TLS certificate"),
        ("own-ca", "absent", "a TLS file cannot be read: No such file"),
        ("own-ca", "junk", "TLS to .* failed"),
        ("other-ca", "own", "TLS to .* failed: .*certificate verify failed"),
        ("own-ca", "other", "TLS to .* failed|not accept this TLS certificate"),
    ],
)
def test_a_wrong_certificate_is_named_as_the_cause(certified, authority, certificate, cause):
    address, folder = certified
    with settings(folder, authority, certificate), pytest.raises(simlab.SimlabError, match=cause):
        simlab.sweep(DUEL, scheduler=address)


def test_tls_needs_its_own_address_and_then_gives_the_tables_of_threads(certified):
    address, folder = certified
    with settings(folder, "own-ca", "own"):
        with pytest.raises(simlab.SimlabError, match="starts with tls://"):
            simlab.sweep(DUEL, scheduler=address.replace("tls:", "tcp:"))
        same_tables(simlab.sweep(DUEL, scheduler=address), simlab.sweep(DUEL))
