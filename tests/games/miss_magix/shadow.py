"""Follows the engine's Miss Magix games with the reference."""

from collections import defaultdict
from dataclasses import fields

from simlab.engine.lanes import NOTHING

from simlab.games.miss_magix.options import CHOICES_SHOWN, PASS_ROLLED, ROUND_OVER
from tests.engine import shadow
from tests.engine.support import flags, lanes_in
from tests.reference import miss_magix as reference


def reference_rules(rules):
    return reference.Rules(**{f.name: getattr(rules, f.name) for f in fields(reference.Rules)})


def stack_in(t, lane, cards):
    """The engine's shuffle, in the order that the cards are turned up."""
    left = t.shuffled[: cards + 1, :, lane]
    return (left[1:] - left[:-1]).argmax(axis=1).tolist()[::-1]


def face_in(t, lane, seat):
    star, heart = t.stars[lane] >> seat & 1, t.hearts[lane] >> seat & 1
    assert not (star and heart)
    return reference.STAR if star else reference.HEART if heart else reference.LOGO


def by_colour(cards):
    return tuple(cards.count(colour) for colour in reference.COLOURS)


class Shadow(shadow.Shadow):
    def __init__(self, match, decision=None):
        super().__init__(match, decision)
        self._rules, self._seats = reference_rules(match.rules), range(match.players)
        self._rounds = defaultdict(list)

    def note(self, t, event, detail):
        players = self.match.players
        for lane in lanes_in(t.playing):
            if event == CHOICES_SHOWN:
                choices = t.choice[:players, lane].tolist()
                self._rounds[lane].append({"choices": choices, "rolls": defaultdict(list)})
            elif event == PASS_ROLLED and flags(t.fair_pass)[lane]:
                for seat in self._seats:
                    self._rounds[lane][-1]["rolls"][seat].append(face_in(t, lane, seat))
            elif event == ROUND_OVER:
                self._rounds[lane][-1]["after"] = (
                    tuple(t.now.stack[:, lane].tolist()),
                    tuple(t.now.display[:, lane].tolist()),
                    t.now.score[:players, lane].tolist(),
                    [None if ban == NOTHING else ban for ban in t.now.ban[:players, lane].tolist()],
                )

    def follow(self, t, lane):
        cards = sum(self._rules.deck)
        game = reference.Game(self.match.players, self._rules, stack_in(t, lane, cards), None)
        assert by_colour(game.stack) == self._rules.deck
        game.past, half_time = [], None  # past: each round's display, bans, choices and scores
        for played in self._rounds.pop(lane, []):
            assert game.start_round(), "the engine played on after the end"
            before = by_colour(game.display), game.bans
            for seat in self._seats:
                self.decide(game, seat, 0, played["choices"][seat])
            game.roll = lambda seat, rolls=played["rolls"]: rolls[seat].pop(0)
            game.play_round(played["choices"])
            after = by_colour(game.stack), by_colour(game.display), game.scores, game.bans
            assert played["after"] == after
            game.past.append((*before, played["choices"], game.scores))
            if half_time is None and 2 * len(game.stack) <= cards:
                half_time = game.rounds
        assert not game.start_round(), "the engine stopped before the end"
        assert flags(t.capped)[lane] == game.capped
        return game, [scores for *_, scores in game.past], half_time or game.rounds

    def count_own(self, game, shares, lane):
        self.add("capped", lane, amount=game.capped)
        for duel in game.duels:
            size = len(duel.seats) - 2
            self.add("duels", size, lane)
            self.add("duels_won", size, lane, amount=duel.winner is not None)
            self.add("hearts", size, lane, amount=len(duel.hearts))
