"""The rules of Miss Magix."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simlab.games.miss_magix import equilibrium, features, odds, options, view, wording
from simlab.games.miss_magix.options import COLOUR_NAMES, MOST_ROUNDS, NO_COLOUR
from simlab.kit import Game, choice, hidden, history, public, worked_out
from simlab.kit.setting import refuse_if_changed, solving


class MissMagix(Game):
    """Everybody secretly chooses a colour. Those who meet on one duel for its cards."""

    Rules: Any = options.Rules
    View = view.View
    features = staticmethod(features.features)
    players: Any = range(2, 5)
    colours: Sequence[str] = COLOUR_NAMES

    stack = public(lambda game: game.rules.deck)
    display = public(lambda game: [0] * len(game.colours))
    banned = public(lambda game: [False] * len(game.colours), per_seat=True)
    colour = public(NO_COLOUR, per_seat=True)  # the last one chosen
    first_half = hidden(0)  # its rounds
    history = history("display", "banned", "colour", "score", most=MOST_ROUNDS)
    choose = choice(lambda game: game.colours)

    def run(self) -> None:
        while not self.is_over():
            if len(self.history) == self.rules.max_rounds:
                self.cap()
                break
            self.play_round()
        self._tell(wording.ending)

    def is_over(self) -> bool:
        if self.rules.ending == "last_draw":
            return sum(self.stack) == 0
        return sum(self.stack) + sum(self.display) < self.rules.cards_needed

    def play_round(self) -> None:
        self.first_half += 2 * sum(self.stack) > sum(self.rules.deck)
        self.top_up()
        shown, before = list(self.display), list(self.score)
        self._tell(wording.display)
        self.colour = [self.choose(seat, legal=self.allowed(seat)) for seat in self.seats]
        claims = [self.claim(seat) for seat in self.seats]
        self._tell(wording.choices, claims)
        contests = list(claims)
        hearts = self.duel(claims)
        for seat, colour in enumerate(claims):
            if colour != NO_COLOUR:
                self.take_cards(seat, colour)
        self._tell(wording.prizes, contests, claims, before)
        self.end_round(display=shown)
        for seat in self.seats:
            self.ban(seat, self.colour[seat] if hearts[seat] else NO_COLOUR)

    def top_up(self) -> None:
        for _ in range(min(self.rules.display - sum(self.display), sum(self.stack))):
            self.display[self.draw(self.stack)] += 1

    def allowed(self, seat: int) -> list[bool]:
        return [not is_banned for is_banned in self.banned[seat]]

    def claim(self, seat: int) -> int:
        """The colour that a player contests. Nobody duels for nothing, unless the rules say so."""
        colour = self.colour[seat]
        return colour if self.display[colour] > 0 or self.rules.empty_duels else NO_COLOUR

    def duel(self, claims: list[int]) -> list[bool]:
        """Those who share a claim roll until one or none has it. Returns who rolled a heart."""
        stars, logos, _ = self.rules.die
        hearts = [False for _ in self.seats]
        while any(rolling := contested(claims)):
            faces = self.roll_dice(sum(self.rules.die), rolling)
            self._tell(wording.rolls, faces)
            for seat, face in enumerate(faces):
                if face > stars:
                    claims[seat] = NO_COLOUR
                    hearts[seat] = face > stars + logos
        return hearts

    def take_cards(self, seat: int, colour: int) -> None:
        prize = min(self.display[colour], 1) if self.rules.prize == "one" else self.display[colour]
        self.score[seat] += prize
        self.display[colour] -= prize

    def ban(self, seat: int, colour: int) -> None:
        """After each round: the colour on which a player rolled a heart, or NO_COLOUR."""
        self.banned[seat] = [each == colour for each in range(len(self.colours))]

    def half_time(self) -> int:
        """The end of the round in which half the cards have been turned up."""
        return self.first_half

    @worked_out
    def chances_against(self) -> tuple[float, ...]:
        """To win a colour against 0, 1, 2 and more rivals."""
        refuse_if_changed(self, "rules.chance_against", "duel", "roll", "roll_dice")
        sizes = range(1, max(self.players, 4) + 1)
        return tuple(float(odds.chance_of_a_winner(self.rules.die, n) / n) for n in sizes)

    @worked_out
    def perfect_play(self) -> np.ndarray:
        refuse_if_changed(self, "nash")
        return equilibrium.table_for(self.rules, self.players, solving.get())


def contested(claims: list[int]) -> tuple[bool, ...]:
    """By seat, whether a rival has the same claim."""
    rivals = [claims[:seat] + claims[seat + 1 :] for seat in range(len(claims))]
    return tuple(
        [claim != NO_COLOUR and claim in rivals[seat] for seat, claim in enumerate(claims)]
    )
