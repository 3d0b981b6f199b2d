"""A report claims no more than its games show."""

import math
import re

import pytest

import simlab
from simlab.kit import Game, choice, public, yes_or_no
from simlab.kit.registry import collecting
from tests.kit.shipped import PLUGINS

with collecting():

    class Roulette(Game):
        players = 1
        losses = public(0)
        bet = yes_or_no()

        def run(self):
            while self.losses < 18 and self.bet(0):
                if self.roll(37) <= 18:
                    self.score[0] += 1 << self.losses
                    return
                self.score[0] -= 1 << self.losses
                self.losses += 1

    @Roulette.bet
    def doubling(view):
        return True

    @Roulette.bet
    def once(view):
        return view.losses == 0

    @Roulette.bet
    def twice(view):
        return view.losses < 2

    @Roulette.bet
    def never(view):
        return False

    class Boxes(Game):
        players = 1
        box = choice(2)

        def run(self):
            self.score[0] = 3 * self.box(0)

    @Boxes.box
    def opens(view, box, which=0):
        return box == which

    class Head(Game):
        """The first seat wins 55% between equals, and a bold player nearly always."""

        class Rules:
            rounds: int = 3

        players = range(1, 3)
        bold = yes_or_no()

        def run(self):
            edges = [self.bold(seat) * 400 for seat in self.seats]
            for _ in range(self.rules.rounds):
                self.end_round()
            is_first = self.roll(1000) <= 550 + edges[0] - edges[-1]
            self.score[0 if is_first else self.players - 1] = 1

    @Head.bold
    def dares(view, chance=0.0):
        return chance


def roulette(*heroes, games=2000):
    return simlab.sweep({"game": Roulette, "games": games, "sweep": {"hero": list(heroes)}})


def test_a_score_that_never_varied_has_no_interval_and_gives_no_verdict():
    results = roulette(doubling, never)
    rates = results.win_rates
    assert list(rates.mean_score) == [1, 0]  # the true mean of the first is -0.616
    assert (rates.score_low[0], rates.score_high[0]) == (-math.inf, math.inf)
    assert (rates.score_low[1], rates.score_high[1]) == (0, 0)  # the wheel never turned
    assert list(results.cells.by_chance) == [True, False]
    gap = results.compare(0, 1, measure="mean_score")
    assert not gap.distinct and gap.p_value == 1 and "95%" not in str(gap)
    answer = results.findings[0]
    assert "most" not in answer and "2,000 games" in answer
    rarest = int(re.search(r"1 in ([\d,]+)", answer)[1].replace(",", ""))
    assert (1 - 1 / rarest) ** 2000 == pytest.approx(0.05, abs=0.005)
    assert results.figures["scores"].axes


def test_scores_that_varied_are_still_ranked_among_themselves():
    results = roulette(once, twice, games=100_000)
    assert results.compare(0, 1, measure="mean_score").distinct


def test_without_chance_equal_games_are_exact():
    results = simlab.sweep({"game": Boxes, "hero": opens, "sweep": {"hero.which": [0, 1]}})
    assert list(results.win_rates.score_low) == list(results.win_rates.score_high) == [0, 3]
    assert results.compare(1, 0, measure="mean_score").distinct
    assert "scores most" in results.findings[0]


def test_a_tie_between_options_is_chance():
    results = simlab.sweep({"game": Boxes, "hero": opens, "games": 1}, set={"hero.which": 5})
    assert results.cells.by_chance[0]


EQUALS = {"game": Head, "players": 2, "hero": dares, "field": dares}


def on_seats(results):
    return next(s for s in results._outline().sections if s.key == "seats").answer


@pytest.mark.parametrize("games", [8, 200])
def test_a_claim_that_seats_are_even_gives_a_bound_that_holds_the_truth(games):
    bounds = []
    for seed in range(20):
        answer = on_seats(simlab.sweep(EQUALS, games=games, seed=seed))
        bounds += map(float, re.findall(r"([\d.]+) points", answer))
    assert len(bounds) >= 18 and min(bounds) >= 5


def test_seats_are_judged_at_the_most_even_table():
    results = simlab.sweep(EQUALS | {"games": 40_000, "sweep": {"hero.chance": [1, 0.5, 0.02]}})
    assert "chance=0.02" in on_seats(results)


def test_a_game_that_is_scored_at_the_end_has_no_race():
    results = simlab.sweep(EQUALS | {"games": 500, "balance": True})
    race = {"lead_changes", "comeback_rate", "decided_round", "decided_fraction"}
    assert {"tie_rate", "seat_advantage"} <= set(results.balance.measure)
    assert not race & set(results.balance.measure)
    assert not any("behind" in finding for finding in results.findings)
    with pytest.raises(simlab.InputError, match="behind at half time"):
        results.compare(0, 0, measure="comeback_rate")


def test_a_lone_player_has_no_seats_ties_or_race(tmp_path):
    results = simlab.sweep({"game": Roulette, "hero": once, "games": 500, "balance": True})
    assert set(results.balance.measure) == {"rounds", "skill", "skill_edge"}
    own = results.balance.query("measure == 'skill' and mistakes == 0").value.item()
    assert own == results.win_rates.mean_score[0]
    page = results.report(tmp_path / "report.html").read_text()
    assert not re.search("Comebacks|Decided|Ties", page)


def test_a_length_that_never_varied_is_reported_as_seen():
    results = simlab.sweep(EQUALS | {"games": 500, "sweep": {"rules.rounds": [3, 5]}})
    assert "from 3 to 5" in results.findings[0]


def test_poker_compares_its_seats_by_the_score():
    kuhn = {"game": "kuhn_poker", "plugins": PLUGINS["kuhn_poker"]}
    both = {"hero": "equilibrium", "field": "equilibrium", "games": 200_000, "balance": True}
    results = simlab.sweep(kuhn | both)
    first = results.seats.iloc[0]
    error = (first.score_high - first.score_low) / 4
    assert first.mean_score == pytest.approx(-1 / 18, abs=4 * error)  # Kuhn's value
    advantage = results.balance.query("measure == 'seat_advantage'").value.item()
    assert advantage == pytest.approx(-2 * first.mean_score)
    assert re.search(r"seat 2 scores 0\.1\d* more", results.findings[0])
    gap = results.compare(0, 0, measure="seat_advantage")
    assert gap.share_a == pytest.approx(advantage) and "%" not in str(gap).split(":")[0]


@pytest.mark.slow
def test_reply_and_expert_are_two_players(tmp_path):
    expert = {"name": "expert", "training": 3000}
    heroes = [expert, expert | {"name": "reply"}]
    table = {"game": Head, "players": 2, "games": 500, "field": expert}
    first, second = (
        simlab.sweep(table | {"hero": hero}, out=tmp_path, report=False) for hero in heroes
    )
    assert any("Everybody plays" in finding for finding in first.findings)
    assert not any("Everybody plays" in finding for finding in second.findings)
    assert len(set(second.manifest["strategies"].values())) == 2
