"""The base class of every game. All but its last methods run both compiled and as Python."""

import operator
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from simlab.compiler import limits
from simlab.compiler.portable import (
    MOST_FOR_TWO,
    Key,
    below,
    folded,
    frozen,
    never_negative,
    only_in_python,
    two_below,
)
from simlab.compiler.reading import source
from simlab.compiler.reading.origins import claim
from simlab.kit import registry, views
from simlab.kit.cards import is_a_card
from simlab.kit.choosing import weighted
from simlab.kit.declared import declared_by, kind_of_decision, number_of
from simlab.kit.fields import BEFORE_PLAY, MOST_ROUNDS, Shape, StateList, hidden, kept, public
from simlab.kit.offers import in_brief
from simlab.kit.pile_memory import SHUFFLE, PileMemory
from simlab.kit.piles import Pile, field_of, piles_called
from simlab.kit.setting import Setting
from simlab.kit.teams import Teams

PILES_STAY = "{} is a pile, so it cannot be given a value. Use deal, move, move_all or swap"
MOST_FACES = 1_000_000
# A learner sees its last answers to each decision. They share one number, the newest lowest.
ANSWERS_KEPT, ANSWER_BITS = 4, 7

# (game, decision, seat, legal): the option's number, or a yes or no
Answer = Callable[["Game", str, int, Sequence[bool]], int]


