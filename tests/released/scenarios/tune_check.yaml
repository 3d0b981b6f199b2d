# Is the winner of tune_fashion.yaml also stronger at tables that its search never met?
# Run it with:  simlab sweep scenarios/tune_check.yaml
game: fashion
name: Tuned against robust
games: 200k
seed: 2                       # deals that played no part in choosing the winner

sweep:
  players: [2, 3, 4, 5]
  hero: [robust, tuned]       # the preset `tuned` holds the winner's parameters
  field:
    - robust
    - tuned
    - casual
    - {name: robust, lock: {name: fixed, month: 1}, label: at once}
    - {name: robust, lock: {name: fixed, month: 7}, label: month 7}
    - {name: robust, lock: {name: fixed, month: 12}, label: when forced}
