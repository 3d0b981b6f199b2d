from simlab.kit import Game, measure, public, yes_or_no


class DiceRace(Game):
    """Keep a roll, or roll once more and take what comes."""

    class Rules:
        turns: int = 3

    players = 2
    objective = "score"
    face = public(0)
    rerolls = measure(per_seat=True)
    again = yes_or_no()

    def run(self):
        for _ in range(self.rules.turns):
            for seat in self.seats:
                self.face = self.roll(6)
                if self.again(seat):
                    self.face = self.roll(6)
                    self.rerolls[seat] += 1
                self.score[seat] += self.face
            self.end_round()


@DiceRace.again
def below(view, least=4):
    return view.face < least
