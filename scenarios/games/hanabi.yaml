# How sure should a table be before it plays a card? With no `field`, the hero fills the table.
#
#   simlab sweep scenarios/games/hanabi.yaml
game: hanabi
name: Nerve in a small Hanabi
plugins: [hanabi.py]
games: 20k
hero: careful

sweep:
  players: [2, 3]
  hero.nerve: [40, 50, 60, 70, 80, 90, 100]
