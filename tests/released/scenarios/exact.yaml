# How far from perfect is each Miss Magix strategy, and what does perfect play do?
#
#   simlab sweep scenarios/exact.yaml
#
# The first run works through every position of the game. Later runs reuse the answers.

game: miss_magix
name: Miss Magix, solved

# Two players can be solved in seconds, and three in about half a minute a cell.
players: 2

# Besides playing games, compute the hero's true win share, and the most that any reply could win
# against the field. The report sets both beside the simulation.
exact: true
games: 200_000

sweep:
  hero:
    - greedy        # always the largest pile
    - nash          # perfect play: no reply wins more than half

  field:
    - random        # any colour, even one that is not on display
    - any_pile      # any colour on display
    - proportional  # larger piles more often
    - {name: greedy, mistakes: 0.2, label: careless}  # one move in five is random
    - greedy
    - nash
