# What is a card worth taking for in No Thanks!, and do runs matter?
#
#   simlab sweep scenarios/games/no_thanks.yaml
game: no_thanks
name: The price of a card in No Thanks!
plugins: [no_thanks.py]
games: 60k
field: for_runs

sweep:
  players: [3, 5]
  hero: [when_cheap, for_runs]
  hero.price: {from: 0, to: 24, step: 3}
