"""A Fashion position as a player types it, and its moves in words."""

from dataclasses import replace
from typing import Annotated

import numpy as np
import pandas as pd

from simlab.advice import readers
from simlab.advice.readers import reads
from simlab.engine.prepared_games import UNSCRIPTED, Columns, Move
from simlab.games.fashion import histories
from simlab.games.fashion.crib import crib_lock
from simlab.games.fashion.options import (
    COLOUR_NAMES,
    MOST_AWARD,
    MOST_MONTHS,
    NO_COLOUR,
    ROW,
    Rules,
)
from simlab.games.fashion.position import COLOURS, Numbers, Position
from simlab.games.fashion.rules import Fashion
from simlab.games.fashion.view import View
from simlab.inputs import values
from simlab.inputs.models import Model, optional, whole_number
from simlab.inputs.problems import invalid
from simlab.kit.setting import setting_of
from simlab.report import words

OTHER_RIVALS = "casual", "robust"
WATCHED = "points_this_month", "colour"
_MOST_POINTS = 2 * MOST_AWARD * MOST_MONTHS
_Months = Annotated[dict[int, int] | None, reads(readers.by_seat, values.whole, 1, MOST_MONTHS)]
_Pile = Annotated[Numbers | None, reads(readers.pile, COLOUR_NAMES)]


