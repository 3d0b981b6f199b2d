# Where the Miss Magix crib card comes from.
#
#   simlab explain scenarios/cards/miss_magix.yaml --lines 6
game: miss_magix
games: 200k
hero: expert
field: expert
sweep:
  players: [2, 3, 4]
