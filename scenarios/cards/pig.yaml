# What does an expert know about Pig, in three lines?
#
#   simlab explain scenarios/cards/pig.yaml --lines 3
game: pig
plugins: [../games/pig.py]
players: 2
hero: expert
field: hold_at
