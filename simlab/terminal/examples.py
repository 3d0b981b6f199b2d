"""What `init` does."""

import shlex
from pathlib import Path

from simlab.errors import InputError
from simlab.files import write_atomically

_PACKAGE = Path(__file__).parents[1]


def shipped_examples() -> Path:
    """A wheel holds them inside the package, a checkout beside it."""
    installed = _PACKAGE / "examples"
    return installed if installed.is_dir() else _PACKAGE.parent / "scenarios"


def write_examples(folder: Path) -> list[str]:
    source, target, lines = shipped_examples(), folder / "scenarios", []
    for example in sorted(path for path in source.rglob("*") if path.suffix in (".yaml", ".py")):
        path = target / example.relative_to(source)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except (FileExistsError, NotADirectoryError):
            raise InputError(f"{path.parent} cannot be a folder: a file is in the way.") from None
        if path.exists() or path.is_symlink():
            lines.append(f"kept   {path} (it exists)")
        else:
            write_atomically(path, example.read_bytes())
            lines.append(f"wrote  {path}")
    return [*lines, "", f"Next: simlab sweep {shlex.quote(str(target / 'duel.yaml'))}"]
