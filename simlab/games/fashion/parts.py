"""The three decisions of Fashion, and their decorators."""

from simlab.engine.strategy import Part
from simlab.games.fashion.block import COLOUR_NAMES, LOCK, PICK, PLAY, Block
from simlab.games.fashion.view import View

play = Part("fashion", "play", PLAY, Block, View, COLOUR_NAMES)
pick = Part("fashion", "pick", PICK, Block, View, COLOUR_NAMES)
lock = Part("fashion", "lock", LOCK, Block, View, ())
