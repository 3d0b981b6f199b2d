# How should I play Miss Magix? The report opens with the crib card, and what it wins.
game: miss_magix
name: How to play Miss Magix
seed: 1001                # deals that played no part in making the card
games: 200,000            # for each cell
hero: crib

sweep:
  players: [2, 3, 4]
  field: [expert, greedy, proportional]
