# Which colour do I go for?    simlab advise scenarios/positions/miss_magix.yaml
game: miss_magix
players: 2                      # with two, the advice includes the exact equilibrium
seat: 1                         # mine

display: {orange: 2, pink: 1, turquoise: 1}
scores: [7, 8]                  # by seat
taken: {orange: 5, pink: 6, turquoise: 4}   # the same cards, by colour

banned: {}                      # seat: colour, such as {2: orange}

rivals: expert                  # how they are assumed to play; try greedy or nash
me: expert                      # how you play on after this move
