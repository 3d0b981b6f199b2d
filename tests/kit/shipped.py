"""Every game and house rule that simlab ships, seated as their own scenarios would."""

from functools import cache

from simlab.engine import in_python
from simlab.kit.declared import name_of
from simlab.scenario import read_plan
from simlab.scenario.plugins import load_plugins
from simlab.terminal.examples import shipped_examples

FILES = sorted(shipped_examples().glob("*/*.py"))
PLUGINS = {name_of(game): [str(file)] for file in FILES for game in load_plugins([file]).games}
PLUGINS |= {"fashion": [], "miss_magix": []}
FASHIONS = "fashion", "earlier_lock", "after_the_lock", "early_bird", "six_colours"
MISS_MAGIXES = "miss_magix", "final_duel", "long_ban", "five_players", "four_colours"
# players, hero, field
TABLES = {
    "pig": (3, "keep_pace", "hold_at"),
    "kuhn_poker": (2, "equilibrium", "random"),
    "tic_tac_toe": (2, "win_or_block", "random"),
    "no_thanks": (3, "for_runs", "when_cheap"),
    "tricks": (3, "thrifty", "random"),
    "love_letter": (3, "careful", "random"),
    "deck_builder": (2, "money", "money"),
    "whist": (4, "thrifty", "random"),
    "hanabi": (2, "careful", "careful"),
    # Simple players compile quickly. The others are kept for where the sizes of things change.
    **dict.fromkeys(FASHIONS, (3, "casual", "casual")),
    **dict.fromkeys(MISS_MAGIXES, (3, "proportional", "proportional")),
    "six_colours": (3, "robust", "casual"),
    "four_colours": (3, "for_the_lead", "proportional"),
    "five_players": (5, "for_the_lead", "proportional"),
}


def scenario(game, **changes):
    players, hero, field = TABLES[game]
    seating = {} if "lineup" in changes else {"players": players, "hero": hero, "field": field}
    return {"game": game, "plugins": PLUGINS[game], **seating, **changes}


def match_of(game, **changes):
    return read_plan(scenario(game, **changes)).cells[0].fixtures[0].match


usual_match = cache(match_of)


def played(match, deal, rotation=0, answer=None, **overrides):
    """A game that has been played as Python, with these methods replaced on the way."""
    game = in_python.new_game(match, deal, rotation, None, match.game.code)
    vars(game).update({name: method.__get__(game) for name, method in overrides.items()})
    vars(game)["_answerer"] = answer or in_python.by_strategies(match, rotation)
    return in_python.play_out(match, game)
