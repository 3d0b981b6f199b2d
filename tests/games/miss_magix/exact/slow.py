"""Exact answers the obvious way, by recursion over whole positions. It shares nothing with simlab.

A chooser is a function (position, seat) -> three chances. Scores and bans are by seat.
"""

from collections import Counter
from functools import cache
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog

COLOURS = range(3)
BEST_REPLY, MINIMAX = "best reply", "minimax"


class Position(NamedTuple):
    stack: tuple
    display: tuple
    scores: tuple
    bans: tuple
    rounds: int


def value_by_linear_program(payoffs):
    rows, columns = payoffs.shape
    tight = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}
    solved = linprog(
        [0] * rows + [-1],
        A_ub=np.hstack([-payoffs.T, np.ones((columns, 1))]),
        b_ub=np.zeros(columns),
        A_eq=[[1] * rows + [0]],
        b_eq=[1],
        bounds=[(0, 1)] * rows + [(None, None)],
        options=tight,
    )
    assert solved.success
    return -solved.fun


def in_proportion(weights, position, seat):
    allowed = [colour != position.bans[seat] for colour in COLOURS]
    weights = [weight * may for weight, may in zip(weights, allowed, strict=True)]
    weights = weights if any(weights) else allowed
    return [weight / sum(weights) for weight in weights]


def proportional(position, seat):
    return in_proportion(position.display, position, seat)


def greedy(position, seat):
    largest = max(position.display[c] for c in COLOURS if c != position.bans[seat])
    return in_proportion([pile == largest for pile in position.display], position, seat)


@cache
def duel(die, seats):
    """{(winner, those with a heart): chance}, pass by pass."""
    if len(seats) <= 1:
        return {(seats[0] if seats else None, ()): 1.0}
    ends, again = Counter(), (die[0] / sum(die)) ** len(seats)
    for faces in product(range(3), repeat=len(seats)):
        chance = prod(die[face] / sum(die) for face in faces) / (1 - again)
        stars, _, hearts = (
            tuple(seat for seat, face in zip(seats, faces, strict=True) if face == kind)
            for kind in range(3)
        )
        if chance and stars != seats:
            for (winner, later), rest in duel(die, stars).items():
                ends[winner, tuple(sorted(hearts + later))] += chance * rest
    return ends


def changed(numbers, index, by):
    return tuple(number + by * (place == index) for place, number in enumerate(numbers))


class Game:
    """The win share of one seat. Its chooser may be BEST_REPLY, or MINIMAX with two players."""

    def __init__(self, rules, choosers, seat=0):
        self.rules, self.choosers, self.seat = rules, choosers, seat
        self.seats = range(len(choosers))
        self.before_round, self.top_up = cache(self.before_round), cache(self.top_up)
        self.settle = cache(self.settle)

    def share(self):
        players = len(self.seats)
        start = Position(self.rules.deck, (0, 0, 0), (0,) * players, (None,) * players, 0)
        return self.before_round(start)

    def before_round(self, now):
        in_stack, in_play = sum(now.stack), sum(now.stack) + sum(now.display)
        over = {
            "last_draw": in_stack == 0,
            "short_refill": in_play < self.rules.display,
            "empty_display": in_play == 0,
        }[self.rules.ending]
        if over or now.rounds == self.rules.max_rounds:
            return (now.scores[self.seat] == max(now.scores)) / now.scores.count(max(now.scores))
        return self.top_up(now)

    def top_up(self, now):
        if sum(now.display) == self.rules.display or not sum(now.stack):
            return self.choose(now)
        total = 0
        for colour in np.flatnonzero(now.stack):
            stack, display = changed(now.stack, colour, -1), changed(now.display, colour, 1)
            total += now.stack[colour] * self.top_up(now._replace(stack=stack, display=display))
        return total / sum(now.stack)

    def choose(self, now):
        allowed = [[c for c in COLOURS if c != now.bans[seat]] for seat in self.seats]
        mine = self.choosers[self.seat]
        if mine is MINIMAX:
            payoffs = np.array([[self.reveal(now, (a, b)) for b in allowed[1]] for a in allowed[0]])
            lower = payoffs.min(axis=1).max()
            return lower if lower == payoffs.max(axis=0).min() else value_by_linear_program(payoffs)
        mixes = {seat: self.choosers[seat](now, seat) for seat in self.seats if seat != self.seat}
        worth = Counter()
        for choices in product(*allowed):
            if chance := prod(mix[choices[seat]] for seat, mix in mixes.items()):
                worth[choices[self.seat]] += chance * self.reveal(now, choices)
        if mine is BEST_REPLY:
            return max(worth.values())
        return sum(chance * worth[colour] for colour, chance in enumerate(mine(now, self.seat)))

    def reveal(self, now, choices):
        return self.settle(now._replace(bans=None), choices)

    def settle(self, now, choices):
        duels = []
        for colour in COLOURS:
            fought = now.display[colour] or self.rules.empty_duels
            seats = tuple(seat for seat in self.seats if choices[seat] == colour and fought)
            duels.append(duel(self.rules.die, seats).items())
        total = 0
        for ends in product(*duels):
            display, scores, bans = now.display, now.scores, [None for _ in self.seats]
            for colour, ((winner, hearts), _) in enumerate(ends):
                if winner is not None:
                    prize = min(display[colour], 1 if self.rules.prize == "one" else 99)
                    display, scores = (
                        changed(display, colour, -prize),
                        changed(scores, winner, prize),
                    )
                for seat in hearts:
                    bans[seat] = colour
            after = Position(now.stack, display, scores, tuple(bans), now.rounds + 1)
            total += prod(chance for _, chance in ends) * self.before_round(after)
        return total
