"""What Fashion says as it is played. It goes by the state, and so holds for house rules too."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from simlab.report.words import capital, count, listing

if TYPE_CHECKING:
    from simlab.games.fashion.rules import Fashion


def hand(game: "Fashion", seat: int) -> Iterator[str]:
    held = (f"{n} {name}" for n, name in zip(game.hand[seat], game.colours, strict=True) if n)
    yield f"Seat {seat + 1} holds {listing(held)}."


def leader(game: "Fashion", seat: int) -> Iterator[str]:
    yield f"Seat {seat + 1} leads."


def turned_up(game: "Fashion") -> Iterator[str]:
    if game.row:
        yield f"The deck starts the row with {listing(game.colours[card] for card in game.row)}."


def locked(game: "Fashion", seat: int) -> Iterator[str]:
    is_forced = game.month == game.rules.months - game.rules.forced_on_own_turn
    verb = "must lock now, and takes" if is_forced else "locks"
    yield f"Seat {seat + 1} {verb} {game.colours[game.colour[seat]]}."


def played(game: "Fashion", seat: int, card: int) -> Iterator[str]:
    yield f"Seat {seat + 1} plays {game.colours[card]}."


def scored(game: "Fashion", before: Sequence[int]) -> Iterator[str]:
    row, names = list(game.row), game.colours
    gains = [now - then for now, then in zip(game.points, before, strict=True)]
    ranking = sorted(dict.fromkeys(reversed(row)), key=row.count, reverse=True)
    yield f"The row is {', '.join(names[card] for card in row)}."
    if all(colour in ranking[:2] for colour, gain in enumerate(gains) if gain):
        for place, colour in zip(("first", "second"), ranking, strict=False):
            cards, behind = count(row.count(colour), "card"), ranking[ranking.index(colour) + 1 :]
            if level := [names[other] for other in behind if row.count(other) == row.count(colour)]:
                cards += f", further right than {listing(level)},"
            standing = f"is {place} with {cards}" if len(ranking) > 1 else "fills the row"
            yield f"{capital(names[colour])} {standing} and gains {count(gains[colour], 'point')}."
    else:
        changed = (
            f"{names[c]} gains {count(gain, 'point')}" for c, gain in enumerate(gains) if gain
        )
        yield f"{capital(listing(changed))}."
    holders = {colour: f" (seat {seat})" for seat, colour in enumerate(game.colour, 1)}
    order = sorted(enumerate(game.points), key=lambda each: -each[1])
    standings = (f"{names[colour]} {points}{holders.get(colour, '')}" for colour, points in order)
    yield f"Points: {', '.join(standings)}."
