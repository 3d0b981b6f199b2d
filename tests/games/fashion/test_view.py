"""A Fashion view holds all that is public and the player's own hand, and nothing else."""

import itertools
import random
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from simlab.engine.in_python import by_strategies, new_game
from simlab.games import fashion
from simlab.games.fashion import NO_COLOUR, expected_points
from tests.engine.support import FASHION, match_of, player, strategy_for
from tests.engine.views import as_plain, stir, stir_all, unread_fields
from tests.games.fashion.shadow import Shadow, by_colour, cards_of
from tests.games.fashion.test_rules import COMPILED
from tests.reference import fashion as reference

CASES = [
    (2, {"deck": (100, 20, 0, 0, 0), "months": 24, "points": (9, 9), "one_colour_month": "both"}),
    (3, {}),
    (4, {"deck": (9, 8, 7, 6, 5), "months": 5, "deadline": "own_turn", "points": (1, 3)}),
    (5, {"months": 6}),
]


def expected_view(game, seat):
    rules, players = game.rules, len(game.seats)
    others = [(seat + step) % players for step in range(1, players)]
    on_table = [card for row in [*game.rows, game.row] for card in row]

    def lock_of(s):
        locked = game.locked[s] is not None
        colour = game.locked[s] if locked else NO_COLOUR
        month = game.lock_months[s] or 0
        return {"seat": s + 1, "locked": locked, "colour": colour, "lock_month": month, "score": 0}

    def rival(s):
        cards = list(game.played[s])
        return SimpleNamespace(**lock_of(s), cards=cards, played=by_colour(cards))

    return SimpleNamespace(
        **lock_of(seat),
        hand=by_colour(game.hands[seat]),
        row=list(game.row),
        in_row=by_colour(game.row),
        points=tuple(game.points),
        seen=by_colour(on_table),
        seen_before=by_colour([card for row in game.rows for card in row]),
        unseen=tuple(n - (on_table + game.hands[seat]).count(c) for c, n in enumerate(rules.deck)),
        holder=tuple(game.locked.index(c) + 1 if c in game.locked else 0 for c in range(5)),
        free=tuple(colour in game.free_colours() for colour in range(5)),
        rivals_locked=sum(game.locked[s] is not None for s in others),
        rivals=[rival(s) for s in others],
        month=game.month,
        months=rules.months,
        turn=game.turn_order().index(seat) + 1,
        players=players,
        history=[
            SimpleNamespace(
                row=tuple(row),
                points=tuple(points),
                seat=seat + 1,
                me=SimpleNamespace(seat=seat + 1),
                rivals=[SimpleNamespace(seat=s + 1) for s in others],
            )
            for row, points in zip(game.rows, game.standings, strict=True)
        ],
        rules=SimpleNamespace(
            deck=rules.deck,
            months=rules.months,
            points=rules.points,
            one_colour_month=rules.one_colour_month,
            deadline=rules.deadline,
            one_colour_gains_both=rules.one_colour_month == "both",
            forced_on_own_turn=rules.deadline == "own_turn",
        ),
    )


def checksum(view):
    rules = view.rules
    total = stir_all(0, (view.seat, view.colour, view.lock_month, view.rivals_locked))
    total = stir_all(total, (view.month, view.months, view.turn, view.players))
    total = stir_all(total, (view.locked, rules.one_colour_gains_both, rules.forced_on_own_turn))
    total = stir_all(total, (rules.one_colour_month == "both", rules.deadline == "own_turn"))
    total = stir_all(stir_all(total, (view.score, rules.months)), view.seen_before)
    for counts in (view.hand, view.in_row, view.points, view.seen, view.unseen, view.holder):
        total = stir_all(total, counts)
    total = stir_all(stir_all(total, rules.deck), rules.points)
    for rival in view.rivals:
        total = stir(
            stir_all(total, (rival.seat, rival.colour, rival.lock_month, rival.score)), rival.locked
        )
        total = stir_all(stir_all(total, rival.cards), rival.played)
    for past in view.history:
        total = stir_all(stir_all(total, past.row), past.points)
        total = stir_all(total, [past.seat, past.me.seat, *[move.seat for move in past.rivals]])
    return stir_all(stir_all(total, view.row), view.free)


