"""Collects and checks what a game's class declares and inherits."""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from types import FunctionType
from typing import TYPE_CHECKING, Any, Literal

from simlab.compiler.portable import folded
from simlab.compiler.reading.dependencies import names_reached_from
from simlab.errors import GameError
from simlab.kit.cards import NewPile, PileField, RowField, card_name, pile
from simlab.kit.decisions import Decision, choice, one_of, one_seat, yes_or_no
from simlab.kit.declaration_checks import Misdeclared, check_for_oversights
from simlab.kit.fields import MOST_ROUNDS, Field, Remembered, hidden, measure, private, public
from simlab.kit.strategy import RESERVED, Strategy

if TYPE_CHECKING:
    from simlab.kit.game import Game

MOST_SEATS = 8
MOST_DECISIONS = 16
MOST_MEASURES = 128  # a measure by card counts once for each card
_BASE = "simlab.kit.game"
_SIGNATURES = {"run": ("self",), "standing": ("self", "seat"), "half_time": ("self",)}
_DECLARING = public, private, hidden, measure, choice, yes_or_no, one_of, one_seat
_Declaration = Field | PileField | RowField | Decision
RoundEnd = Literal["end_round", "decision", "chance"]
Members = dict[str, Any]


@dataclass(frozen=True)
class Declared:
    players: range
    fields: dict[str, Field]
    piles: dict[str, PileField]  # with those of the rows
    rows: dict[str, RowField]
    decisions: dict[str, Decision]
    options: dict[str, tuple[str, ...]]  # the names of each decision's options
    remembered: tuple[str, ...]
    most_rounds: int  # that the history holds
    round_is: RoundEnd  # the first of these that the game has

    @property
    def shows_rounds(self) -> bool:
        """Whether players may count rounds. Without `end_round`, that reveals secret decisions."""
        return self.round_is == "end_round" or bool(self.remembered) or self.players[-1] == 1

    @property
    def measures(self) -> dict[str, dict[str, str]]:
        """Each measure's names in the tables. A measure by card maps each to its card's name."""
        return {
            name: {f"{name}_{card.replace(' ', '_')}": card for card in map(card_name, field.by)}
            or {name: ""}
            for name, field in self.fields.items()
            if field.sight == "measure"
        }

    @property
    def has_offers(self) -> bool:
        return any(each.kind == "one_of" for each in self.decisions.values())


def name_of(game: type) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", game.__name__).lower()


def _declared_by(game: "type[Game]") -> Declared:
    members: Members = {}
    for kind in reversed(game.__mro__):
        members |= {n: vars(kind)[n] for n in vars(kind).get("__order__", ()) if n in vars(kind)}
        members |= vars(kind)
    _check_members(game, members)
    check_for_oversights(game)
    _check_methods(game, members)
    fields = {name: member for name, member in members.items() if isinstance(member, Field)}
    decisions = {name: member for name, member in members.items() if isinstance(member, Decision)}
    history = members.get("history")
    kept = history if isinstance(history, Remembered) else Remembered((), MOST_ROUNDS)
    step: RoundEnd = "decision" if decisions else "chance"
    round_is: RoundEnd = "end_round" if uses(game, "end_round") else step
    rows = {name: member for name, member in members.items() if isinstance(member, RowField)}
    players, options = _players(game), {name: _options(game, name) for name in decisions}
    piles, names, most = _piles_in(members), kept.names, kept.most
    declared = Declared(players, fields, piles, rows, decisions, options, names, most, round_is)
    _check_whole(game, declared)
    return declared


def _piles_in(members: Members) -> dict[str, PileField]:
    piles: dict[str, PileField] = {}
    for name, member in members.items():
        if isinstance(member, PileField):
            piles[name] = member
        elif isinstance(member, RowField):
            named = member.named(name)
            if len(named) < len(member.piles) or named.keys() & {*members, *piles}:
                problem = f"the piles of {name} are called {', '.join(named)}, and one is taken"
                raise Misdeclared(problem, name)
            piles |= named
    return piles


