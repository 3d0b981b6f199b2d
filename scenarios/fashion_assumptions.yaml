# Do the guesses in Fashion's rules change the game?
#
# The published rules leave out the colour split, how a row of one colour scores, and exactly when
# the lock is forced. Here each guess is changed in turn, and judged by players who were trained
# for it from two seeds. Training takes a few minutes.
game: fashion
name: Do Fashion’s assumed rules matter? With players trained on 40,000 games
players: 4
games: 12,000             # for each cell

sweep:
  - hero: &first {name: expert, training: 40k, seed: 1}
    field: *first
    rules: &guesses
      - {}                          # the defaults
      - {deck: [14, 13, 12, 11, 10]}
      - {deck: [14, 14, 14, 14, 14]}    # ten cards never appear
      - {one_colour_month: both}
      - {deadline: own_turn}
  - hero: &second {name: expert, training: 40k, seed: 2}
    field: *second
    rules: *guesses
