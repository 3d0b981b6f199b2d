"""A Miss Magix view holds all that is public, and nothing else."""

from fractions import Fraction
from types import SimpleNamespace

import pytest

from simlab.games import miss_magix
from tests.engine.support import MISS_MAGIX, match_of, player, runner_of, strategy_for
from tests.engine.views import as_plain, stir, stir_all, unread_fields
from tests.games.miss_magix.shadow import Shadow, by_colour

CASES = [
    (2, {"deck": (70, 45, 5), "display": 12, "die": (1, 0, 3), "empty_duels": True}),
    (3, {"prize": "one", "max_rounds": 9, "ending": "empty_display"}),
    (4, {"ending": "short_refill"}),
]


def chance_against(die, rivals):
    """To win is to have the one longest run of stars. Summed until the terms vanish."""
    star = Fraction(die[0], sum(die))
    terms = (star**run * (1 - star) * (1 - star**run) ** rivals for run in range(60))
    return float(sum(terms))


def expected_view(game, seat):
    rules, players = game.rules, len(game.seats)
    others = [(seat + step) % players for step in range(1, players)]
    last_choices = game.choices[-1] if game.choices else [miss_magix.NO_COLOUR] * players

    def banned(ban):
        return tuple(ban == colour for colour in range(3))

    def past_round(display, bans, choices, scores):
        me, *rivals = (
            SimpleNamespace(seat=s + 1, banned=banned(bans[s]), colour=choices[s], score=scores[s])
            for s in (seat, *others)
        )
        return SimpleNamespace(**vars(me), display=display, me=me, rivals=rivals)

    return SimpleNamespace(
        display=by_colour(game.display),
        prize=by_colour(list(set(game.display)) if rules.prize == "one" else game.display),
        stack=by_colour(game.stack),
        score=game.scores[seat],
        lead=game.scores[seat] - max(game.scores[s] for s in others),
        banned=banned(game.bans[seat]),
        colour=last_choices[seat],
        rivals_allowed=tuple(sum(c in game.allowed(s) for s in others) for c in range(3)),
        rivals=[
            SimpleNamespace(
                seat=s + 1,
                score=game.scores[s],
                banned=banned(game.bans[s]),
                colour=last_choices[s],
            )
            for s in others
        ],
        players=players,
        seat=seat + 1,
        round=game.rounds + 1,
        history=[past_round(*past) for past in game.past],
        rules=SimpleNamespace(
            deck=rules.deck,
            display=rules.display,
            die=rules.die,
            prize=rules.prize,
            ending=rules.ending,
            chance_against=CHANCES[rules.die],
            prize_is_one=rules.prize == "one",
            ends_on_last_draw=rules.ending == "last_draw",
            cards_needed=rules.display if rules.ending == "short_refill" else 1,
            empty_duels=rules.empty_duels,
            max_rounds=rules.max_rounds,
        ),
    )


CHANCES = {die: [chance_against(die, n) for n in range(4)] for die in [(3, 2, 1), (1, 0, 3)]}


def stir_move(total, move):
    return stir_all(stir_all(total, (move.seat, move.colour, move.score)), move.banned)


def checksum(view):
    rules = view.rules
    total = stir_all(0, (view.score, view.lead, view.players, view.seat, view.round, view.colour))
    for piles in (view.display, view.prize, view.stack, view.rivals_allowed, rules.deck, rules.die):
        total = stir_all(total, piles)
    total = stir_all(total, (rules.display, rules.cards_needed, rules.max_rounds))
    total = stir_all(total, (rules.prize_is_one, rules.ends_on_last_draw, rules.empty_duels))
    total = stir_all(total, (rules.prize == "one", rules.ending == "short_refill"))
    for chance in rules.chance_against:
        total = stir(total, chance + 1e-9)
    for rival in view.rivals:
        total = stir_move(total, rival)
    for past in view.history:
        total = stir_move(stir_move(stir_all(total, past.display), past.me), past)
        for move in past.rivals:
            total = stir_move(total, move)
    return stir_all(total, view.banned)


def by_checksum(view, colour):
    return (checksum(view) + 1) * (colour + 1) * 7919 % 10_007


BY_CHECKSUM = player(MISS_MAGIX, strategy_for(miss_magix.strategy, by_checksum))


def spy_into(views, look=as_plain):
    def spy(view, colour):
        if colour == view.banned.index(False):
            views.append(look(view))
        return 0

    return player(MISS_MAGIX, strategy_for(miss_magix.strategy, spy, compiled=False))


@pytest.mark.parametrize(("players", "rules"), CASES)
def test_every_field_in_python_is_the_references(players, rules):
    seen, expected = [], []
    match = match_of(MISS_MAGIX, [spy_into(seen)] * players, rules, compiled=False)
    shadow = Shadow(match, lambda game, seat, *_: expected.append(expected_view(game, seat)))
    shadow.check(70, 71)
    assert seen == as_plain(expected)
    assert any(any(view.banned) for view in expected)
    assert not unread_fields(checksum, expected[-1])


@pytest.mark.slow
@pytest.mark.parametrize(("players", "rules"), CASES)
def test_every_field_compiled_is_the_references(players, rules):
    """The choice hangs on a checksum of all fields, so one wrong field would soon change it."""
    decisions = []

    def check(game, seat, decision, choice):
        view = expected_view(game, seat)
        ratings = {colour: by_checksum(view, colour) for colour in game.allowed(seat)}
        decisions.append(ratings[choice] == max(ratings.values()))

    match = match_of(MISS_MAGIX, [BY_CHECKSUM] * players, rules, follows_race=True)
    Shadow(match, check).check(60, 68)
    assert len(decisions) > 200 and all(decisions)


def test_the_last_seat_sees_the_same_whatever_the_others_have_just_chosen():
    """The order of the stack cannot show, as no card is settled before it is drawn."""
    seen, choices = [], set()
    lineup = [player(MISS_MAGIX, "random")] * 2 + [spy_into(seen)]
    match = match_of(MISS_MAGIX, lineup, {"deck": (2, 1, 1)})
    for deal in range(64):
        choices.add(tuple(runner_of(MISS_MAGIX).play_one(match, deal, 0).game.colour[:2]))
    assert len(choices) == 9 and seen == [seen[0]] * 64
