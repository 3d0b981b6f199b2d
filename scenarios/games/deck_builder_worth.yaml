# Which card is too strong, and which is useless?
#
#   simlab sweep scenarios/games/deck_builder_worth.yaml
#
# The expert plays the same deals again without each card in turn, and practises that first.
# The training takes about a quarter of an hour on two cores.
game: deck_builder
name: What is each card worth?
plugins: [deck_builder.py]
players: 2
games: 20k
hero: &expert {name: expert, base: money}
field: *expert
worth: buy
