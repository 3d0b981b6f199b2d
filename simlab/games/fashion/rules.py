"""The rules of Fashion."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from simlab.games.fashion import expectations, features, options, view, wording
from simlab.games.fashion.options import COLOUR_NAMES, MOST_MONTHS, NO_COLOUR, ROW
from simlab.kit import Game, choice, hidden, history, private, public, worked_out, yes_or_no
from simlab.kit.game import on_top
from simlab.kit.setting import refuse_if_changed


def _by_colour(game: "Fashion") -> list[int]:
    return [0] * len(game.colours)


class Fashion(Game):
    """Play cards to make a colour the fashion, and lock your prediction at the right moment."""

    Rules: Any = options.Rules
    View, Rival = view.View, view.Rival
    features = staticmethod(features.features)
    players: Any = range(2, 6)
    colours: Sequence[str] = COLOUR_NAMES

    deck = hidden(lambda game: game.rules.deck)
    hand = private(_by_colour)
    month = public(0)
    row = public([], most=ROW)
    points = public(_by_colour)
    seen_before = public(_by_colour)  # the cards of the finished months
    colour = public(NO_COLOUR, per_seat=True)
    lock_month = public(0, per_seat=True)
    history = history("row", "points", most=MOST_MONTHS)

    play = choice(lambda game: game.colours)
    pick = choice(lambda game: game.colours)
    lock = yes_or_no()

    presets: ClassVar = {
        "casual": {"play": "loyal", "pick": "leader", "lock": "fixed"},
        "crib": {"play": "crib", "pick": "crib", "lock": "crib"},
        "robust": {"play": "tactical", "pick": "outlook", "lock": "margin"},
        # From scenarios/tune_fashion.yaml.
        "tuned": {
            "play": {"name": "tactical", "spite": 0.58, "price": 0.9, "reserve": 0.27},
            "pick": {"name": "outlook", "held": 1.18, "unseen": 0.6},
            "lock": {"name": "margin", "lead": 2, "by": 7},
        },
    }

    def run(self) -> None:
        self.deal()
        for seat in self.seats:
            self._tell(wording.hand, seat, to=seat)
        for month in range(1, self.rules.months + 1):
            self.play_month(month)
        for seat in self.seats:
            self.score[seat] = self.final_score(seat)

    def deal(self) -> None:
        for seat in self.seats:
            for _ in range(self.rules.months):
                self.hand[seat][self.draw(self.deck)] += 1

    def play_month(self, month: int) -> None:
        self.month = month
        order = [(month - 1 + turn) % self.players for turn in self.seats]
        self._tell(wording.leader, order[0])
        if month == self.rules.months:
            for seat in order:
                if self.colour[seat] == NO_COLOUR:
                    self.take_colour(seat)
        for _ in range(ROW - self.players):
            self.row.append(self.draw(self.deck))
        self._tell(wording.turned_up)
        for seat in order:
            self.take_turn(seat)
        before = list(self.points)
        self.score_month()
        self._tell(wording.scored, before)
        self.end_round()
        self.row.clear()

    def take_turn(self, seat: int) -> None:
        must_lock = self.rules.deadline == "own_turn" and self.month == self.rules.months - 1
        if self.colour[seat] == NO_COLOUR and (must_lock or self.lock(seat)):
            self.take_colour(seat)
        self.play_card(seat)

    def take_colour(self, seat: int) -> None:
        free = [colour not in self.colour for colour in range(len(self.colours))]
        self.colour[seat] = self.pick(seat, legal=free)
        self.lock_month[seat] = self.month
        self._tell(wording.locked, seat)

    def play_card(self, seat: int) -> None:
        held = [cards > 0 for cards in self.hand[seat]]
        is_last = self.month == self.rules.months
        card = held.index(True) if is_last else self.play(seat, legal=held)
        self.hand[seat][card] -= 1
        self.row.append(card)
        self._tell(wording.played, seat, card)

    def score_month(self) -> None:
        for colour, award in enumerate(self.awards(self.row)):
            self.points[colour] += award
            self.seen_before[colour] += self.row.count(colour)

    def awards(self, row: Sequence[int]) -> list[int]:
        """What each colour gains from a full row."""
        ranks = [rank(row, colour) for colour in range(len(self.colours))]
        first = max(ranks)
        second = max([each if each < first else 0 for each in ranks])
        if second == 0:
            second = first if self.rules.one_colour_month == "both" else -1
        most, next_most = self.rules.points
        return [most * (each == first) + next_most * (each == second) for each in ranks]

    def final_score(self, seat: int) -> int:
        return self.points[self.colour[seat]]

    def _on_top_after(self, round: int) -> int:
        """Players race with the points that their final colours had after each month."""
        return on_top([self.history[round].points[colour] for colour in self.colour])

    @worked_out
    def expected_awards(self) -> np.ndarray:
        refuse_if_changed(self, "expected_points", "score_month")
        return expectations.table_for(self)

    @worked_out
    def usual_awards(self) -> np.ndarray:
        """For `expert`, which learns for itself what they are worth under a house rule."""
        return expectations.table_for(self)


def rank(row: Sequence[int], colour: int) -> int:
    """More cards rank higher, and then the card furthest right. An absent colour ranks 0."""
    places = [place + 1 if card == colour else 0 for place, card in enumerate(row)]
    return 8 * row.count(colour) + max(places)
