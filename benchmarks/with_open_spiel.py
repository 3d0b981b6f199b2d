"""Random games played out inside OpenSpiel's C++.

A search of one simulation does nothing but call its evaluator, which plays all the games in one
call. That is several times as fast as `evaluate_bots`. A search starts at a decision, so the
deals of Kuhn poker are listed beforehand, and dealing costs OpenSpiel nothing.
"""

from statistics import fmean

import pyspiel


def _deals(state: pyspiel.State) -> list[pyspiel.State]:
    """In these games they are equally likely."""
    if not state.is_chance_node():
        return [state]
    return [deal for card in state.legal_actions() for deal in _deals(state.child(card))]


def mean_return(name: str, games: int) -> float:
    """Of the player who moves first."""
    game = pyspiel.load_game(name)
    deals = _deals(game.new_initial_state())
    search = pyspiel.MCTSBot(
        game,
        pyspiel.RandomRolloutEvaluator(n_rollouts=games // len(deals), seed=1),
        uct_c=2,
        max_simulations=1,
        max_memory_mb=100,
        solve=False,
        seed=1,
        verbose=False,
    )
    return fmean(search.mcts_search(deal).total_reward for deal in deals)
