game: miss_magix
hero: greedy
field: random
precision: 0.002
games: 10M
sweep:
  players: [2, 3, 4]