def by_checksum(view, colour):
    return (checksum(view) + 1) * (colour + 1) * 7919 % 10_007


def lock_by_checksum(view):
    return checksum(view) % 5 == 0


BY_CHECKSUM = player(
    FASHION,
    strategy_for(fashion.play, by_checksum),
    strategy_for(fashion.pick, by_checksum),
    strategy_for(fashion.lock, lock_by_checksum),
)


def spy_into(views):
    """A player who notes what it sees, once for each decision."""

    def play(view, colour):
        if not any(view.hand[:colour]):
            views.append(as_plain(view))
        return 0

    def pick(view, colour):
        if colour == view.free.index(True):
            views.append(as_plain(view))
        return 0

    def lock(view):
        views.append(as_plain(view))
        return 0.15

    pairs = zip((fashion.play, fashion.pick, fashion.lock), (play, pick, lock), strict=True)
    return player(FASHION, *(strategy_for(part, spy, compiled=False) for part, spy in pairs))


@pytest.mark.slow
@pytest.mark.parametrize(("players", "rules"), CASES)
def test_every_field_in_python_is_the_references(players, rules):
    seen, expected = [], []
    match = match_of(FASHION, [spy_into(seen)] * players, rules, compiled=False)
    shadow = Shadow(match, lambda game, seat, *_: expected.append(expected_view(game, seat)))
    shadow.check(70, 71)
    assert seen == as_plain(expected)
    assert not unread_fields(checksum, expected[-1])


@pytest.mark.slow
@pytest.mark.parametrize(("players", "rules"), [COMPILED[0], (3, {})])
def test_every_field_compiled_is_the_references(players, rules):
    """Each answer hangs on a checksum of all fields, so one wrong field would soon change it."""
    decisions = []

    def check(game, seat, part, answer):
        view = expected_view(game, seat)
        if part == "lock":
            decisions.append(answer == lock_by_checksum(view))
        else:
            options = set(game.hands[seat]) if part == "play" else game.free_colours()
            ratings = {colour: by_checksum(view, colour) for colour in options}
            decisions.append(ratings[answer] == max(ratings.values()))

    match = match_of(FASHION, [BY_CHECKSUM] * players, rules, follows_race=True)
    Shadow(match, check).check(62, 62 + 8 // (players - 1))
    assert len(decisions) > 200 and all(decisions)


@pytest.mark.parametrize("players", [2, 3, 5])
def test_resampling_the_hidden_cards_changes_no_view(players):
    match = match_of(FASHION, [player(FASHION, "random", "random", "random")] * players)
    rng, by_strategy, changed = random.Random(players), by_strategies(match, 0), []

    def look(view):
        return as_plain(view), expected_points(view, 2, after=3)

    def answer(game, decision, seat, legal):
        before = look(game.View(game, seat))
        piles = [game.deck, *(hand for other, hand in enumerate(game.hand) if other != seat)]
        counts = [list(pile) for pile in piles]
        cards = [card for pile in piles for card in cards_of(pile)]
        rng.shuffle(cards)
        for pile in piles:
            pile[:] = by_colour([cards.pop() for _ in range(sum(pile))])
        changed.append(piles != counts)
        assert look(game.View(game, seat)) == before
        return by_strategy(game, decision, seat, legal)

    new_game(match, 0, 0, answer).run()
    assert sum(changed) > 20


@cache
def mean_gains(row, rules):
    endings = itertools.product(range(5), repeat=5 - len(row))
    return np.mean([reference.score_row([*row, *ending], rules) for ending in endings], axis=0)


@pytest.mark.parametrize("rules", [{}, {"points": (3, 7), "one_colour_month": "both"}])
def test_expected_points_are_the_mean_over_all_ways_to_finish_the_row(rules):
    game = new_game(match_of(FASHION, [BY_CHECKSUM] * 5, rules), 0, 0, None)
    for row in (row for length in range(5) for row in itertools.product(range(5), repeat=length)):
        game.row, view = row, game.View(game, 0)
        afters = None, *range(5)
        points = [[expected_points(view, c, after) for c in range(5)] for after in afters]
        rows = row, *((*row, card) for card in range(5))
        expected = [mean_gains(longer, reference.Rules(**rules)) for longer in rows]
        np.testing.assert_allclose(points, expected, rtol=1e-6)
