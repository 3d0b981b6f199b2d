# Do the guesses in Miss Magix's rules change the game?
#
# The published rules leave out the die, the colour split, the ending and whether players duel over
# a colour that is not on display. Here each guess is changed in turn, and judged by experts who
# have practised it, from two seeds. This takes a few minutes.
game: miss_magix
name: Do Miss Magix’s assumed rules matter?
players: 3
games: 30,000             # for each cell
hero: &expert {name: expert, practice: 40k, label: expert}
field: *expert

sweep:
  - hero.seed: 1
    field.seed: 1
    rules: &guesses
      - {}                          # the defaults
      - {die: 2:2:2}                # stars, logos, hearts
      - {die: 4:1:1}
      - {deck: [12, 8, 4]}
      - {ending: short_refill}
      - {ending: empty_display}
      - {empty_duels: true}
      - {prize: one}                # not a guess, but another reading of the rules
  - {hero.seed: 2, field.seed: 2, rules: *guesses}
