"""The pile kernel in 64 games at once, against a Python list for each pile of each game."""

import random

import numpy as np
import pytest

from simlab.compiler.emitting.numbers import LANES
from simlab.kit import pile_memory as p
from simlab.kit.offers import ROW
from simlab.kit.setting import Setting
from tests.kit.test_piles import at_random, game_with

PACKS = {
    "few kinds": [kind for kind in "abc" for _ in range(5)],  # fills a pile's room exactly
    "all different": range(40),
    "long": [kind for kind in range(80) for _ in range(1 + kind % 3)],
}


class Table:
    """64 games in the kernel's memory."""

    def __init__(self, cards, rng):
        match = at_random(code := game_with(lambda game: None, cards))
        self.layout = Setting(code, match.rules, 2).piles
        self.plan, self.rng = self.layout.plan(LANES, False), rng
        self.rows = np.zeros((self.layout.rows, LANES), np.int16)
        self.offers = self.rows[self.layout.offer :].view(np.int32).reshape(-1, LANES)
        self.rows[p.KEY : p.KEY + 4] = np.random.default_rng(1).integers(-(2**15), 2**15, (4, 64))
        self.act(p.START, [(1, 0, 0, 0, 0)] * LANES)

    def act(self, action, arguments):
        self.rows[: p.RESULT] = np.transpose(arguments)
        p.KERNEL(p.kernel())(self.rows.ctypes.data, self.plan.ctypes.data, action)

    def game(self, lane):
        return p.PileMemory(self.layout, self.rows[:, lane].copy())

    def piles(self, lane):
        game = self.game(lane)
        piles = [game.kinds_in(pile) for pile in range(4)]
        for pile, cards in enumerate(piles):
            assert game.by_kind("counts", pile) == np.bincount(cards, None, game.kinds).tolist()
        return piles

    def offer(self, lane):
        count = self.offers[p.OFFERED, lane]
        return count, self.offers[p.KEPT :, lane].reshape(-1, ROW)[:count].tolist()

    def arguments(self):
        """For each game. Few or all take part, and they use the same piles or different ones."""
        rng = self.rng
        share, under = rng.choice([0.05, 0.5, 1, 1]), rng.choice([0, 0, 0.5])
        pairs = [(rng.randrange(4), rng.randrange(4)) for _ in range(rng.choice([1, 1, 2, 5]))]
        return [
            [rng.random() < share, *rng.choice(pairs), rng.randrange(-4, 6), rng.random() < under]
            for _ in range(LANES)
        ]


def moved(piles, action, source, target, which, under):
    """Does the action to lists, and returns the card."""
    cards = piles[source]
    if action == p.MOVE_ALL:
        piles[source] = []
        piles[target] += cards
        return None
    places = [at for at, card in enumerate(cards) if card == which]
    if not (places if action == p.MOVE else -len(cards) <= which < len(cards)):
        return p.FAILED
    card = cards.pop(places[-1] if action == p.MOVE else which)
    piles[target].insert(0 if under else len(piles[target]), card)
    return card


@pytest.mark.parametrize("pack", PACKS)
def test_cards_move_as_in_lists_and_shuffle_as_in_a_game_alone(pack):
    table = Table(PACKS[pack], rng := random.Random(pack))
    games = [table.piles(lane) for lane in range(LANES)]
    for _ in range(200):
        action = rng.choice([p.SHUFFLE, p.DEAL, p.DEAL, p.MOVE, p.MOVE, p.MOVE_ALL])
        arguments, results = table.arguments(), {}
        for lane, (is_asked, source, *rest) in enumerate(arguments):
            if is_asked and action == p.SHUFFLE:
                alone = table.game(lane)
                alone.act(action, source)
                games[lane][source] = alone.kinds_in(source)
            elif is_asked and (card := moved(games[lane], action, source, *rest)) is not None:
                results[lane] = card
        table.act(action, arguments)
        assert [table.piles(lane) for lane in range(LANES)] == games
        assert {lane: table.rows[p.RESULT, lane] for lane in results} == results


@pytest.mark.parametrize("pack", PACKS)
def test_an_offer_holds_each_option_once_and_only_counts_one_too_many(pack):
    table = Table(PACKS[pack], rng := random.Random(pack))
    offers, codes = [[] for _ in range(LANES)], table.plan["codes"][0]
    actions = [p.OFFER_PILE, p.OFFER_NOTHING, p.DEAL, p.DEAL, p.SHUFFLE, *[p.OFFER] * 4]
    for action in [*rng.choices(actions, k=150), *[p.OFFER] * 200]:
        arguments = table.arguments()
        for lane, (is_asked, source, *_) in enumerate(arguments):
            given = [rng.choice([0, 1, -(2**20)]) for _ in range(ROW)]
            table.offers[p.GIVEN : p.KEPT, lane] = given
            if is_asked and action == p.OFFER_PILE:
                kinds = sorted(set(table.piles(lane)[source]))
                offers[lane] = [[0, codes[kind], 0, 0, 0] for kind in kinds]
            elif is_asked and action == p.OFFER_NOTHING:
                offers[lane] = []
            elif is_asked and action == p.OFFER and given not in offers[lane]:
                offers[lane].append(given)
        table.act(action, arguments)
        expected = [(min(len(each), p.MOST_OFFERED + 1), each[: p.MOST_OFFERED]) for each in offers]
        assert [table.offer(lane) for lane in range(LANES)] == expected
    assert max(map(len, offers)) > p.MOST_OFFERED
