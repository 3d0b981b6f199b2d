# How do my own strategies do against the built-in ones?
# Run it with:  simlab sweep scenarios/my_strategies.yaml
game: miss_magix
name: My strategies
plugins: [my_strategies.py]   # Python beside this file; it is run when the scenario is read
games: 200k                   # for each cell

sweep:                        # every combination is a cell
  players: [2, 3, 4]
  hero:                       # the strategy under study
    - squares
    - {name: avoid_crowds, fear: 0.5}
    - {name: avoid_crowds, fear: 1.5}
  field: [greedy, proportional]   # what all its rivals play
