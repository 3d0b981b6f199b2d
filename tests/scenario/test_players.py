"""Strategies, presets, labels and the ways to seat them."""

import math
from collections import Counter
from itertools import permutations, product

import pytest

from simlab.games import miss_magix
from simlab.kit import registry
from simlab.kit.description import SEARCH_BUDGET
from simlab.kit.registry import built_in_games
from simlab.scenario import read_plan
from simlab.scenario.library import Library
from simlab.scenario.player_values import player_as_value
from simlab.scenario.seating import MOST_LINEUPS, tournament_orders
from tests.scenario.samples import FASHION, MAGIX, games_of

HEROES = [
    (MAGIX, "{name: proportional, power: 2.0}", "proportional(power=2)"),
    (MAGIX, "{mistakes: 20%, name: greedy}", "greedy(mistakes=0.2)"),
    (MAGIX, "{name: greedy, label: Anna}", "Anna"),
    (MAGIX, "{name: rollout, base: greedy, budget: 1k}", "rollout(budget=1000, base=greedy)"),
    (FASHION, "{name: robust, lock: {name: fixed, month: 4}}", "robust(lock=fixed(month=4))"),
    (FASHION, "{name: robust, lock: {lead: 3}}", "robust(lock=margin(lead=3))"),
    (FASHION, "{lock: fixed, play: loyal, pick: leader}", "loyal/leader/fixed"),
    (FASHION, "{name: rollout, mistakes: 0.5}", "rollout(mistakes=0.5)"),
]


def hero_of(read, base, hero):
    return read(f"{base}sweep: {{hero: [{hero}]}}").cells[0].entrants[0]


@pytest.mark.parametrize(("base", "hero", "label"), HEROES)
def test_labels_and_writing_a_player_back(read, base, hero, label):
    player = hero_of(read, base, hero)
    assert player.label == label
    game = read(base).game
    value = player_as_value(player, Library(game))
    assert read(base, {"hero": value}).cells[0].entrants[0].identity == player.identity


def test_parameters_are_complete_ordered_and_typed(read):
    lock = hero_of(read, FASHION, "{name: robust, lock: {by: 5.0, lead: 1}}").parts[2]
    assert [(k, v, type(v)) for k, v in lock.parameters.items()] == [
        ("lead", 1, float),
        ("by", 5, int),
    ]


def test_a_parts_mistakes_win_over_the_players(read):
    player = hero_of(read, FASHION, "{name: casual, mistakes: 0.2, lock: {mistakes: 0}}")
    assert [part.mistakes for part in player.parts] == [0.2, 0.2, 0]


@pytest.mark.parametrize(("base", "name"), [(MAGIX, "miss_magix"), (FASHION, "fashion")])
def test_rollout_has_the_games_defaults(read, base, name):
    game, searcher = built_in_games[name], hero_of(read, base, "rollout")
    assert searcher.budget == SEARCH_BUDGET
    assert searcher.parts == hero_of(read, base, game.extras.search_base).parts


@pytest.mark.parametrize(
    ("base", "hero", "message"),
    [
        (MAGIX, "{name: greedy, mistakes: 20}", "hero.mistakes: must be from 0 to 1"),
        (MAGIX, "{name: by_shape, two: 1.1}", "hero.two: must be from 0 to 1"),
        (MAGIX, "{power: 2}", "needs a `name`"),
        (MAGIX, "{name: rollout, base: rollout}", "another search"),
        (MAGIX, "{name: rollout, base: {name: greedy, mistakes: 1}}", "without mistakes"),
        (FASHION, "tactical", "only one part"),
        (FASHION, "{lock: fixed}", "needs play and pick too"),
        (FASHION, "{name: casual, lock: {month: 13}}", "at most 12 (rules.months)"),
        (FASHION, "{name: rollout, base: {name: casual, lock: {month: 13}}}", "base.lock.month"),
        (FASHION, "{name: casual, lock: {month: 0}}", "at least 1"),
        (FASHION, "{name: casual, lock: {month: 2.5}}", "whole number"),
        (FASHION, "{name: robust, label: casual}", 'also called "casual"'),
    ],
)
def test_bad_players(refusal, base, hero, message):
    assert message in refusal(f"{base}sweep: {{hero: [{hero}]}}")


@pytest.mark.parametrize(
    ("seats", "message"),
    [
        ("players: 2", "nobody is seated"),
        ("players: 2\nhero: greedy", "needs a `field`"),
        ("hero: greedy\nfield: greedy", "players: is missing"),
        ("lineup: [greedy, random]\ntournament: [greedy, random]", "Seat a table one way"),
        ("lineup: [greedy, random]\nplayers: 3", "the lineup seats 2"),
        ("lineup: [greedy]", "for 2 to 4 players, not 1"),
        ("lineup: [greedy, greedy, nash]", "lineup.3: nash"),
        ("players: 2\ntournament: [greedy, Greedy]", "in the tournament twice"),
        ("players: 2\ntournament: [greedy, random]\nrotate_seats: no", "always rotates"),
        ("players: 2\ntournament: [greedy, random]\nexact: yes", "needs `hero` and `field`"),
        ("players: 4\nhero: greedy\nfield: greedy\nexact: yes", "2 or 3 players"),
    ],
)
def test_bad_tables(refusal, seats, message):
    assert message in refusal(f"game: miss_magix\n{seats}")


