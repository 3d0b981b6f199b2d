"""A Miss Magix position as a player types it, and its moves in words."""

from typing import Annotated

import numpy as np
import pandas as pd

from simlab.advice import readers
from simlab.advice.readers import reads
from simlab.engine.prepared_games import Columns, Move
from simlab.errors import InputError
from simlab.games.miss_magix import equilibrium
from simlab.games.miss_magix.options import COLOUR_NAMES, COLOURS, MOST_ROUNDS, NO_COLOUR, Rules
from simlab.games.miss_magix.position import Numbers, Position, Round
from simlab.inputs.models import Model, optional, whole_number
from simlab.inputs.problems import invalid
from simlab.report import words

OTHER_RIVALS = "greedy", "any_pile"
WATCHED = ("first_choice",)
_Pile = Annotated[Numbers | None, reads(readers.pile, COLOUR_NAMES)]
_NONE = (0,) * COLOURS
_UNTOLD = Round((), (), (), ())


class Situation(Model):
    """The keys of a position file."""

    display: _Pile
    seat: Annotated[int, whole_number(1, 4)] = 1
    round: Annotated[int | None, optional(whole_number(1, MOST_ROUNDS))] = None
    scores: Annotated[Numbers | None, reads(readers.numbers)] = None
    taken: _Pile = None
    banned: Annotated[dict[int, int] | None, reads(readers.colours_by_seat, COLOUR_NAMES)] = None

    def untold(self, fields_read: frozenset[str]) -> dict[str, str]:
        """The fields that the file leaves open, each with what to tell the user."""
        untold = {}
        if self.round != 1:
            untold["history"] = "the earlier rounds, which a position does not give."
            untold["colour"] = "the last round's choices, which a position does not give."
        # `nash` reads the round only to see whether max_rounds is near.
        if self.round is None and "game.perfect_play" not in fields_read:
            untold["_rounds"] = "the number of the round. Give it as `round`."
        return untold

    def guessed(self) -> list[str]:
        """Nothing, as an expert reads only what is on the table."""
        return []

    def position(self, rules: Rules, players: int) -> Position:
        display, taken, banned = self.display or _NONE, self.taken or _NONE, self.banned or {}
        scores = self.scores or (0,) * players
        readers.check_seats("seat", [self.seat], players)
        readers.check_seats("banned", banned, players)
        if len(scores) != players:
            raise invalid(f"gives {len(scores)} scores for {players} players.", "scores")
        if self.taken is None and any(scores):
            raise invalid("is missing. Count the cards that all players hold, by colour.", "taken")
        if sum(taken) != sum(scores):
            raise invalid(
                f"has {sum(taken)} cards, but the scores add up to {sum(scores)}.", "taken"
            )
        stack = tuple(rules.deck[c] - display[c] - taken[c] for c in range(COLOURS))
        for name, left, cards in zip(COLOUR_NAMES, stack, rules.deck, strict=True):
            if left < 0:
                problem = f"{cards - left} {name} cards are taken or on display"
                raise invalid(f"{problem}; the deck has {cards}.", "display")
        may_run_short = not sum(stack) and rules.ending != "short_refill"
        if not (1 if may_run_short else rules.display) <= sum(display) <= rules.display:
            problem = f"has {words.count(sum(display), 'card')}, with {sum(stack)} in the stack"
            raise invalid(f"{problem}. A round starts with {rules.display} on display.", "display")
        if self.round == 1 and (banned or any(scores)):
            raise invalid("in round 1 nobody has cards or a ban.", "round")
        for colour in banned.values():
            if not (display[colour] or taken[colour] or rules.empty_duels):
                raise invalid(
                    f"there has been no {COLOUR_NAMES[colour]} card to duel over.", "banned"
                )
        if banned and not rules.die[2]:
            raise invalid("nobody can be banned when the die has no hearts.", "banned")
        if len(set(banned.values())) > players // 2:
            raise invalid(f"{players} players cannot have duelled over so many colours.", "banned")
        bans = tuple(banned.get(seat + 1, NO_COLOUR) for seat in range(players))
        earlier = (self.round or 1) - 1
        if earlier >= rules.max_rounds:
            raise invalid(f"the game is stopped after {rules.max_rounds} rounds.", "round")
        return Position(stack, display, scores, bans, self.seat - 1, (_UNTOLD,) * earlier)


def _is_solved(rules: Rules, players: int) -> bool:
    try:
        equilibrium.check(rules, players)
    except InputError:
        return False
    return True


def usual_strategy(rules: Rules, players: int) -> str:
    return "nash" if _is_solved(rules, players) else "by_shape"


def describe_move(move: Move) -> dict[str, str]:
    return {"move": f"go for {COLOUR_NAMES[move[0]]}", "colour": COLOUR_NAMES[move[0]]}


def remarks(
    moves: pd.DataFrame, position: Position, rules: Rules
) -> tuple[pd.DataFrame, list[str]]:
    if not _is_solved(rules, len(position.score)):
        return moves, []
    perfect = equilibrium.perfect_play(position, rules)
    chances = dict(zip(COLOUR_NAMES, perfect.mix, strict=True))
    mix = [f"{name} {words.percent(chance)}" for name, chance in chances.items() if chance > 5e-4]
    remark = (
        f"Perfect play goes for {words.listing(mix)} of the time, "
        f"and wins at least {words.percent(perfect.value)} against any rival."
    )
    return moves.assign(equilibrium=moves["colour"].map(chances)), [remark]


def observe(position: Position, ends: Columns) -> Columns:
    """For each play-out, by colour: the part of the rivals who go for it, and whether none does."""
    rivals = np.delete(ends["first_choice"], position.mover, axis=0)
    chosen = np.array([(rivals == colour).mean(axis=0) for colour in range(COLOURS)])
    return {"chosen": chosen, "left_alone": chosen == 0}


def reason(position: Position, rules: Rules, seen: dict[Move, Columns]) -> str:
    """`seen` has the means of `observe` for each move, the best move first."""
    (colour,), best = next(iter(seen.items()))
    prize = min(position.display[colour], 1) if rules.prize_is_one else position.display[colour]
    rivals = [seat for seat in range(len(position.ban)) if seat != position.mover]
    worth = f"Why: {COLOUR_NAMES[colour]} is worth {words.count(prize, 'card')}"
    if all(position.ban[seat] == colour for seat in rivals):
        return f"{worth}, and no rival may go for it."
    alone, chances = words.rough(best["left_alone"][colour]), best["chosen"]
    usual = f"{COLOUR_NAMES[chances.argmax()]} {words.rough(chances.max())} of the time"
    return f"{worth}, and you are alone on it in {alone} of games; a rival goes for {usual}."
