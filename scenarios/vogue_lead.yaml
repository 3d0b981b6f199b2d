# What lead justifies locking?
#
# The `margin` policy locks once the best free colour's outlook (its points and its prospects) leads
# the next colour's by `lead`, or in month `by` if that comes first.
game: fashion
name: What lead justifies locking
games: 100,000            # for each cell

sweep:
  - players: &counts [2, 3, 4, 5]
    field: &rivals
      - robust
      - {play: tactical, pick: outlook, lock: random, label: random lockers}
    hero: [{play: tactical, pick: outlook, lock: margin}]
    hero.lock.lead: [0, 0.5, 1, 1.5, 2, 3, 4, 6]    # 0 locks at once
    hero.lock.by: [4, 8]
  # Fixed months, to see what watching the lead is worth.
  - players: *counts
    field: *rivals
    hero: [{play: tactical, pick: outlook, lock: fixed}]
    hero.lock.month: {from: 2, to: 7}
