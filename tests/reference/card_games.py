"""The gallery's card games with plain lists, written from their rules and not from the gallery.

`table.shuffled(cards)` and `table.choose(seat, options)` settle all that is open. Cards and
options go by their names. Each function returns the winning seats and the scores.
"""

import csv
from pathlib import Path

COURT = ["guard", "priest", "baron", "handmaid", "prince", "king", "countess", "princess"]


def _best(standings):
    return [seat for seat, own in enumerate(standings) if own == max(standings)]


def love_letter(table, players):
    copies = zip(COURT, (5, 2, 2, 2, 2, 1, 1, 1), strict=True)
    deck = table.shuffled([card for card, count in copies for _ in range(count)])
    aside = deck.pop()
    del deck[len(deck) - 3 * (players == 2) :]
    held = {seat: deck.pop() for seat in range(players)}  # of those who are still in
    spent, safe, seat = [0] * players, set(), -1

    def worth(card):
        return COURT.index(card) + 1

    def discard(who):
        spent[who] += worth(card := held.pop(who))
        return card

    while deck and len(held) > 1:
        seat = min(held, key=lambda other: (other - seat - 1) % players)
        safe.discard(seat)
        hand = [held[seat], deck.pop()]
        must = "countess" in hand and {"king", "prince"} & set(hand)
        hand.remove(card := table.choose(seat, ["countess"] if must else hand))
        held[seat], spent[seat] = hand[0], spent[seat] + worth(card)
        targets = [each for each in held if each not in safe and (each != seat or card == "prince")]
        if card == "princess":
            discard(seat)
        elif card == "handmaid":
            safe.add(seat)
        elif card != "countess" and targets:
            rival = int(table.choose(seat, [f"seat {each + 1}" for each in targets])[5:]) - 1
            if card == "guard" and table.choose(seat, COURT[1:]) == held[rival]:
                discard(rival)
            elif card == "baron" and held[seat] != held[rival]:
                discard(min(seat, rival, key=lambda who: worth(held[who])))
            elif card == "prince" and discard(rival) != "princess":
                held[rival] = deck.pop() if deck else aside
            elif card == "king":
                held[seat], held[rival] = held[rival], held[seat]
    scores = [worth(held[seat]) if seat in held else 0 for seat in range(players)]
    return _best(list(zip(scores, spent, strict=True))), scores


def whist(table, players):
    ranks = ["8", "9", "10", "jack", "queen", "king", "ace"]
    suits = "clubs", "diamonds", "hearts", "spades"
    deck = table.shuffled([f"{rank} of {suit}" for rank in ranks for suit in suits])[::-1]
    hands, trumps = [deck[seat::4] for seat in range(4)], deck[-1].split()[-1]
    tricks, leader = [0, 0], 0
    while hands[0]:
        led, trick = "", []
        for seat in [*range(leader, 4), *range(leader)]:
            following = [card for card in hands[seat] if card.split()[-1] == led]
            hands[seat].remove(card := table.choose(seat, following or hands[seat]))
            rank, _, suit = card.split()
            led = led or suit
            trick.append((suit == trumps, suit == led, ranks.index(rank), seat))
        leader = max(trick)[-1]
        tricks[leader % 2] += 1
    return _best(tricks * 2), tricks * 2


def hanabi(table, players):
    built, ranks = {"red": 0, "green": 0, "blue": 0}, (1, 1, 1, 2, 2, 3, 3, 4, 4, 5)
    deck = table.shuffled([f"{colour} {rank}" for colour in built for rank in ranks])
    hands = [[deck.pop() for _ in range(4)] for _ in range(players)]
    hints, fuses, turn, end = 6, 3, 0, None
    while fuses and turn != end and sum(built.values()) < 12:
        seat, turn = turn % players, turn + 1
        moves = [
            f"{verb} {owner + 1} {place + 1}"
            for owner, hand in enumerate(hands)
            for verb in (["play", "discard"] if owner == seat else ["colour", "rank"] * (hints > 0))
            for place in range(len(hand))
        ]
        verb, _, place = table.choose(seat, moves).split()
        if verb in ("colour", "rank"):
            hints -= 1
            continue
        colour, rank = hands[seat].pop(int(place) - 1).split()
        if verb == "discard":
            hints += hints < 6
        elif built[colour] == int(rank) - 1:
            built[colour] += 1
        else:
            fuses -= 1
        if deck:
            hands[seat].append(deck.pop())
            end = None if deck else turn + players
    score = sum(built.values())
    return list(range(players)) * (score >= 12), [score] * players


def deck_builder(table, players):
    text = (Path(__file__).parents[2] / "scenarios/games/deck_builder.csv").read_text()
    rows = {row.pop("name"): row for row in csv.DictReader(text.splitlines())}
    cards = {name: {key: int(value) for key, value in row.items()} for name, row in rows.items()}
    supply = {name: card["supply"] for name, card in cards.items()}
    actions = {"village", "smithy", "festival", "laboratory", "market", "witch"}
    decks, hands, turns = [[] for _ in range(players)], [[] for _ in range(players)], [0] * players
    discards = [["copper"] * 7 + ["estate"] * 3 for _ in range(players)]

    def draw(seat, count):
        for _ in range(count):
            if not decks[seat]:
                decks[seat], discards[seat] = table.shuffled(discards[seat]), []
            hands[seat] += [decks[seat].pop()] if decks[seat] else []

    def gain(seat, name):
        discards[seat] += [name] * (supply[name] > 0)
        supply[name] -= supply[name] > 0

    for seat in range(players):
        draw(seat, 5)
    while supply["province"] and list(supply.values()).count(0) < 3 and turns[-1] < 60:
        seat, played = sum(turns) % players, []
        turns[seat] += 1
        hand = hands[seat]
        while sum(cards[name]["actions"] - 1 for name in played) >= 0 and actions & set(hand):
            if (name := table.choose(seat, [*actions & set(hand), "none"])) == "none":
                break
            hand.remove(name)
            played.append(name)
            draw(seat, cards[name]["cards"])
            for rival in range(players if name == "witch" else 0):
                if rival != seat:
                    gain(rival, "curse")
        coins = sum(cards[name]["coins"] for name in played + [n for n in hand if n not in actions])
        for _ in range(1 + sum(cards[name]["buys"] for name in played)):
            for_sale = [name for name in cards if supply[name] and cards[name]["cost"] <= coins]
            if (name := table.choose(seat, [*for_sale, "none"])) == "none":
                break
            gain(seat, name)
            coins -= cards[name]["cost"]
        discards[seat], hands[seat] = discards[seat] + played + hand, []
        draw(seat, 5)
    owned = [a + b + c for a, b, c in zip(decks, hands, discards, strict=True)]
    scores = [sum(cards[name]["points"] for name in own) for own in owned]
    return _best([(score, -turn) for score, turn in zip(scores, turns, strict=True)]), scores
