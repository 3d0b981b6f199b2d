import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

import simlab.games  # noqa: F401 (registers the built-in games)

# Compiled code is keyed by its sources, so one cache can serve every run of the tests.
os.environ.setdefault("SIMLAB_CACHE", str(Path(__file__).parents[1] / ".pytest_cache" / "simlab"))

# Commands under test would inherit an ignored Ctrl-C, which is usual in a background job.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_bug_hides_behind_python(request, monkeypatch):
    """For users, a bug in the compiler only costs speed. In a test it must show."""
    if "a_bug_in_the_compiler" not in request.node.name:
        monkeypatch.setattr("simlab.engine.code_store._BUGS", ())
