# Do house rules make Fashion fairer?
#
#   simlab sweep scenarios/house_rules/fashion_house_rules.yaml
#
# Each variant is judged by players who were trained for it, from two seeds, and is played on the
# same deals. The training is short. Raise it for players that are nearer to the shipped experts.
game: fashion
name: House rules for Fashion, with players trained on 40,000 games
plugins: [fashion.py]
players: 4
games: 12,000

sweep:
  - game: &variants [fashion, earlier_lock, after_the_lock, early_bird, six_colours]
    hero: &first {name: expert, training: 40k, seed: 1}
    field: *first
  - game: *variants
    hero: &second {name: expert, training: 40k, seed: 2}
    field: *second
