"""Fashion as the rest of simlab sees it."""

from typing import Any

import numpy as np

from simlab.engine.match import Kernel
from simlab.games import Game
from simlab.games.fashion import kernel, position, strategies  # noqa: F401 (registers them)
from simlab.games.fashion.block import COLOUR_NAMES, COLOURS, SEATS, Block
from simlab.games.fashion.options import Rules
from simlab.games.fashion.parts import lock, pick, play


def _facts(t: Any) -> dict[str, np.ndarray]:
    colours = np.take(COLOUR_NAMES, t.now.colour[: t.players], mode="clip")
    return {"colour": colours, "lock_month": t.now.lock_month[: t.players], "lock_lead": _leads(t)}


def _leads(t: Any) -> np.ndarray:
    """By how many points each seat's colour led the best other free one when it was taken."""
    players, months = int(t.players), int(t.rules.months)
    colour, month = t.now.colour[:players], t.now.lock_month[:players].astype(int) - 1
    order = month * players + (np.arange(players)[:, None] - month) % players
    before = np.stack([0 * t.now.points, *(past.points for past in t.history[:months])])
    points = before[month, :, np.arange(month.shape[1])].astype(float)  # seat, lane, colour
    holds = colour[..., None] == np.arange(COLOURS)
    gone = (holds & (order <= order[:, None])[..., None]).any(axis=1)
    lead = (points * holds).sum(axis=2) - np.where(gone, -np.inf, points).max(axis=2)
    return np.where(np.isfinite(lead), lead, np.nan)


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
        # From scenarios/tune_fashion.yaml.
        "tuned": {
            "play": {"name": "tactical", "spite": 0.58, "price": 0.9, "reserve": 0.27},
            "pick": {"name": "outlook", "held": 1.18, "unseen": 0.6},
            "lock": {"name": "margin", "lead": 2, "by": 7},
        },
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
        lookups={},
        extras=frozenset({"in_row", "unseen", "expected"}),
    ),
)
