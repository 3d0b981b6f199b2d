# Which points give the fewest ties?
#
#   simlab tune scenarios/house_rules/fashion_ties.yaml
game: fashion
name: Fashion's points, for few ties
players: 4
games: 8k
hero: &expert {name: expert, practice: 60k, label: expert}
field: *expert

tune:
  parameters:
    rules.points.first: {from: 2, to: 9}
    rules.points.second: {from: 0, to: 8}
  goal: {measure: tie_rate, target: 0}
