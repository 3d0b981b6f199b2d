"""Records all that one seat has seen of a game. A search is given nothing else."""

from typing import NamedTuple

from simlab.compiler.portable import frozen
from simlab.engine.witnesses import Action, Witness
from simlab.kit import pile_memory
from simlab.kit.declared import number_of
from simlab.kit.game import Game

UNSEEN = -1
_Field = tuple[str, tuple[int, ...], object]  # name, index and value


class Look(NamedTuple):
    """The visible fields, recorded whenever one has changed."""

    fields: tuple[_Field, ...]


class Moved(NamedTuple):
    action: Action  # with UNSEEN for the kind of a card that the seat did not see
    kinds: tuple[int, ...]  # of the cards that it saw


class Asked(NamedTuple):
    decision: int
    legal: tuple[bool, ...]
    offer: tuple[tuple[int, ...], ...]  # of a `one_of`


class Heard(NamedTuple):
    """One of the seat's own answers, or a rival's open one."""

    decision: int
    seat: int
    answer: tuple[int, ...]  # the option's number, or the row of a `one_of`'s option


Entry = Look | Moved | Asked | Heard


class Recorder(Witness):
    def __init__(self, seat: int) -> None:
        self.seat = seat
        self.record: list[Entry] = []
        self._last: Look | None = None

    def begin(self, game: Game) -> None:
        declared = game._setting.declared
        fields = [(name, field.sight) for name, field in declared.fields.items()]
        self._public = [name for name, sight in fields if sight == "public"]
        self._private = [name for name, sight in fields if sight == "private"]
        self._public += ["_rounds"] if declared.round_is == "end_round" else []
        self._past = [f"_past_{name}" for name in declared.remembered]

    def look(self, game: Game) -> None:
        state, seat, last = vars(game), self.seat, game._rounds - 1
        fields: list[_Field] = [(name, (), frozen(state[name])) for name in self._public]
        fields += [(name, (seat,), frozen(state[name][seat])) for name in self._private]
        fields += [(name, (last,), state[name][last]) for name in self._past if last >= 0]
        if (look := Look(tuple(fields))) != self._last:
            self.record.append(look)
            self._last = look

    def asked(self, game: Game, decision: str, seat: int, legal: tuple[bool, ...]) -> None:
        if seat == self.seat:
            offer = tuple(map(tuple, game._offered_rows)) if _has_offer(game, decision) else ()
            self.record.append(Asked(number_of(type(game), decision), legal, offer))

    def answered(self, game: Game, decision: str, seat: int, answer: int) -> int:
        if seat == self.seat or game._setting.declared.decisions[decision].is_open:
            row = game._offered_rows[answer] if _has_offer(game, decision) else [int(answer)]
            self.record.append(Heard(number_of(type(game), decision), seat, tuple(row)))
        return answer

    def acted(self, game: Game, action: Action, kinds: list[int]) -> None:
        if sees(game, self.seat, action):
            self.record.append(Moved(action, tuple(kinds)))
        else:
            which = UNSEEN if action.takes_by_kind else action.which
            self.record.append(Moved(action._replace(which=which), ()))


def sees(game: Game, seat: int, action: Action) -> bool:
    """Whether the seat sees this action's cards. A separate GLANCE shows a whole pile."""
    piles = game._setting.cards.piles
    if action.action in (pile_memory.DEAL, pile_memory.MOVE):
        return bool((piles[action.source].seers | piles[action.target].seers) >> seat & 1)
    shows_one = action.action == pile_memory.SHOW_ONE
    seers = action.how | (piles[action.source].seers if shows_one else 0)
    return action.action >= pile_memory.SHOW and bool(seers >> seat & 1)


def _has_offer(game: Game, decision: str) -> bool:
    return game._setting.declared.decisions[decision].kind == "one_of"
