# Does any small change bring Fashion's ties under 15%, and its seat advantage under 3 points?
#
#   simlab sweep scenarios/house_rules/fashion_fairer.yaml
#
# Large, close points such as 9:8 give few ties: see fashion_ties.yaml. This takes five minutes.
game: fashion
name: A Fashion with few ties and fair seats
plugins: [fashion.py]
players: 4
games: 80k
hero: &expert {name: expert, practice: 60k, label: expert}
field: *expert

sweep:
  - game: [fashion, earlier_lock]
    rules: [{}, {points: "3:1"}, {points: "9:8"}, {months: 11}, {deadline: own_turn}]
  - game: [after_the_lock, early_bird, six_colours]
