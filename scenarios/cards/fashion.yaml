# Where the Fashion crib card comes from: first its lock, and then how to play beside that lock.
#
#   simlab explain scenarios/cards/fashion.yaml --decision lock
#   simlab explain scenarios/cards/fashion.yaml --decision play --lines 5 --set hero.lock=crib --set hero.pick=crib
game: fashion
games: 100k
hero: expert
field: expert
sweep:
  players: [2, 3, 4, 5]
