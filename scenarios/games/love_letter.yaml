# How much does careful play win in Love Letter, and does the first seat have an edge?
#
#   simlab sweep scenarios/games/love_letter.yaml
game: love_letter
name: Skill and seats in Love Letter
plugins: [love_letter.py]
games: 120k
field: careful

sweep:
  players: [2, 3, 4]
  hero: [random, careful]
