"""Reads the result of a finished game. This code runs both compiled and as Python."""

from typing import Any

from simlab.compiler.portable import folded
from simlab.engine.block import WHOLE_WIN
from simlab.kit.declared import declared_by
from simlab.kit.game import Game, on_top
from simlab.kit.teams import Teams


@folded
def _measures_of(game: type) -> tuple[tuple[str, bool, int], ...]:
    """Each measure's name, whether it is by seat, and its number of cards."""
    fields = declared_by(game).fields.items()
    return tuple((name, f.per_seat, len(f.by)) for name, f in fields if f.sight == "measure")


@folded
def _captains(teams: Teams, players: int) -> tuple[int, ...]:
    """The first seat of each side, which stands for it."""
    return tuple(team[0] for team in teams) or tuple(range(players))


def play_out(game: Game) -> tuple[int, int, list[int]]:
    game.run()
    return outcome_of(game)


def outcome_of(game: Game) -> tuple[int, int, list[int]]:
    """The winners as bits, the share of each, and the amounts of `counts.amounts_of`."""
    if game.objective == "together":
        standings, is_won = [0] * game.players, bool(game.is_won())
        winners, won = is_won * ((1 << game.players) - 1), [is_won] * game.players
    else:
        standings = game._standings()
        winners, won = on_top(standings), [standing == max(standings) for standing in standings]
    sides = sum([won[seat] for seat in _captains(game._teams, game.players)])
    each = tuple([WHOLE_WIN // max(count, 1) for count in range(game.players + 1)])[sides]
    shares = [each * has_won for has_won in won]
    game._tally(shares)
    amounts = [game._rounds, game._is_capped, *game.score]
    for name, per_seat, cards in _measures_of(type(game)):
        owned = list(getattr(game, name)) if per_seat else [getattr(game, name)]
        amounts += [own.item(card) for card in range(cards) for own in owned] if cards else owned
    if game._follows_race:
        amounts += [_margin(game, standings), *_race(game, winners, shares)]
    if game.objective == "score" and game.players > 1:
        amounts += game.score  # again, to be summed by seat rather than by role
    return winners, each, amounts


def _margin(game: Game, standings: list[Any]) -> int:
    captains, scores = _captains(game._teams, game.players), list(game.score)
    for team in game._teams:  # a team has the score of its highest-standing member
        scores[team[0]] = max([(game.standing(seat), game.score[seat]) for seat in team])[1]
    order = sorted(captains, key=lambda seat: standings[seat], reverse=True)
    return abs(scores[order[0]] - scores[order[min(1, len(captains) - 1)]])


def _race(game: Game, winners: int, shares: list[int]) -> tuple[int, int, int, bool, bool]:
    """The amounts of `counts.RACE` that follow from who was on top after each round."""
    captains = _captains(game._teams, game.players)
    before = at_half_time = everybody = sum([1 << seat for seat in captains])
    leader, changes, decided, half_time = 0, 0, 0, game.half_time()
    has_early_lead = False
    for past in range(game._rounds):
        ahead = winners if past + 1 == game._rounds else game._on_top_after(past)
        ahead = ahead & everybody if len(captains) > 1 else everybody
        if ahead & (ahead - 1) == 0:
            changes += leader != 0 and leader != ahead
            leader = ahead
        decided = past + 1 if ahead != before else decided
        at_half_time = ahead if past < half_time else at_half_time
        has_early_lead = has_early_lead or before != everybody
        before = ahead
    comebacks = [0 if at_half_time & (1 << seat) else shares[seat] for seat in captains]
    return changes, sum(comebacks), decided, has_early_lead, at_half_time != everybody
