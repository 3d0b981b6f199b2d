"""Where code was typed, and what the environment tells numba, make no difference."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = str(Path(__file__).parents[2])
GAME = """\
import math
from simlab.kit import Game, yes_or_no

class Dice(Game):
    players = range(2, 3)
    again = yes_or_no()

    def run(self):
        for seat in self.seats:
            self.score[seat] = self.throw()
            if self.again(seat):
                self.score[seat] = self.throw()

    def throw(self):
        return max((self.roll(6) for _ in range(2)), key=lambda face: math.fabs(face - {middle}))
"""
STRATEGY = """\
import numpy as np

def share(x): return np.array([x, 1]).sum() / 7

@Dice.again
def low(view):
    return share(view.score) < {limit}
"""
PLAY = """\
from simlab.engine.match import Match, Part, Player
from simlab.engine.runner import Runner
from simlab.kit.description import describe

game, runner = describe(Dice), Runner()
lineup = (Player("low", (Part("low", low.dependencies().fingerprint, {}, strategy=low),)),) * 2
fast, slow = (
    runner.play(Match(game, game.rules(), lineup, (0, 1), 1, compiled=compiled), 0, 64)
    for compiled in (True, False)
)
assert not runner.obstacles, runner.obstacles
assert (fast == slow).all()
print(hash(tuple(fast.ravel().tolist())))
"""


def output_of(script, **variables):
    environment = os.environ | {"PYTHONPATH": ROOT} | variables
    done = subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.split()


def test_cells_of_a_notebook_compile_also_when_run_again(tmp_path):
    game, strategy = GAME.format(middle=3), STRATEGY.format(limit=0.7)
    cells = [game, "\n\n%config InteractiveShell.cache_size = 100\n" + strategy, PLAY]
    cells += [STRATEGY.format(limit=0.3), PLAY, GAME.format(middle=5), strategy, PLAY]
    cells += [game, strategy, PLAY]
    (script := tmp_path / "notebook.py").write_text(
        "from IPython.core.interactiveshell import InteractiveShell\n"
        "shell = InteractiveShell.instance()\n"
        f"for cell in {cells!r}:\n"
        "    shell.run_cell(cell).raise_error()\n"
    )
    first, other_strategy, other_game, again = output_of(script, IPYTHONDIR=str(tmp_path))
    assert first == again and len({first, other_strategy, other_game}) == 3


@pytest.mark.slow
def test_numbas_variables_have_no_effect(tmp_path):
    variables = {"NUMBA_DISABLE_JIT": "1", "NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0"}
    (script := tmp_path / "script.py").write_text(
        GAME.format(middle=3) + STRATEGY.format(limit=0.7) + PLAY
    )
    assert output_of(script, SIMLAB_CACHE=str(tmp_path / "cache"), **variables) == output_of(script)
