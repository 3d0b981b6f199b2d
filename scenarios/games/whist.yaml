# What is it worth to trust your partner? The hero takes both seats of one team.
#
#   simlab sweep scenarios/games/whist.yaml
game: whist
name: Partners at whist
plugins: [whist.py]
games: 100k
field: {name: thrifty, trusts: false}

sweep:
  hero: [random, highest, thrifty]
