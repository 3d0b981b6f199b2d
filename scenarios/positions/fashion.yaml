# Here is my hand: do I lock now?    simlab advise scenarios/positions/fashion.yaml
game: fashion
players: 3
month: 5
seat: 3                         # seat 1 led the first month

hand: {yellow: 1, green: 1, red: 4, blue: 2}
row: [blue, red, green]         # this month so far, from the left, with the deck's cards

# The finished months. Instead of these two lines you can list them under `rows`.
points: {yellow: 1, green: 4, red: 3, blue: 3, pink: 1}
seen: {yellow: 3, green: 6, red: 3, blue: 4, pink: 4}

locked: {1: green}              # seat: colour

rivals: expert                  # how they are assumed to play; try casual, or {1: casual, 2: robust}
me: expert                      # how you play on after this move
