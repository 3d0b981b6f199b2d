"""Calls Python after each decision of the games in lanes."""

from collections.abc import Callable

import numpy as np

from simlab.engine.compiled_code import ENTRY, address_of_callback


def after_each_answer(
    head: np.void, players: int, decision: int, hook: Callable[[], None]
) -> list[object]:
    """Wraps each player's strategy. Keep the returned callbacks alive while the games run."""

    def wrapped(address: int) -> object:
        answer = ENTRY(address)

        def call(*arguments: int) -> int:
            failed_check: int = answer(*arguments)
            if not failed_check:
                hook()
            return failed_check

        return ENTRY(call)

    callbacks = [wrapped(int(head["answer"][player, decision])) for player in range(players)]
    head["answer"][:players, decision] = [address_of_callback(c) for c in callbacks]
    return callbacks
