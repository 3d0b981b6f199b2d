"""Things that a user should know, though nothing has failed."""

import sys
import warnings
from types import FrameType


class SimlabWarning(UserWarning):
    """Results are partial, a file was damaged, or `games` ran out before `precision` was met."""


def notify(message: str) -> None:
    """Warn, pointing at the line that called simlab."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith(("simlab.", "contextlib")):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, SimlabWarning, stacklevel=level)
