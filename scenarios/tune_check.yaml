# Is the winner of tune_fashion.yaml also stronger at tables that its search never met?
# Run it with:  simlab sweep scenarios/tune_check.yaml
game: fashion
name: Tuned against robust
games: 200k
seed: 2                       # deals that played no part in choosing the winner

sweep:
  players: [2, 3, 4, 5]
  hero:
    - robust
    - &tuned                  # &tuned names this strategy, and *tuned repeats it
      label: tuned
      play: {name: tactical, spite: 0.58, price: 0.9, reserve: 0.27}
      pick: {name: outlook, held: 1.18, unseen: 0.6}
      lock: {name: margin, lead: 2, by: 7}
  field:
    - robust
    - *tuned
    - casual
    - {name: robust, lock: {name: fixed, month: 1}, label: at once}
    - {name: robust, lock: {name: fixed, month: 7}, label: month 7}
    - {name: robust, lock: {name: fixed, month: 12}, label: when forced}
