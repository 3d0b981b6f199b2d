"""Shares out each victory, and adds it to the tally."""

from typing import Any

import numpy as np

from simlab.engine.block import WHOLE_WIN, Block, role_at
from simlab.engine.lanes import Lanes, bit_count, cast, maximum, minimum, outlined, spread, where


def _seats_on_top(t: Block) -> Lanes:
    best, on_top = t.score[0], spread(0)
    for seat in range(1, t.players):
        best = maximum(best, t.score[seat])
    for seat in range(t.players):
        on_top |= where(t.score[seat] == best, 1 << seat, 0)
    return on_top


def share_of_each(winners: Lanes) -> Lanes:
    """What each of so many winners gets, in sixtieths."""
    share = spread(WHOLE_WIN)
    for count in range(2, 6):
        share = where(winners == count, WHOLE_WIN // count, share)
    return share


def share_victory(t: Block) -> None:
    on_top = _seats_on_top(t)
    share = where(t.active, share_of_each(bit_count(on_top)), 0)
    for seat in range(t.players):
        t.share[seat] = where(on_top & (1 << seat) != 0, share, 0)


def tally_game(t: Any) -> None:
    tally, anyone_tied = t.tally, spread(0) != 0
    for seat in range(t.players):
        role, share = role_at(t, seat), t.share[seat]
        tied = (share > 0) & (share < WHOLE_WIN)
        anyone_tied |= tied
        t.deal_role_share[role] += share
        t.deal_seat_share[seat] += share
        tally.role_sole[role] += share == WHOLE_WIN
        tally.role_tied[role] += tied
        tally.role_score[role] += where(t.active, t.score[seat], 0)
    tally.tied_games += anyone_tied
    tally.rounds += where(t.active, t.rounds, 0)
    tally.capped += t.active & t.capped
    if t.follows_race:
        _tally_race(t)


def tally_deal(t: Any) -> None:
    """A deal's games are correlated, so the squares that give the variance are taken by deal."""
    t.tally.deals += t.active
    for role in range(t.roles):
        _add_with_square(t.deal_role_share, t.tally.role_share, t.tally.role_squares, role)
    for seat in range(t.players):
        _add_with_square(t.deal_seat_share, t.tally.seat_share, t.tally.seat_squares, seat)


def _add_with_square(deal: Any, sums: Any, squares: Any, index: int) -> None:
    share = cast(deal[index], np.int32)
    sums[index] += share
    squares[index] += share * share
    deal[index] = 0


def start_race(t: Block) -> None:
    race = t.race
    race.on_top = race.on_top_at_half_time = (1 << t.players) - 1
    race.leader = race.lead_changes = race.decided_round = 0


@outlined
def follow_race(t: Block, round_number: int, first_half: Lanes) -> None:
    """Note who is ahead by `t.score` after a round. A game that is over changes nothing."""
    race, on_top = t.race, _seats_on_top(t)
    alone = bit_count(on_top) == 1
    race.lead_changes += alone & (race.leader != 0) & (race.leader != on_top)
    race.leader = where(alone, on_top, race.leader)
    race.decided_round = where(on_top != race.on_top, round_number, race.decided_round)
    race.on_top_at_half_time = where(first_half, on_top, race.on_top_at_half_time)
    race.on_top = on_top


def _tally_race(t: Any) -> None:
    race, tally = t.race, t.tally
    best, second = t.score[0], cast(0, np.int16)
    for seat in range(1, t.players):
        second = maximum(second, minimum(best, t.score[seat]))
        best = maximum(best, t.score[seat])
    for seat in range(t.players):
        was_behind = race.on_top_at_half_time & (1 << seat) == 0
        tally.comeback_share[0] += where(was_behind, t.share[seat], 0)
    tally.margin[0] += where(t.active, best - second, 0)
    tally.lead_changes[0] += where(t.active, race.lead_changes, 0)
    tally.decided_round[0] += where(t.active, race.decided_round, 0)
