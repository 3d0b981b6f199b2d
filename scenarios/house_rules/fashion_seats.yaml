# Once the earlier lock breaks ties, which number of months gives the fairest seats?
#
#   simlab tune scenarios/house_rules/fashion_seats.yaml
game: earlier_lock
name: Fashion's months, for fair seats
plugins: [fashion.py]
players: 4
games: 16k
hero: &expert {name: expert, practice: 60k, label: expert}
field: *expert

tune:
  parameters:
    rules.months: {from: 6, to: 12}
  goal: {measure: seat_advantage, target: 0}
