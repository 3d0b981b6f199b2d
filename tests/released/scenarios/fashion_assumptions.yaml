# Do the guesses in Fashion's rules change when to lock?
#
# The published rules leave out the colour split, how a row of one colour scores, and exactly when
# the lock is forced. Here each guess is changed in turn, beside a choice of month.
game: fashion
name: Do Fashion’s assumed rules matter?
games: 90,000             # for each cell
hero: {play: tactical, pick: outlook, lock: fixed}
field: robust

sweep:
  players: [2, 3, 4]
  rules:
    - {}                          # the defaults
    - {deck: [14, 13, 12, 11, 10]}
    - {deck: [14, 14, 14, 14, 14]}    # ten cards never appear
    - {one_colour_month: both}
    - {deadline: own_turn}
  hero.lock.month: [1, 2, 3, 4, 5, 6, 8, 12]
