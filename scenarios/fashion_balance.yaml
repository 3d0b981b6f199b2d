# Is Fashion a fair game, and a good one?
#
# `balance` measures seats, ties, comebacks and when the game is decided. It also replays each cell
# with a hero who makes more and more mistakes, to weigh skill against luck.
game: fashion
name: Is Fashion fair?
games: 12,000             # for each cell, and again for each level of mistakes
balance: true

# Balance depends on how people play, so there is one grid for each kind of table.
sweep:
  - {players: [2, 3, 4, 5], hero: expert, field: expert}
  - {players: [2, 3, 4, 5], hero: casual, field: casual}
