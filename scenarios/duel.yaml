# What are the odds of a duel in Miss Magix, and how should I choose my colour?
#
#   simlab sweep scenarios/duel.yaml
#
# One player, the hero, sits at a table of rivals who all play alike, the field.
# `simlab list` describes every strategy and rule option.

game: miss_magix
name: Duels and how to play Miss Magix

# For each cell. Every deal is played with the hero in each seat in turn.
games: 60_000

# `sweep` is a list of grids. Within a grid, every combination of values is a cell.
sweep:
  - players: [2, 3, 4]
    hero:
      - random        # any colour, even one that is not on display
      - proportional  # larger piles more often
      - greedy        # always the largest pile
      - crib          # follows the card that the report prints
      - expert        # has learned the game by playing against itself
    field: [greedy, expert]

  # Faces with a star (stay in), a logo (out) and a heart (out, and banned from that colour for a
  # round). The published rules do not say how many there are, so try three plausible dice.
  - rules.die: ["3:2:1", "2:2:2", "4:1:1"]
    players: 4
    hero: greedy
    field: greedy
