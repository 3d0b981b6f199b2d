"""The base of every game. Its methods run both compiled and as Python, but for the last few."""

import operator
import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from simlab.compiler import limits, source
from simlab.compiler.origins import claim
from simlab.compiler.portable import (
    MOST_FOR_TWO,
    Key,
    below,
    folded,
    frozen,
    never_negative,
    two_below,
)
from simlab.kit import registry, views
from simlab.kit.choosing import weighted
from simlab.kit.declared import declared_by, number_of
from simlab.kit.fields import BEFORE_PLAY, MOST_ROUNDS, Shape, StateList, hidden, kept, public
from simlab.kit.setting import Setting

MOST_FACES = 1_000_000
# A learner sees its last answers to each decision. They share one number, the newest lowest.
ANSWERS_KEPT, ANSWER_BITS = 4, 7

# (game, decision, seat, legal): the option's number, or a yes or no
Answer = Callable[[Any, str, int, Sequence[bool]], Any]


class Game:
    """Declare fields and decisions in the class, and write `run`."""

    players: Any
    objective: ClassVar[str | None] = None
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    # For `expert`: a static method from a view to (shared numbers, numbers for each option).
    features: ClassVar[Any] = None
    View: ClassVar[Any] = views.View
    Rival: ClassVar[Any] = views.Rival
    rules: Any
    seats: range
    __place__: ClassVar[tuple[str, int]]
    __order__: ClassVar[tuple[str, ...]]
    _setting: Setting
    _card_key: Key
    _dice_key: Key
    _answerer: Answer
    _steps: int
    _roles: Sequence[int]
    _keeps_history: bool
    _keeps_answers: bool
    _follows_race: bool
    _draws: Counter[int]
    _times_asked: Counter[tuple[str, int]]
    _answers: list[list[int]]  # by decision and seat

    class Rules:
        pass

    score = public(0, per_seat=True)
    _rounds = hidden(0)
    _is_capped = hidden(False)
    _rolls = hidden(0)
    _on_top = hidden([], most=MOST_ROUNDS)  # after each round, under `balance`

    def run(self) -> None:
        """Play one whole game."""
        raise NotImplementedError

    def standing(self, seat: int) -> Any:
        """A number or a tuple. The highest wins, and equals share the victory."""
        return self.score[seat]

    def roll(self, faces: int) -> int:
        """From 1 to `faces`."""
        faces = _as_faces(faces)
        self._note_step("chance")
        face, its_faces = self._swap_cast(0, 0)
        if its_faces == faces:
            return face
        self._rolls += 1
        return below(self._dice_key, 0, self._rolls, faces) + 1

    def roll_dice(self, faces: int, rolling: Sequence[Any]) -> list[int]:
        """A roll for each flag that is set, and 0 for the others. It is quicker than one by one."""
        faces, flags = _as_faces(faces), tuple(rolling)
        if faces > MOST_FOR_TWO:
            return [self.roll(faces) if is_rolled else 0 for is_rolled in flags]
        faces, pair, rolls = min(faces, MOST_FOR_TWO), (0, 0), []
        self._rolls += (len(flags) + 1) // 2
        last = self._rolls
        for die, is_rolled in enumerate(flags):
            if die % 2 == 0:
                pair = two_below(self._dice_key, 0, last - die // 2, faces)
            self._swap_cast(pair[die % 2] + 1, faces)  # a house rule's own `roll` still has its say
            rolls.append(self.roll(faces) if is_rolled else 0)
            self._swap_cast(0, 0)
        return rolls

    def draw(self, counts: list[int]) -> int:
        """Take a card at random from these counts by kind, and return its kind."""
        cards = tuple(counts)
        total = operator.index(sum(cards))
        if not 1 <= total <= MOST_FACES or min(cards) < 0:
            raise ValueError(
                f"cannot draw from {'an empty pile' if not any(cards) else list(cards)}"
            )
        self._note_step("chance")
        kind = self._drawn(counts, cards, total)
        for each in tuple(range(len(cards))):  # in lanes, this is quicker than counts[kind] -= 1
            counts[each] = never_negative(counts[each] - (each == kind))
        return kind

    def end_round(self, **instead: Any) -> None:
        """Count a round, and add it to the history, with any fields that are given instead."""
        self._note_round()
        for name in instead:
            _check_remembered(type(self), name)
        if self._keeps_history:
            for name in declared_by(type(self)).remembered:
                self._remember(name, instead[name] if name in instead else getattr(self, name))
        if self._follows_race:
            self._on_top.append(on_top([self.standing(seat) for seat in self.seats]))
        self._rounds += 1

    def cap(self) -> None:
        """Count this game as one that was cut short."""
        self._is_capped = True

    def half_time(self) -> int:
        """The round after which a player who is behind can make a comeback."""
        return self._rounds // 2

    @property
    def _history(self) -> views.History:
        return views.History(self)

    def _on_top_after(self, round: int) -> int:
        return self._on_top[round]

    def _facts_of(self, seat: int) -> tuple[int, ...]:
        """For a built-in game's own columns of the `games` table."""
        return ()

    def _note_round(self) -> None:
        """For a search, which remembers how the table looked at the end of each round."""

    def _tally(self, shares: list[int]) -> None:
        """Add to a built-in game's own counters."""

    def _drawn(self, pile: list[int], cards: tuple[int, ...], total: int) -> int:
        stream, number = self._next_draw(pile)
        return weighted(cards, below(self._card_key, stream, number, total))

    def _ask(self, decision: str, seat: int, legal: Sequence[Any] | None = None) -> Any:
        declared = declared_by(type(self))
        options = len(declared.options[decision])
        seat = operator.index(seat)
        if not 0 <= seat < self.players:
            raise IndexError(f"there is no seat {seat}: seats count from 0 to {self.players - 1}")
        if legal is not None and len(legal) != options:
            raise ValueError(
                f"legal needs a flag for each of the {options} options of {decision}, "
                f"and has {len(legal)}"
            )
        for option in range(0 if legal is None else options):
            if legal is not None and not 0 <= legal[option] <= 1:
                raise ValueError(
                    f"legal needs a flag for each option of {decision}, not {list(legal)}; "
                    "write something like [count > 0 for count in hand]"
                )
        flags = tuple([legal is None or bool(legal[option]) for option in range(options)])
        if not any(flags):
            raise ValueError(f"seat {seat + 1} has no legal option for {decision}")
        answer = self._answer(decision, seat, flags)
        self._note_answer(decision, seat, answer)
        return answer

    def _note_answer(self, decision: str, seat: int, answer: int) -> None:
        if type(self).features is None and self._keeps_answers:
            by_seat = self._answers[number_of(type(self), decision)]
            older = by_seat[seat] & (1 << ANSWER_BITS * (ANSWERS_KEPT - 1)) - 1
            by_seat[seat] = (older << ANSWER_BITS) + int(answer) + 1
        self._note_step("decision")

    def _note_step(self, kind: str) -> None:
        self._count_step()
        if declared_by(type(self)).round_is == kind:
            self.end_round()

    # The rest is for a game that runs as Python. The engine has its own form of each.

    def __init_subclass__(cls) -> None:
        caller = sys._getframe(1)
        # Streams, cells and parts go by the order of declaration, which cloudpickle does not keep.
        cls.__order__ = tuple(vars(cls))
        cls.__place__ = caller.f_code.co_filename, caller.f_lineno
        for member in vars(cls).values():
            if hasattr(member, "__code__"):
                claim(member)
                source.remember(member.__code__.co_filename)
        if not cls.__module__.startswith("simlab.") and not cls.__name__.startswith("_"):
            registry.current().games.append(cls)

    def __init__(self, setting: Setting, card_key: Key, dice_key: Key, answer: Answer) -> None:
        vars(self).update(vars(setting.without_state()))
        vars(self).update(_card_key=card_key, _dice_key=dice_key, _answerer=answer, _steps=0)
        vars(self).update(_roles=(0,) * setting.players)
        vars(self).update(
            _keeps_history=True, _follows_race=False, _draws=Counter(), _times_asked=Counter()
        )
        answers = [[0] * setting.players for _ in setting.declared.decisions]
        vars(self).update(_keeps_answers=True, _answers=answers)
        vars(self).update({f"_past_{name}": [] for name in setting.declared.remembered})
        for name, start in setting.starts.items():
            setattr(self, name, start)

    def __setattr__(self, name: str, value: Any) -> None:
        setting = self._setting
        if name not in setting.shapes:
            raise AttributeError(f"{name} is not declared in the class, as in `{name} = public(0)`")
        shape: Shape = setting.shapes[name]
        if (most := setting.declared.fields[name].most) is not None:
            shape = (*shape[:-1], range(most + 1))
        vars(self)[name] = kept(value, name, setting.streams[name], shape)

    def _count_step(self) -> None:
        if "_steps" not in vars(self):
            raise ValueError(f"{BEFORE_PLAY} roll, draw or ask")
        vars(self)["_steps"] += 1
        limits.note_step()
        if self._steps > limits.MOST_STEPS:
            steps = f"{limits.MOST_STEPS:,} rolls, draws and decisions"
            raise limits.Endless(f"is still going after {steps}, which is the limit")

    def _swap_cast(self, face: int, faces: int) -> tuple[int, int]:
        """Keep a die that has been cast for the next roll, and return the one kept before."""
        before, vars(self)["_cast"] = vars(self).get("_cast", (0, 0)), (face, faces)
        return before

    def _next_draw(self, pile: list[int]) -> tuple[int, int]:
        """Each pile has its own stream, so its order does not depend on what else is drawn."""
        stream = pile.stream if isinstance(pile, StateList) else 0
        self._draws[stream] += 1
        return stream, self._draws[stream]

    def _role_at(self, seat: int) -> int:
        return self._roles[seat]

    def _remember(self, name: str, value: Any) -> None:
        if self._rounds == self._setting.declared.most_rounds:
            raise ValueError(f"the history is full after {self._rounds:,} rounds")
        getattr(self, f"_past_{name}").append(frozen(value))

    def _answer(self, decision: str, seat: int, legal: Sequence[bool]) -> Any:
        self._times_asked[decision, seat] += 1
        return self._answerer(self, decision, seat, legal)


def _as_faces(faces: int) -> int:
    faces = operator.index(faces)
    if not 1 <= faces <= MOST_FACES:
        raise ValueError(f"a die has 1 to {MOST_FACES:,} faces, not {faces}")
    return max(faces, 1)


@folded
def _check_remembered(game: type, name: str) -> None:
    if name not in declared_by(game).remembered:
        raise TypeError(f"end_round is given {name}, which the history does not keep")


def on_top(standings: list[Any]) -> int:
    """The seats with the highest standing, as bits."""
    best = max(standings)
    return sum([(standing == best) * (1 << seat) for seat, standing in enumerate(standings)])
