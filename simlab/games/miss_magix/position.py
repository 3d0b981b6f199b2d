"""A Miss Magix position in plain Python, and how it and the rules get into a block."""

from dataclasses import dataclass
from typing import Any

from simlab.engine.lanes import NOTHING
from simlab.engine.match import Move
from simlab.games.miss_magix.odds import chance_of_a_winner
from simlab.games.miss_magix.options import COLOUR_NAMES, COLOURS, SEATS, Rules
from simlab.games.miss_magix.view import View

Numbers = tuple[int, ...]


@dataclass(frozen=True)
class Round:
    display: Numbers
    ban: Numbers
    choice: Numbers
    score: Numbers


@dataclass(frozen=True)
class Position:
    """Scores and bans are by seat, and seats count from 0."""

    stack: Numbers
    display: Numbers
    score: Numbers
    ban: Numbers  # a colour, or NOTHING
    mover: int = 0
    history: tuple[Round, ...] = ()

    def moves(self) -> list[Move]:
        return [(colour,) for colour in range(COLOURS) if colour != self.ban[self.mover]]

    def load(self, t: Any) -> None:
        t.start.rounds_played = len(self.history)
        _fill(t.start, self, ("stack", "display", "score", "ban"))
        for index, past in enumerate(self.history if t.keeps_history else ()):
            _fill(t.history[index], past, ("display", "ban", "choice", "score"))


def _fill(memory: Any, source: Any, names: tuple[str, ...]) -> None:
    for name in names:
        rows, values = getattr(memory, name), getattr(source, name)
        rows[:] = NOTHING if name == "ban" else 0
        rows.T[:, : len(values)] = values


def set_up(t: Any, rules: Rules, players: int) -> None:
    stars, logos, _ = rules.die
    bytes_per_face = 256 // sum(rules.die)
    t.rules.deck, t.rules.display, t.rules.die = rules.deck, rules.display, rules.die
    t.rules.prize_is_one = rules.prize == "one"
    t.rules.empty_duels, t.rules.max_rounds = rules.empty_duels, rules.max_rounds
    t.rules.least_in_stack = rules.ending == "last_draw"
    t.rules.least_in_play = rules.display if rules.ending == "short_refill" else 1
    t.rules.first_logo = bytes_per_face * stars
    t.rules.last_logo = max(bytes_per_face * (stars + logos) - 1, 0)
    t.rules.only_hearts = stars + logos == 0
    t.rules.last_heart = bytes_per_face * sum(rules.die) - 1
    t.rules.chance_against = [chance_of_a_winner(rules.die, k) / k for k in range(1, SEATS + 1)]
    Position(rules.deck, (0,) * COLOURS, (0,) * players, (NOTHING,) * players).load(t)


def _by_seat(me: Any, rivals: Any) -> list[Any]:
    return sorted([me, *rivals], key=lambda player: player.seat)


def _ban(player: Any) -> int:
    return player.banned.index(True) if any(player.banned) else NOTHING


def position_of(view: View, rules: Rules) -> Position:
    history = []
    for past in view.history:
        moves = _by_seat(past.me, past.rivals)
        choices, scores = tuple(m.colour for m in moves), tuple(m.score for m in moves)
        history.append(Round(past.display, tuple(map(_ban, moves)), choices, scores))
    players = _by_seat(view, view.rivals)
    scores, bans = tuple(player.score for player in players), tuple(map(_ban, players))
    return Position(view.stack, view.display, scores, bans, view.seat - 1, tuple(history))


def describe(view: View) -> str:
    players = _by_seat(view, view.rivals)
    bans = [f"seat {p.seat} banned from {COLOUR_NAMES[_ban(p)]}" for p in players if any(p.banned)]
    return ", ".join(
        [
            f"round {view.round}, seat {view.seat} of {view.players}",
            f"display {view.display}, stack {view.stack}",
            f"scores {tuple(player.score for player in players)}",
            *bans,
        ]
    )
