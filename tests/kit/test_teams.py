"""Teams and co-operation, in games whose answers can be worked out by hand."""

import numpy as np
import pytest

import simlab
from simlab.kit import Game, choice, public, yes_or_no
from simlab.kit.registry import collecting
from tests.engine.support import SIGMAS

with collecting():

    class Partners(Game):
        """Each seat may roll a die of two faces. Seats that do not roll score nothing."""

        players = 4
        teams = ((0, 2), (1, 3))
        rolls = yes_or_no()

        def run(self):
            for seat in self.seats:
                self.score[seat] = self.roll(2) if self.rolls(seat) else 0
                self.end_round()

    @Partners.rolls
    def keen(view, chance=1.0):
        return chance

    @Partners.rolls
    def idle(view):
        return False

    class Outnumbered(Partners):
        players = range(3, 5)

        def teams(self):
            return [(0,), range(1, self.players)]

    class Vault(Game):
        """It opens if everybody names the number that is shown, unless its lock jams."""

        players = range(1, 4)
        objective = "together"
        shown = public(0)
        is_open = public(True)
        number = choice(2)

        def run(self):
            self.is_open = self.roll(4) > 1
            for seat in self.seats:
                self.shown = self.roll(2) - 1
                self.is_open &= self.number(seat) == self.shown

        def is_won(self):
            return self.is_open

    @Vault.number
    def attentive(view, number):
        return number == view.shown


GAMES = 40_000
PARTNERS = {"game": Partners, "players": 4, "games": GAMES}


def near(rate):
    return pytest.approx(rate, abs=SIGMAS * 0.5 / GAMES**0.5)


def test_a_team_stands_as_high_as_its_best_member():
    results = simlab.sweep(PARTNERS | {"hero": keen, "field": keen, "balance": True})
    # A team has a 2 three times in four.
    assert results.cells["tie_rate"][0] == near(9 / 16 + 1 / 16)
    assert results.win_rates["win_share"].tolist() == [near(0.5)] * 2
    assert results.win_rates["mean_score"].tolist() == [near(1.5)] * 2
    assert results.seats["win_share"][0] == results.seats["win_share"][2] == near(0.5)
    balance = results.balance.groupby("measure")["value"].first()
    assert balance["winning_margin"] == near(6 / 16)
    # At random, a seat has a 2 one time in four, and a 1 as often.
    skill = results.balance.query("measure == 'skill' and mistakes == 1")["value"].item()
    assert skill == near(7 / 16 * (1 / 4 + 3 / 8) + 5 / 16 * (1 / 8))


def test_the_hero_fills_one_team_and_sits_on_both_sides():
    results = simlab.sweep(PARTNERS | {"hero": keen, "field": idle, "record": 2})
    assert results.win_rates["win_share"].tolist() == [1, 0] and not results.cells["tie_rate"][0]
    heroes = results.games.query("role == 'hero'")
    assert heroes.groupby("game")["seat"].agg(list).tolist() == [[1, 3], [2, 4]]
    assert heroes["win_share"].tolist() == [1] * 4
    assert results.compare(0, 0, role="hero", role_b="field").difference == 1
    assert "50" in " ".join(results.findings)


def test_a_line_up_can_mix_partners():
    rates = simlab.sweep(PARTNERS | {"lineup": [keen, keen, idle, keen]}).win_rates
    shares = dict(zip(rates["strategy"], rates["win_share"], strict=True))
    alone = 1 / 2 * (1 / 4 + 3 / 8) + 1 / 2 * (1 / 8)
    assert shares["idle"] == near(alone)


def test_the_report_ranks_partners_as_one():
    sure = {"name": keen, "label": "sure"}
    results = simlab.sweep(PARTNERS | {"lineup": [sure, "random", idle, "random"]})
    assert results.findings[0].startswith("sure + idle wins most")


def test_a_margin_is_between_the_members_who_stand_highest():
    with collecting():

        class Golf(Partners):
            def run(self):
                self.score = [1, 3, 9, 4]

            def standing(self, seat):
                return -self.score[seat]

    table = {"game": Golf, "lineup": ["random"] * 4, "balance": True, "games": 64}
    assert simlab.sweep(table).balance.query("measure == 'winning_margin'")["value"].item() == 2


