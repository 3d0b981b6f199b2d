# How much stronger is a player who searches, and when does it lock?
#
# `rollout` guesses the hidden cards many times, plays each of its moves out to the end, and leaves
# `robust`'s move if another clearly wins more. `budget` is the number of games for each decision.
# This takes about five minutes, and raising `games` afterwards plays only the extra ones.
game: fashion
name: What searching is worth
games: 600                # for each cell
record: 150               # keeps, for this many games, how far ahead each locked colour was
players: 3
hero: rollout             # it plays the games out as `robust` would
field: robust

sweep:
  hero.budget: [16, 256, 4096]    # 4096 is the default
