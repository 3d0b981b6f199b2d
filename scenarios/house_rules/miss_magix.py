"""House rules for Miss Magix. Each is a subclass, and the game's own strategies play it."""

from simlab.games.miss_magix import NO_COLOUR, ORANGE, MissMagix
from simlab.kit import public

NAMES = dict(enumerate(MissMagix.colours)) | {NO_COLOUR: "none"}


class FinalDuel(MissMagix):
    """Those who tie for the most cards duel, again and again until one of them is left."""

    crowned = public(False, per_seat=True)

    def run(self):
        super().run()
        while not any(self.crowned):
            claims = [ORANGE if cards == max(self.score) else NO_COLOUR for cards in self.score]
            if claims.count(ORANGE) > 1:
                self.say("Those with the most cards duel for the crown.")
            self.duel(claims)
            self.crowned = [claim != NO_COLOUR for claim in claims]

    def standing(self, seat):
        return self.score[seat], self.crowned[seat]  # the cards tell who leads during the game


class LongBan(MissMagix):
    """A heart bans its colour for two rounds."""

    last_heart = public(NO_COLOUR, per_seat=True, names=NAMES)

    def ban(self, seat, colour):
        hearts = colour, self.last_heart[seat]
        self.banned[seat] = [each in hearts for each in range(len(self.colours))]
        self.last_heart[seat] = colour


class FivePlayers(MissMagix):
    """There is room for a fifth player."""

    players = range(2, 6)


class FourColours(MissMagix):
    """The same number of cards, in four colours."""

    colours = (*MissMagix.colours, "violet")

    class Rules:
        deck = (6, 6, 6, 6)
