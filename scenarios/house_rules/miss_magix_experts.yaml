# What do house rules do to ties, length, comebacks and skill in Miss Magix?
#
#   simlab sweep scenarios/house_rules/miss_magix_experts.yaml
#
# Each variant is judged by experts who have practised it, from two seeds, and is played on the same
# deals. This takes a few minutes. Raise `practice` for players who have adapted more fully.
game: miss_magix
name: House rules for Miss Magix, among experts
plugins: [miss_magix.py]
players: 4
games: 20,000             # for each cell, and again for each level of mistakes
balance: true
hero: &expert {name: expert, practice: 60k, label: expert}
field: *expert

sweep:
  - game: &variants [miss_magix, final_duel, long_ban, four_colours]
    hero.seed: 1
    field.seed: 1
  - {game: *variants, hero.seed: 2, field.seed: 2}
  # This one changes nothing until the fifth player sits down.
  - {game: five_players, players: 5, hero.seed: 1, field.seed: 1}
  - {game: five_players, players: 5, hero.seed: 2, field.seed: 2}
