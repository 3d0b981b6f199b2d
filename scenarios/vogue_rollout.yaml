# Does the advice on when to lock survive against rivals who search?
#
# The first grid finds the best month against `robust` rivals. Then the hero meets `rollout`
# rivals, who play their moves out before choosing. They are slow, so they get fewer months and far
# fewer games. This takes a few minutes. Raising their `games` afterwards plays only the extra ones.
game: fashion
name: When to lock against searchers
players: 3
record: 120               # keeps, for this many games, the lead that each player locked on

sweep:
  - games: [150000]
    field: [robust]
    hero: &timed [{play: tactical, pick: outlook, lock: fixed}]
    hero.lock.month: {from: 1, to: 12}
  - games: [600]
    field: &searchers [{label: searching, name: rollout, base: robust, budget: 1024}]
    hero: *timed
    hero.lock.month: [1, 3, 8]

  # The same hero locking on a lead, at both tables.
  - {games: [150000], field: [robust], hero: [robust]}
  - {games: [600], field: *searchers, hero: [robust]}