class Game:
    """Declare fields and decisions in the class, and write `run`."""

    players: Any
    objective: ClassVar[str | None] = None
    presets: ClassVar[Mapping[str, Mapping[str, object]]] = {}
    # For `expert`: a static method from a view to (shared numbers, numbers for each option).
    features: ClassVar[Any] = None
    View: ClassVar[Any] = views.View
    Rival: ClassVar[Any] = views.Rival
    rules: Any
    seats: range
    is_won: Callable[[], bool]  # which a game that is played together defines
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
    _teams: Teams
    _piles: PileMemory
    _offered: list[Any]  # the options of the last `one_of`
    _offered_rows: list[list[int]]  # the same, as `offers` writes them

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
        self._rolls = number = self._rolls + 1  # reading it back would wait for the lanes' mask
        return below(self._dice_key, 0, number, faces) + 1

    def roll_dice(self, faces: int, rolling: Sequence[object]) -> list[int]:
        """A roll for each flag that is set, and 0 for the others. It is quicker than one by one."""
        faces, flags = _as_faces(faces), tuple(rolling)
        if faces > MOST_FOR_TWO:
            return [self.roll(faces) if is_rolled else 0 for is_rolled in flags]
        faces, pair, rolls = min(faces, MOST_FOR_TWO), (0, 0), []
        self._rolls = last = self._rolls + (len(flags) + 1) // 2
        for die, is_rolled in enumerate(flags):
            if die % 2 == 0:
                pair = two_below(self._dice_key, 0, last - die // 2, faces)
            self._swap_cast(pair[die % 2] + 1, faces)  # an overridden `roll` is still called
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

    @only_in_python
    def say(self, text: str, to: int | None = None) -> None:
        """Adds a line to `simlab play` and to replays, for everybody or for one seat."""

    @only_in_python
    def _tell(
        self, wording: Callable[..., Iterable[str]], *facts: object, to: int | None = None
    ) -> None:
        """As `say`, for a built-in game. Its lines are worked out only if somebody listens."""

    def end_round(self, **instead: object) -> None:
        """Count a round, and add it to the history, with any fields that are given instead."""
        if declared_by(type(self)).round_is != "end_round":
            raise RuntimeError(
                "end_round is called where simlab did not find it beforehand; "
                "call it from a method of the game"
            )
        self._count_round(instead)

    def _count_round(self, instead: Mapping[str, object]) -> None:
        self._note_round()
        for name in instead:
            _check_remembered(type(self), name)
        if self._keeps_history:
            for name in declared_by(type(self)).remembered:
                self._remember(name, instead[name] if name in instead else getattr(self, name))
        if self._follows_race:
            self._on_top.append(on_top(self._standings()))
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

    def _standings(self) -> list[Any]:
        standings = [self.standing(seat) for seat in self.seats]
        for standing in standings:
            if standing is None or standing != standing:
                raise ValueError(f"standing must return a number or a tuple, not {standing}")
        return by_team(self._teams, standings)

    def _on_top_after(self, round: int) -> int:
        return self._on_top[round]

    def _facts_of(self, seat: int) -> tuple[int, ...]:
        """Gives a seat's values for a built-in game's own columns of the `games` table."""
        return ()

    def _note_round(self) -> None:
        """A hook for the search, which records how the table looks at the end of each round."""

    def _tally(self, shares: list[int]) -> None:
        """Add to a built-in game's own counters."""

    def _drawn(self, pile: list[int], cards: tuple[int, ...], total: int) -> int:
        stream, number = self._next_draw(pile)
        return weighted(cards, below(self._card_key, stream, number, total))

    def _ask(self, decision: str, seat: int, legal: Sequence[Any] | None = None) -> int:
        declared = declared_by(type(self))
        options = len(declared.options[decision])
        seat = self._checked_seat(seat)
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
        self._offer_nothing()
        flags = tuple([legal is None or bool(legal[option]) for option in range(options)])
        return self._ask_with(decision, seat, flags)

    def _ask_one_of(self, decision: str, seat: int, among: object) -> object:
        most = len(declared_by(type(self)).options[decision])
        seat, count = self._checked_seat(seat), self._offer(among)
        if count > most:
            raise ValueError(f"{decision} is offered more than its most of {most} options")
        flags = tuple([option < count for option in range(most)])
        return self._offered_at(self._ask_with(decision, seat, flags))

    def _ask_one_seat(self, decision: str, seat: int, among: Iterable[int]) -> int:
        seat, offered = self._checked_seat(seat), 0
        self._offer_nothing()
        for other in among:
            offered |= 1 << (self._checked_seat(other) + self.players - seat) % self.players
        options = range(len(declared_by(type(self)).options[decision]))
        flags = tuple([left < self.players and offered >> left & 1 == 1 for left in options])
        return (seat + self._ask_with(decision, seat, flags)) % self.players

    def _checked_seat(self, seat: int) -> int:
        seat = operator.index(seat)
        if not 0 <= seat < self.players:
            raise IndexError(f"there is no seat {seat}: seats count from 0 to {self.players - 1}")
        return min(max(seat, 0), self.players - 1)

    def _ask_with(self, decision: str, seat: int, legal: tuple[bool, ...]) -> int:
        if not any(legal):
            raise ValueError(f"seat {seat + 1} has no legal option for {decision}")
        answer = self._decide(decision, seat, legal)
        if type(self).features is None and self._keeps_answers:
            is_offered = kind_of_decision(type(self), decision) == "one_of"
            brief = in_brief(self._first_code_at(answer)) if is_offered else int(answer)
            by_seat = self._answers[number_of(type(self), decision)]
            older = by_seat[seat] & (1 << ANSWER_BITS * (ANSWERS_KEPT - 1)) - 1
            by_seat[seat] = (older << ANSWER_BITS) + brief + 1
        self._note_step("decision")
        return answer

    def _decide(self, decision: str, seat: int, legal: tuple[bool, ...]) -> int:
        return self._answer(decision, seat, legal)

    def _seers(self, pile: str, owner: int) -> int:
        return field_of(type(self), pile).seers(owner, self.players)

    def _act(self, action: int, source: int, target: int = 0, which: int = 0, how: int = 0) -> int:
        """Has the pile kernel do one of the actions that `pile_memory` lists."""
        self._note_step("chance" if action == SHUFFLE else "pile")
        return self._piles.act(action, source, target, which, how)

    def _note_step(self, kind: str) -> None:
        self._count_step()
        if declared_by(type(self)).round_is == kind:
            self._count_round({})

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
        vars(self).update(_teams=setting.teams, _offered=[], _offered_rows=[])
        if setting.declared.piles and setting.piles:
            names = *setting.declared.piles, *setting.declared.rows
            vars(self).update({name: piles_called(self, name) for name in names})
            vars(self)["_piles"] = PileMemory(setting.piles)
            self._piles.start(card_key)

    def __setattr__(self, name: str, value: object) -> None:
        setting = self._setting
        if name in setting.declared.piles or name in setting.declared.rows:
            raise AttributeError(PILES_STAY.format(name))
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

    def _first_pile(self, name: str) -> int:
        return self._setting.cards.first[name]

    def _offer(self, among: object) -> int:
        """Keeps the distinct options, and returns how many. A pile's are sorted by kind."""
        if isinstance(among, str | set | frozenset) or not isinstance(among, Iterable):
            raise TypeError(f"among needs a pile or a list, not {among!r:.60}")
        values = [each.item() if isinstance(each, np.generic) else each for each in among]
        for value in values:
            if value is not None and not is_a_card(value):
                raise TypeError(f"an option is a card, a number or a tuple, not {value!r:.60}")
        if isinstance(among, Pile):
            values.sort(key=self._piles.kind_of)
        words, by_row = self._setting.words, dict[tuple[int, ...], object]()
        for value in values:  # as in lanes, where a tuple that equals a card is that card
            is_a_tuple_card = isinstance(value, tuple) and value in words.kinds
            own = words.all[words.kinds[value]] if is_a_tuple_card else value
            by_row.setdefault(tuple(words.row_of(value)), own)
        vars(self).update(_offered=list(by_row.values()), _offered_rows=list(map(list, by_row)))
        return len(by_row)

    def _offer_nothing(self) -> None:
        """Clears the last offer, which may have been another seat's secret."""
        vars(self).update(_offered=[], _offered_rows=[])

    def _offered_at(self, option: int) -> Any:
        return self._offered[option]

    def _first_code_at(self, option: int) -> int:
        return self._offered_rows[option][1]

    def _role_at(self, seat: int) -> int:
        return self._roles[seat]

    def _remember(self, name: str, value: object) -> None:
        if self._rounds == self._setting.declared.most_rounds:
            raise ValueError(f"the history is full after {self._rounds:,} rounds")
        getattr(self, f"_past_{name}").append(frozen(value))

    def _answer(self, decision: str, seat: int, legal: Sequence[bool]) -> int:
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


def by_team(teams: Teams, values: Sequence[Any]) -> list[Any]:
    """For each seat, the highest value in its team."""
    found = list(values)
    for team in teams:
        best = max([values[seat] for seat in team])
        for seat in team:
            found[seat] = best
    return found


def on_top(standings: list[Any]) -> int:
    """The seats with the highest standing, as bits."""
    best = max(standings)
    return sum([(standing == best) * (1 << seat) for seat, standing in enumerate(standings)])
