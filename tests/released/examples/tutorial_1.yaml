game: miss_magix
name: A child at the table
games: 100k
hero: by_shape          # the player under study
field: greedy           # everybody else
sweep:                  # every combination is a cell
  players: [2, 3, 4]
  hero.mistakes: [0, 0.2, 0.5]
