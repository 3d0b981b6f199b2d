# How long is a game, and how do scores fall? Every run answers that, so no key is needed.
#
#   simlab sweep scenarios/games/deck_builder_length.yaml
game: deck_builder
name: How long is the deck-builder?
plugins: [deck_builder.py]
games: 60k
hero: &witches {name: money, buy: {card: witch}, label: witches}
field: *witches

sweep:
  players: [2, 3, 4]
