# Do the guesses in Miss Magix's rules matter?
#
# The published rules leave out the die, the colour split, the ending and whether players duel over
# a colour that is not on display. Here each guess is changed in turn, beside a choice of strategy.
game: miss_magix
name: Do Miss Magix’s assumed rules matter?
games: 300,000            # for each cell
field: proportional

sweep:
  players: [2, 3, 4]
  rules:
    - {}                          # the defaults
    - {die: 2:2:2}                # stars, logos, hearts
    - {die: 4:1:1}
    - {deck: [12, 8, 4]}
    - {ending: short_refill}
    - {ending: empty_display}
    - {empty_duels: true}
    - {prize: one}                # not a guess, but another reading of the rules
  hero: [random, any_pile, proportional, by_shape, greedy]    # rules of thumb that a child can use
