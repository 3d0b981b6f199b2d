"""Where games and strategies go when they are defined, so that a scenario can name them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from simlab.kit.description import Description
    from simlab.kit.game import Game
    from simlab.kit.strategy import Strategy


@dataclass
class Definitions:
    games: list["type[Game]"] = field(default_factory=list)
    strategies: list["Strategy"] = field(default_factory=list)


built_in_games: dict[str, "Description"] = {}
# What the running program or notebook defines. A later definition hides one of the same name.
defined = Definitions()
_collected: ContextVar[Definitions] = ContextVar("collected", default=defined)


def current() -> Definitions:
    return _collected.get()


@contextmanager
def collecting() -> Iterator[Definitions]:
    """Gather what is defined meanwhile, rather than register it for the whole process."""
    found = Definitions()
    token = _collected.set(found)
    try:
        yield found
    finally:
        _collected.reset(token)
