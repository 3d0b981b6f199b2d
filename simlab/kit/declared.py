"""What a game's class declares, with what it inherits."""

import re
from dataclasses import dataclass
from functools import lru_cache
from types import FunctionType
from typing import Any

from simlab.compiler.portable import folded
from simlab.compiler.reach import names_in
from simlab.errors import GameError
from simlab.kit.decisions import Decision
from simlab.kit.fields import MOST_ROUNDS, Field, Remembered
from simlab.kit.strategy import Strategy

MOST_SEATS = 8
MOST_DECISIONS = 16
MOST_MEASURES = 24
_TAKEN = "rules", "seats", "seat", "rivals", "players", "roll", "draw", "run", "standing"
_SCENARIO_KEYS = "name", "label", "mistakes"


@dataclass(frozen=True)
class Declared:
    players: range
    fields: dict[str, Field]
    decisions: dict[str, Decision]
    options: dict[str, tuple[str, ...]]  # the names of each decision's
    remembered: tuple[str, ...]
    most_rounds: int  # that the history holds
    round_is: str  # what ends a round: end_round, or else a decision, or else a roll or draw


def name_of(game: type) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", game.__name__).lower()


@folded
@lru_cache(maxsize=256)
def declared_by(game: Any) -> Declared:
    members: dict[str, Any] = {}
    for kind in reversed(game.__mro__):
        members |= vars(kind)
    fields = {name: member for name, member in members.items() if isinstance(member, Field)}
    decisions = {name: member for name, member in members.items() if isinstance(member, Decision)}
    kept = (
        members["history"]
        if isinstance(members.get("history"), Remembered)
        else Remembered((), MOST_ROUNDS)
    )
    methods = (
        m
        for m in members.values()
        if isinstance(m, FunctionType) and m.__module__ != "simlab.kit.game"
    )
    inherited = (
        m for kind in game.__mro__[1:-2] for m in vars(kind).values() if isinstance(m, FunctionType)
    )
    has_rounds = any("end_round" in names_in(method.__code__) for method in (*methods, *inherited))
    round_is = "end_round" if has_rounds else "decision" if decisions else "chance"
    options = {name: decision.option_names(game) for name, decision in decisions.items()}
    declared = Declared(_players(game), fields, decisions, options, kept.names, kept.most, round_is)
    _check(game, declared, members)
    return declared


def decisions_called(game: type, name: str) -> list[Decision]:
    """A house rule may declare a decision again, and keeps the strategies of the earlier ones."""
    found = (vars(kind).get(name) for kind in reversed(game.__mro__))
    alike = [each for each in found if isinstance(each, Decision)]
    return [each for each in alike if each.is_yes_or_no == alike[-1].is_yes_or_no]


def built_in_for(game: type, name: str) -> dict[str, Strategy]:
    found: dict[str, Strategy] = {}
    for decision in reversed(decisions_called(game, name)):
        found |= decision.built_in
    return found


def _players(game: Any) -> range:
    players = getattr(game, "players", None)
    counts = range(players, players + 1) if type(players) is int else players
    if (
        not isinstance(counts, range)
        or not counts
        or counts.step != 1
        or not 1 <= counts[0] <= counts[-1] <= MOST_SEATS
    ):
        example = "as in `players = 2` or `players = range(2, 6)`"
        raise GameError(f"players must be a number or a range within 1 to {MOST_SEATS}, {example}")
    return counts


def _check(game: Any, declared: Declared, members: dict[str, Any]) -> None:
    for name in [*declared.fields, *declared.decisions]:
        if name in _TAKEN or (name in declared.decisions and name in _SCENARIO_KEYS):
            raise GameError(f"the name {name} is taken; call it something else")
    if not isinstance(members["score"], Field) or not members["score"].per_seat:
        raise GameError("score is built in, with one for each seat; call this something else")
    if members["run"].__module__ == "simlab.kit.game":
        raise GameError("it needs a method run(self), which plays one game")
    if len(declared.decisions) > MOST_DECISIONS:
        raise GameError(
            f"it has {len(declared.decisions)} decisions; the limit is {MOST_DECISIONS}"
        )
    if sum(field.sight == "measure" for field in declared.fields.values()) > MOST_MEASURES:
        raise GameError(f"it has more measures than the limit of {MOST_MEASURES}")
    for name, member in members.items():
        if isinstance(member, Remembered) and name != "history":
            raise GameError(f"{name} must be called history")
    for name in declared.remembered:
        if name not in declared.fields or declared.fields[name].sight != "public":
            raise GameError(f"the history can keep only public fields, and {name} is none")
    if declared.remembered and declared.round_is != "end_round":
        raise GameError("it has a history, so it must call self.end_round() after each round")
    if game.objective not in (None, "win", "score"):
        raise GameError(f'objective must be "win" or "score", not {game.objective!r}')
