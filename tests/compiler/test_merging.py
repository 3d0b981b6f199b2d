"""Games whose loops are merged, and whose lanes are refilled, count what Python counts.

For a long run: SIMLAB_PROGRAMS=500 pytest tests/compiler/test_merging.py
"""

import os
import random
import textwrap
from dataclasses import replace

import numpy as np
import pytest

from simlab.compiler.evaluating import merging
from simlab.compiler.reading import source
from simlab.engine.block import LANES, MOST_ROWS
from simlab.engine.runner import Runner
from simlab.errors import GameError
from simlab.kit.description import describe
from simlab.kit.registry import collecting
from simlab.scenario import read_plan
from tests.engine.support import match_of, player
from tests.kit.shipped import scenario

GAME = """
from simlab.kit import Game, history, measure, public, yes_or_no

class Nested(Game):
    players = range(2, 4)
    pot = public(0)
    row = public([1, 2, 3])
    marks = public([0] * 4, per_seat=True)
    busts = measure(per_seat=True)
    history = history("pot", most=200)
    stop = yes_or_no()

    def run(self):
        seat, kept, seen = 0, 1, [0, 0]
{run}
        self.score[seat] += kept + seen[1]

    def turn(self, seat, kept):
        seen = [kept, 0]
{turn}
        return kept % 2

@Nested.stop
def careful(view):
    return view.pot + sum(past.pot for past in view.history[-1:]) > 4
"""
STEPS = [
    "self.pot = (self.pot + self.roll(6)) % 9",
    "self.score[seat] += kept % 3",
    "kept = (kept + self.pot) % 7",
    "kept += 1",
    "self.marks[seat][self.pot % 4] += 1",
    "self.busts[seat] += self.pot > 3",
    "seen[self.pot % 2] = kept % 5",
    "seen = [seen[1], self.pot]",
    "seat = (seat + 1) % self.players",
    "self.row[kept % 3] = self.roll(3)",
]
JUMPS = ["break", "continue", "break", "return{result}"]
OUTER_LOOPS = [
    "for seat in self.seats:",
    "for _ in range(self.roll(3)):",
    "for kept in range(1, self.pot % 3 + 2):",
    "for kept in self.row:",
    "for kept in (4, 2):",
    "while self.roll(3) > 1:",
]
INNER_LOOPS = [
    "while (face := self.roll(4)) > 1:\n    self.pot = (self.pot + face) % 9",
    "while not self.stop(seat) and self.roll(5) > 1:\n    self.pot = (self.pot + 2) % 9",
    "while True:\n    if self.roll(4) == 1 or self.stop(seat):\n        break",
    "left = self.roll(4)\nwhile left > 1:\n    left -= self.roll(2)",
]
CALLS = [
    "self.turn(seat, kept)",
    "kept = self.turn(seat, kept)",
    "kept += self.turn(seat, kept)",
    "self.score[seat] += self.turn(seat, kept)",
    "self.pot ^= self.turn(seat, kept)",
    "if self.turn(seat, kept):\n    kept = 3",
    "if not self.turn(seat, 2):\n    self.pot = 0",
]


def indented(text, levels=1):
    return textwrap.indent(text, "    " * levels)


def generated(seed):
    lot = random.Random(seed)

    def steps(result=None):
        lines = lot.sample(STEPS, lot.randint(1, 2))
        if result is not None and lot.random() < 0.5:
            lines.append(f"if self.roll(7) == 1:\n    {lot.choice(JUMPS).format(result=result)}")
        return "\n".join(lines)

    def around(inner, result):
        if lot.random() < 0.4:
            branches = [indented(inner), indented(steps())]
            lot.shuffle(branches)
            inner = "if self.roll(4) > 2:\n{}\nelse:\n{}".format(*branches)
        body = indented(f"{steps(result)}\n{inner}\n{steps(result)}")
        return f"{lot.choice(OUTER_LOOPS)}\n{body}" + lot.choice(["", "\nelse:\n    kept += 2"])

    turn = f"{lot.choice(INNER_LOOPS)}\n{indented(steps(' 1'))}\n{steps()}"
    turn = around(turn, " 0") if lot.random() < 0.3 else turn
    run = around(f"{lot.choice(CALLS)}\nself.end_round()", "")
    run = around(run, "") if lot.random() < 0.5 else run
    return GAME.format(run=indented(run, 2), turn=indented(turn, 2))


