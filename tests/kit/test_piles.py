"""Piles, what players know of them, and decisions among cards."""

import itertools
import os
import re
from collections import Counter
from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple

import pytest
from scipy.stats import chisquare

import simlab
from simlab.engine import in_python
from simlab.engine.runner import Runner
from simlab.engine.seat_record import Recorder
from simlab.kit import Game, hidden, one_of, one_seat, pile, private, public
from simlab.kit.description import describe
from simlab.kit.registry import collecting
from simlab.telling.narrator import Narrator
from tests.engine.card_writer import generated
from tests.engine.enumerating import by_record, every_course
from tests.engine.support import assert_same_counts, match_of, play, player, strategy_for

pytestmark = pytest.mark.filterwarnings("error::simlab.SimlabWarning")
PROGRAMS = int(os.environ.get("SIMLAB_PROGRAMS", "6"))


def game_with(run, cards="abcd", players=2, **declared):
    fields = {"deck": hidden(pile(list(cards))), "hand": private(pile()), "table": public(pile())}
    decisions = {"play": one_of(), "target": one_seat()}
    with collecting():
        return type(
            "Cards", (Game,), {"players": players, "run": run} | fields | decisions | declared
        )


def at_random(code):
    game = describe(code)
    return match_of(game, [player(game, *["random"] * len(game.decisions))] * game.players[0])


def played(run, deal=0, **more):
    match = at_random(game_with(run, **more))
    (game := in_python.new_game(match, deal, 0, in_python.by_strategies(match, 0))).run()
    return game


def test_each_action_does_what_it_would_to_a_list():
    def run(self):
        deck, (mine, yours), table = self.deck, self.hand, self.table
        assert (deck.top, deck[0], deck[-2], len(deck), deck.count("a")) == ("e", "a", "d", 6, 2)
        assert deck.deal(mine, 2) == "d" and list(mine) == ["e", "d"]
        deck.move("a", mine, under=True)
        assert (list(deck), list(mine)) == (["a", "b", "c"], ["a", "e", "d"])
        assert mine.deal(table, at=1) == "e" and deck.deal(table, 0) is None
        mine.move_all(table)
        assert list(table) == ["e", "a", "d"] and not mine and "d" in table and "z" not in table
        table.swap(yours)
        for card in yours:
            yours.move(card, deck)
        self.score[0] = len(deck)

    game = played(run, cards="abcade")
    assert list(game.deck) == list("abcead") and game.score == [6, 0]


def test_piles_can_be_declared_as_a_list_or_a_dict():
    def run(self):
        self.deck.shuffle()
        for turn in range(6):
            seat, card = turn % 2, self.deck.top
            self.deck.deal(self.stacks[self.roll(3) - 1])
            place = self.play(seat, among=[at for at, cards in enumerate(self.stacks) if cards])
            self.stacks[place].deal(self.won[seat][card[0]])
        for seat in self.seats:
            for colour, cards in self.won[seat].items():
                self.score[seat] += len(cards) * len(colour) + sum(rank for _, rank in cards)
        self.score[0] += len(self.stacks[-1]) + 100 * len(self.won[1]["red"])

    def fullest(view, place):
        own, theirs = view.won["red"], view.rivals[0].won["green"]
        return view.stacks[place].top[1] + len(own.known) - len(theirs.possible)

    colours = "red", "green"
    code = game_with(
        run,
        itertools.product(colours, range(4)),
        stacks=public([pile([("red", 9)]), pile(), pile()]),
        won=private({colour: pile() for colour in colours}),
    )
    game = describe(code)
    match = match_of(game, [player(game, strategy_for(code.play, fullest), "random")] * 2)
    assert_same_counts(play(match, 64), play(replace(match, compiled=False), 64))
    ended = Runner().play_one(match, 0, 0, [narrator := Narrator(game)]).game
    assert [sum(map(len, each.values())) for each in ended.won] == [3, 3]
    assert re.search(r"From the stacks \d to seat 2's (red|green) won", str(narrator.news(ended)))


