import simlab

results = simlab.sweep(
    {
        "game": "miss_magix",
        "players": 2,
        "games": 2000,
        "exact": True,
        "rules": {"deck": [4, 4, 4]},
        "hero": "proportional",
        "sweep": {"field": ["greedy", "nash"]},
    }
)
print(results.exact[["field", "hero_win_share", "best_reply_share"]])
