"""Writes small random card games. Each ends with a guess of the second seat's."""

import random
from functools import cache

from simlab.compiler.reading import source
from simlab.kit.description import describe
from simlab.kit.registry import collecting

_GAME = """\
from enum import IntEnum
from typing import NamedTuple
from simlab.kit import Game, hidden, one_of, one_seat, pile, private, public

class Rank(IntEnum):
    LOW, MIDDLE, HIGH = 1, 2, 5

class Face(NamedTuple):
    rank: int
    suit: str

KINDS = {kinds}

class Generated(Game):
    players = {players}
    {sides}
    deck = hidden(pile(dict(zip(KINDS, {copies}))))
    hand = private(pile(), seen_by={seen_by!r})
    table = public(pile())
    box = hidden(pile())
    total = public(0)
    take = one_of()
    claim = one_of(open=True)
    target = one_seat(open={is_open})
    guess = one_of()

    def run(self):
        self.deck.shuffle()
        for seat in self.seats:
            self.deck.deal(self.hand[seat], 1 + (seat == 0))
{body}
        self.score[1] = int(self.guess(1, among=KINDS) in {secret})
        {ending}

def rating(view, card):
    rival = view.rivals[0].hand
    seen = rival.known.count(card) - view.box.possible.count(card) + len(view.deck.known)
    return seen * 3 % 5 + (card in view.hand.possible) + view.table.count(card)

@Generated.take
def knowing(view, card):
    return rating(view, card)

@Generated.claim
def knowing(view, option):
    return -rating(view, option) if option in KINDS else 0

@Generated.target
def knowing(view, player):
    return len(player.hand.known) - len(player.hand.possible)

@Generated.guess
def knowing(view, card):
    return rating(view, card)
"""
_CHECKSUM = """for cards in (self.deck, self.hand[0], self.hand[1], self.table, self.box):
            for card in cards:
                self.score[0] = (self.score[0] * 3 + KINDS.index(card) + self.total) % 1009"""
_TOGETHER = """objective = "together"
    def is_won(self): return self.total % 2 == 0"""
_KINDS = [
    "list(Rank)",
    '["a", "b", "c"]',
    "[7, 0, 300]",
    '[Face(1, "x"), Face(1, "y"), Face(2, "x")]',
]
_STATEMENTS = [
    "if {p}: {p}.deal({q})",
    "if self.deck: self.deck.deal({q})",
    "if {p}: {p}.deal({q}, at=self.roll(len({p})) - 1)",
    "if {own}: {own}.move(self.take({seat}, among={own}), {q})",
    "if {own}: {own}.move(self.take({seat}, among={own}), {q}, under=True)",
    "if {own}: {own}.move(self.claim({seat}, among={own}), {q})",
    "if (card := self.claim({seat}, among=KINDS)) in {p}: {p}.move(card, {q})",
    "if self.claim({seat}, among=[None, (1, KINDS[0])]): self.total += len({p}) > 1",
    "if {p}: {p}.deal(self.hand[self.target({seat}, among=self.seats)])",
    "{p}.shuffle()",
    "{p}.move_all({q})",
    "{p}.move_all(self.deck); self.deck.shuffle()",
    "{p}.swap({q})",
    "{p}.show(to={seat})",
    "if {p}: {p}.show({p}[0])",
    "self.total = 2 * self.total + ({card} in {p})",
    "if {p} and {q}: self.total += {p}.top == {q}.top",
    "for card in {p}:\n            if card == {card}: {p}.move(card, {q})",
    "self.say(f'{{len({p})}} cards', to={seat})",
]
_PILES = "self.deck", "self.hand[0]", "self.hand[0]", "self.hand[1]", "self.table", "self.box"


@cache
def generated(seed, is_small):
    """Its description, its text and its strategy's name. A small one can be enumerated."""
    pick, body = random.Random(seed), []
    seen_by = pick.choice(["owner", "owner", "others"])
    for template in pick.choices(_STATEMENTS, k=5 if is_small else 16):
        (p, q), seat = pick.sample(_PILES, 2), pick.choice([0, 0, 1])
        own = f"self.hand[{seat if seen_by == 'owner' else 1 - seat}]"
        card = f"KINDS[{pick.randrange(3)}]"
        body.append("        " + template.format(p=p, q=q, seat=seat, own=own, card=card))
    sides = ["objective = 'score'", "teams = [(0, 3), (1, 2)]", _TOGETHER]
    text = _GAME.format(
        kinds=pick.choice(_KINDS),
        players=2 if is_small else 4,
        sides=sides[0 if is_small else seed % 3],
        copies=(2, 2, 1) if is_small else (5, 4, 3),
        seen_by=seen_by,
        is_open=pick.random() < 0.5,
        body="\n".join(body),
        secret=pick.choice(["self.deck", "self.hand[0]" if seen_by == "owner" else "self.hand[1]"]),
        ending="" if is_small else _CHECKSUM,
    )
    source.remember(file := f"<cards {seed} {is_small}>", text)
    with collecting() as found:
        exec(compile(text, file, "exec"), {"__name__": "generated"})
    return describe(found.games[0]), text, found.strategies
