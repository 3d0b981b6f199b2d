"""The gallery's card games against plain simulators and a published result."""

from collections import deque
from dataclasses import replace

import pytest

import simlab
from simlab.engine.witnesses import Witness
from simlab.kit.cards import card_name
from simlab.kit.pile_memory import SHUFFLE
from simlab.kit.views import option_names
from tests.engine.support import SIGMAS, runner_of
from tests.kit.shipped import TABLES, match_of, scenario
from tests.reference import card_games


class Table(Witness):
    """Notes a game's shuffles and choices, and gives them to a plain simulator in turn."""

    def __init__(self):
        self.events = deque()

    def acted(self, game, action, kinds):
        if action.action == SHUFFLE and kinds:
            cards = game._piles.in_order("", action.source)
            self.events.append(list(map(card_name, cards)))

    def asked(self, game, decision, seat, legal):
        self.legal = legal

    def answered(self, game, decision, seat, answer):
        names = option_names(game, decision, seat)
        legal = {name for name, is_legal in zip(names, self.legal, strict=False) if is_legal}
        self.events.append((seat, legal, names[answer]))
        return answer

    def shuffled(self, cards):
        order = self.events.popleft() if cards else []
        assert sorted(order) == sorted(cards)
        return order

    def choose(self, seat, options):
        mover, legal, choice = self.events.popleft()
        assert (mover, legal) == (seat, set(options))
        return choice


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "players", "deals"),
    [
        *[("love_letter", players, 150) for players in (2, 3, 4)],
        ("whist", 4, 20),
        ("hanabi", 2, 20),
        ("hanabi", 4, 10),
        ("deck_builder", 2, 4),
        ("deck_builder", 3, 2),
    ],
)
@pytest.mark.parametrize("mistakes", [0.05, 1])
def test_a_plain_simulator_offers_the_same_moves_and_ends_the_same(name, players, deals, mistakes):
    who = {"name": TABLES[name][1], "mistakes": mistakes}
    match = replace(match_of(name, players=players, hero=who, field=who), compiled=False)
    for deal in range(deals):
        ended = runner_of(match.game).play_one(match, deal, 0, [table := Table()])
        winners, scores = getattr(card_games, name)(table, players)
        assert not table.events and scores == ended.game.score
        assert sum(1 << seat for seat in winners) == ended.winners


def test_a_smithy_gains_on_money_what_it_does_in_pyminion():
    """pyminion 0.4.0 gave these rates in 4,000 games."""
    hero = {"name": "money", "buy": {"name": "money", "card": "smithy"}}
    rates = simlab.sweep(scenario("deck_builder", hero=hero, games=40_000)).win_rates
    found = [*rates["sole_win_rate"], rates["tie_rate"][0]]
    for rate, theirs in zip(found, (0.58, 0.165, 0.255), strict=True):
        error = (theirs * (1 - theirs) * (1 / 4000 + 1 / 40_000)) ** 0.5
        assert rate == pytest.approx(theirs, abs=SIGMAS * error)


def test_a_parameter_is_a_card_by_its_name_and_is_stored_so(tmp_path):
    table = scenario("deck_builder", games=200, sweep={"hero.buy.card": ["Witch", "silver"]})
    simlab.sweep(table, out=tmp_path, report=False)
    rates = simlab.load(tmp_path).win_rates.query("role == 'hero'")
    assert rates["hero_buy_card"].tolist() == ["witch", "silver"]
    assert rates["win_share"].iloc[0] > 0.8 > rates["win_share"].iloc[1]
    with pytest.raises(simlab.InputError, match="Did you mean witch"):
        simlab.sweep(table | {"sweep": {"hero.buy.card": ["wich"]}})


def test_explain_says_which_decisions_it_takes():
    with pytest.raises(simlab.InputError, match="card is a one_of"):
        simlab.explain(scenario("whist"))
