game: miss_magix
players: 3
games: 20k                    # for each candidate and cell
hero: for_the_lead            # where the search starts
sweep:                        # the winner must do well in every cell
  field: [greedy, proportional, by_shape]
tune:
  generations: 12
  parameters:
    hero.spite: {from: 0, to: 4}
    hero.power: {from: 0, to: 8}
