"""Words for seats, results and fields. Seats count from 0 here, and from 1 in the words."""

from collections.abc import Sequence
from dataclasses import replace
from types import ModuleType

from simlab.engine.block import WHOLE_WIN
from simlab.engine.in_python import Finished
from simlab.engine.match import Player
from simlab.kit import registry
from simlab.kit.declared import declared_by
from simlab.kit.fields import Field
from simlab.kit.game import Game
from simlab.report.words import count, listing


def seats_in_words(seats: Sequence[int]) -> str:
    """Seats 0 and 2 of the engine are "Seats 1 and 3"."""
    return f"{'Seats' if len(seats) > 1 else 'Seat'} {listing(seat + 1 for seat in seats)}"


def rivals_in_words(lineup: Sequence[Player], seat: int) -> str:
    """Such as "greedy", or "greedy in seat 1 and expert in seat 3" if this seat's rivals differ."""
    labels = {at + 1: player.label for at, player in enumerate(lineup) if at != seat}
    if len(distinct := set(labels.values())) == 1:
        return distinct.pop()
    return listing(f"{label} in seat {at}" for at, label in labels.items())


def verdict_of(ended: Finished, you: int | None = None) -> str:
    game = ended.game
    winners = [seat for seat in game.seats if ended.winners >> seat & 1]
    if game.objective == "together":
        return f"{'The table' if you is None else 'You'} {'won' if winners else 'lost'}."
    if game.players == 1:
        return "The game is over."
    is_tied = ended.each_winner < WHOLE_WIN
    if you in winners and is_tied:
        return "You share the victory."
    if you in winners:
        return "Your team wins." if winners[1:] else "You win."
    verb = "share the victory" if is_tied else "win" if winners[1:] else "wins"
    return f"{seats_in_words(winners)} {verb}."


def pile_in_words(counts: Sequence[int]) -> str:
    """Writes counts by kind in full, as `[10, 20, 30]` could be taken for three cards."""
    size = f"{count(sum(counts), 'card')} of {count(len(counts), 'kind')}"
    if len(set(counts)) == 1:
        return f"{size}, {counts[0]:,} of each"
    each = (f"{cards:,} of kind {kind}" for kind, cards in enumerate(counts) if cards)
    return f"{size}: {listing(each, most=6)}"


def built_in_board(code: type[Game]) -> tuple[ModuleType | None, type[Game] | None]:
    """The module `board` and the class of the built-in game that this is, or is a house rule of."""
    for game in registry.built_in_games.values():
        if issubclass(code, game.code) and game.extras.board:
            mine, parents = declared_by(code).fields, declared_by(game.code).fields
            # Its board would show what the house rule has made a secret.
            if all(mine[name].sight == field.sight for name, field in parents.items()):
                return game.extras.board(), game.code
    return None, None


def named_fields(code: type[Game]) -> dict[str, Field]:
    """The game's fields, with the names that a built-in game's board gives to their values."""
    fields, (board, _) = dict(declared_by(code).fields), built_in_board(code)
    for name, names in board.value_names(code).items() if board else ():
        fields[name] = replace(fields[name], names=fields[name].names or names)
    return fields
