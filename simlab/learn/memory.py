"""What Python and the network's machine code share."""

import numpy as np

from simlab.engine.block import LANES
from simlab.kit.decisions import MOST_OPTIONS
from simlab.kit.declared import MOST_DECISIONS, MOST_SEATS

UNITS = 32  # in each layer

# Rows of the weights. Those of the inputs and of each decision follow.
OWN, POOLED, TOP = 0, UNITS, 3 * UNITS
SECOND_BIAS = 5 * UNITS
TOP_BIAS, VALUE, INNER_ROWS = SECOND_BIAS + 1, SECOND_BIAS + 2, SECOND_BIAS + 3
# Rows of one decision.
FIRST_BIAS, BY_ITEM, BY_PLACE = range(3)

# Layers for a batch of LANES positions, besides four for each item.
SCRATCH_LAYERS = 9

# A decision that has been made.
STEP = np.dtype(
    [
        ("legal", "i8"),  # as bits
        *[(name, "f4") for name in ("chance", "value", "advantage", "target", "weight")],
        *[(name, "i2") for name in ("decision", "seat", "lane", "choice")],
    ]
)

# A network at work. The first names are addresses.
BRAIN = np.dtype(
    [
        *[(name, "i8") for name in ("weights", "offsets", "scales", "scratch", "inputs", "steps")],
        *[(name, "i8") for name in ("transposed", "gradient")],
        *[(name, "i8") for name in ("shared", "per_item", "items", "width")],
        *[(name, "i8", MOST_DECISIONS) for name in ("row", "options", "by_item", "by_place")],
        ("is_yes_or_no", "i8", MOST_DECISIONS),
        ("limit", "f8"),  # of an input's size
        *[(name, "f8", LANES * MOST_OPTIONS) for name in ("ratings", "odds")],
        # The steps that are kept for learning, and how many of them have their rewards.
        *[(name, "i8") for name in ("room", "count", "rewarded")],
        ("rewards", "f4", (MOST_SEATS, LANES)),
        *[(name, "f8") for name in ("trace", "squares", "advantage_scale", "entropy", "clip")],
        # The runs of LANES steps to learn from are (first + n) * stride % runs.
        *[(name, "i8") for name in ("first", "size", "stride")],
    ]
)

# One decision of one player: what a strategy's code is given as its data.
QUESTION = np.dtype(
    [
        *[(name, "i8") for name in ("brain", "decision", "gives_weights")],
        *[(name, "i8") for name in ("look", "look_data")],  # the code that fills in the rest
        ("features", "i8"),  # the address of a row of LANES floats for each
        ("tickets", "i8"),  # of a double for each lane; below 0 where a mistake has been made
    ]
)
