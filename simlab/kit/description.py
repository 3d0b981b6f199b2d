"""A game as the rest of simlab sees it. Stored results have all of this but the code."""

import pkgutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from types import ModuleType
from typing import Any

import numpy as np

from simlab.compiler.reading.dependencies import Dependencies, dependencies_of, fingerprint
from simlab.compiler.reading.origins import engine_version
from simlab.errors import GameError, sentence
from simlab.inputs.models import RuleOptions
from simlab.kit import registry
from simlab.kit.declaration_checks import Misdeclared
from simlab.kit.declared import declared_by, name_of
from simlab.kit.game import Game
from simlab.kit.options import rules_of

SEARCH_BUDGET = 4096
EXPERT, REPLY = LEARNERS = "expert", "reply"
_ROUND_NAMES = {"end_round": "round", "decision": "decision", "chance": "step"}


@dataclass(frozen=True)
class Extras:
    """What a built-in game has besides its rules. Its house rules get none of it.

    Most are given by `imported`, as reports and solvers are slow to import.
    """

    search_base: str = "random"  # what `rollout` plays its games out with; house rules keep it
    counted: type[Game] | None = None  # the game with its own counters, and facts for `record`
    facts: Callable[[np.ndarray], dict[str, np.ndarray]] = lambda facts: {}
    solvers: tuple[str, ...] = ()  # strategies too slow to be in every exam; house rules keep them
    score_unit: str = ""  # what a score counts, such as "card"
    has_fixed_length: bool = False  # whether its rules alone say how many rounds it takes
    tables: Callable[[], Mapping[str, Callable[..., dict[str, np.ndarray]]]] = dict  # of the sums
    sections: Callable[[], Callable[..., Iterable[Any]]] = lambda: lambda study: ()  # of a study
    advice: Callable[[], ModuleType] | None = None
    exact: Callable[[], ModuleType] | None = None
    position: Callable[[], ModuleType] | None = None  # lets games start from a position
    board: Callable[[], ModuleType] | None = None  # for a player at the keyboard
    following: Callable[[], ModuleType] | None = None
    reversal: Callable[[], ModuleType] | None = None
    terms: Callable[[], ModuleType] | None = None  # what a card may speak of, in house rules too


def imported(package: str, *modules: str) -> dict[str, Any]:
    """Lazy imports for `Extras`: the modules that every built-in game has, and `modules`."""
    names = {"tables": "tables:TABLES", "sections": "sections:sections"}
    own = "advice", "position", "board", "following", "terms"
    names |= {name: name for name in (*own, *modules)}
    return {key: partial(pkgutil.resolve_name, f"{package}.{name}") for key, name in names.items()}


@dataclass(frozen=True, eq=False)
class Description:
    name: str
    title: str
    players: range
    rules: type[RuleOptions]
    round_name: str = "round"
    objective: str = "win"
    decisions: tuple[str, ...] = ()
    measures: Mapping[str, bool] = field(default_factory=dict)  # whether each is per seat
    # For each measure by card: its names among `measures`, each with its card's name.
    measures_by_card: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    extras: Extras = Extras()
    code: Any = None  # the class
    stored_version: str | None = None

    @property
    def plain_measures(self) -> dict[str, bool]:
        """The measures that are not by card."""
        by_card = {name for names in self.measures_by_card.values() for name in names}
        return {name: per_seat for name, per_seat in self.measures.items() if name not in by_card}

    @property
    def played(self) -> Any:
        """The class that a sweep plays."""
        return self.extras.counted or self.code

    @property
    def summary(self) -> str:
        return " ".join((self.code.__doc__ or "").split("\n\n")[0].split())

    @property
    def presets(self) -> Mapping[str, Mapping[str, object]]:
        """Whole players by name, for a game of several decisions. Values are as in a scenario."""
        if len(self.decisions) < 2:
            return {}
        at_random = dict.fromkeys(self.decisions, "random")
        own = {name: at_random | dict(parts) for name, parts in self.code.presets.items()}
        learned = {name: dict.fromkeys(self.decisions, name) for name in LEARNERS}
        return {"random": at_random} | own | learned | own

    @cached_property
    def dependencies(self) -> Dependencies:
        return dependencies_of(self.played)

    @cached_property
    def version(self) -> str:
        """A hash of all the code, other than strategies, that the game's results depend on."""
        return self.stored_version or fingerprint(engine_version(), self.dependencies.fingerprint)

    @property
    def is_built_in(self) -> bool:
        return self.extras.counted is not None

    def __reduce__(self) -> tuple[object, ...]:
        if self.is_built_in:
            return describe, (self.code,)
        return _arrived, (self.code, self.version)


@lru_cache(maxsize=64)
def _arrived(game: type[Game], version: str) -> Description:
    """Describes a game once on a cluster's worker, where it arrives with every task."""
    return describe(game, stored_version=version)


def describe(game: Any, **known: Any) -> Description:
    """Describes a game's class. A user's is read afresh, as its constants may have changed."""
    family = [each for each in registry.built_in_games.values() if issubclass(game, each.code)]
    if family and family[0].code is game:
        return family[0]
    try:
        declared, rules = declared_by(game), rules_of(game)
    except Misdeclared as error:
        raise misdeclared(game, error) from None
    name = name_of(game)
    facts: dict[str, Any] = {
        "title": name.replace("_", " ").strip().title(),
        "round_name": _ROUND_NAMES[declared.round_is],
        "objective": game.objective or ("score" if declared.players[-1] == 1 else "win"),
        "decisions": tuple(declared.decisions),
        "measures": {
            each: declared.fields[name].per_seat
            for name, names in declared.measures.items()
            for each in names
        },
        "measures_by_card": {n: own for n, own in declared.measures.items() if n not in own},
    }
    for parent in family:
        extras = Extras(parent.extras.search_base, solvers=parent.extras.solvers)
        facts |= {"round_name": parent.round_name, "extras": extras}
    return Description(name, players=declared.players, rules=rules, code=game, **facts | known)


def build_in(game: type[Game], **known: object) -> None:
    description = describe(game, **known)
    registry.built_in_games[description.name] = description


def fault(game: type[Game], problem: str, place: tuple[str, int] | None = None) -> GameError:
    file, line = place or game.__place__
    return GameError.of(f"game {name_of(game)}", (file, line), problem)


def misdeclared(game: type[Game], error: Misdeclared) -> GameError:
    return fault(game, f"is declared wrongly: {sentence(error)}", error.place_in(game))
