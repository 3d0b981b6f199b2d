# Which settings of `robust` hold up best against several kinds of table?
# Run it with:  simlab tune scenarios/tune_fashion.yaml
game: fashion
name: Tuning robust
games: 20k                    # for each candidate and cell; the winner gets ten times as many
hero: robust                  # where the search starts

sweep:                        # the winner must do well in every cell
  players: [2, 3, 4]
  field:
    - robust
    - {name: robust, lock: {name: fixed, month: 4}, label: early}

tune:
  goal: worst                 # raise the worst cell's ratio of win share to fair share
  generations: 30
  parameters:
    hero.play.spite: {from: 0, to: 1.5}
    hero.play.price: {from: 0, to: 2}
    hero.play.reserve: {from: 0, to: 2}
    hero.pick.held: {from: 0.5, to: 2.5}
    hero.pick.unseen: {from: -0.5, to: 1.5}
    hero.lock.lead: {from: 0, to: 6}
    hero.lock.by: {from: 1, to: 12}
