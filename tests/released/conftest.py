"""What release 0.1.0 offers, which every later one must keep.

Never edit or regenerate the files here: they stand for programs and results that users have kept.
The games that a seed gives and the wording of messages may change, so nothing here asserts them.
"""

import shutil
from pathlib import Path

import pytest


@pytest.fixture
def study(tmp_path, monkeypatch):
    """A user's folder, as that release's `simlab init` wrote it."""
    shutil.copytree(Path(__file__).parent / "scenarios", tmp_path / "scenarios")
    monkeypatch.chdir(tmp_path)
    return tmp_path
