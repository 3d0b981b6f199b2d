"""A Miss Magix game in words."""

from dataclasses import dataclass, field

from simlab import replay
from simlab.engine.block import GAME_OVER
from simlab.games.miss_magix.options import CHOICES_SHOWN, COLOUR_NAMES, PASS_ROLLED, ROUND_OVER
from simlab.replay import seats_in_words
from simlab.report.words import capital, count, listing

_ENDINGS = {
    "last_draw": "The last card has been turned up",
    "short_refill": "The display cannot be filled",
    "empty_display": "The stack and the display are empty",
}


def _piles(display: list[int]) -> str:
    return listing(f"{n} {name}" for n, name in zip(display, COLOUR_NAMES, strict=True) if n)


@dataclass
class Narrator(replay.Narrator):
    # This round's display, and its passes by colour: the duels are rolled together but told apart.
    _display: list[int] = field(default_factory=list)
    _passes: dict[int, list[str]] = field(default_factory=dict)

    unit = "card"

    def hear(self, event: int, detail: int) -> None:
        if event == CHOICES_SHOWN:
            self._open_round()
        elif event == PASS_ROLLED and self.read(self.block.fair_pass):
            self._note_pass()
        elif event == ROUND_OVER:
            self._close_round()
        elif event == GAME_OVER:
            self._close_game()

    def _seats_in(self, bits: int) -> list[int]:
        return [seat for seat in range(self.players) if bits >> seat & 1]

    def _open_round(self) -> None:
        t = self.block
        self._display, self._passes = self.read(t.now.display), {}
        self.heading(f"Round {t.now.rounds_played + 1}")
        stack = sum(self.read(t.now.stack))
        left = f"{count(stack, 'card')} left in the stack" if stack else "The stack is empty"
        self.say(f"On display: {_piles(self._display)}.", f"{left}.")
        choices = [
            f"seat {seat} {'chooses ' * (seat == 1)}{COLOUR_NAMES[colour]}"
            for seat, colour in enumerate(self.by_seat(t.choice), 1)
        ]
        self.say(capital(", ".join(choices)) + ".")

    def _note_pass(self) -> None:
        stars, hearts = self.read(self.block.stars), self.read(self.block.hearts)
        for colour, still_in in enumerate(self.read(self.block.still_in)):
            rolls: list[str] = []
            for seat in self._seats_in(still_in):
                face = "star" if stars >> seat & 1 else "heart" if hearts >> seat & 1 else "logo"
                rolls.append(f"seat {seat + 1} {'rolls ' * (not rolls)}a {face}")
            if len(rolls) > 1:
                self._passes.setdefault(colour, []).append(capital(", ".join(rolls)) + ".")

    def _close_round(self) -> None:
        choices = self.by_seat(self.block.choice)
        for colour in sorted(set(choices)):
            self._settle(colour, [seat for seat, chosen in enumerate(choices) if chosen == colour])
        scores = enumerate(self.by_seat(self.block.now.score), 1)
        self.say("Cards so far: " + ", ".join(f"seat {s} has {n}" for s, n in scores) + ".")

    def _settle(self, colour: int, seats: list[int]) -> None:
        name, who = COLOUR_NAMES[colour], seats_in_words(seats)
        taken = self._display[colour] - self.read(self.block.now.display)[colour]
        if colour in self._passes:
            self.say(f"{who} duel for {name}.")
            for rolls in self._passes[colour]:
                self.say(" ", rolls)
            self.say(" ", self._verdict(colour, taken), *self._bans(colour))
        elif taken:
            self.say(f"{who} is alone on {name} and takes {count(taken, 'card')}.")
        else:
            self.say(
                f"{who} {'get' if len(seats) > 1 else 'gets'} nothing: no {name} is on display."
            )

    def _verdict(self, colour: int, taken: int) -> str:
        winner = self._seats_in(self.read(self.block.still_in)[colour])
        if winner:
            prize = (
                f" and takes {count(taken, 'card')}" if taken else ", but there is no card to take"
            )
            return f"{seats_in_words(winner)} wins{prize}."
        staying = {0: "", 1: ", so the card stays"}.get(
            self._display[colour], ", so the cards stay"
        )
        return f"Nobody is left{staying}."

    def _bans(self, colour: int) -> list[str]:
        bans = self.by_seat(self.block.now.ban)
        banned = [seat for seat, ban in enumerate(bans) if ban == colour]
        text = f"{seats_in_words(banned)} may not choose {COLOUR_NAMES[colour]} next round."
        return [text] if banned else []

    def _close_game(self) -> None:
        if self.read(self.block.capped):
            rounds = count(self.rules.max_rounds, "round")
            text = f"The game is stopped after {rounds} (max_rounds) and scored as it stands."
        else:
            text = f"{_ENDINGS[self.rules.ending]}, so the game is over."
        if left := _piles(self.read(self.block.now.display)):
            text += f" Left on display, for nobody: {left}."
        self.heading(text)
