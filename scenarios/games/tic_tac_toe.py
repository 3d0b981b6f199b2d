"""Tic-tac-toe: no chance at all, and a choice among the squares that are still free."""

from simlab.kit import Game, choice, public

EMPTY, CENTRE = 0, 4
LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


class TicTacToe(Game):
    """Take turns to mark a square. Three in a line win."""

    players = 2
    board = public([EMPTY] * 9, names=".XO")  # a mark is its player's `view.seat`, 1 or 2
    square = choice(["a1", "b1", "c1", "a2", "b2", "c2", "a3", "b3", "c3"])

    def run(self):
        for turn in range(9):
            seat = turn % 2
            square = self.square(seat, legal=[mark == EMPTY for mark in self.board])
            self.board[square] = seat + 1
            if completes_a_line(self.board, square, seat + 1):
                self.score[seat] = 1
                return


def completes_a_line(board, square, mark):
    return any(all(at == square or board[at] == mark for at in line) for line in LINES)


@TicTacToe.square
def centre_first(view, square):
    """The centre, then a corner, then a side."""
    return 2 if square == CENTRE else square % 2 == 0


@TicTacToe.square
def win_or_block(view, square):
    """Complete a line, or else spoil the rival's, or else play as `centre_first`."""
    if completes_a_line(view.board, square, view.seat):
        return 4
    if completes_a_line(view.board, square, view.rivals[0].seat):
        return 3
    return centre_first(view, square)
