"""The names that the manual shows, and results that releases have stored.

Never edit or regenerate the stored folders: they stand for results that users have kept.
"""

import shutil

import pytest

from simlab.terminal.examples import shipped_examples


@pytest.fixture
def study(tmp_path, monkeypatch):
    """A user's folder, as `simlab init` writes it."""
    shutil.copytree(shipped_examples(), tmp_path / "scenarios")
    monkeypatch.chdir(tmp_path)
    return tmp_path
