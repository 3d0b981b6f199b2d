game: fashion
name: When to lock
games: 1e6                    # for each cell
rules: {points: [2, 1]}
hero: {play: tactical, pick: outlook, lock: fixed}
field: robust
sweep:                        # every combination is a cell
  players: [2, 3, 4, 5]
  hero.lock.month: {from: 1, to: 12}
