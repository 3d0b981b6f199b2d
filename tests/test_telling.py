"""Any game is told in words, and a seat is told nothing that is hidden from it."""

import re

import pytest

from simlab.engine.playthrough import Playthrough
from simlab.kit import (
    Game,
    choice,
    hidden,
    measure,
    one_of,
    one_seat,
    pile,
    private,
    public,
    yes_or_no,
)
from simlab.kit.description import describe
from simlab.kit.registry import collecting
from simlab.telling.narrator import Narrator
from tests.engine.support import FASHION, MISS_MAGIX, match_of, player, runner_of

with collecting():

    class Market(Game):
        """The piles and the die leave nothing to chance, but for the secrets."""

        players = 2
        bag = hidden([0, 4, 0])
        secret = private(0)
        stall = public([0, 0, 0])
        unrelated = public([0, 0, 0])
        sold = public([], most=4)
        is_open = public(False)
        sales = measure()
        sell = choice(["figs", "plums", "{}"])
        haggle = yes_or_no()

        def run(self):
            for seat in self.seats:
                self.secret[seat] = self.roll(1000)
            self.is_open = True
            for seat in self.seats:
                self.stall[self.draw(self.bag)] += 2
                fruit = self.sell(seat)
                self.stall[fruit] -= 1
                self.sold.append(fruit)
                self.unrelated[1] += 1
                self.sales += 1
                self.haggle(seat)
                self.end_round()
            self.score[0] = 5

    class Brief(Game):
        players = 1
        many = public([0] * 20)
        stop = yes_or_no()

        def run(self):
            self.stop(0)
            self.many = [1] * 20

    class Dealer(Game):
        players = 2
        top = public(0, names=["none", "ace"])
        owns = public([False] * 3, per_seat=True, names=range(7, 10))
        row = public([], most=3, names="abc")
        stop = yes_or_no()

        def run(self):
            for card in range(3):
                self.stop(1)
                self.top = card
            for card in range(3):
                self.stop(1)
                self.row.append(card)
            self.stop(1)
            self.row.clear()
            self.owns[0] = [True, False, True]

    class Spies(Game):
        players = 3
        deck = hidden(pile(["spy", "guard", "queen"]))
        hand = private(pile())
        played = public(pile())
        play = one_of()
        target = one_seat(open=True)

        def run(self):
            for seat in self.seats:
                self.deck.deal(self.hand[seat])
            self.hand[self.target(0, among=[1, 2])].show(to=0)
            self.say(f"Seat {self.players} is nervous.")
            self.say("You are being watched.", to=2)
            self.hand[2].move(self.play(2, among=self.hand[2]), self.played)


def told(code, seat=None, deal=0, answer=lambda game, decision, seat, legal: 1, teller=None):
    game = describe(code)
    teller = teller or Narrator(game, seat)
    match = match_of(game, [player(game, *["random"] * len(game.decisions))] * game.players[0])
    with Playthrough(match, deal, 0, [teller]).start() as played:
        while played.question:
            played.answer(answer(played.game, *played.question))
    return teller.news(played.game, is_over=True), played.game


def test_everything_is_told_with_the_names_that_play_shows_to_apply():
    story, game = told(Market)
    first, second = game.secret
    assert story == [
        "",
        "Round 1",
        f"  A roll of 1 to 1000 gives {first}. Now seat 1's secret is {first} (+{first}).",
        f"  A roll of 1 to 1000 gives {second}. Now seat 2's secret is {second} (+{second}); "
        "is_open is yes.",
        "  The pile bag holds 4 cards of 3 kinds: 4 of kind 1.",
        "  A draw from bag gives plums. Now stall[plums] is 2 (+2).",
        "  Seat 1 decides sell: plums. Now stall[plums] is 1 (-1); unrelated[1] is 1 (+1); "
        "sold is plums; sales is 1 (+1).",
        "  Seat 1 decides haggle: yes.",
        "",
        "Round 2",
        "  A draw from bag gives plums. Now stall[plums] is 3 (+2).",
        "  Seat 2 decides sell: plums. Now stall[plums] is 2 (-1); unrelated[1] is 2 (+1); "
        "sold is plums, plums; sales is 2 (+1).",
        "  Seat 2 decides haggle: yes.",
        "",
        "At the end",
        "  Now seat 1's score is 5 (+5).",
    ]


@pytest.mark.parametrize("seat", [None, 0, 1, 2])
def test_cards_and_what_a_game_says_reach_only_those_who_may_know(seat):
    story, _ = told(Spies, seat, answer=lambda game, decision, seat, legal: 2 * (seat == 0))
    text, (before, _, after) = "\n".join(story), "\n".join(story).partition("nervous")
    assert "seat 3." in before.lower() and "Seat 3 is nervous." in text
    assert ("watched" in text) == (seat in (None, 2))
    assert ("queen" in text) == (seat in (None, 0)) and ("guard" in text) == (seat in (None, 1))
    assert ("spy" in before) == (seat != 1) and "to the played: spy." in after


def test_a_seat_hears_the_same_whatever_is_hidden_from_it():
    stories = set()
    for deal in range(6):

        def answer(game, decision, seat, legal, deal=deal):
            return deal % 2 if (decision, seat) == ("haggle", 0) else 1

        story, game = told(Market, 1, deal, answer)
        own = game.secret[1]
        stories.add("\n".join(story).replace(f"secret: 0 -> {own}\n", "secret: its own\n"))
    (text,) = stories
    assert "Your secret: its own" in text and text.count("You chose") == 2
    assert not re.search("roll|draw|bag|sales|eat 1's secret", text)


def test_news_is_what_has_happened_since_the_last_time():
    teller, heard = Narrator(describe(Market), 1), []

    def answer(game, decision, seat, legal):
        if seat == 1:
            heard.append(teller.news(game))
        return len(legal) - 1

    rest, _ = told(Market, answer=answer, teller=teller)
    assert heard[0][-1] == "  Stall plums: 2 -> 4"
    assert heard[1][:2] == ["  You chose {}.", "  Stall {}: -1 -> -2"]
    assert [*heard[0], *heard[1], *rest] == told(
        Market, 1, answer=lambda *asked: len(asked[-1]) - 1
    )[0]


def test_a_seat_hears_each_run_of_changes_on_a_line_and_by_the_declared_names():
    assert told(Dealer, 0)[0] == [
        "  Top: none -> ace -> 2",
        "  Row: a, b, c -> empty",
        "  Your owns: gains 7, 9",
    ]
    assert told(Dealer)[0][-1].endswith("owns[7] is yes; seat 1's owns[9] is yes; row is empty.")


def test_a_game_without_rounds_has_no_headings_and_a_long_line_is_cut():
    (line,), game = told(Brief)
    assert line.endswith("many[10] is 1 (+1); 9 more changes.") and game._rounds == 1


@pytest.mark.parametrize(
    ("game", "parts"), [(MISS_MAGIX, ["learner"]), (FASHION, ["tactical", "outlook", "margin"])]
)
@pytest.mark.parametrize("seat", [None, 0])
def test_telling_a_game_does_not_change_it(game, parts, seat):
    match = match_of(game, [player(game, *parts, mistakes=0.2)] * 3)
    plain, followed = (
        runner_of(game).play_one(match, 5, 1, witnesses)
        for witnesses in ([], [Narrator(game, seat)])
    )
    assert (followed.winners, followed.amounts) == (plain.winners, plain.amounts)