class Situation(Model):
    """The keys of a position file."""

    month: Annotated[int, whole_number(1, MOST_MONTHS)]
    hand: _Pile
    seat: Annotated[int | None, optional(whole_number(1, 5))] = None
    row: Annotated[Numbers | None, reads(readers.cards, COLOUR_NAMES)] = None
    locked: Annotated[dict[int, int] | None, reads(readers.colours_by_seat, COLOUR_NAMES)] = None
    lock_months: _Months = None
    # The finished months: their rows, or just what came of them.
    rows: Annotated[tuple[Numbers, ...] | None, reads(readers.lists_of_cards, COLOUR_NAMES)] = None
    points: Annotated[Numbers | None, reads(readers.each_colour, COLOUR_NAMES, _MOST_POINTS)] = None
    seen: _Pile = None

    def untold(self, fields_read: frozenset[str]) -> dict[str, str]:
        """The fields that the file leaves open, each with what to tell the user."""
        untold = {}
        if self.month > 1 and self.rows is None:
            untold["history"] = "the finished months. List them under `rows`."
        if self.locked and not self.lock_months:
            untold["lock_month"] = "when each player locked. Give that as `lock_months`."
        return untold

    def guessed(self) -> list[str]:
        """What is made up for an expert, which reads all that a player could remember."""
        keys = {"history": "`rows`", "lock_month": "`lock_months`"}
        missing = words.listing([keys[field] for field in self.untold(frozenset())], "and")
        return [f"For expert, {missing} are made up at random, to fit the rest."] if missing else []

    def guess(self, position: Position, seeds: np.random.Generator) -> Position:
        untold, rules = self.untold(frozenset()), position.rules
        if "history" in untold:
            months = histories.months_for(position.points, position.seen_before, rules) or []
            rows = [
                months[m][seeds.integers(len(months[m]))] for m in seeds.permutation(len(months))
            ]
            position = replace(position, history=histories.with_points(rows, rules))
        if "lock_month" in untold:
            latest = max(self.month - 1, 1)
            locks = (month and int(seeds.integers(latest)) + 1 for month in position.lock_month)
            position = replace(position, lock_month=tuple(locks))
        return position

    def position(self, rules: Rules, players: int) -> Position:
        if self.month > rules.months:
            raise invalid(f"the game has {rules.months} months, not {self.month}.", "month")
        history, points, seen = self._past(rules)
        hand, row, locked = self.hand or (0,) * COLOURS, self.row or (), self.locked or {}
        if sum(hand) != (held := rules.months - self.month + 1):
            problem = f"in month {self.month} you hold {held} before you play"
            raise invalid(f"has {words.count(sum(hand), 'card')}, but {problem}.", "hand")
        for colour, name in enumerate(COLOUR_NAMES):
            if (known := hand[colour] + row.count(colour) + seen[colour]) > rules.deck[colour]:
                where = "your hand, the row and the finished months"
                raise invalid(
                    f"{where} hold {known} {name} cards; the deck has {rules.deck[colour]}.", "hand"
                )
            if len(holders := [seat for seat in locked if locked[seat] == colour]) > 1:
                raise invalid(
                    f"{name} is taken twice, by seats {words.listing(holders)}.", "locked"
                )
        readers.check_seats("locked", locked, players)
        colours = tuple(locked.get(seat + 1, NO_COLOUR) for seat in range(players))
        when = self.lock_months or dict.fromkeys(locked, self.month)
        if when.keys() != locked.keys():
            raise invalid("must name the same seats as `locked`.", "lock_months")
        if max(when.values(), default=0) > self.month:
            raise invalid(f"has a month after this one, month {self.month}.", "lock_months")
        months = tuple(when.get(seat + 1, 0) for seat in range(players))
        mover = self._mover(rules, players)
        return Position(
            rules, colours, months, mover, hand, self.month - 1, row, points, seen, history
        )

    def _past(self, rules: Rules) -> tuple[tuple[tuple[Numbers, Numbers], ...], Numbers, Numbers]:
        finished, none = self.month - 1, (0,) * COLOURS
        if self.rows is None and finished:
            if self.points is None or self.seen is None:
                missing = "points" if self.points is None else "seen"
                raise invalid("is missing. Give `points` and `seen`, or list the `rows`.", missing)
            _check_totals(self.points, self.seen, finished, rules)
            return (), self.points, self.seen
        rows = self.rows or ()
        if len(rows) != finished:
            raise invalid(f"month {self.month} follows {finished} rows, not {len(rows)}.", "rows")
        for number, row in enumerate(rows, 1):
            if len(row) != ROW:
                raise invalid(
                    f"a finished row has {ROW} cards, not {len(row)}.", "rows", str(number)
                )
        history = histories.with_points(list(rows), rules)
        points = history[-1][1] if history else none
        seen = tuple(sum(row.count(colour) for row in rows) for colour in range(COLOURS))
        for key, given, found in ("points", self.points, points), ("seen", self.seen, seen):
            if given not in (None, found):
                by_name = ", ".join(
                    f"{name} {n}" for name, n in zip(COLOUR_NAMES, found, strict=True)
                )
                raise invalid(f"does not fit the finished months, which give {by_name}.", key)
        return history, points, seen

    def _mover(self, rules: Rules, players: int) -> int:
        """The row says whose turn it is, but for the forced lock, which comes before the row."""
        order = [(self.month - 1 + turn) % players + 1 for turn in range(players)]
        unlocked = [seat for seat in order if seat not in (self.locked or {})]
        turn = len(self.row or ()) - (ROW - players)
        months_left, own_turn = rules.months - self.month, rules.deadline == "own_turn"
        if not months_left and unlocked and not self.row and not own_turn:
            seat, why = unlocked[0], "is the next who is forced to lock"
        elif 0 <= turn < players:
            seat, why = order[turn], f"plays card {len(self.row or ()) + 1} of month {self.month}"
            overdue = [] if months_left else order
            if months_left == 1 and own_turn:
                overdue = order[:turn]
            if late := [other for other in overdue if other in unlocked]:
                raise invalid(f"seat {late[0]} must have locked by now.", "locked")
            if self.month == 1 and (early := [s for s in order[turn + 1 :] if s not in unlocked]):
                raise invalid(f"seat {early[0]} has had no turn yet in which to lock.", "locked")
        else:
            size = f"from {ROW - players} to {ROW - 1} cards, those from the deck included"
            raise invalid(f"on your turn the row has {size}, not {len(self.row or ())}.", "row")
        if self.seat not in (None, seat):
            raise invalid(f"it is not seat {self.seat}'s turn: seat {seat} {why}.", "seat")
        return seat - 1


