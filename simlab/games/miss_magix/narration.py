"""A Miss Magix game in words."""

from functools import cached_property

from simlab.games.miss_magix.options import COLOUR_NAMES, FACE_NAMES, NO_COLOUR
from simlab.games.miss_magix.rules import MissMagix
from simlab.report.words import capital, count, listing
from simlab.telling import Narrator, seats_in_words

_ENDINGS = {
    "last_draw": "The last card has been turned up",
    "short_refill": "The display cannot be filled",
    "empty_display": "The stack and the display are empty",
}


def _piles(display: list[int]) -> str:
    return listing(f"{n} {name}" for n, name in zip(display, COLOUR_NAMES, strict=True) if n)


class Narrated(Narrator, MissMagix):
    unit = "card"

    @cached_property
    def _faces(self) -> list[str]:
        """Rolled, and not yet told."""
        return []

    @cached_property
    def _duels(self) -> dict[int, tuple[list[str], list[int]]]:
        """This round's, by colour: the passes in words, and who is left."""
        return {}

    def run(self) -> None:
        super().run()
        if self._is_capped:
            rounds = count(self.rules.max_rounds, "round")
            text = f"The game is stopped after {rounds} (max_rounds) and scored as it stands."
        else:
            text = f"{_ENDINGS[self.rules.ending]}, so the game is over."
        if left := _piles(self.display):
            text += f" Left on display, for nobody: {left}."
        self.heading(text)

    def top_up(self) -> None:
        super().top_up()
        self._tell_display()

    def _tell_display(self) -> None:
        stack = sum(self.stack)
        left = f"{count(stack, 'card')} left in the stack" if stack else "The stack is empty"
        self.say(f"On display: {_piles(self.display)}.", f"{left}.")

    def play_round(self) -> None:
        self.heading(f"Round {len(self.history) + 1}")
        self._duels.clear()
        super().play_round()
        choices = [
            f"seat {seat} {'chooses ' * (seat == 1)}{COLOUR_NAMES[colour]}"
            for seat, colour in enumerate(self.colour, 1)
        ]
        self.say(capital(", ".join(choices)) + ".")
        for colour in sorted(set(self.colour)):
            self._settle(colour, [seat for seat in self.seats if self.colour[seat] == colour])
        self._tell_scores()

    def _tell_scores(self) -> None:
        scores = enumerate(self.score, 1)
        self.say("Cards so far: " + ", ".join(f"seat {s} has {n}" for s, n in scores) + ".")

    def roll(self, faces: int) -> int:
        face = super().roll(faces)
        die = [name for name, n in zip(FACE_NAMES, self.rules.die, strict=True) for _ in range(n)]
        self._faces.append(die[face - 1])
        return face

    def duel(self, claims: list[int]) -> list[bool]:
        """All duels are rolled together, a pass at a time in the order of the seats."""
        still_in = {seat: colour for seat, colour in enumerate(claims) if colour != NO_COLOUR}
        hearts = super().duel(claims)
        while self._faces:
            colours = list(still_in.values())
            faces = {s: self._faces.pop(0) for s, c in still_in.items() if colours.count(c) > 1}
            for colour in {still_in[seat] for seat in faces}:
                self._note_pass(colour, {s: f for s, f in faces.items() if still_in[s] == colour})
            still_in = {s: c for s, c in still_in.items() if faces.get(s) == "star"}
        return hearts

    def _note_pass(self, colour: int, faces: dict[int, str]) -> None:
        rolls = [
            f"seat {seat + 1} {'rolls ' * (seat == min(faces))}a {face}"
            for seat, face in faces.items()
        ]
        passes, left = self._duels.setdefault(colour, ([], []))
        passes.append(capital(", ".join(rolls)) + ".")
        left[:] = [seat for seat, face in faces.items() if face == "star"]

    def _settle(self, colour: int, seats: list[int]) -> None:
        name, who = COLOUR_NAMES[colour], seats_in_words(seats)
        taken = self.history[-1].display[colour] - self.display[colour]
        if colour in self._duels:
            passes, left = self._duels[colour]
            self.say(f"{who} duel for {name}.")
            for rolls in passes:
                self.say(" ", rolls)
            self.say(" ", self._verdict(colour, left, taken), *self._bans(colour))
        elif taken:
            self.say(f"{who} is alone on {name} and takes {count(taken, 'card')}.")
        else:
            self.say(
                f"{who} {'get' if len(seats) > 1 else 'gets'} nothing: no {name} is on display."
            )

    def _verdict(self, colour: int, winner: list[int], taken: int) -> str:
        if winner:
            prize = (
                f" and takes {count(taken, 'card')}" if taken else ", but there is no card to take"
            )
            return f"{seats_in_words(winner)} wins{prize}."
        staying = {0: "", 1: ", so the card stays"}.get(self.display[colour], ", so the cards stay")
        return f"Nobody is left{staying}."

    def _bans(self, colour: int) -> list[str]:
        banned = [seat for seat in self.seats if self.banned[seat][colour]]
        text = f"{seats_in_words(banned)} may not choose {COLOUR_NAMES[colour]} next round."
        return [text] if banned else []
