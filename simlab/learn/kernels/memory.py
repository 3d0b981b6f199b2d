"""The constants and record layouts that Python and the networks' kernels share."""

import numpy as np

from simlab.engine.block import LANES
from simlab.kit.decisions import MOST_OPTIONS
from simlab.kit.declared import MOST_DECISIONS, MOST_SEATS

UNITS = 32  # in a row of weights. A wider layer has several pieces of this size.
MEMORY = 0.999  # Adam's beta 2: the decay of each weight's mean squared gradient

# The network on features. Rows of its weights; those of the inputs and of each decision follow.
OWN, POOLED, TOP = 0, UNITS, 3 * UNITS
SECOND_BIAS = 5 * UNITS
TOP_BIAS, VALUE, INNER_ROWS = SECOND_BIAS + 1, SECOND_BIAS + 2, SECOND_BIAS + 3
FIRST_BIAS, BY_ITEM, BY_PLACE = range(3)  # rows of one decision
SCRATCH_LAYERS = 9  # for a batch of LANES positions, besides four for each item

# The same network in whole numbers: their bits after the point, and how it reads one feature.
# Units of the first layer stop at 64, and later ones at 512. Fashion's experts reach 21 and 192.
INPUT_BITS, FIRST_BITS, LATER_BITS, LARGEST_ACTIVATION = 10, 9, 6, 2**15 - 1
INPUT = np.dtype([("feature", "i8"), ("offset", "f4"), ("scale", "f4")])

# A step's inputs are the position's numbers, then a 1, and then these for each option.
IS_ILLEGAL, BASE_CHANCE, BASE_RANK, BASE_GAP, MAGNET = OPTION_FACTS = range(5)
MOST_ENTRIES = 5  # the most entries that one reading gives

# Where one number of the state lies in a block, for a player in one seat.
PLACE = np.dtype(
    [
        *[(name, "i8") for name in ("offset", "bytes")],
        *[(name, "i8") for name in ("down", "mask", "plus")],  # (number >> down & mask) + plus
        # It may lie so far `back` from the end of a list, whose length is an earlier input.
        *[(name, "i8") for name in ("counted_by", "back", "step_bytes")],
        ("steps_at", "i8"),  # or so many steps on as the 16-bit number at this offset says
        # It is -1 unless this earlier input, such as the length of its list, is above `position`.
        *[(name, "i8") for name in ("guard", "position")],
    ]
)

# How the network on the state takes in one number.
READING = np.dtype(
    [
        ("number", "i4"),  # its place among the inputs
        # If `reach` is not 0, it is the item of that list at which another input points.
        *[(name, "i4") for name in ("pointer", "shift", "reach")],
        ("less", "i4"),  # an input that is subtracted, so many `times`
        ("times", "f4"),
        ("usual", "f4"),  # this value adds nothing
        ("scale", "f4"),  # of the amount, whose weights are in `row`
        # The next rows are for its kinds: `low`, and so on. Between two, it is a part of each.
        *[(name, "f4") for name in ("low", "kinds_per_unit")],
        *[(name, "i4") for name in ("kinds", "row")],
        ("bag", "i4"),  # the first row of kinds that a whole list shares, or 0
    ]
)

# A fully connected layer. Its activations, and those that it reads, are rows of the scratch.
LAYER = np.dtype(
    [
        *[(name, "i8") for name in ("source", "target", "room")],  # `room` rows to each piece
        *[(name, "i8") for name in ("pieces_in", "pieces_out", "weights", "biases")],
    ]
)
MOST_LAYERS = 6

# A decision that has been made.
STEP = np.dtype(
    [
        ("legal", "i8"),  # as bits
        *[(name, "f4") for name in ("chance", "value", "advantage", "target", "weight")],
        *[(name, "i2") for name in ("decision", "seat", "lane", "choice")],
    ]
)


def _whole(*names: str, shape: tuple[int, ...] = ()) -> list[tuple[str, str, tuple[int, ...]]]:
    return [(name, "i8", shape) for name in names]


# A network's weights, buffers and settings. See `Brain`.
BRAIN = np.dtype(
    [
        *_whole(
            "weights", "transposed", "gradient", "sizes", "means", "scratch", "inputs", "steps"
        ),
        *_whole("weight_count", "size", "width"),  # a step has `size` numbers, and `width` inputs
        *_whole("facts", "most_options", "has_base"),  # where the facts of the options start
        *_whole("row", "options", "is_yes_or_no", shape=(MOST_DECISIONS,)),
        ("limit", "f8"),  # inputs are clamped to this size
        ("cut", "f8"),  # options with less than this part of the best one's odds are not played
        # For a batch of steps: what the network gives, and the slopes of the loss.
        *[(name, "f8", LANES * MOST_OPTIONS) for name in ("ratings", "odds", "slopes")],
        *[(name, "f8", LANES) for name in ("values", "errors")],
        # The network on features.
        *_whole("offsets", "scales", "shared", "per_item", "items"),
        *_whole("by_item", "by_place", shape=(MOST_DECISIONS,)),
        ("places", "i8"),  # of each lane's inputs
        # The same in whole numbers.
        *_whole("rounded_inputs", "rounded_features", "shared_pairs", "item_pairs"),
        *_whole("rounded_layers", "shifts", shape=(3,)),
        # The network on the state.
        *_whole("readings", "entry_rows", "entry_sizes", "common_readings"),
        *_whole("first_reading", "first_of_options", "per_option", shape=(MOST_DECISIONS,)),
        *_whole("entry_ends", shape=(LANES * (MOST_OPTIONS + 1) + 1,)),
        *_whole("depth", "trunk_rows", "option_rows", "value_row", "slopes_after", "rated"),
        ("layers", LAYER, MOST_LAYERS),
        ("score_at", "i8"),
        ("per_point", "f8"),  # the points that are already won count into the value
        # The steps that are kept for learning, and how many of them have their rewards.
        *_whole("room", "count", "rewarded"),
        ("rewards", "f4", (MOST_SEATS, LANES)),
        ("is_cut_off", "i1", (LANES, MOST_SEATS)),  # from its result, by a random move
        *[(name, "f8") for name in ("trace", "squares", "advantage_scale", "entropy", "clip")],
        # The runs of LANES steps to learn from are (first + n) * stride % runs.
        *_whole("first", "runs", "stride", "is_the_magnet"),
        *[(name, "f8") for name in ("gradient_scale", "step_size", "momentum")],
        *[(name, "f8") for name in ("barrier", "magnet", "straying")],  # see `Style`
    ]
)

# One decision of one player: the data that its strategy's code is given. See `NetworkCall`.
NETWORK_CALL = np.dtype(
    [
        *_whole("brain", "decision", "gives_weights"),
        # A row of LANES floats for each feature, and then for the base's chances and ratings.
        *_whole("given", "opinion"),
        ("tickets", "i8"),  # a double for each lane; below 0 where a mistake has been made
        *_whole("look", "look_data"),  # the code that fills those in
        ("places", "i8"),  # of the state's numbers, by seat; or 0 if they are given
    ]
)
