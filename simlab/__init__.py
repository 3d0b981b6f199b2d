"""Monte Carlo strategy analysis for games. Start with `simlab.sweep` and `simlab.load`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from simlab._version import __version__
from simlab.errors import GameError, InputError, ResultsError, SimlabError, StrategyError
from simlab.notices import SimlabWarning

if TYPE_CHECKING:
    from simlab.advice import advise
    from simlab.api import load, sweep
    from simlab.environment import env as env  # not in __all__, as it needs an extra
    from simlab.explaining.explanation import explain
    from simlab.results import Results
    from simlab.tuning import tune

__all__ = [
    "GameError",
    "InputError",
    "Results",
    "ResultsError",
    "SimlabError",
    "SimlabWarning",
    "StrategyError",
    "__version__",
    "advise",
    "explain",
    "load",
    "sweep",
    "tune",
]

# Imported on first use, so that `simlab --help` does not wait for pandas.
_HOMES = {
    "sweep": "api",
    "load": "api",
    "Results": "results",
    "advise": "advice",
    "explain": "explaining.explanation",
    "tune": "tuning",
    "env": "environment",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'simlab' has no attribute {name!r}")
    return getattr(import_module(f"simlab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
