# When should you stop rolling in Pig?
#
#   simlab sweep scenarios/games/pig.yaml
game: pig
name: When to hold in Pig
plugins: [pig.py]
players: 2
games: 200k
field: hold_at

sweep:
  - {hero: [hold_at], hero.limit: {from: 10, to: 35}, rules.goal: [50, 100]}
  - {hero: [keep_pace], rules.goal: [50, 100]}
