"""The one decision of Miss Magix, and its decorator."""

from simlab.engine.strategy import Part
from simlab.games.miss_magix.block import COLOUR_NAMES, Block
from simlab.games.miss_magix.view import View

strategy = Part("miss_magix", "strategy", 0, Block, View, COLOUR_NAMES)
