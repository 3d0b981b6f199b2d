# How close does a player who searches come to the best possible reply in Miss Magix?
#
# The first grid solves the game against each field, which gives the most that any reply can win.
# The others play `rollout` against the same fields. It pictures its rival as its `base` strategy,
# which is right in one cell of each of its grids and wrong in the other. This takes a minute or two.
game: miss_magix
name: Searching against the best reply
players: 2

sweep:
  - exact: [true]
    games: [200k]
    hero: [greedy]
    field: [greedy, proportional]
  - {games: [2k], hero: [{name: rollout, base: greedy}], field: [greedy, proportional]}
  - {games: [2k], hero: [{name: rollout, base: proportional}], field: [proportional, greedy]}
