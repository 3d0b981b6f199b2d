"""Perfect play for the gallery's tic-tac-toe, from a table of every position."""

from functools import cache

import numpy as np

from scenarios.games.tic_tac_toe import TicTacToe, completes_a_line


@cache
def _worth(board, square):
    """For the player who marks that square: 1 for a win, 0 for a tie and -1 for a loss."""
    mark = 1 if board.count(0) % 2 else 2
    after = (*board[:square], mark, *board[square + 1 :])
    if completes_a_line(after, square, mark):
        return 1
    return -max((_worth(after, each) for each in range(9) if not after[each]), default=0)


WORTH = np.array(
    [[0 if board[at] else _worth(board, at) for at in range(9)] for board in np.ndindex((3,) * 9)]
)


@TicTacToe.square
def perfect(view, square):
    position = 0
    for mark in view.board:
        position = 3 * position + mark
    return WORTH[position, square]
