game: miss_magix
players: 2
exact: true
games: 100_000
hero: greedy
sweep:
  field: [random, proportional, nash]