def test_every_order_is_shuffled_equally_often():
    def run(self):
        self.deck.shuffle()
        self.score[0] = sum(card * 4**place for place, card in enumerate(self.deck))

    table = {"game": game_with(run, range(4)), "players": 2, "hero": "random", "field": "random"}
    games = simlab.sweep(table | {"games": 24_000, "record": 24_000, "rotate_seats": False}).games
    orders = games.query("seat == 1")["score"].value_counts()
    assert len(orders) == 24 and chisquare(orders).pvalue > 1e-5


def test_a_guard_that_i_saw_is_forgotten_whichever_guard_is_played():
    def run(self):
        self.deck.shuffle()
        self.deck.deal(self.hand[1])
        self.hand[1].show(to=0)
        seen.append(self.View(self, 0).rivals[0].hand.known)
        self.deck.deal(self.hand[1])
        self.hand[1].move(self.play(1, among=self.hand[1]), self.table)

    seen, after = [], {}
    match = at_random(game_with(run, ["guard", "guard", "king", "spy"]))
    for game, _ in every_course(match, list):
        rival = game.View(game, 0).rivals[0].hand
        after.setdefault((seen[-1], game.table.top), set()).add((rival.known, rival.possible))
    assert after[("guard",), "guard"] == {((), ("guard", "king", "spy"))}
    assert after[("guard",), "king"] == {(("guard",), ())}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4 * PROGRAMS))
def test_what_is_known_is_true_and_follows_from_the_record_alone(seed):
    game, text, _ = generated(seed, is_small=True)
    for games in by_record(at_random(game.code), 1).values():
        beliefs = set()
        for ended, _ in games:
            view = ended.View(ended, 1)
            seen = view.deck, view.box, view.table, view.hand, view.rivals[0].hand
            real = ended.deck, ended.box, ended.table, ended.hand[1], ended.hand[0]
            beliefs.add(tuple((each.known, each.possible) for each in seen))
            for believed, cards in zip(seen, real, strict=True):
                known, cards = Counter(believed.known), Counter(cards)
                assert known <= cards <= known + Counter(believed.possible), text
        assert len(beliefs) == 1, text


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(PROGRAMS))
def test_a_generated_card_game_means_the_same_compiled(seed):
    game, text, strategies = generated(seed, is_small=False)
    print(text)
    lineup = [player(game, *strategies), player(game, *["random"] * 4)] * 2
    match = match_of(game, lineup, rotate=False)
    assert_same_counts(play(match, 64), play(replace(match, compiled=False), 64))


def test_equal_options_count_once_and_come_back_as_they_were_offered():
    class Suit(Enum):
        RED, BLACK = 1, 2

    @dataclass(frozen=True)
    class Card:
        rank: int
        suit: Suit

    cards = [Card(rank, suit) for rank in (1, 2) for suit in Suit]

    def run(self):
        self.deck.deal(self.hand[0], 3)
        pairs = list(itertools.combinations(self.hand[0], 2))
        first, second = self.play(0, among=pairs + pairs[:1] * 9)
        self.score[0] = first.rank + 3 * second.rank + 9 * (second.suit is Suit.RED)

    table = {"game": game_with(run, cards), "players": 2, "hero": "random", "field": "random"}
    games = simlab.sweep(table | {"games": 3000, "record": 3000, "rotate_seats": False}).games
    scores = games.query("seat == 1")["score"].value_counts()
    assert scores.index.sort_values().tolist() == [5, 17]
    assert chisquare(scores[[5, 17]], [2000, 1000]).pvalue > 1e-5


class Keep(NamedTuple):
    place: int


class Drop(NamedTuple):
    place: int


def offers_two_classes(self):
    self.score[0] = isinstance(self.play(0, among=[Keep(0), Drop(0)]), Drop)


def moves_from_the_top_down(self):
    for card in reversed(self.deck):
        self.deck.move(card, self.deck, under=True)
        self.score[0] = 5 * self.score[0] + card


def asks_about_a_shuffled_deck(self):
    self.deck.shuffle()
    self.deck.deal(self.hand[1])
    self.score[0] = self.play(0, among=range(4))


def counts_what_it_knows(view, number):
    return number == len(view.deck.known)


