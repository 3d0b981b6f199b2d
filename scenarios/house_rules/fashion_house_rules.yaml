# Which house rules change the best moment to lock in Fashion?
#
#   simlab sweep scenarios/house_rules/fashion_house_rules.yaml
#
# The variants are played on the same deals, so their differences are measured closely.
game: fashion
name: House rules for Fashion
plugins: [fashion.py]
players: 3
games: 120k
hero: {name: robust, lock: fixed}
field: robust

sweep:
  game: [fashion, earlier_lock, after_the_lock, early_bird, six_colours]
  hero.lock.month: [1, 3, 5, 7, 9, 12]
