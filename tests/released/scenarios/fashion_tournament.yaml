# What is the best way to play Fashion?
#
# Every line-up of these strategies is played, in every order around the table. The report says
# whether one of them is best against everybody, and if not, which mix nobody can exploit.
game: fashion
name: The best way to play Fashion
games: 2M                 # for each number of players, shared among the line-ups
tournament:
  - casual
  - {label: hoard, play: hoard, pick: outlook, lock: margin}
  - robust
  - tuned
  # These play their cards as `robust` does, but lock in a set month.
  - {label: month 2, play: tactical, pick: outlook, lock: {name: fixed, month: 2}}
  - {label: month 4, play: tactical, pick: outlook, lock: {name: fixed, month: 4}}
  - {label: last minute, play: tactical, pick: outlook, lock: {name: fixed, month: 12}}
sweep:
  players: [2, 3, 4]
