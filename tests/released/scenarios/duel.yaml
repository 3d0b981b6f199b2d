# Which way of choosing a colour wins Miss Magix, and how often does a duel have a winner?
#
#   simlab sweep scenarios/duel.yaml
#
# One player, the hero, sits at a table of rivals who all play alike, the field.
# `simlab list` describes every strategy and rule option.

game: miss_magix
name: Duels and win shares in Miss Magix

# For each cell. Every deal is played with the hero in each seat in turn.
games: 60_000

# Every combination of these values is a cell: 3 × 3 × 6 × 3 = 162 of them.
sweep:
  players: [2, 3, 4]

  # Faces with a star (stay in), a logo (out) and a heart (out, and banned from that colour for a
  # round). The published rules do not say how many there are, so try three plausible dice.
  rules.die: ["3:2:1", "2:2:2", "4:1:1"]

  hero:
    - random        # any colour, even one that is not on display
    - any_pile      # any colour on display
    - proportional  # larger piles more often
    - greedy        # always the largest pile
    - by_shape      # mostly the largest pile, less so at a full table
    - for_the_lead  # watches the bans, and plays for the lead rather than for cards

  field: [random, proportional, greedy]
