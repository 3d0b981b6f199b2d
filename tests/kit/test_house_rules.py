"""Each shipped house rule against the reference games, which share nothing with simlab."""

import itertools

import pytest

import simlab
from simlab.engine import in_python
from simlab.errors import SimlabError
from simlab.kit import Game
from tests.kit.shipped import FASHIONS, MISS_MAGIXES, match_of, played, scenario
from tests.reference import fashion, miss_magix

DEALS = range(40)
FACES = [None, *miss_magix.Rules().faces]


def with_log(match, deal):
    """The finished game, its cards and rolls, and its moves as (decision, seat, legal, move)."""
    cards, rolls, moves, as_usual = [], [], [], in_python.by_strategies(match, 0)

    def answer(game, decision, seat, legal):
        moves.append((decision, seat, legal, as_usual(game, decision, seat, legal)))
        return moves[-1][-1]

    def draw(game, pile):
        cards.append(Game.draw(game, pile))
        return cards[-1]

    def roll(game, faces):
        rolls.append(Game.roll(game, faces))
        return rolls[-1]

    return played(match, deal, answer=answer, draw=draw, roll=roll), cards, rolls, moves


def seats_in(bits):
    return [seat for seat in range(8) if bits >> seat & 1]


def fashion_games(name, **rules):
    """Each with its twin in the reference, and the seats in the order in which they locked."""
    match = match_of(name, hero="random", field="random", rules={"months": 5} | rules)
    for deal in DEALS:
        ended, cards, _, moves = with_log(match, deal)
        hands = [cards[5 * seat : 5 * seat + 5] for seat in range(3)]
        twin = fashion.Game(fashion.Rules(deck=match.rules.deck, months=5), hands, cards[15:])
        order = [seat for decision, seat, *_ in moves if decision == "pick"]
        for question, seat in twin.questions():
            if question == "play":
                twin.play_card(seat, twin.hands[seat][0] if twin.month == 5 else moves.pop(0)[-1])
            elif question == "lock!" or moves.pop(0)[-1]:
                twin.lock(seat, moves.pop(0)[-1])
        assert not moves
        yield ended, twin, order


def test_a_tie_goes_to_the_earlier_lock():
    ties = set()
    for ended, twin, order in fashion_games("earlier_lock", points=(0, 0)):
        assert seats_in(ended.winners) == order[:1]
        ties.add(twin.lock_months.count(min(twin.lock_months)))
    assert {1, 2} <= ties  # also within one month
    for ended, twin, order in fashion_games("earlier_lock"):
        assert ended.game.score == twin.scores
        assert seats_in(ended.winners) == [max(order, key=lambda seat: twin.scores[seat])]


def test_only_points_after_the_lock_count():
    for ended, twin, _ in fashion_games("after_the_lock"):
        awards = [fashion.score_row(row, twin.rules) for row in twin.rows]
        locks = zip(twin.locked, twin.lock_months, strict=True)
        assert ended.game.score == [sum(a[c] for a in awards[month - 1 :]) for c, month in locks]


def test_an_early_lock_earns_the_bonus():
    bonuses = set()
    for ended, twin, _ in fashion_games("early_bird", bonus=7, early=2):
        gains = [score - plain for score, plain in zip(ended.game.score, twin.scores, strict=True)]
        bonuses |= set(zip(twin.lock_months, gains, strict=True))
    assert bonuses == {(1, 7), (2, 7), (3, 0), (4, 0), (5, 0)}


def test_a_sixth_colour(monkeypatch):
    monkeypatch.setattr(fashion, "COLOURS", tuple(range(6)))
    games = list(fashion_games("six_colours"))
    assert all(ended.game.score == twin.scores for ended, twin, _ in games)
    assert any(twin.points[5] and 5 in twin.locked for _, twin, _ in games)


def test_expected_points_know_of_a_sixth_colour():
    table = in_python.setting_for(match_of("six_colours")).without_state().expected_awards
    # Every row gives 2 points, and 1 more unless it is one of the 6 of a single colour.
    assert table[0][:6] == pytest.approx([(3 - 6 / 6**5) / 6] * 6)


def miss_magix_games(name, players=3):
    """Each with its twin in the reference, which is told who stayed in each duel by the rolls."""
    match = match_of(name, players=players, hero="random", field="random")
    for deal in DEALS:
        ended, cards, rolls, moves = with_log(match, deal)
        faces, dealt = (FACES[roll] for roll in rolls), {}
        twin = miss_magix.Game(players, miss_magix.Rules(), cards, lambda s, d=dealt: d[s].pop(0))
        rounds = []
        while twin.start_round():
            legal, choices = zip(*(moves.pop(0)[2:] for _ in twin.seats), strict=True)
            claims = {seat: c for seat, c in enumerate(choices) if c in twin.display}
            dealt.update(roll_off(claims, faces)[0])
            twin.play_round(choices)
            rounds.append((legal, list(twin.bans)))
        assert not moves and ended.game.score == twin.scores
        yield ended, twin, rounds, faces