@pytest.mark.parametrize(
    ("run", "scores"),
    [
        (offers_two_classes, {0, 1}),
        (moves_from_the_top_down, {430}),
        (asks_about_a_shuffled_deck, {0}),
    ],
)
def test_corners_mean_the_same_compiled(run, scores):
    game = describe(code := game_with(run, range(4)))
    knowing = strategy_for(code.play, counts_what_it_knows)
    match = match_of(game, [player(game, knowing, "random")] * 2, rotate=False)
    assert_same_counts(play(match, 64), play(replace(match, compiled=False), 64))
    assert {Runner().play_one(match, deal, 0).game.score[0] for deal in range(20)} == scores


def shows_a_pass(self):
    self.deck.show(self.play(0, among=[None]))


def moves_what_is_not_there(self):
    self.hand[1].move("a", self.table)


def deals_too_many(self):
    self.deck.deal(self.table, 2 + self.roll(3))


def forgets_the_seat(self):
    self.deck.deal(self.hand)


def reads_an_empty_pile(self):
    self.score[0] = self.table.top == "a"


def assigns_a_pile(self):
    self.table = []


def offers_nothing(self):
    self.play(0, among=self.hand[0])


def offers_too_many(self):
    self.play(0, among=range(65))


def names_no_seat(self):
    self.target(0, among=[1, 2])


@pytest.mark.parametrize(
    ("run", "problem"),
    [
        (moves_what_is_not_there, "cannot move a from hand[1], which has []"),
        (shows_a_pass, "cannot show none from deck"),
        (deals_too_many, "cannot deal 5 from deck, which has 4 cards"),
        (forgets_the_seat, "Name the seat, as in self.hand[seat]"),
        (reads_an_empty_pile, "table is empty"),
        (assigns_a_pile, "table is a pile"),
        (offers_nothing, "seat 1 has no legal option for play"),
        (offers_too_many, "more than its most of 64"),
        (names_no_seat, "there is no seat 2"),
    ],
)
@pytest.mark.parametrize("compiled", [True, False])
def test_a_mistake_is_named_with_its_file_and_line(run, problem, compiled):
    table = {"game": game_with(run), "players": 2, "hero": "random", "field": "random"}
    with pytest.raises(simlab.SimlabError, match=re.escape(problem)) as caught:
        simlab.sweep(table, games=64, compiled=compiled)
    assert f"test_piles.py, line {run.__code__.co_firstlineno + 1}" in str(caught.value)


@pytest.mark.parametrize(
    ("cards", "problem"),
    [(range(257), "257 kinds of card"), ([1] * 1025, "1,025 cards"), ([[1]], "as a card")],
)
def test_a_pack_past_the_limits_is_refused(cards, problem):
    table = {"game": game_with(offers_nothing, cards), "players": 2, "hero": "random"}
    with pytest.raises(simlab.SimlabError, match=problem):
        simlab.sweep(table | {"field": "random"})


@pytest.mark.parametrize(
    "peek",
    [
        lambda view, card: view.deck.top == card,
        lambda view, card: card in view.rivals[0].hand,
        lambda view, card: len(list(view.deck)),
    ],
)
@pytest.mark.parametrize("compiled", [True, False])
def test_a_strategy_cannot_read_a_pile_that_it_does_not_see(peek, compiled):
    def run(self):
        self.deck.deal(self.hand[1])
        self.play(0, among=["a", "b"])

    code = game_with(run)
    hero = {"play": strategy_for(code.play, peek, name="peek"), "target": "random"}
    table = {"game": code, "players": 2, "hero": hero, "field": "random", "games": 64}
    with pytest.raises(simlab.SimlabError, match="does not see the cards of"):
        simlab.sweep(table, compiled=compiled)


def test_saying_something_changes_no_game_and_tells_the_search_nothing():
    def silent(self):
        self.deck.deal(self.table)
        self.score[0] = self.roll(6) + self.roll(6)

    def talking(self):
        self.say(f"{self.deck.deal(self.table)} is turned up.")
        self.score[0] = self.roll(6) + self.roll(6)
        self.say(f"{self.score[0]:>3} and {', '.join(map(str, self.deck))}", to=1)

    one, other = (at_random(game_with(run)) for run in (silent, talking))
    assert_same_counts(play(one, 64), play(other, 64))
    records = [Recorder(1), Recorder(1)]
    for match, recorder in zip((one, other), records, strict=True):
        Runner().play_one(match, 0, 0, [recorder])
    assert records[0].record == records[1].record
