"""Fashion as the rest of simlab sees it."""

from typing import Any

import numpy as np

from simlab.engine.match import Kernel
from simlab.games import Game
from simlab.games.fashion import kernel, position, rows, strategies  # noqa: F401 (registers them)
from simlab.games.fashion.block import COLOUR_NAMES, SEATS, Block
from simlab.games.fashion.options import Rules
from simlab.games.fashion.parts import lock, pick, play


def _facts(t: Any) -> dict[str, np.ndarray]:
    colours = np.take(COLOUR_NAMES, t.now.colour[: t.players], mode="clip")
    return {"colour": colours, "lock_month": t.now.lock_month[: t.players]}


GAME = Game(
    name="fashion",
    title="Fashion",
    players=range(2, SEATS + 1),
    rules=Rules,
    round_name="month",
    presets={
        "random": {"play": "random", "pick": "random", "lock": "random"},
        "casual": {"play": "loyal", "pick": "leader", "lock": "fixed"},
        "robust": {"play": "tactical", "pick": "outlook", "lock": "margin"},
    },
    search_base="robust",
    kernel=Kernel(
        block=Block,
        parts=(play, pick, lock),
        deal=kernel.deal,
        play=kernel.play,
        tally=kernel.tally,
        set_up=position.set_up,
        extent=lambda rules, players: {"months": rules.months},
        facts=_facts,
        position_of=position.position_of,
        describe=position.describe,
        lookups={"expected": rows.expectations},
    ),
)