def match_for(text, name, players=2):
    source.remember(file := f"<{name}>", text)
    with collecting():
        exec(compile(text, file, "exec"), names := {"__name__": "generated"})
    game = describe(names["Nested"])
    lineup = [player(game, names["careful"]), *[player(game, "random")] * (players - 1)]
    return match_of(game, lineup, roles=[0] + [1] * (players - 1))


def shipped(game):
    return read_plan(scenario(game)).cells[0].fixtures[0].match


def is_merged(runner, match):
    return "is_merged" in runner.compiled_match(match).game.program.notes


@pytest.fixture
def merging_at_any_cost(monkeypatch):
    monkeypatch.setattr(merging, "_LEAST_SHARE", 0)
    monkeypatch.setattr(merging, "_MOST_OUTSIDE", 10**6)
    monkeypatch.setattr("simlab.engine.writing.game._BUSY_ENOUGH", 2)


def sorted_bins(runner):
    return sorted(runner.spread().T.tolist())


@pytest.mark.parametrize("seed", range(int(os.environ.get("SIMLAB_PROGRAMS", 6))))
def test_a_generated_game_counts_the_same_merged(seed, merging_at_any_cost):
    match, runner = match_for(generated(seed), f"nested {seed}", 2 + seed % 2), Runner()
    deals = 40, 3 * LANES + 9  # part of a row, two whole ones, and a part again
    found, bins = runner.play(match, *deals), sorted_bins(runner)
    assert is_merged(runner, match)
    np.testing.assert_array_equal(found, runner.play(replace(match, compiled=False), *deals))
    assert bins == sorted_bins(runner)


def test_pig_is_merged_and_counts_what_it_counts_unmerged():
    match, runner = shipped("pig"), Runner()
    deals = 7, (2 * MOST_ROWS + 3) * LANES
    merged = runner.play(match, *deals)
    assert is_merged(runner, match) and runner.head["refills"]
    # A watcher sees whole rows of games, so its code is never merged.
    np.testing.assert_array_equal(merged, runner.play(match, *deals, watcher=lambda head: None))


def test_a_short_loop_among_much_else_is_not_merged():
    assert not is_merged(Runner(), shipped("no_thanks"))


def game_with(run, turn):
    return GAME.format(run=indented(f"{run}\nself.end_round()", 2), turn=indented(turn, 2))


def test_what_cannot_be_merged_is_compiled_as_it_stands(merging_at_any_cost):
    turn = "same = seen\nwhile self.roll(3) > 1:\n    same[0] += 1\nkept += seen[0]"
    text = game_with("for seat in self.seats:\n    kept = self.turn(seat, kept)", turn)
    match, runner = match_for(text, "one list under two names"), Runner()
    found = runner.play(match, 0, 2 * LANES)
    assert not is_merged(runner, match)
    np.testing.assert_array_equal(found, runner.play(replace(match, compiled=False), 0, 2 * LANES))


def test_a_fault_in_a_refilled_lane_is_the_first_that_python_meets(merging_at_any_cost):
    turn = "while self.roll(3) > 1:\n    kept += 1\n    self.pot = self.row[kept // 5]"
    text = game_with("for seat in self.seats:\n    self.turn(seat, kept)", turn)
    match, runner = replace(match_for(text, "rare fault"), rotate=False), Runner()
    runner.play(match, 0, 1)
    assert is_merged(runner, match)
    messages = []
    for each in match, replace(match, compiled=False):
        with pytest.raises(GameError, match="IndexError") as caught:
            runner.play(each, 0, 50 * LANES)
        messages.append(str(caught.value))
    assert messages[0] == messages[1]
