from pathlib import Path

import numpy as np

GAMES = str(Path(__file__).with_name("games.py"))
GALLERY = Path(__file__).parents[2] / "scenarios" / "games"
SOLVED = Path(__file__).parents[2] / "benchmarks" / "games" / "solved.py"


def scenario(game, hero="expert", **more):
    plugins = {"plugins": [GAMES]} if game in ("doors", "hands", "bazaar") else {}
    return {"game": game, "hero": hero, "games": 4000} | plugins | more


def yardstick(game, hero="expert", **more):
    return scenario(game, hero, plugins=[str(SOLVED)]) | more


def hero_of(results):
    table = results.win_rates
    return table[table.role == "hero"].reset_index(drop=True)


def stored(folder):
    """The arrays of each file."""
    found = {}
    for path in sorted((folder / "networks").iterdir()):
        with np.load(path, allow_pickle=False) as file:
            found[path.name] = {name: array.tobytes() for name, array in file.items()}
    return found
