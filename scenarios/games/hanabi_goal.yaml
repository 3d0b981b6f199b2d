# What numbers should the rules print, if three careful players are to win half their games?
#
#   simlab tune scenarios/games/hanabi_goal.yaml
game: hanabi
name: A Hanabi that is won half the time
plugins: [hanabi.py]
players: 3
games: 6k                 # for each setting that is tried
hero: careful

tune:
  parameters:
    rules.goal: {from: 8, to: 15}
    rules.hints: {from: 2, to: 8}
  goal: {measure: win_share, target: 0.5}
