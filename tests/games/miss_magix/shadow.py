"""Follows the engine's Miss Magix games with the reference."""

from collections import defaultdict
from dataclasses import fields

from tests.engine import shadow
from tests.reference import miss_magix as reference


def reference_rules(rules):
    return reference.Rules(**{f.name: getattr(rules, f.name) for f in fields(reference.Rules)})


def rolls_by_seat(game, choices, faces):
    """The engine rolls all duels together, a pass at a time in the order of the seats."""
    rolls = defaultdict(list)
    still_in = [s for s in game.seats if choices[s] in game.display or game.rules.empty_duels]
    while rolling := [s for s in still_in if sum(choices[s] == choices[o] for o in still_in) > 1]:
        for seat in rolling:
            rolls[seat].append(faces.pop(0))
        still_in = [seat for seat in rolling if rolls[seat][-1] == reference.STAR]
    assert not faces
    return rolls


def by_colour(cards):
    return tuple(cards.count(colour) for colour in reference.COLOURS)


class Shadow(shadow.Shadow):
    def __init__(self, match, decision=None):
        super().__init__(match, decision)
        self._rules = reference_rules(match.rules)

    def watch(self, played):
        self._drawn, self._rounds, faces = [], [], []

        def rolled(face, sides):
            assert sides == len(self._rules.faces) and face > 0
            faces.append(self._rules.faces[face - 1])

        def round_over(_):
            bans = [[c for c in reference.COLOURS if banned[c]] for banned in played.banned]
            state = tuple(played.stack), tuple(played.display), list(played.score), bans
            self._rounds.append((list(faces), state))
            faces.clear()

        shadow.after(played, "draw", lambda card, pile: self._drawn.append(card))
        shadow.after(played, "roll", rolled)
        shadow.after(played, "play_round", round_over)

    def follow(self, played, asked):
        cards = sum(self._rules.deck)
        left = [colour for colour in reference.COLOURS for _ in range(played.stack[colour])]
        game = reference.Game(self.match.players, self._rules, self._drawn + left, None)
        assert by_colour(game.stack) == self._rules.deck
        game.past, half_time = [], None  # past: each round's display, bans, choices and scores
        for faces, state in self._rounds:
            assert game.start_round(), "the engine played on after the end"
            before, choices = (by_colour(game.display), game.bans), []
            for seat in game.seats:
                *question, colour = asked.pop(0)
                assert question == ["choose", seat]
                self.decide(game, seat, "choose", colour)
                choices.append(colour)
            rolls = rolls_by_seat(game, choices, faces)
            game.roll = lambda seat, rolls=rolls: rolls[seat].pop(0)
            game.play_round(choices)
            bans = [[] if ban is None else [ban] for ban in game.bans]
            assert state == (by_colour(game.stack), by_colour(game.display), game.scores, bans)
            assert not any(rolls.values())
            game.past.append((*before, choices, game.scores))
            if half_time is None and 2 * len(game.stack) <= cards:
                half_time = game.rounds
        assert not game.start_round(), "the engine stopped before the end"
        assert not asked
        return game, [scores for *_, scores in game.past], half_time or game.rounds

    def count_own(self, game, shares, lane):
        self.add("capped", lane, amount=game.capped)
        for duel in game.duels:
            size = len(duel.seats) - 2
            self.add("duellists", size, lane, amount=len(duel.seats))
            self.add("duels_won", size, lane, amount=duel.winner is not None)
            self.add("hearts", size, lane, amount=len(duel.hearts))
