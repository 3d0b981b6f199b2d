# A check of the method: doubling both awards cannot change Fashion, so no figure may move.
#
# Experts who have practised each set of rules pass it. With `robust` in their place the figures do
# move, because its constants are counted in points.
game: fashion
name: Are points of 2:1, 4:2 and 8:4 the same game?
players: 4
games: 4,000              # for each cell, and again for each level of mistakes
balance: true
hero: &expert {name: expert, practice: 10k, label: expert}
field: *expert

sweep:
  - {hero.seed: 1, field.seed: 1, rules.points: &points ["2:1", "4:2", "8:4"]}
  - {hero.seed: 2, field.seed: 2, rules.points: *points}
