# Do the guesses in Fashion's rules change the game?
#
# The published rules leave out the colour split, how a row of one colour scores, and exactly when
# the lock is forced. Here each guess is changed in turn, and judged by experts who have practised
# it, from two seeds. This takes a few minutes.
game: fashion
name: Do Fashion’s assumed rules matter?
players: 4
games: 20,000             # for each cell
hero: &expert {name: expert, practice: 30k, label: expert}
field: *expert

sweep:
  - hero.seed: 1
    field.seed: 1
    rules: &guesses
      - {}                          # the defaults
      - {deck: [14, 13, 12, 11, 10]}
      - {deck: [14, 14, 14, 14, 14]}    # ten cards never appear
      - {one_colour_month: both}
      - {deadline: own_turn}
  - {hero.seed: 2, field.seed: 2, rules: *guesses}
