"""Follows the engine's Fashion games with the reference."""

from dataclasses import fields

from tests.engine import shadow
from tests.reference import fashion as reference


def reference_rules(rules):
    return reference.Rules(**{f.name: getattr(rules, f.name) for f in fields(reference.Rules)})


def by_colour(cards):
    return tuple(cards.count(colour) for colour in reference.COLOURS)


def cards_of(counts):
    assert min(counts) >= 0
    return [colour for colour in reference.COLOURS for _ in range(counts[colour])]


class Shadow(shadow.Shadow):
    def __init__(self, match, decision=None):
        super().__init__(match, decision)
        self._rules = reference_rules(match.rules)

    def watch(self, played):
        self._hands, self._deck = [], []
        self._moves = []  # (kind, seat, month, cards in the row), colour

        def dealt(_):
            self._hands += map(cards_of, played.hand)
            self._deck.clear()

        def card_played(_, seat):
            self._moves.append((("play", seat, played.month, len(played.row) - 1), played.row[-1]))

        def locked(_, seat):
            self._moves.append((("lock", seat, played.month, len(played.row)), played.colour[seat]))

        shadow.after(played, "draw", lambda card, pile: self._deck.append(card))
        shadow.after(played, "deal", dealt)
        shadow.after(played, "play_card", card_played)
        shadow.after(played, "take_colour", locked)

    def follow(self, played, asked):
        rules = self._rules
        game = reference.Game(rules, self._hands, self._deck)
        assert all(len(hand) == rules.months for hand in self._hands)
        self._answer(game, self._moves, asked)

        assert not game.deck
        on_table = [card for row in game.rows for card in row]
        assert sorted(on_table + cards_of(played.deck)) == rules.cards
        assert [list(past.points) for past in played.history] == game.standings
        assert [list(past.row) for past in played.history] == game.rows
        assert played.colour == game.locked and played.lock_month == game.lock_months
        standings = [[points[colour] for colour in game.locked] for points in game.standings]
        return game, standings, rules.months // 2

    def _answer(self, game, moves, asked):
        def decide(seat, decision, answer):
            assert asked.pop(0) == (decision, seat, answer)
            self.decide(game, seat, decision, answer)

        for question, seat in game.questions():
            move, colour = moves[0]
            if question == "lock?":
                decide(seat, "lock", move[0] == "lock")
                if move[0] != "lock":
                    continue
            assert move == (question[:4], seat, game.month, len(game.row))
            if question != "play":
                decide(seat, "pick", colour)
            elif len(game.hands[seat]) > 1:  # nobody is asked about a last card
                decide(seat, "play", colour)
            (game.play_card if question == "play" else game.lock)(seat, colour)
            moves.pop(0)
        assert not moves and not asked

    def count_own(self, game, shares, lane):
        for seat, month in enumerate(game.lock_months):
            place = self.match.roles[self.index_at(seat)], month - 1, lane
            self.add("role_locks", *place)
            self.add("role_lock_share", *place, amount=shares[seat])
            self.add("role_lock_score", *place, amount=game.scores[seat])
        for month, points in enumerate(game.standings):
            leaders = shadow.on_top(points)
            if len(leaders) == 1:
                self.add("sole_leaders", month, lane)
                stays = leaders <= shadow.on_top(game.points)
                self.add("leaders_on_top", month, lane, amount=stays)
