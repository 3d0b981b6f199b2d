"""Small games that hide things in different ways."""

from simlab.kit import Game, choice, hidden, private, public, yes_or_no
from simlab.kit.registry import collecting

with collecting():

    class Guess(Game):
        """A secret die, of which only the half is shown."""

        players = 1
        is_high = public(False)
        guess = choice(6)

        def run(self):
            face = self.roll(6)
            self.is_high = face > 3
            self.score[0] = int(self.guess(0) + 1 == face)

    class Sum(Game):
        """Two secret dice, of which only the sum is shown."""

        players = 1
        first = hidden(0)
        total = public(0)
        guess = choice(6)

        def run(self):
            for _ in range(self.rules.rounds):
                self.first = self.roll(6)
                self.total = self.first + self.roll(6)
                self.score[0] += self.guess(0) + 1 == self.first

        class Rules:
            rounds: int = 1

    class Chain(Game):
        """Secret dice. The sum of each two neighbours is shown, one by one or all at once."""

        class Rules:
            dice: int = 3
            at_once: bool = False

        players = 1
        sums = public([], most=8)
        guess = choice(6)

        def run(self):
            first = last = self.roll(6)
            sums = []
            for _ in range(self.rules.dice - 1):
                sums.append(last + (last := self.roll(6)))
                self.sums = [] if self.rules.at_once else sums
            self.sums = sums
            self.score[0] = int(self.guess(0) + 1 == first)

    class Pennies(Game):
        """Simultaneous choices, in which the searcher goes last."""

        players = 2
        objective = "score"
        last = public(0, per_seat=True)
        side = choice(3)

        def run(self):
            for _ in range(2):
                self.last = [self.side(seat) for seat in self.seats]
                self.score[1] += self.last[0] == self.last[1]

    class Counts(Game):
        """The highest card takes the trick. Hands are counts by kind."""

        players = 2
        objective = "score"
        deck = hidden([3, 3, 3, 3])
        hand = private([0] * 4)
        table = public([], most=6)
        card = choice(4)

        def run(self):
            for seat in self.seats:
                for _ in range(3):
                    self.take(seat, self.draw(self.deck))
            for _ in range(3):
                for seat in self.seats:
                    self.table.append(self.give(seat))
                self.score[int(self.table[-1] > self.table[-2])] += 1

        def take(self, seat, card):
            self.hand[seat][card] += 1

        def give(self, seat):
            card = self.card(seat, legal=[count > 0 for count in self.hand[seat]])
            self.hand[seat][card] -= 1
            return card

    class Lists(Counts):
        hand = private([], most=5)

        def take(self, seat, card):
            self.hand[seat].append(card)

        def give(self, seat):
            card = self.card(seat, legal=[kind in self.hand[seat] for kind in range(4)])
            self.hand[seat].remove(card)
            return card

    class Positions(Lists):
        """A decision names a place in the hand."""

        card = choice(3)

        def give(self, seat):
            legal = [place < len(self.hand[seat]) for place in range(3)]
            return self.hand[seat].pop(self.card(seat, legal=legal))

    class Bundle(Counts):
        """A hand is one number, with a digit for each kind."""

        hand = private(0)

        def take(self, seat, card):
            self.hand[seat] += 1 << 2 * card

        def give(self, seat):
            card = self.card(seat, legal=[self.hand[seat] >> 2 * k & 3 > 0 for k in range(4)])
            self.hand[seat] -= 1 << 2 * card
            return card

    class Slots(Counts):
        """A hand has three places, and a decision names one."""

        hand = private([-1] * 3)
        card = choice(3)

        def take(self, seat, card):
            self.hand[seat][self.hand[seat].index(-1)] = card

        def give(self, seat):
            place = self.card(seat, legal=[card >= 0 for card in self.hand[seat]])
            card, self.hand[seat][place] = self.hand[seat][place], -1
            return card

    class FaceDown(Counts):
        """The first player throws a card away unseen, and then one trick is played."""

        def run(self):
            for seat in self.seats:
                for _ in range(2):
                    self.take(seat, self.draw(self.deck))
            self.give(0)
            self.table.append(self.give(0))
            self.give(1)
            self.score[1] = self.draw(self.deck)

    class Bluff(Game):
        """Whether a secret die is rolled at all is secret too."""

        players = 2
        objective = "score"
        shown = public(0)
        yes = yes_or_no()

        def run(self):
            has_rolled = self.yes(0)
            if has_rolled:
                self.roll(6)
            self.shown = self.roll(6)
            self.score[1] = int(self.yes(1) == has_rolled)

    class Needle(Game):
        """What is shown is too rare to be found by guessing."""

        players = 1
        firsts = hidden(0)
        total = public(0)
        guess = choice(2)

        def run(self):
            for _ in range(12):
                first = self.roll(6)
                self.firsts += first
                self.total += first + self.roll(6)
            self.score[0] = self.firsts * self.guess(0)

    class Odds(Game):
        """Switching wins 6 times in 10, and staying 4."""

        players = 1
        switch = yes_or_no()

        def run(self):
            self.score[0] = int(self.switch(0) == (self.roll(10) > 4))

    @Odds.switch
    def stays(view):
        return False
