"""Plays a small game in every way that it can go, with players who choose at random."""

import itertools
from collections import defaultdict

from simlab.engine import in_python
from simlab.engine.seat_record import Recorder
from simlab.engine.witnesses import Witnessed
from simlab.kit import Game, pile_memory


def loaded(match, pick, witnesses):
    """A game in which `pick(weights)` gives the place of each outcome, and of each answer."""

    class _Loaded(Game):
        def roll(self, faces):
            return pick([1] * faces) + 1

        def _drawn(self, pile, cards, total):
            return pick(cards)

        def _act(self, action, source, *rest):
            result, piles = super()._act(action, source, *rest), self._piles
            if action == pile_memory.SHUFFLE:
                orders = sorted(set(itertools.permutations(piles.kinds_in(source))))
                first = piles._first["cards"] + source * piles._layout.room
                piles.column[first : first + piles.size(source)] = orders[pick([1] * len(orders))]
            return result

    def answer(game, decision, seat, legal):
        option = pick(legal)
        return bool(option) if game._setting.declared.decisions[decision].is_yes_or_no else option

    code = type("_Real", (match.game.code, Witnessed, _Loaded), {})
    return lambda: _begun(in_python.new_game(match, 0, 0, answer, code), witnesses())


def _begun(game, witnesses):
    vars(game)["_witnesses"] = witnesses
    for witness in witnesses:
        witness.begin(game)
    return game


def every_course(match, witnesses):
    """Each finished game, with its chance."""
    path, chances = [], []

    def pick(weights):
        if len(chances) == len(path):
            path.append([place for place, weight in enumerate(weights) if weight])
        place = path[len(chances)][0]
        chances.append(weights[place] / sum(weights))
        return place

    new_game = loaded(match, pick, witnesses)
    while True:
        chances.clear()
        (game := new_game()).run()
        *_, chance = itertools.accumulate(chances, float.__mul__)
        yield game, chance
        while path and len(path[-1]) == 1:
            path.pop()
        if not path:
            return
        path[-1].pop(0)


def by_record(match, seat):
    """The games and chances that share each record, up to the seat's last question."""
    found = defaultdict(list)
    for game, chance in every_course(match, lambda: [Recorder(seat)]):
        record = game._witnesses[0].record
        last = max(at for at, entry in enumerate(record) if type(entry).__name__ == "Asked")
        found[tuple(record[: last + 1])].append((game, chance))
    return found