declared_by: Callable[[type], Declared] = folded(lru_cache(maxsize=256)(_declared_by))


@folded
def number_of(game: type, decision: str) -> int:
    return list(declared_by(game).decisions).index(decision)


@folded
def kind_of_decision(game: type, decision: str) -> str:
    return declared_by(game).decisions[decision].kind


def decisions_called(game: type, name: str) -> list[Decision]:
    """A decision, and the inherited ones that it replaces, whose strategies it keeps."""
    found = (vars(kind).get(name) for kind in reversed(game.__mro__))
    alike = [each for each in found if isinstance(each, Decision)]
    return [each for each in alike if each.kind == alike[-1].kind]


def built_in_for(game: type, name: str) -> dict[str, Strategy]:
    found: dict[str, Strategy] = {}
    for decision in reversed(decisions_called(game, name)):
        found |= decision.built_in
    return found


def uses(game: type, name: str) -> bool:
    """Whether the game's methods, or the functions that they call, use this name."""
    members = (m for kind in game.__mro__ if kind.__module__ != _BASE for m in vars(kind).values())
    return name in names_reached_from(members)


def _options(game: "type[Game]", decision: str) -> tuple[str, ...]:
    try:
        return getattr(game, decision).option_names(game)
    except Exception as error:
        raised = "" if isinstance(error, GameError) else f"raised {type(error).__name__}: "
        advice = (
            ". Its options cannot depend on the rules: declare the most, and use legal="
            if getattr(error, "name", "") == "rules"
            else ""
        )
        raise Misdeclared(f"{decision} {raised}{error}{advice}", decision) from None


def _players(game: "type[Game]") -> range:
    players = getattr(game, "players", None)
    counts = range(players, players + 1) if type(players) is int else players
    if (
        isinstance(counts, range)
        and counts.step == 1 <= counts.start < counts.stop <= MOST_SEATS + 1
    ):
        return counts
    example = "as in `players = 2` or `players = range(2, 6)`"
    problem = f"players must be a number or a range within 1 to {MOST_SEATS}, {example}"
    raise Misdeclared(problem, "players")


def _check_members(game: "type[Game]", members: Members) -> None:
    for name in "View", "Rival":
        if not hasattr(members[name], "_SIGHTS"):
            raise Misdeclared(f"{name} must be a subclass of simlab.kit.{name}", name)
    for name, member in members.items():
        if problem := _objection(game, name, member):
            raise Misdeclared(problem, name)


def _objection(game: "type[Game]", name: str, member: Any) -> str | None:
    if member is pile or isinstance(member, NewPile):
        return f"{name} must say who sees it, as in `{name} = hidden(pile(…))`"
    if isinstance(member, Field) and member.start is pile:
        return f"{name} needs brackets after pile, as in `{name} = {member.sight}(pile())`"
    if any(member is each for each in _DECLARING):
        return f"{name} needs brackets, as in `{name} = {member.__name__}(…)`"
    items = member.values() if isinstance(member, dict) else member
    if isinstance(member, dict | list) and any(isinstance(m, PileField | NewPile) for m in items):
        return f"{name} must say once who sees its piles, as in `public([pile(), pile()])`"
    if isinstance(member, tuple | list) and any(isinstance(m, _Declaration) for m in member):
        return f"{name} is declared inside a list, or with a comma after it"
    if isinstance(member, Remembered) and name != "history":
        return f"{name} must be called history"
    if isinstance(member, Decision) and member.name != name:
        return f"{name} and {member.name} are one decision; declare each by itself"
    if name in ("rules", "seats"):
        return f"the name {name} is taken" + (
            "; options go in `class Rules`" if name == "rules" else ""
        )
    if name == "score" and not (isinstance(member, Field) and member.per_seat):
        return "score is built in, with one for each seat; call this something else"
    if isinstance(member, _Declaration) and _is_taken(game, name, member):
        return f"the name {name} is taken; call it something else"
    return None


def _is_simlabs(kind: type) -> bool:
    return kind.__module__.startswith("simlab.")


