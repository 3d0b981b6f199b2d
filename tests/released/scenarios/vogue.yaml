# When should I lock my vogue prediction?
#
# Players who lock when they are ahead win a lot, whatever the month, so watching winners misleads.
# This is an experiment instead: the hero is made to lock in each month, on the same deals.
game: fashion
name: When to lock
games: 250,000            # for each cell

# `sweep` is a list of grids. Within a grid, every combination is a cell.
sweep:
  # A strong table. The hero plays its cards as `robust` does, and only its timing changes.
  - players: [2, 3, 4, 5]
    field: [robust]
    hero: [{play: tactical, pick: outlook, lock: fixed}]
    hero.lock.month: {from: 1, to: 12}        # 12 means waiting until forced
  # The same hero deciding for itself: it locks once the best free colour is far enough ahead.
  - players: [2, 3, 4, 5]
    field: [robust]
    hero: [robust]
    hero.lock.lead: [1, 2]

  # A casual table: all back the leading colour, and the rivals lock when the mood takes them.
  - players: [2, 3, 4, 5]
    field: &carefree [{play: loyal, pick: leader, lock: random}]
    hero: [casual]
    hero.lock.month: {from: 1, to: 12}
  - players: [2, 3, 4, 5]
    field: *carefree
    hero: [{play: loyal, pick: leader, lock: margin}]
    hero.lock.lead: [2, 4]

  # My month against the rivals' month, at a casual table and at a tactical one.
  - players: [3]
    hero: [casual]
    field: [casual]
    hero.lock.month: {from: 1, to: 12}
    field.lock.month: {from: 1, to: 12}
  - players: [3]
    hero: &tactical [{play: tactical, pick: outlook, lock: fixed}]
    field: *tactical
    hero.lock.month: {from: 1, to: 12}
    field.lock.month: {from: 1, to: 12}
  # Can rivals exploit `robust` by their choice of month?
  - players: [3]
    hero: [robust]
    field: *tactical
    field.lock.month: {from: 1, to: 12}

  # Tables at which all play alike, for seats, ties and early leaders.
  - {players: [2, 3, 4, 5], hero: [random], field: [random]}
  - {players: [2, 3, 4, 5], hero: *carefree, field: *carefree}
  - {players: [2, 4, 5], hero: [casual], field: [casual]}
  - {players: [2, 4, 5], hero: *tactical, field: *tactical}