def test_teams_may_depend_on_the_table_and_differ_in_size():
    table = {"game": Outnumbered, "hero": keen, "field": keen, "sweep": {"players": [3, 4]}}
    results = simlab.sweep(table | {"games": GAMES})
    alone = results.seats.query("seat == 1")["win_share"].tolist()
    assert alone == [
        near(1 / 2 * (1 / 4 + 3 / 8) + 1 / 16),
        near(1 / 2 * (1 / 8 + 7 / 16) + 1 / 32),
    ]
    assert results.win_rates["win_share"].tolist() == [near(0.5)] * 4


def test_a_tournament_is_between_teams():
    results = simlab.sweep(PARTNERS | {"tournament": [keen, idle, "random"]})
    assert results.rankings["strategy"].tolist() == ["keen", "random", "idle"]
    payoffs = results.payoffs.set_index(["strategy", "opponents"])["win_share"]
    assert (payoffs["keen", "idle"], payoffs["keen", "keen"]) == (1, 0.5)
    assert payoffs["idle", "random"] == near(1 / 8)


def test_tuning_raises_a_teams_share():
    tune = {"parameters": {"hero.chance": {"from": 0, "to": 1}}}
    table = PARTNERS | {"hero": {"name": keen, "chance": 0.2}, "field": keen, "tune": tune}
    assert min(simlab.tune(table).parameters.values()) > 0.9


def test_together_a_win_share_is_the_chance_of_winning(tmp_path):
    table = {"game": Vault, "games": GAMES, "balance": True}
    results = simlab.sweep(table | {"sweep": {"players": [1, 3], "hero": [attentive, "random"]}})
    shares = results.win_rates["win_share"].tolist()
    assert shares == [near(3 / 4), near(3 / 8), near(3 / 4), near(3 / 32)]
    assert not results.cells["tie_rate"].fillna(0).any()
    assert not {"seat_advantage", "tie_rate", "winning_margin"} & set(results.balance["measure"])
    page = results.report(tmp_path / "report.html").read_text()
    assert "air share" not in page and "are tied" not in page


def test_together_a_field_joins_the_heros_side():
    table = {"game": Vault, "players": 3, "hero": "random", "field": attentive, "games": GAMES}
    assert simlab.sweep(table).win_rates["win_share"].tolist() == [near(3 / 8)] * 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "best"),
    [({"game": Vault, "players": 3}, 3 / 4), (PARTNERS | {"field": keen}, 1 / 2)],
    ids=["together", "teams"],
)
def test_an_expert_learns_to_help_its_side(table, best):
    results = simlab.sweep(table | {"hero": {"name": "expert", "training": 60_000}, "games": GAMES})
    assert results.win_rates["win_share"][0] > best - 0.02 and results.exams["passed"].all()


@pytest.mark.slow
def test_the_search_helps_its_side():
    hero = {"name": "rollout", "budget": 512}
    found = simlab.sweep({"game": Vault, "players": 2, "hero": hero, "games": 100}).win_rates
    assert found["ci_low"][0] > 0.5


def test_partners_get_the_same_reward():
    env = simlab.env(Partners, players=4)
    env.reset(seed=1)
    for action in 1, 0, 0, 0:
        env.step(action)
    np.testing.assert_array_equal(list(env.rewards.values()), [1, 0, 1, 0])


@pytest.mark.parametrize(
    ("declared", "problem"),
    [
        ({"teams": [(0, 1), (1, 2)]}, "teams must divide the seats 0 to 3"),
        ({"teams": [(1, 3), (2, 4)]}, "teams must divide the seats 0 to 3"),
        ({"objective": "together"}, "is_won"),
    ],
)
def test_a_wrong_declaration_is_named(declared, problem):
    with collecting():
        code = type("Wrong", (Partners,), declared)
    with pytest.raises(simlab.SimlabError, match=problem):
        simlab.sweep(PARTNERS | {"game": code, "hero": "random", "field": "random"})


def test_a_games_own_say_teams_and_is_won_keep_their_meanings():
    with collecting():

        class Older(Game):
            players = 2
            teams = public(3)
            say = choice(2)

            def run(self):
                self.score[0] = self.teams + self.say(0) + self.is_won(0)

            def is_won(self, seat):
                return self.score[seat] == 0

    results = simlab.sweep({"game": Older, "players": 2, "lineup": ["random"] * 2, "games": GAMES})
    assert results.seats["win_share"].tolist() == [1, 0]
    assert results.win_rates["mean_score"][0] == near(4.5 / 2)
