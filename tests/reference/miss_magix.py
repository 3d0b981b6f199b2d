"""Miss Magix in slow, obvious Python, written from the rules and sharing nothing with simlab.

>>> game = play(3, Rules(), [greedy, proportional, at_random], random.Random(1))

A strategy is a function (game, seat, rng) -> colour. Seats and colours count from 0. To script a
game, give `Game` the stack and the rolls, and give `Game.play_round` the choices.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass

COLOURS = (0, 1, 2)  # orange, pink, turquoise
STAR, LOGO, HEART = "star", "logo", "heart"


@dataclass(frozen=True)
class Rules:
    deck: tuple[int, ...] = (8, 8, 8)
    display: int = 4
    die: tuple[int, ...] = (3, 2, 1)
    prize: str = "all"
    ending: str = "last_draw"
    empty_duels: bool = False
    max_rounds: int = 200

    @property
    def cards(self):
        return [colour for colour in COLOURS for _ in range(self.deck[colour])]

    @property
    def faces(self):
        stars, logos, hearts = self.die
        return [STAR] * stars + [LOGO] * logos + [HEART] * hearts


@dataclass
class Duel:
    colour: int
    seats: list[int]
    winner: int | None
    hearts: list[int]


class Game:
    """`stack` lists the cards in the order they are turned up; `roll(seat)` gives a face."""

    def __init__(self, players: int, rules: Rules, stack: list[int], roll: Callable[[int], str]):
        self.rules = rules
        self.seats = range(players)
        self.stack = list(stack)
        self.roll = roll
        self.display = []
        self.taken = [[] for _ in self.seats]
        self.bans = [None for _ in self.seats]
        self.choices = []  # one list for each finished round
        self.duels = []
        self.capped = False

    @property
    def rounds(self):
        return len(self.choices)

    @property
    def scores(self):
        return [len(cards) for cards in self.taken]

    def allowed(self, seat):
        return [colour for colour in COLOURS if colour != self.bans[seat]]

    def start_round(self):
        """Top the display up. Return False instead if the game is over."""
        if self.has_ended():
            return False
        if self.rounds == self.rules.max_rounds:
            self.capped = True
            return False
        while self.stack and len(self.display) < self.rules.display:
            self.display.append(self.stack.pop(0))
        return True

    def has_ended(self):
        if self.rules.ending == "last_draw":
            return not self.stack
        if self.rules.ending == "short_refill":
            return len(self.display) + len(self.stack) < self.rules.display
        assert self.rules.ending == "empty_display"
        return not self.stack and not self.display

    def play_round(self, choices):
        for seat in self.seats:
            assert choices[seat] in self.allowed(seat), "a banned colour may not be chosen"
        self.choices.append(list(choices))
        self.bans = [None for _ in self.seats]
        for colour in COLOURS:
            seats = [seat for seat in self.seats if choices[seat] == colour]
            if len(seats) == 1:
                self.take(seats[0], colour)
            elif len(seats) > 1 and (colour in self.display or self.rules.empty_duels):
                self.duel(seats, colour)

    def duel(self, seats, colour):
        still_in, hearts = seats, []
        while len(still_in) > 1:
            faces = {seat: self.roll(seat) for seat in still_in}
            hearts += [seat for seat in still_in if faces[seat] == HEART]
            still_in = [seat for seat in still_in if faces[seat] == STAR]
        for seat in hearts:
            self.bans[seat] = colour
        winner = still_in[0] if still_in else None
        if winner is not None:
            self.take(winner, colour)
        self.duels.append(Duel(colour, seats, winner, sorted(hearts)))

    def take(self, seat, colour):
        while colour in self.display:
            self.display.remove(colour)
            self.taken[seat].append(colour)
            if self.rules.prize == "one":
                break


def at_random(game, seat, rng):
    return rng.choice(game.allowed(seat))


def proportional(game, seat, rng, power=1):
    on_display = [colour for colour in game.allowed(seat) if colour in game.display]
    if not on_display:
        return at_random(game, seat, rng)
    weights = [game.display.count(colour) ** power for colour in on_display]
    return rng.choices(on_display, weights)[0]


def greedy(game, seat, rng):
    allowed = game.allowed(seat)
    largest = max(game.display.count(colour) for colour in allowed)
    return rng.choice([colour for colour in allowed if game.display.count(colour) == largest])


STRATEGIES = {"random": at_random, "proportional": proportional, "greedy": greedy}


def play(players: int, rules: Rules, strategies: list, rng: random.Random) -> Game:
    """Play one game with a strategy for each seat, and return it finished."""
    stack, faces = rules.cards, rules.faces
    rng.shuffle(stack)
    game = Game(players, rules, stack, lambda seat: rng.choice(faces))
    while game.start_round():
        game.play_round([strategies[seat](game, seat, rng) for seat in game.seats])
    return game
