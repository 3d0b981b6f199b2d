"""Shows a run's progress on standard error: a bar in a terminal, plain lines elsewhere."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from simlab import disk_cache
from simlab.terminal.output import printable, remark

if TYPE_CHECKING:
    from simlab.run.progress import Listener, Progress
_SECONDS_BETWEEN_LINES = 10
_STAGES = {"saving": "Saving the tables", "reporting": "Drawing the report"}


@contextmanager
def showing_progress() -> Iterator["Listener"]:
    if sys.stderr and sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
        with _bar() as listener:
            yield listener
    else:
        yield _Lines()


def _activity(progress: "Progress") -> str:
    if progress.stage == "compiling":
        return f"Compiling {progress.detail} ({_how_often()})"
    if progress.stage == "playing":
        return progress.detail or "Playing"
    if progress.stage == "solving":
        return f"Solving: {progress.detail}"
    if progress.stage == "training":
        return f"Training {progress.detail}"
    return _STAGES[progress.stage]


def _how_often() -> str:
    if disk_cache.is_writable():
        return "once; it is kept for later runs"
    return f"in every run, as {disk_cache.folder()} is not writable; SIMLAB_CACHE moves it"


def _games(progress: "Progress") -> str:
    return f"{progress.done:,} of {progress.total:,} games"


class _Lines:
    """A line for each stage and each thing compiled, and then one now and again."""

    def __init__(self) -> None:
        self._when: dict[str, float] = {}
        self._last = ""

    def __call__(self, progress: "Progress") -> None:
        line, playing, now = _activity(progress), progress.stage == "playing", time.monotonic()
        topic = line if progress.stage == "compiling" else progress.stage
        due = topic not in self._when or now - self._when[topic] >= _SECONDS_BETWEEN_LINES
        if playing:
            reused = f", {progress.reused:,} from an earlier run" if progress.reused else ""
            line += f": {_games(progress)}{reused}"
        if (due or (playing and progress.done == progress.total)) and line != self._last:
            self._when[topic], self._last = now, line
            remark(line)


@contextmanager
def _bar() -> Iterator["Listener"]:
    from rich import progress as rich
    from rich.console import Console

    bar = rich.Progress(
        rich.SpinnerColumn(),
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(bar_width=24),
        rich.TextColumn("{task.fields[games]}", markup=False),
        rich.TimeRemainingColumn(compact=True),
        console=Console(stderr=True, markup=False, emoji=False, highlight=False),
        transient=True,
        redirect_stdout=False,
    )
    waiting = bar.add_task("Starting", total=None, games="")
    playing = None

    def listen(progress: "Progress") -> None:
        nonlocal playing
        activity, counts = printable(_activity(progress), sys.stderr), progress.stage == "playing"
        bar.update(waiting, description=activity, visible=not counts)
        if counts:
            if playing is None:
                playing = bar.add_task(activity, completed=progress.done, games="")
            bar.update(playing, completed=progress.done, total=progress.total)
            bar.update(playing, description=activity, games=_games(progress))

    with bar:
        yield listen
