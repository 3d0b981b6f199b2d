# What is the best way to play Miss Magix?
#
# Every line-up of these strategies is played, mixed tables included. The report says whether one
# of them is best against everybody, and if not, which mix nobody can exploit.
game: miss_magix
name: The best way to play Miss Magix
games: 2M                 # for each number of players, shared among the line-ups
tournament: [random, proportional, greedy, by_shape, for_the_lead, learner]
sweep:
  players: [2, 3, 4]