def test_fashion_has_no_exact_answers(refusal):
    assert "line 5: exact: Fashion has far too many positions" in refusal(FASHION + "exact: true")


def test_roles(read):
    (fixture,) = read(FASHION).cells[0].fixtures
    assert (fixture.match.roles, fixture.role_names) == ((0, 1, 1), ("hero", "field"))
    lineup = "game: miss_magix\nlineup: [greedy, random, greedy]\nrotate_seats: false\ngames: 10"
    (fixture,) = read(lineup).cells[0].fixtures
    assert (fixture.match.roles, fixture.role_names) == ((0, 1, 0), ("greedy", "random"))
    assert (fixture.deals, fixture.match.rotations) == (10, 1)


def test_balance_adds_clumsier_heroes(read):
    fixtures = read(FASHION + "balance: true").cells[0].fixtures
    assert [f.purpose for f in fixtures] == ["main"] + ["skill"] * 4
    assert [f.match.lineup[0].parts[2].mistakes for f in fixtures] == [0, 0.25, 0.5, 0.75, 1]
    assert all(f.match.follows_race and not f.match.lineup[1].parts[0].mistakes for f in fixtures)


def test_a_tournament_shares_its_games_evenly(read):
    text = "game: miss_magix\nplayers: 3\ngames: 3300\ntournament: [greedy, random, any_pile]"
    cell = read(text).cells[0]
    assert [fixture.deals for fixture in cell.fixtures] == [100] * 11
    assert games_of(cell) == 3300


@pytest.mark.parametrize(("pool", "players"), [(2, 2), (3, 4), (5, 3), (4, 5)])
def test_rotating_the_fixtures_gives_every_ordering_once(pool, players):
    weights = Counter()
    for order, weight in tournament_orders(pool, players, 1).items():
        for turn in range(players):
            weights[order[turn:] + order[:turn]] += weight / players
    assert weights == pytest.approx(dict.fromkeys(product(range(pool), repeat=players), 1))


def test_a_large_pool_plays_one_order_of_each_table():
    orders = tournament_orders(8, 5, 1)
    assert len({tuple(sorted(order)) for order in orders}) == len(orders) == math.comb(12, 5)
    assert all(weight == len(set(permutations(order))) for order, weight in orders.items())
    assert orders.keys() != tournament_orders(8, 5, 2).keys()


@pytest.mark.parametrize(("pool", "players"), [(10, 5), (14, 4), (30, 3), (30, 5)])
def test_a_huge_pool_is_sampled_evenly(pool, players):
    orders = tournament_orders(pool, players, 1)
    tables = {tuple(sorted(order)) for order in orders}
    assert MOST_LINEUPS - pool <= len(tables) == len(orders) <= MOST_LINEUPS
    for one, copy in product(range(pool), repeat=2):
        assert tuple(sorted([one] + [copy] * (players - 1))) in tables
    assert len(set(Counter(place for order in orders for place in order).values())) == 1
    assert sum(orders.values()) == pytest.approx(pool**players)


def test_strategies_of_a_notebook(monkeypatch):
    monkeypatch.setattr(registry.defined, "strategies", [])

    @miss_magix.strategy
    def shy(view, colour, fearOfColor=1, *, depth: int, sly=False):
        return 0

    table = {"game": "miss_magix", "players": 2, "field": {"name": "shy", "depth": 1}}
    sweep = {"hero.fearofcolor": [2], "hero.sly": ["yes"]}
    plan = read_plan(table | {"hero": {"name": shy, "depth": "3"}, "sweep": sweep})
    assert plan.cells[0].values == {"hero_fearOfColor": 2, "hero_sly": True}
    assert plan.cells[0].entrants[0].label == "shy(fearOfColor=2, depth=3, sly=true)"
    assert plan.document["hero"] == {"name": "shy", "depth": 3}
    with pytest.raises(ValueError, match="needs a value for depth"):
        read_plan(table | {"hero": shy})
    with pytest.raises(ValueError, match="Decorate a function"):
        read_plan(table | {"hero": shy.function})
    with pytest.raises(ValueError, match=r"needs a @Fashion\.lock"):
        read_plan(table | {"game": "fashion", "hero": {"name": "robust", "lock": shy}})


@pytest.mark.parametrize(
    ("hero", "hint"),
    [
        ('"proportional(power=2)"', "Write {name: proportional, power: 2}."),
        ("robust", "It is for Fashion"),
        ("zzz_of_mine", "its file under `plugins`"),
    ],
)
def test_an_unknown_strategy_gets_a_hint(refusal, hero, hint):
    assert hint in refusal(f"{MAGIX}sweep: {{hero: [{hero}]}}")
