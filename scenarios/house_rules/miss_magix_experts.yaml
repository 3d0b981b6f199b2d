# What do house rules do to ties, length, comebacks and skill in Miss Magix?
#
#   simlab sweep scenarios/house_rules/miss_magix_experts.yaml
#
# Each variant is judged by players who were trained for it, from two seeds, and is played on the
# same deals. The training is short. Raise it for players that are nearer to the shipped experts.
game: miss_magix
name: House rules for Miss Magix, with players trained on 100,000 games
plugins: [miss_magix.py]
players: 3
games: 18,000
balance: true

sweep:
  - game: &variants [miss_magix, final_duel, long_ban, four_colours]
    hero: &first {name: expert, training: 100k, seed: 1}
    field: *first
  - game: *variants
    hero: &second {name: expert, training: 100k, seed: 2}
    field: *second
