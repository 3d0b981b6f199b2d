"""A Fashion view holds all that is public and the player's own hand, and nothing else."""

import itertools
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from simlab.engine.block import LANES
from simlab.engine.runner import Runner, Stopped
from simlab.games import fashion
from simlab.games.fashion import NO_COLOUR, expected_points
from simlab.games.fashion.options import CARD_PLAYED, LOCK, PLAY
from simlab.games.fashion.position import position_of
from tests.engine.support import FASHION, match_of, play, player, strategy_for
from tests.engine.views import as_plain, stir, stir_all, unread_fields
from tests.games.fashion.shadow import Shadow, by_colour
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
        return dict(seat=s + 1, locked=locked, colour=colour, lock_month=game.lock_months[s] or 0)  # noqa: C408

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
            SimpleNamespace(row=tuple(row), points=tuple(points))
            for row, points in zip(game.rows, game.standings, strict=True)
        ],
        rules=SimpleNamespace(
            deck=rules.deck,
            points=rules.points,
            one_colour_gains_both=rules.one_colour_month == "both",
            forced_on_own_turn=rules.deadline == "own_turn",
        ),
    )


def checksum(view):
    rules = view.rules
    total = stir_all(0, (view.seat, view.colour, view.lock_month, view.rivals_locked))
    total = stir_all(total, (view.month, view.months, view.turn, view.players))
    total = stir_all(total, (view.locked, rules.one_colour_gains_both, rules.forced_on_own_turn))
    for counts in (view.hand, view.in_row, view.points, view.seen, view.unseen, view.holder):
        total = stir_all(total, counts)
    total = stir_all(stir_all(total, rules.deck), rules.points)
    for rival in view.rivals:
        total = stir(stir_all(total, (rival.seat, rival.colour, rival.lock_month)), rival.locked)
        total = stir_all(stir_all(total, rival.cards), rival.played)
    for past in view.history:
        total = stir_all(stir_all(total, past.row), past.points)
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


def spy_into(views, look=as_plain, parts=("play", "pick", "lock")):
    """A player who notes what it sees, once for each decision of these parts."""

    def note(part, view):
        if part in parts:
            views.append(look(view))

    def play(view, colour):
        if not any(view.hand[:colour]):
            note("play", view)
        return 0

    def pick(view, colour):
        if colour == view.free.index(True):
            note("pick", view)
        return 0

    def lock(view):
        note("lock", view)
        return 0.15

    pairs = zip(FASHION.kernel.parts, (play, pick, lock), strict=True)
    return player(FASHION, *(strategy_for(part, spy, compiled=False) for part, spy in pairs))


@pytest.mark.parametrize(("players", "rules"), CASES)
def test_every_field_in_python_is_the_references(players, rules):
    seen, expected = [], []
    match = match_of(FASHION, [spy_into(seen)] * players, rules)
    shadow = Shadow(match, lambda game, seat, *_: expected.append(expected_view(game, seat)))
    shadow.check(70, 71)
    assert seen == as_plain(expected)
    assert not unread_fields(checksum, expected[-1])


@pytest.mark.parametrize(("players", "rules"), CASES)
def test_every_field_compiled_is_the_references(players, rules):
    """Each answer hangs on a checksum of all fields, so one wrong field would soon change it."""
    decisions = []

    def check(game, seat, part, answer, player):
        view = expected_view(game, seat)
        if part == LOCK:
            decisions.append(answer == lock_by_checksum(view))
        else:
            options = set(game.hands[seat]) if part == PLAY else game.free_colours()
            ratings = {colour: by_checksum(view, colour) for colour in options}
            decisions.append(ratings[answer] == max(ratings.values()))

    Shadow(match_of(FASHION, [BY_CHECKSUM] * players, rules), check).check(62, 66)
    assert len(decisions) > 200 and all(decisions)


def first_card_from(position, mover, other):
    """Plays on from a position, each lane with its own sample of what the mover cannot see."""
    lineup = [mover if seat == position.mover else other for seat in range(position.players)]
    match, runner = match_of(FASHION, lineup, rotate=False), Runner(FASHION.kernel)
    runner.seat(match)
    position.load(runner.block)
    ratings = []

    def watch(t, event, seat):
        if event == CARD_PLAYED and not ratings:
            hidden = np.vstack([t.start.hand[: position.players].reshape(-1, LANES), t.deck])
            assert seat == position.mover and np.unique(hidden, axis=1).shape[1] > LANES // 2
            ratings.append(t.ratings.wide.T.tolist())
            runner.stop()

    with pytest.raises(Stopped):
        runner.play(match, 0, LANES, watch, moves=True)
    return ratings[0]


@pytest.mark.parametrize("players", [2, 3, 5])
def test_resampling_the_hidden_cards_changes_no_view(players):
    def look(view):
        return position_of(view, FASHION.rules()), as_plain(view), expected_points(view, 2, after=3)

    original, other = [], player(FASHION, "random", "random", "random")
    play(match_of(FASHION, [spy_into(original, look, ["play"])] * players, rotate=False), 1)
    for position, *view in original[1 : 8 * players : 2 * players + 1]:
        seen, locked = [], position.colour[position.mover] != NO_COLOUR
        first_card_from(position, spy_into(seen, look, ["play" if locked else "lock"]), other)
        assert seen[:LANES] == [(position, *view)] * LANES
        ratings = first_card_from(position, BY_CHECKSUM, other)
        assert ratings == [ratings[0]] * LANES and len(set(ratings[0])) > 1


@cache
def mean_gains(row, rules):
    endings = itertools.product(range(5), repeat=5 - len(row))
    return np.mean([reference.score_row([*row, *ending], rules) for ending in endings], axis=0)


@pytest.mark.parametrize("rules", [{}, {"points": (3, 7), "one_colour_month": "both"}])
def test_expected_points_are_the_mean_over_all_ways_to_finish_the_row(rules):
    found = {}

    def look(view):
        if (row := tuple(view.row)) not in found:
            afters = None, *range(5)
            found[row] = [[expected_points(view, c, after) for c in range(5)] for after in afters]

    play(match_of(FASHION, [spy_into([], look, ["play"])] * 5, rules, rotate=False), 256)
    assert len(found) > 750  # of the 781 rows that are not full
    for row, points in found.items():
        rows = row, *((*row, card) for card in range(5))
        expected = [mean_gains(longer, reference.Rules(**rules)) for longer in rows]
        np.testing.assert_allclose(points, expected, rtol=1e-6)