def roll_off(claims, faces):
    """All of a round's duels are rolled together, seat by seat. Gives the faces and who is left."""
    rolled = {seat: [] for seat in claims}
    while rolling := [seat for seat in claims if list(claims.values()).count(claims[seat]) > 1]:
        for seat in rolling:
            rolled[seat].append(next(faces))
        claims = {s: c for s, c in claims.items() if rolled[s][-1:] in ([], [miss_magix.STAR])}
    return rolled, list(claims)


def test_a_tie_is_settled_by_a_duel():
    duels = []
    for ended, twin, _, faces in miss_magix_games("final_duel", players=4):
        tied = {seat: 0 for seat in twin.seats if twin.scores[seat] == max(twin.scores)}
        while not (left := roll_off(tied, faces)[1]):
            pass
        assert seats_in(ended.winners) == left and next(faces, None) is None
        duels += [left == [min(tied)]] * (len(tied) > 1)
    assert set(duels) == {True, False}


def test_a_heart_bans_for_two_rounds():
    counts = set()
    for _, _, rounds, _ in miss_magix_games("long_ban", players=4):
        for now, (legal, _) in enumerate(rounds):
            for seat, flags in enumerate(legal):
                hearts = {bans[seat] for _, bans in rounds[max(now - 2, 0) : now]}
                assert list(flags) == [colour not in hearts for colour in range(3)]
                counts.add(sum(flags))
    assert counts == {1, 2, 3}


def test_five_players():
    games = list(miss_magix_games("five_players", players=5))
    assert any(duel.winner == 4 for _, twin, *_ in games for duel in twin.duels)


def test_a_fourth_colour(monkeypatch):
    monkeypatch.setattr(miss_magix, "COLOURS", tuple(range(4)))
    for _, twin, *_ in miss_magix_games("four_colours"):
        cards = sorted(itertools.chain(twin.display, *twin.taken))
        assert cards == [colour for colour in range(4) for _ in range(6)]


@pytest.mark.parametrize("family", [FASHIONS, MISS_MAGIXES], ids=lambda names: names[0])
def test_all_of_the_parents_strategies_play_each_variant(family):
    parent = match_of(family[0]).game
    for name in family[1:]:
        for decision in parent.decisions:
            for strategy in getattr(parent.code, decision).built_in.keys() - {
                "nash",
                "expert",
                "reply",
            }:
                hero = {"name": "casual", decision: strategy} if parent.presets else strategy
                assert played(match_of(name, hero=hero), 0).winners


HEAD = """\
from simlab.games.fashion import Fashion
from simlab.games.miss_magix import MissMagix
class Loaded:
    def roll(self, faces):
        return max(super().roll(faces), super().roll(faces))
"""
UNKNOWN = {
    "a duel of its own": (
        "class Mine(MissMagix):\n    def duel(self, claims): return super().duel(claims)",
        "for_the_lead",
        "chance_against knows only the built-in rules, and Mine overrides duel",
    ),
    "a loaded die": ("class Mine(Loaded, MissMagix): pass", "learner", "Loaded overrides roll"),
    "any change": ("class Mine(MissMagix): pass", "nash", "nash knows only the built-in rules"),
    "another way to score": (
        "class Mine(Fashion):\n    def score_month(self): self.points[0] += 1",
        "robust",
        "expected_points knows only the built-in rules, and Mine overrides score_month",
    ),
    "awards that read the state": (
        "class Mine(Fashion):\n    def awards(self, row):\n"
        "        return [each * self.month for each in super().awards(row)]",
        "robust",
        "line 8.* cannot read month",
    ),
    "awards that read the history": (
        "class Mine(Fashion):\n    def awards(self, row): return [len(self.history)] * 5",
        "robust",
        "cannot read the history",
    ),
    "awards by chance": (
        "class Mine(Fashion):\n    def awards(self, row): return [self.roll(6)] * 5",
        "robust",
        "cannot roll",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("compiled", [True, False], ids=["compiled", "python"])
@pytest.mark.parametrize("code, hero, words", UNKNOWN.values(), ids=UNKNOWN)
def test_a_helper_refuses_a_variant_that_it_does_not_know(tmp_path, code, hero, words, compiled):
    (tmp_path / "mine.py").write_text(HEAD + code)
    table = {"game": "mine", "plugins": [str(tmp_path / "mine.py")], "players": 2, "games": 4}
    with pytest.raises(SimlabError, match=words):
        simlab.sweep(table | {"hero": hero, "field": "random"}, compiled=compiled)
    assert simlab.sweep(table | {"hero": "random", "field": "random"}, compiled=False)


def test_the_odds_of_a_duel_follow_the_die_of_a_variant():
    match = match_of("long_ban", rules={"die": "1:1:0"})
    odds = in_python.setting_for(match).without_state().chances_against
    assert odds[1] == pytest.approx(1 / 3)  # of the three ways for two coins not both to be stars


def test_the_exact_solver_refuses_a_house_rule():
    with pytest.raises(simlab.InputError, match="only Miss Magix under its own rules"):
        simlab.sweep(scenario("long_ban", players=2, exact=True))
