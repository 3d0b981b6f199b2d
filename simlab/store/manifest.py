"""The manifest: what was run, with which code, and the checksum of each file that it left."""

import contextlib
import hashlib
import json
import os
import platform
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NotRequired, TypedDict

from simlab._version import __version__
from simlab.compiler.reading.origins import engine_version
from simlab.errors import ResultsError
from simlab.plan import Outcome, Plan

FORMAT = 3
_LIBRARIES = ("numpy", "numba", "llvmlite", "pandas", "pyarrow", "scipy")


class Manifest(TypedDict):
    """docs/storage.md explains the keys."""

    format: int
    simlab: str
    created: str
    name: str
    game: str
    seed: int
    scenario: dict[str, object]
    source: str | None
    source_from_here: NotRequired[str | None]  # earlier formats lack it
    plugins: list[str]
    plugins_from_here: list[str]
    versions: dict[str, str]
    engine: str
    strategies: dict[str, str]
    tables: dict[str, str]
    # These are added as the run goes on.
    games: NotRequired[int]
    opened: NotRequired[list[list[str]]]
    plan: NotRequired[str]


class NewerFormat(ResultsError):
    """The folder is not damaged, but this version must neither read it nor write to it."""


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def describe(plan: Plan, folder: Path | None = None) -> Manifest:
    """All that is known before any game is played."""
    return {
        "format": FORMAT,
        "simlab": __version__,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "name": plan.name,
        "game": plan.game.name,
        "seed": plan.seed,
        "scenario": plan.document,
        "source": str(plan.source) if plan.source else None,
        "source_from_here": _relative(plan.source.expanduser(), folder) if plan.source else None,
        "plugins": [str(path.resolve()) for path in plan.plugins],
        "plugins_from_here": [_relative(path, folder) for path in plan.plugins],
        "versions": dict(_versions()),
        "engine": engine_version(),
        "strategies": _strategies(plan),
        "tables": {},
    }


def games_in(outcomes: list[Outcome]) -> int:
    return sum([outcome.deals * outcome.fixture.match.rotations for outcome in outcomes])


def _relative(path: Path, folder: Path | None) -> str:
    with contextlib.suppress(ValueError):  # on another drive
        if folder:
            return os.path.relpath(path.resolve(), folder.resolve())
    return str(path.resolve())


@cache
def _versions() -> dict[str, str]:
    own = {"simlab": __version__, "python": platform.python_version()}
    return own | {name: metadata.version(name) for name in _LIBRARIES}


def _strategies(plan: Plan) -> dict[str, str]:
    players = {id(player): (cell.game, player) for cell in plan.cells for player in cell.entrants}
    hashes = {
        f"{decision}.{part.name}" if len(game.decisions) > 1 else part.name: part.version
        for game, player in players.values()
        for decision, part in zip(game.decisions, player.parts, strict=True)
    }
    return dict(sorted(hashes.items()))


def encode(manifest: Manifest) -> bytes:
    sealed = {**manifest, "checksum": checksum(json.dumps(manifest).encode())}
    return json.dumps(sealed, indent=2).encode() + b"\n"


def decode(content: bytes, path: Path) -> Manifest:
    try:
        manifest = json.loads(content)
        version, writer, seal = manifest["format"], manifest["simlab"], manifest.pop("checksum", "")
        if version > FORMAT:
            raise NewerFormat(
                f"{path} has format {version}, from simlab {writer}. This is simlab {__version__}, "
                f"which knows formats up to {FORMAT}: upgrade it to use these results."
            )
    except NewerFormat:
        raise
    except (ValueError, LookupError, TypeError, RecursionError):
        raise damaged(path) from None
    if seal != checksum(json.dumps(manifest).encode()):
        raise damaged(path)
    return manifest


def damaged(path: Path, problem: str = "is damaged, or is not as simlab wrote it") -> ResultsError:
    return ResultsError(
        f"{path} {problem}. Run the sweep again to restore it: games that were saved are reused."
    )
