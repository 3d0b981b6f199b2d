game: miss_magix
players: 3
games: 10000
hero: greedy
field: proportional
rules: {deck: [10, 8, 6]}
sweep:
  rules.ending: [last_draw, short_refill, empty_display]
