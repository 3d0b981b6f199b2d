# Do the guesses in Miss Magix's rules change the game?
#
# The published rules leave out the die, the colour split, the ending and whether players duel over
# a colour that is not on display. Here each guess is changed in turn, and judged by players who were
# trained for it from two seeds. Training takes a few minutes.
game: miss_magix
name: Do Miss Magix’s assumed rules matter? With players trained on 100,000 games
players: 3
games: 30,000             # for each cell, and again for each level of mistakes
balance: true

sweep:
  - hero: &first {name: expert, training: 100k, seed: 1}
    field: *first
    rules: &guesses
      - {}                          # the defaults
      - {die: 2:2:2}                # stars, logos, hearts
      - {die: 4:1:1}
      - {deck: [12, 8, 4]}
      - {ending: short_refill}
      - {ending: empty_display}
      - {empty_duels: true}
      - {prize: one}                # not a guess, but another reading of the rules
  - hero: &second {name: expert, training: 100k, seed: 2}
    field: *second
    rules: *guesses
