"""Lets Python listen to the decisions of games in lanes."""

from collections.abc import Callable
from typing import Any

from simlab.engine.compiled import ENTRY, address_of_callback


def after_each_answer(
    head: Any, players: int, decision: int, listen: Callable[[], None]
) -> list[Any]:
    """Steps in between the game's code and its strategies'. Keep the result while they run."""

    def tapped(answer: Any) -> Any:
        def call(*args: int) -> int:
            check: int = answer(*args)
            if not check:
                listen()
            return check

        return ENTRY(call)

    callbacks = [tapped(ENTRY(int(head["answer"][player, decision]))) for player in range(players)]
    head["answer"][:players, decision] = [address_of_callback(c) for c in callbacks]
    return callbacks
