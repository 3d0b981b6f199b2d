"""A real game of Miss Magix, played by the rules from what is typed."""

import re
from collections.abc import Sequence

from simlab.advice.entries import Entries, NeedsInput
from simlab.games.miss_magix.options import COLOUR_NAMES, NO_COLOUR
from simlab.games.miss_magix.rules import MissMagix
from simlab.inputs.names import quote
from simlab.inputs.problems import invalid
from simlab.report.words import count, listing

CARD_NAMES = COLOUR_NAMES
HELP = [
    ["o p t  or  opt", "the cards turned up, and then each seat's colour"],
    ["2", "seat 2 won the duel; 0 if nobody did"],
    ["2 h1", "and seat 1 rolled a heart"],
]


class Followed(MissMagix):
    _entries: Entries
    _me: int

    def draw(self, counts: list[int]) -> int:
        missing = min(self.rules.display - sum(self.display), sum(self.stack))
        colour = self._entries.colour(NeedsInput(f"{count(missing, 'card')} turned up"))
        if not counts[colour]:
            raise invalid(f"the stack has no {COLOUR_NAMES[colour]} card left.")
        counts[colour] -= 1
        return colour

    def _answer(self, decision: str, seat: int, legal: Sequence[bool]) -> int:
        left = ["you" if s == self._me else f"seat {s + 1}" for s in range(seat, self.players)]
        prompt = f"{'colours' if left[1:] else 'colour'} of {listing(left)}"
        waiting = NeedsInput(prompt, "", self._position())
        waiting.entry_for = lambda move: move["colour"] if seat == self._me else ""
        if not legal[colour := self._entries.colour(waiting)]:
            raise invalid(f"seat {seat + 1} is banned from {COLOUR_NAMES[colour]} this round.")
        return colour

    def duel(self, claims: list[int]) -> list[bool]:
        hearts = [False] * self.players
        for colour in sorted(set(claims) - {NO_COLOUR}):
            seats = [seat for seat in self.seats if claims[seat] == colour]
            if len(seats) > 1:
                winners = self._winners_of(colour, seats)
                losers = [seat for seat in seats if seat not in winners]
                for seat in losers:
                    claims[seat] = NO_COLOUR
                for seat in self._hearts_among(losers):
                    hearts[seat] = True
        return hearts

    def _winners_of(self, colour: int, seats: list[int]) -> list[int]:
        numbers = [str(seat + 1) for seat in seats]
        keys = f"{', '.join(numbers)} or 0 for nobody"
        if self.rules.die[2]:
            keys += f"; then h{numbers[-1]} if {numbers[-1]} rolled a heart"
        word = self._entries.word(NeedsInput(f"winner of {COLOUR_NAMES[colour]} ({keys})"))
        if word in ("0", "-", "nobody"):
            return []
        if word not in numbers:
            duel = f"seats {listing(numbers)} duel for {COLOUR_NAMES[colour]}"
            raise invalid(f"{duel}, so type who won, or 0, and not {quote(word)}.")
        if not self.rules.die[0]:
            raise invalid("nobody can win a duel when the die has no stars.")
        return [int(word) - 1]

    def _hearts_among(self, losers: list[int]) -> list[int]:
        _, logos, hearts = self.rules.die
        seats = []
        while re.fullmatch(r"h\d{0,3}", self._entries.peek()):
            number = self._entries.word(NeedsInput(""))[1:]
            if not hearts:
                raise invalid("the die has no hearts.")
            if int(number or 0) - 1 not in losers:
                typed = listing([f"h{seat + 1}" for seat in losers], "or")
                raise invalid(f"only a loser of that duel can have rolled a heart: {typed}.")
            seats.append(int(number) - 1)
        return seats if logos else losers

    def _position(self) -> dict[str, object]:
        left = zip(COLOUR_NAMES, self.rules.deck, self.stack, self.display, strict=True)
        bans = enumerate(self.banned, 1)
        return {
            "round": len(self.history) + 1,
            "seat": self._me + 1,
            "display": dict(zip(COLOUR_NAMES, self.display, strict=True)),
            "scores": list(self.score),
            "taken": {name: cards - stacked - shown for name, cards, stacked, shown in left},
            "banned": {seat: COLOUR_NAMES[flags.index(True)] for seat, flags in bans if any(flags)},
        }
