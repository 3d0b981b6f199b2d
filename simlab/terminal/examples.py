"""What `init` does."""

import shlex
from collections.abc import Iterator
from pathlib import Path

import simlab.games  # noqa: F401 (registers the built-in games)
from simlab.errors import InputError
from simlab.files import write_atomically
from simlab.scenario.schema import schema_text

_PACKAGE = Path(__file__).parents[1]
_SCHEMA = "scenario.schema.json"


def shipped_examples() -> Path:
    """A wheel holds them inside the package, a checkout beside it."""
    installed = _PACKAGE / "examples"
    return installed if installed.is_dir() else _PACKAGE.parent / "scenarios"


def _files() -> Iterator[tuple[Path, bytes]]:
    """Each scenario starts with a line that shows editors the schema."""
    source = shipped_examples()
    for example in sorted(path for path in source.rglob("*") if path.suffix in (".yaml", ".py")):
        name, pointer = example.relative_to(source), ""
        if name.suffix == ".yaml" and name.parts[0] != "positions":
            pointer = f"# yaml-language-server: $schema={'../' * (len(name.parts) - 1)}{_SCHEMA}\n"
        yield name, pointer.encode() + example.read_bytes()
    yield Path(_SCHEMA), schema_text().encode()


def write_examples(folder: Path) -> list[str]:
    target, lines = folder / "scenarios", []
    for name, content in _files():
        path = target / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except (FileExistsError, NotADirectoryError):
            raise InputError(f"{path.parent} cannot be a folder: a file is in the way.") from None
        if path.exists() or path.is_symlink():
            lines.append(f"kept   {path} (it exists)")
        else:
            write_atomically(path, content)
            lines.append(f"wrote  {path}")
    return [*lines, "", f"Next: simlab sweep {shlex.quote(str(target / 'duel.yaml'))}"]
