"""One round of Love Letter (Seiji Kanai): a shuffled deck, secret hands, targets and guesses."""

from enum import IntEnum

from simlab.kit import Game, hidden, one_of, one_seat, pile, private, public


class Card(IntEnum):
    GUARD, PRIEST, BARON, HANDMAID, PRINCE, KING, COUNTESS, PRINCESS = range(1, 9)


DECK = dict(zip(Card, (5, 2, 2, 2, 2, 1, 1, 1), strict=True))


class LoveLetter(Game):
    """Draw a card and play a card. Be the last one in, or hold the highest card at the end."""

    players = range(2, 5)
    deck = hidden(pile(DECK))
    aside = hidden(pile())
    face_up = public(pile())
    hand = private(pile())
    played = public(pile(), per_seat=True)
    protected = public(False, per_seat=True)

    play = one_of(open=True)
    target = one_seat(open=True)
    guess = one_of(open=True)
    presets = {"careful": {"play": "keep_high", "target": "exposed", "guess": "likeliest"}}

    def run(self):
        self.deck.shuffle()
        self.deck.deal(self.aside)
        self.deck.deal(self.face_up, 3 if self.players == 2 else 0)
        for seat in self.seats:
            self.deck.deal(self.hand[seat])
        seat = 0
        while self.deck and sum(len(hand) for hand in self.hand) > 1:
            if self.hand[seat]:
                self.take_turn(seat)
                self.end_round()
            seat = (seat + 1) % self.players
        for seat in self.seats:
            self.hand[seat].show()
            self.score[seat] = max(self.hand[seat], default=0)

    def take_turn(self, seat):
        hand, self.protected[seat] = self.hand[seat], False
        self.deck.deal(hand)
        is_forced = Card.COUNTESS in hand and (Card.KING in hand or Card.PRINCE in hand)
        card = self.play(seat, among=[Card.COUNTESS] if is_forced else hand)
        hand.move(card, self.played[seat])
        open_to_it = [each for each in self.seats if self.hand[each] and not self.protected[each]]
        rivals = [each for each in open_to_it if each != seat]
        if card == Card.PRINCESS:
            self.knock_out(seat)
        elif card == Card.HANDMAID:
            self.protected[seat] = True
        elif card == Card.PRINCE:
            self.start_again(self.target(seat, among=open_to_it))
        elif card != Card.COUNTESS and rivals:
            self.confront(seat, card, self.target(seat, among=rivals))

    def confront(self, seat, card, rival):
        mine, theirs = self.hand[seat], self.hand[rival]
        if card == Card.GUARD:
            if self.guess(seat, among=[each for each in Card if each != Card.GUARD]) in theirs:
                self.knock_out(rival)
        elif card == Card.PRIEST:
            theirs.show(to=seat)
        elif card == Card.KING:
            mine.swap(theirs)
        else:  # the baron
            mine.show(to=rival)
            theirs.show(to=seat)
            if mine.top != theirs.top:
                self.knock_out(seat if mine.top < theirs.top else rival)

    def start_again(self, seat):
        if Card.PRINCESS in self.hand[seat]:
            self.knock_out(seat)
        else:
            self.hand[seat].move_all(self.played[seat])
            (self.deck if self.deck else self.aside).deal(self.hand[seat])

    def knock_out(self, seat):
        self.say(f"Seat {seat + 1} is out.")
        self.hand[seat].move_all(self.played[seat])

    def standing(self, seat):
        """Of equal cards, the player who has played more wins."""
        return len(self.hand[seat]), self.score[seat], sum(self.played[seat])


@LoveLetter.play
def keep_high(view, card):
    """Play the lower card, but a baron only with a good card beside it."""
    is_rash = card == Card.BARON and sum(view.hand) - card < Card.PRINCE
    return -6 if is_rash else -card


@LoveLetter.target
def exposed(view, player):
    """A rival whose card I know, or else any."""
    return -1 if player.seat == view.seat else len(player.hand.known)


@LoveLetter.guess
def likeliest(view, card):
    """A card that I know a rival to hold, or else the one with most copies unseen."""
    is_known = any(card in rival.hand.known and not rival.protected for rival in view.rivals)
    return 10 * is_known + view.aside.possible.count(card)
