"""Follows the engine's Fashion games with the reference."""

from collections import defaultdict
from dataclasses import fields

from simlab.engine.lanes import NOTHING

from simlab.games.fashion.options import CARD_PLAYED, LOCK, LOCKED, MONTH_SCORED, PICK, PLAY
from tests.engine import shadow
from tests.engine.support import lanes_in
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
        self._moves = defaultdict(list)  # (kind, seat, month, cards in the row), colour
        self._standings = defaultdict(list)
        self._locked = defaultdict(set)

    def note(self, t, event, seat):
        now = t.now
        month, placed = int(now.months_played) + 1, int(now.placed)
        for lane in lanes_in(t.active):
            if event == CARD_PLAYED:
                card = int(now.row[placed - 1, lane])
                self._moves[lane].append((("play", seat, month, placed - 1), card))
            elif event == MONTH_SCORED:
                self._standings[lane].append(now.points[:, lane].tolist())
            elif event == LOCKED and seat not in self._locked[lane]:
                colour = int(now.colour[seat, lane])
                if colour != NOTHING:
                    self._locked[lane].add(seat)
                    self._moves[lane].append((("lock", seat, month, placed), colour))

    def follow(self, t, lane):
        rules, players = self._rules, self.match.players
        hands = [cards_of(t.start.hand[seat, :, lane].tolist()) for seat in range(players)]
        deck = t.deck[: rules.months * (reference.ROW - players), lane].tolist()
        game = reference.Game(rules, hands, deck)
        assert all(len(hand) == rules.months for hand in hands)
        self._answer(game, self._moves.pop(lane))

        del self._locked[lane]
        assert self._standings.pop(lane) == game.standings
        assert t.now.colour[:players, lane].tolist() == game.locked
        assert t.now.lock_month[:players, lane].tolist() == game.lock_months
        standings = [[points[colour] for colour in game.locked] for points in game.standings]
        return game, standings, rules.months // 2

    def _answer(self, game, moves):
        for question, seat in game.questions():
            move, colour = moves[0]
            if question == "lock?":
                self.decide(game, seat, LOCK, move[0] == "lock")
                if move[0] != "lock":
                    continue
            assert move == (question[:4], seat, game.month, len(game.row))
            if question != "play":
                self.decide(game, seat, PICK, colour)
            elif len(game.hands[seat]) > 1:  # nobody is asked about a last card
                self.decide(game, seat, PLAY, colour)
            (game.play_card if question == "play" else game.lock)(seat, colour)
            moves.pop(0)
        assert not moves

    def count_own(self, game, shares, lane):
        for seat, month in enumerate(game.lock_months):
            place = self.match.roles[self.index_at(seat)], month - 1, lane
            self.add("locks", *place)
            self.add("lock_share", *place, amount=shares[seat])
            self.add("lock_score", *place, amount=game.scores[seat])
        for month, points in enumerate(game.standings):
            leaders = shadow.on_top(points)
            if len(leaders) == 1:
                self.add("sole_leaders", month, lane)
                stays = leaders <= shadow.on_top(game.points)
                self.add("leaders_on_top", month, lane, amount=stays)
