# Does careful play pay in a small trick-taking game, and do trumps make it pay more?
#
#   simlab sweep scenarios/games/tricks.yaml
game: tricks
name: Skill in a trick-taking game
plugins: [tricks.py]
games: 120k
field: highest

sweep:
  players: [2, 4]
  rules.trumps: [true, false]
  hero: [random, highest, thrifty]