def _check_totals(points: Numbers, seen: Numbers, months: int, rules: Rules) -> None:
    if sum(seen) != ROW * months:
        should = f"{words.count(months, 'finished month')} showed {ROW * months}"
        raise invalid(f"has {sum(seen)} cards, but {should}. Leave this month's row out.", "seen")
    first, second = rules.points
    both = rules.one_colour_month == "both"
    without_a_second = 0 if both else min(months, sum(cards // ROW for cards in seen))
    if (first + second) * months - sum(points) not in [
        second * n for n in range(without_a_second + 1)
    ]:
        usual = f"{words.count(months, 'month')} give {(first + second) * months}"
        raise invalid(f"add up to {sum(points)}, but {usual}.", "points")
    for name, gained, cards in zip(COLOUR_NAMES, points, seen, strict=True):
        from_full_rows = cards // ROW * second if both else 0
        if gained > min(months, cards) * max(first, second) + from_full_rows:
            cause = f"{words.count(cards, 'card')} in {words.count(months, 'month')}"
            raise invalid(f"{name} cannot have {gained} points from {cause}.", "points")
    if histories.months_for(points, seen, rules) is None:
        rows = f"{months} rows" if months > 1 else "row"
        raise invalid(f"no {rows} of the cards under `seen` can have given these.", "points")


def usual_strategy(rules: Rules, players: int) -> str:
    return "robust"


def describe_move(move: Move) -> dict[str, str | None]:
    card, colour = (None if answer == UNSCRIPTED else COLOUR_NAMES[answer] for answer in move[:2])
    steps = [colour and f"lock {colour}", move[2] == 0 and "wait", card and f"play {card}"]
    return {"move": " and ".join(step for step in steps if step), "play": card, "lock": colour}


def remarks(
    moves: pd.DataFrame, position: Position, rules: Rules
) -> tuple[pd.DataFrame, list[str]]:
    """The question that a player most wants answered: do I lock now?"""
    locking = moves["lock"].notna()
    if locking.all() or not locking.any():
        return moves, []
    lock, wait = (
        moves.loc[side["win_share"].idxmax()] for side in (moves[locking], moves[~locking])
    )
    is_rough = max(move["ci_high"] - move["ci_low"] for move in (lock, wait)) > 0.04
    shares = [(words.rough if is_rough else words.percent)(m["win_share"]) for m in (lock, wait)]
    figures = f"locking {lock['lock']} wins {shares[0]} at best, and waiting {shares[1]}"
    verdict = f"{'Lock now' if lock['contender'] else 'Do not lock yet'}: {figures}."
    if lock["contender"] and wait["contender"]:
        verdict = f"Locking now and waiting cannot be told apart: {figures}."
    if rules.model_dump() != Rules().model_dump():  # the card is for those
        return moves, [verdict]
    says_lock = crib_lock(_view_of(position))
    card = f"The crib card says {'lock' if says_lock else 'wait'}"
    if not (lock if says_lock else wait)["contender"]:
        card += (
            ", but it is one rule for all positions among experts, while this advice plays out "
            "your very position against these rivals"
        )
    return moves, [verdict, f"{card}."]


def _view_of(position: Position) -> View:
    players, month = len(position.colour), position.months_played + 1
    game = setting_of(Fashion, position.rules, players).without_state()
    known = {name: getattr(position, name) for name in ("row", "points", "seen_before", "colour")}
    vars(game).update(known, month=month, hand=[position.hand] * players)
    return Fashion.View(game, position.mover)


def observe(position: Position, ends: Columns) -> Columns:
    """For each play-out, by colour: its points from this month, and whether a rival has it."""
    rivals = np.delete(ends["colour"], position.mover, axis=0)
    return {
        "gains": ends["points_this_month"] - np.reshape(position.points, (-1, 1, 1)),
        "taken": np.array([(rivals == colour).any(axis=0) for colour in range(COLOURS)]),
    }


def reason(position: Position, rules: Rules, seen: dict[Move, Columns]) -> str:
    """`seen` has the means of `observe` for each move, the best move first."""
    card, locked, _ = best = next(iter(seen))
    clauses = []
    if card == UNSCRIPTED:
        held = "your last card is" if position.hand[locked] else "you hold none of"
        points = words.count(position.points[locked], "point")
        clauses.append(f"{COLOUR_NAMES[locked]} has {points}, and {held} that colour")
    else:
        clauses.append(_this_month(position, best, seen[best]["gains"]))
    if NO_COLOUR in np.delete(position.colour, position.mover):
        waits, locks = ([move for move in seen if move[2] == answer] for answer in (0, 1))
        if waits:
            clauses.insert(0, f"if you wait, {_risk(locks[0][1], seen[waits[0]])}")
        else:
            free = [colour for colour in range(COLOURS) if colour not in position.colour]
            clauses.append(_risk(max(free, key=seen[best]["taken"].__getitem__), seen[best]))
    return f"Why: {'; '.join(clauses)}."


def _risk(colour: int, seen: Columns) -> str:
    return f"a rival takes {COLOUR_NAMES[colour]} in {words.rough(seen['taken'][colour])} of games"


def _this_month(position: Position, move: Move, gains: np.ndarray) -> str:
    mine = position.colour[position.mover] if move[1] == UNSCRIPTED else move[1]
    named = dict.fromkeys([*np.argsort(-gains, kind="stable")[:2].tolist(), *{mine} - {NO_COLOUR}])
    listed = words.listing(
        f"{'your ' if c == mine else ''}{COLOUR_NAMES[c]} {words.number(round(gains[c], 1))}"
        for c in named
        if gains[c] or c == mine
    )
    on_average = "" if len(position.row) == ROW - 1 else " on average"
    return f"after {COLOUR_NAMES[move[0]]}, this month gives {listed or 'nothing'}{on_average}"
