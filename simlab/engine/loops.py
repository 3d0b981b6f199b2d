"""The two loops around a game's rules: one plays a chunk, one tries moves from a position."""

from collections.abc import Callable
from typing import Any

import numpy as np

from simlab.engine.block import GAME_OVER, MOST_PARTS, Block, announce
from simlab.engine.lanes import LANES, copy, counting
from simlab.engine.scoring import share_victory, start_race, tally_deal, tally_game
from simlab.engine.streams import branch

Step = Callable[[Any], None]


def chunk_loop(deal: Step, play: Step, tally: Step) -> Step:
    """`deal` shuffles what is hidden, `play` finishes `t.now`, `tally` adds the game's counts."""

    def play_chunk(t: Any) -> None:
        for number in range(t.first_deal // LANES, (t.end_deal + LANES - 1) // LANES):
            _open_block(t, number)
            deal(t)
            for rotation in range(t.rotations):
                if t.stopped:
                    return
                _seat_players(t, rotation)
                copy(t.now, t.start)
                start_race(t)
                play(t)
                share_victory(t)
                tally_game(t)
                tally(t)
                announce(t, GAME_OVER, 0)
            tally_deal(t)

    return play_chunk


def search_loop(deal: Step, play: Step) -> Step:
    def try_moves(t: Any) -> None:
        search = t.search
        for number in range(t.end_deal // LANES):
            if t.stopped:
                return
            _open_block(t, number)
            deal(t)
            _seat_players(t, 0)
            for move in range(search.moves):
                for part in range(MOST_PARTS):
                    t.script[part] = search.answers[move][part]
                copy(t.now, t.start)
                play(t)
                share_victory(t)
                search.shares[move] += t.share[search.seat]

    return try_moves


def _open_block(t: Block, number: int) -> None:
    """Deal d is always lane d % LANES of block d // LANES, however the work is cut up."""
    lane, first = counting(np.int8, LANES), number * LANES
    t.number = number
    t.active = (lane >= max(t.first_deal - first, 0)) & (lane < min(t.end_deal - first, LANES))
    t.card_stream = branch(_block_stream(t), 0)


def _block_stream(t: Block) -> Any:
    return branch(branch(t.seed, 0), t.number)


def _seat_players(t: Block, rotation: int) -> None:
    """Rotations share the cards. Dice and players draw afresh, or equal players would repeat."""
    game_stream = branch(_block_stream(t), 1 + rotation)
    t.rotation = rotation
    t.dice_stream = branch(game_stream, 0)
    for seat in range(t.players):
        t.seated[seat] = seat - rotation if seat >= rotation else seat - rotation + t.players
        t.seat_streams[seat] = branch(game_stream, 1 + seat)
