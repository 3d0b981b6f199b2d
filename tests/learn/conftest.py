import pytest

from simlab import disk_cache
from simlab.learn import players


@pytest.fixture(autouse=True)
def cached_networks(monkeypatch):
    """Each test trains for itself, though it shares the compiled code."""
    kept, read, write = {}, disk_cache.read, disk_cache.write

    def is_network(name):
        return name.endswith(".network")

    monkeypatch.setattr(disk_cache, "read", lambda n: kept.get(n) if is_network(n) else read(n))
    monkeypatch.setattr(
        disk_cache,
        "write",
        lambda n, data: kept.update({n: data}) if is_network(n) else write(n, data),
    )
    players._expert_at.cache_clear()
    return kept
