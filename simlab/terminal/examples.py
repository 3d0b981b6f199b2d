"""What `init` does."""

import inspect
import keyword
import re
import shlex
from pathlib import Path
from string import Template

import simlab.games  # noqa: F401 (registers the built-in games)
from simlab.errors import InputError
from simlab.files import write_atomically
from simlab.inputs.names import match, quote
from simlab.kit.declared import name_of
from simlab.kit.description import Description, describe
from simlab.kit.registry import built_in_games
from simlab.scenario.plugins import load_plugins
from simlab.scenario.schema import schema_text

_PACKAGE = Path(__file__).parents[1]
_SCHEMA = "scenario.schema.json"
Files = dict[Path, str]


def shipped_examples() -> Path:
    """A wheel holds them inside the package, a checkout beside it."""
    installed = _PACKAGE / "examples"
    return installed if installed.is_dir() else _PACKAGE.parent / "scenarios"


def write_examples(folder: Path) -> list[str]:
    source = shipped_examples()
    paths = sorted(path for path in source.rglob("*") if path.suffix in (".yaml", ".py", ".csv"))
    files = {path.relative_to(source): path.read_text("utf-8") for path in paths}
    return _write(folder, files, "duel")


def write_game(name: str, folder: Path) -> list[str]:
    """A new game, or a house rule if a game of that name is shipped."""
    gallery = {path.stem: path for path in (shipped_examples() / "games").glob("*.py")}
    shipped = match(_game_name(_class_name(name)), [*built_in_games, *gallery])
    if shipped is None:
        return _write_from("game", folder, _class_name(name), {})
    if shipped in built_in_games:
        return _write_house_rule(built_in_games[shipped], f"simlab.games.{shipped}", folder, {})
    path = gallery[shipped]
    parent = describe(load_plugins([path]).games[0])
    own = (each for each in (path, path.with_suffix(".csv")) if each.exists())
    files = {Path(each.name): each.read_text("utf-8") for each in own}
    return _write_house_rule(parent, shipped, folder, files)


def _class_name(name: str) -> str:
    words = re.findall(r"[^\W_]+", re.sub("['’]", "", name))
    joined = "".join(word[0].upper() + word[1:] for word in words)
    if not joined.isidentifier() or keyword.iskeyword(joined) or re.search(r"[./\\]", name):
        raise InputError(f"{quote(name)} cannot name a game. Give a name such as liars_dice.")
    return joined


def _game_name(class_name: str) -> str:
    return name_of(type(class_name, (), {}))


def _write_house_rule(parent: Description, module: str, folder: Path, files: Files) -> list[str]:
    methods = [
        f"    #   {name}({', '.join(inspect.signature(member).parameters)})"
        for name, member in (vars(parent.code) | {"standing": parent.code.standing}).items()
        if inspect.isfunction(member) and name[0] != "_"
    ]
    words = {
        "Parent": parent.code.__name__,
        "parent": parent.name,
        "title": parent.title,
        "module": module,
        "methods": "\n".join(methods),
        "players": min(3, parent.players[-1]),
        "strategy": parent.extras.search_base,
    }
    return _write_from("house_rule", folder, f"My{parent.code.__name__}", files, **words)


def _write_from(template: str, folder: Path, kind: str, files: Files, **more: object) -> list[str]:
    name = _game_name(kind)
    words = {"Game": kind, "game": name, "title": name.replace("_", " ").title()} | more
    for suffix in "py", "yaml":
        text = (Path(__file__).parent / "templates" / f"{template}.{suffix}.txt").read_text("utf-8")
        files = files | {Path(f"{name}.{suffix}"): Template(text).substitute(words)}
    return _write(folder, files, name)


def _write(folder: Path, files: Files, first: str) -> list[str]:
    """Each scenario starts with a line that shows editors the schema."""
    target, lines = folder / "scenarios", []
    for name, text in (files | {Path(_SCHEMA): schema_text()}).items():
        if name.suffix == ".yaml" and name.parts[0] != "positions":
            up = "../" * (len(name.parts) - 1)
            text = f"# yaml-language-server: $schema={up}{_SCHEMA}\n{text}"
        path = target / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except (FileExistsError, NotADirectoryError):
            raise InputError(f"{path.parent} cannot be a folder: a file is in the way.") from None
        if path.exists() or path.is_symlink():
            lines.append(f"kept   {path} (it exists)")
        else:
            write_atomically(path, text.encode())
            lines.append(f"wrote  {path}")
    return [*lines, "", f"Next: simlab sweep {shlex.quote(str(target / f'{first}.yaml'))}"]
