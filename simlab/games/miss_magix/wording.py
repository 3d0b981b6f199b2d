"""What Miss Magix says as it is played. It goes by the state, and so holds for house rules too."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from simlab.games.miss_magix.options import FACE_NAMES, NO_COLOUR
from simlab.report.words import count, listing
from simlab.telling.names import seats_in_words

if TYPE_CHECKING:
    from simlab.games.miss_magix.rules import MissMagix


def _piles(game: "MissMagix") -> str:
    return listing(f"{n} {name}" for n, name in zip(game.display, game.colours, strict=True) if n)


def _seats_on(colour: int, colours: Sequence[int]) -> list[int]:
    return [seat for seat, own in enumerate(colours) if own == colour]


def display(game: "MissMagix") -> Iterator[str]:
    stack = sum(game.stack)
    left = f"{count(stack, 'card')} left in the stack" if stack else "The stack is empty"
    yield f"On display: {_piles(game)}. {left}."
    for colour, name in enumerate(game.colours):
        if seats := [seat for seat in game.seats if game.banned[seat][colour]]:
            yield f"{seats_in_words(seats)} may not choose {name} this round."


def choices(game: "MissMagix", claims: Sequence[int]) -> Iterator[str]:
    first, *others = (game.colours[colour] for colour in game.colour)
    rest = "".join(f", seat {seat} {name}" for seat, name in enumerate(others, 2))
    yield f"Seat 1 chooses {first}{rest}."
    for colour in sorted(set(claims) - {NO_COLOUR}):
        if len(seats := _seats_on(colour, claims)) > 1:
            yield f"{seats_in_words(seats)} duel for {game.colours[colour]}."


def rolls(game: "MissMagix", faces: Sequence[int]) -> Iterator[str]:
    die = [name for name, n in zip(FACE_NAMES, game.rules.die, strict=True) for _ in range(n)]
    rolled = [(seat, die[min(face, len(die)) - 1]) for seat, face in enumerate(faces, 1) if face]
    rest = "".join(f", seat {seat} a {face}" for seat, face in rolled[1:])
    yield f"  Seat {rolled[0][0]} rolls a {rolled[0][1]}{rest}."


def prizes(
    game: "MissMagix", claims: Sequence[int], left: Sequence[int], before: Sequence[int]
) -> Iterator[str]:
    """Tells who takes what, from the claims before and after the duels and the old scores."""
    for colour in sorted(set(game.colour)):
        name, seats = game.colours[colour], _seats_on(colour, game.colour)
        has_duelled = len(_seats_on(colour, claims)) > 1
        for seat in _seats_on(colour, left):
            taken = game.score[seat] - before[seat]
            prize = (
                f" and takes {count(taken, 'card')}" if taken else ", but there is no card to take"
            )
            yield f"Seat {seat + 1} {'wins' if has_duelled else 'is alone on'} {name}{prize}."
        if colour not in left and has_duelled:
            staying = {0: "", 1: ", so the card stays"}.get(
                game.display[colour], ", so the cards stay"
            )
            yield f"Nobody is left on {name}{staying}."
        elif colour not in left:
            why = "" if game.display[colour] else f": no {name} is on display"
            yield f"{seats_in_words(seats)} {'get' if seats[1:] else 'gets'} nothing{why}."
    scores = (f"seat {seat} has {cards}" for seat, cards in enumerate(game.score, 1))
    yield f"Cards so far: {', '.join(scores)}."


def ending(game: "MissMagix") -> Iterator[str]:
    text = "The game is over."
    if game._is_capped:
        text = f"The game is stopped after {count(game.rules.max_rounds, 'round')} (max_rounds)."
    elif not sum(game.stack):
        text = "The stack is used up, and the game is over."
    yield text + (f" Left on display, for nobody: {_piles(game)}." if _piles(game) else "")
