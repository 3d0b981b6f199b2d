# Do house rules make Fashion fairer?
#
#   simlab sweep scenarios/house_rules/fashion_house_rules.yaml
#
# Each variant is judged by experts who have practised it, from two seeds, and is played on the same
# deals. This takes a few minutes. Raise `practice` for players who have adapted more fully.
game: fashion
name: House rules for Fashion
plugins: [fashion.py]
players: 4
games: 16,000             # for each cell, and again for each level of mistakes
balance: true
hero: &expert {name: expert, practice: 60k, label: expert}
field: *expert

sweep:
  - game: &variants [fashion, earlier_lock, after_the_lock, early_bird, six_colours]
    hero.seed: 1
    field.seed: 1
  - {game: *variants, hero.seed: 2, field.seed: 2}
