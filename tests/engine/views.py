"""Compares what strategies see with what the reference says they should see."""

from types import SimpleNamespace

from simlab.compiler.portable import Series
from simlab.kit.piles import SeenPile
from simlab.kit.views import _Onlooker

MODULUS = 1_000_003


def properties_of(thing):
    """Also those that a subclass has wrapped, to keep their values."""
    return {
        name: member
        for kind in reversed(type(thing).__mro__)
        for name, member in vars(kind).items()
        if isinstance(member, property) and not name.startswith(("_", "model_"))
    }


def game_of(onlooker):
    """Straight from the slot, as `_game` is refused to all but simlab's own code."""
    return type(onlooker)._game.fset.__self__.__get__(onlooker)


def fields_of(onlooker):
    """The name of all that a strategy can read from a view, or from a part of one."""
    game = game_of(onlooker) if hasattr(type(onlooker), "_game") else None
    rules = game.rules if game else onlooker
    names = [*type(rules).model_fields, *properties_of(rules), *properties_of(onlooker)]
    names += game._setting.declared.fields if game else ()
    return sorted({name for name in names if name[0] != "_" and hasattr(onlooker, name)})


def as_plain(thing):
    """A view, or a reference's stand-in for one, as nested dicts and lists of typed values."""
    if isinstance(thing, Series | tuple | list):
        return [as_plain(item) for item in thing]
    if isinstance(thing, SimpleNamespace):
        return {name: as_plain(value) for name, value in vars(thing).items()}
    if type(thing).__module__.startswith("simlab."):
        return {name: as_plain(getattr(thing, name)) for name in fields_of(thing)}
    assert type(thing) in (bool, int, float, str), "a numpy number could wrap round"
    return type(thing).__name__, thing if isinstance(thing, str) else round(thing, 12)


def stir(total, number):
    return (total * 131 + int(number * 1024) + 7) % MODULUS


def stir_all(total, numbers):
    for number in numbers:
        total = stir(total, number)
    return total


def unread_fields(function, view):
    """The fields of a stand-in that a function of it never looks at."""
    offered, read = set(), set()

    class Watched:
        def __init__(self, fields, path):
            self._fields = {name: watch(value, f"{path}.{name}") for name, value in fields.items()}
            self._path = path
            offered.update(f"{path}.{name}" for name in fields)

        def __getattr__(self, name):
            read.add(f"{self._path}.{name}")
            return self._fields[name]

    def watch(thing, path):
        if isinstance(thing, list):
            return [watch(item, path) for item in thing]
        return Watched(vars(thing), path) if isinstance(thing, SimpleNamespace) else thing

    function(watch(view, "view"))
    return offered - read


def all_of(seen):
    """All that can be read from a view, as plain values."""
    if isinstance(seen, _Onlooker):
        declared = game_of(seen)._setting.declared
        names = [*declared.fields, *declared.piles, *dir(seen)]
        names = [name for name in names if name[0] != "_" and name != "rules"]
        return {name: all_of(getattr(seen, name)) for name in names if hasattr(seen, name)}
    if isinstance(seen, SeenPile):
        return repr(seen), seen.known, seen.possible
    return list(map(all_of, seen)) if isinstance(seen, tuple | Series) else seen
