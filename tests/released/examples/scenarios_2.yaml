game: fashion
players: 3
hero: robust
field: robust
sweep:
  - hero.lock: [fixed]
    hero.lock.month: {from: 1, to: 12}
  - hero.lock.lead: [1, 2, 3]
