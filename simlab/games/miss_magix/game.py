"""Miss Magix as the rest of simlab sees it."""

from importlib import import_module
from typing import Any

import numpy as np

from simlab.engine.match import Kernel
from simlab.games import Game
from simlab.games.miss_magix import kernel, position, strategies  # noqa: F401 (registers them)
from simlab.games.miss_magix.block import SEATS, Block
from simlab.games.miss_magix.options import Rules
from simlab.games.miss_magix.parts import strategy


def _facts(t: Any) -> dict[str, np.ndarray]:
    return {"rounds": t.rounds, "capped": t.capped.view(np.int8) != 0}


def _equilibrium(*arguments: Any) -> np.ndarray:
    # By name, so that the solver and the tables that it keeps stay out of the kernel's fingerprint.
    return import_module("simlab.games.miss_magix.equilibrium").table_for(*arguments)


GAME = Game(
    name="miss_magix",
    title="Miss Magix",
    players=range(2, SEATS + 1),
    rules=Rules,
    round_name="round",
    search_base="by_shape",
    kernel=Kernel(
        block=Block,
        parts=(strategy,),
        deal=kernel.deal,
        play=kernel.play,
        tally=kernel.tally,
        set_up=position.set_up,
        extent=lambda rules, players: {"duel_sizes": players - 1},
        facts=_facts,
        position_of=position.position_of,
        describe=position.describe,
        lookups={"equilibrium": _equilibrium},
    ),
)
