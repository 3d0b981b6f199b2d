# Which settings of `for_the_lead` hold up best against the rules of thumb?
# Run it with:  simlab tune scenarios/tune_miss_magix.yaml
game: miss_magix
name: Tuning for_the_lead
players: 3
games: 20k                    # for each candidate and cell; the winner gets ten times as many
hero: for_the_lead            # where the search starts

sweep:                        # the winner must do well in every cell
  field: [greedy, proportional, by_shape]

tune:
  goal: worst                 # raise the worst cell's ratio of win share to fair share
  generations: 12
  parameters:
    hero.spite: {from: 0, to: 4}
    hero.power: {from: 0, to: 8}
