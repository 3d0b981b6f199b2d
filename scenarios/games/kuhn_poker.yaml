# Does bluffing pay in Kuhn poker? In equilibrium the first seat loses 1/18 of a chip a game.
#
#   simlab sweep scenarios/games/kuhn_poker.yaml
game: kuhn_poker
name: Bluffing in Kuhn poker
plugins: [kuhn_poker.py]
players: 2
games: 400k

sweep:
  hero: [random, honest, maniac, equilibrium]
  field: [random, honest, maniac, equilibrium]
