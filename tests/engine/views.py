"""Compares what strategies see with what the reference says they should see."""

from types import SimpleNamespace

from simlab.engine.views import Facet, Series, properties

MODULUS = 1_000_003


def as_plain(thing):
    """A view, or a reference's stand-in for one, as nested dicts and lists of typed numbers."""
    if isinstance(thing, Series | tuple | list):
        return [as_plain(item) for item in thing]
    if isinstance(thing, Facet):
        return {name: as_plain(getattr(thing, name)) for name in properties(type(thing))}
    if isinstance(thing, SimpleNamespace):
        return {name: as_plain(value) for name, value in vars(thing).items()}
    assert type(thing) in (bool, int, float), "a numpy number could wrap round"
    return type(thing).__name__, round(thing, 12)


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
