# Which single card, added to buying money, helps most?
#
#   simlab sweep scenarios/games/deck_builder.yaml
game: deck_builder
name: One card on top of money
plugins: [deck_builder.py]
players: 2
games: 40k
hero: money
field: money

sweep:
  hero.buy.card: [silver, village, smithy, festival, laboratory, market, witch]