def _is_taken(game: "type[Game]", name: str, member: _Declaration) -> bool:
    """Whether simlab's own game or view, or a key of scenarios, already has this name."""
    simlabs = [kind for kind in game.__mro__ if _is_simlabs(kind)]
    if name == "score" or any(vars(kind).get(name) is member for kind in simlabs):
        return False
    base = next(kind for kind in simlabs if kind.__module__ == _BASE)
    if name[0] == "_" or name == "players" or (hasattr(base, name) and name != "say"):
        return True
    if isinstance(member, Decision):
        return name in RESERVED
    views = (kind for kind in game.View.__mro__ if _is_simlabs(kind))
    return any(name in vars(kind) for kind in views)


def _check_methods(game: "type[Game]", members: Members) -> None:
    if any("__init__" in vars(kind) for kind in game.__mro__[:-1] if not _is_simlabs(kind)):
        problem = "a game has no __init__: declare its fields in the class, and set them in run"
        raise Misdeclared(problem, "__init__")
    if getattr(members["run"], "__module__", None) == _BASE:
        raise Misdeclared("it needs a method run(self), which plays one game")
    for name, parameters in _SIGNATURES.items():
        try:
            inspect.signature(members[name]).bind(*parameters)
        except TypeError:
            raise Misdeclared(f"it needs `def {name}({', '.join(parameters)})`", name) from None
    if inspect.isgeneratorfunction(members["run"]) or inspect.iscoroutinefunction(members["run"]):
        raise Misdeclared("run must be a plain method, without yield or async", "run")


def _check_whole(game: "type[Game]", declared: Declared) -> None:
    fields, decisions = declared.fields, declared.decisions
    if len(decisions) > MOST_DECISIONS:
        raise Misdeclared(f"it has {len(decisions)} decisions; the limit is {MOST_DECISIONS}")
    numbers = sum(len(field.by) or 1 for field in fields.values() if field.sight == "measure")
    if numbers > MOST_MEASURES:
        problem = f"it has {numbers} measures, with one for each card of a by="
        raise Misdeclared(f"{problem}; the limit is {MOST_MEASURES}")
    if len({each for names in declared.measures.values() for each in names}) < numbers:
        raise Misdeclared("two of its measures, or two cards of a by=, have the same name")
    for name in declared.remembered:
        if name in declared.piles or name in declared.rows:
            raise Misdeclared(f"the history keeps fields, and {name} is a pile", "history")
        if name not in fields or fields[name].sight != "public":
            raise Misdeclared(f"the history takes names of public fields, not {name!r}", "history")
    if type(declared.most_rounds) is not int or not 1 <= declared.most_rounds <= MOST_ROUNDS:
        raise Misdeclared(f"the history holds 1 to {MOST_ROUNDS:,} rounds", "history")
    if declared.remembered and declared.round_is != "end_round":
        raise Misdeclared("it has a history, so it must call self.end_round()", "history")
    if game.objective not in (None, "win", "score", "together"):
        problem = f'objective must be "win", "score" or "together", not {game.objective!r}'
        raise Misdeclared(problem, "objective")
    if game.features is not None and declared.has_offers:
        raise Misdeclared(
            "features cannot describe the options of a one_of; leave them out", "features"
        )
    can_be_won = isinstance(getattr(game, "is_won", None), FunctionType)
    if game.objective == "together" and not can_be_won:
        raise Misdeclared("its players win together, so it needs `def is_won(self)`", "objective")
    if can_be_won and game.objective is None and not uses(game, "is_won"):
        raise Misdeclared('nothing uses is_won; add `objective = "together"`', "is_won")
    _check_presets(game.presets, list(decisions))


def _check_presets(presets: object, decisions: list[str]) -> None:
    if presets and len(decisions) < 2:
        raise Misdeclared("presets are for a game of several decisions", "presets")
    for preset in presets.values() if isinstance(presets, Mapping) else [None]:
        if not isinstance(preset, Mapping) or not set(preset) <= set(decisions):
            problem = f"each preset must map decisions ({', '.join(decisions)}) to strategies"
            raise Misdeclared(problem, "presets")
