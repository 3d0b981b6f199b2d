# When should I lock my vogue prediction?
#
# Players who lock when they are ahead win a lot, whatever the month, so watching winners misleads.
# This is an experiment instead: the hero is made to lock in each month, on the same deals.
game: fashion
name: When to lock
seed: 1001                # deals that played no part in making the crib card
games: 60,000             # for each cell

# `sweep` is a list of grids. Within a grid, every combination is a cell.
sweep:
  # Among experts, who are slower. The hero is one too, and only its timing changes.
  - players: &counts [2, 3, 4, 5]
    games: 20,000
    field: expert
    hero: {name: expert, lock: fixed}
    hero.lock.month: {from: 1, to: 12}        # 12 means waiting until forced
  - {players: *counts, hero: expert, field: expert}

  # The crib card's rule for locking. To test why it works, each chance to lock is played both ways.
  - players: *counts
    hero: {name: expert, lock: crib}
    field: expert
    record: {games: 8000, reversals: true}

  # The whole card.
  - {players: *counts, hero: crib, field: [expert, robust, casual]}

  # A casual table: all back the leading colour, and the rivals lock when the mood takes them.
  - players: *counts
    field: {play: loyal, pick: leader, lock: random, label: carefree}
    hero: casual
    hero.lock.month: {from: 1, to: 12}

  # My month against the month of casual rivals.
  - players: 3
    games: 30,000
    hero: casual
    field: casual
    hero.lock.month: {from: 1, to: 12}
    field.lock.month: {from: 1, to: 12}
