# How much is the first move worth in tic-tac-toe, and how often is it a draw?
#
#   simlab sweep scenarios/games/tic_tac_toe.yaml
game: tic_tac_toe
name: The first move in tic-tac-toe
plugins: [tic_tac_toe.py]
players: 2
games: 200k

sweep:
  hero: [random, centre_first, win_or_block]
  field: [random, centre_first, win_or_block]
