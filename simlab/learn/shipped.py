"""The experts that come with the built-in games. `make experts` trains them again."""

import sys
from functools import cache
from pathlib import Path

from simlab.errors import SimlabError
from simlab.inputs.models import RuleOptions
from simlab.kit.description import Description
from simlab.learn.network import Network, from_bytes


def is_shipped(game: Description, rules: RuleOptions) -> bool:
    """Whether there is an expert for these rules that needs no training."""
    return game.is_built_in and rules.model_dump() == game.rules().model_dump()


def path_of(game: Description, players: int) -> Path:
    rules = sys.modules[game.code.__module__].__file__ or ""
    return Path(rules).with_name(f"expert_{players}.npz")


def key_of(game: Description, players: int) -> str:
    """The file's key. It omits the engine's version, as only rules and features matter."""
    return f"{game.name} {players} {game.rules().model_dump_json()}"


@cache
def network_of(game: Description, players: int) -> Network:
    path = path_of(game, players)
    try:
        return from_bytes(path.read_bytes(), key_of(game, players))
    except (OSError, ValueError) as error:
        problem = "cannot be read" if isinstance(error, OSError) else error
        raise SimlabError(f"{path} {problem}. Install simlab again.") from None
