"""Connect Four on six columns by four rows. With perfect play, seat 2 wins."""

from simlab.kit import Game, choice, public

COLUMNS, ROWS = 6, 4
LINES = [
    [(column + across * step, row + up * step) for step in range(4)]
    for column in range(COLUMNS)
    for row in range(ROWS)
    for across, up in ((1, 0), (0, 1), (1, 1), (1, -1))
    if column + 3 * across < COLUMNS and 0 <= row + 3 * up < ROWS
]


class ConnectFour(Game):
    players = 2
    board = public([[0] * ROWS] * COLUMNS)  # a disc is its player's seat, 1 or 2
    height = public([0] * COLUMNS)
    drop = choice(COLUMNS)

    def run(self):
        for turn in range(COLUMNS * ROWS):
            seat = turn % 2
            column = self.drop(seat, legal=[discs < ROWS for discs in self.height])
            self.board[column][self.height[column]] = seat + 1
            self.height[column] += 1
            if any(all(self.board[c][r] == seat + 1 for c, r in line) for line in LINES):
                self.score[seat] = 1
                return
