# What do house rules do to ties, seats and the best way to play Miss Magix?
#
#   simlab sweep scenarios/house_rules/miss_magix_house_rules.yaml
#
# The variants are played on the same deals, so their differences are measured closely.
game: miss_magix
name: House rules for Miss Magix, among rules of thumb
plugins: [miss_magix.py]
games: 120k
field: proportional

sweep:
  - game: [miss_magix, final_duel, long_ban, four_colours]
    players: [4]
    hero: [proportional, greedy, for_the_lead]
  - game: [five_players]
    players: [5]
    hero: [proportional, greedy, for_the_lead]
