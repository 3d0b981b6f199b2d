"""A mistake in a game gets a short message with its file and line, compiled and as Python."""

import re
import textwrap
import warnings

import pytest

import simlab
from simlab.compiler import limits
from simlab.errors import SimlabError
from simlab.replay import narrate
from simlab.scenario import read_plan
from simlab.terminal.checking import check_code

GAME = """\
import random
import numpy as np
from simlab.games.fashion import Fashion
from simlab.kit import *
BANK = [0]

class Mine(Game):
    players = 2
    pot = public(0)
    row = public([0, 0, 0])
    pile = public([], most=2)
    deck = hidden([1, 1])
    hand = private(0)
    go = yes_or_no()
{declared}
    def run(self):
{run}

@Mine.go
def mine(view):
{strategy}
"""
HERE = "  # here"
BOTH_WAYS = pytest.mark.parametrize("compiled", [True, False], ids=["compiled", "python"])
GOAL = "class Rules:\n    goal: int = 3"


def game(run="self.go(0)", declared="", strategy="return True"):
    parts = {"run": (run, 8), "declared": (declared, 4), "strategy": (strategy, 4)}
    return GAME.format(**{k: textwrap.indent(text, " " * n) for k, (text, n) in parts.items()})


def marked(code):
    """The last line is the one at fault, unless another is marked."""
    return code if HERE in code else code + HERE


def sweep(folder, text, compiled=True, player="mine", **more):
    (folder / "mine.py").write_text(text)
    scenario = {"game": "mine", "plugins": [str(folder / "mine.py")], "players": 2, "games": 64}
    scenario |= {"hero": player, "field": player, **more}
    return simlab.sweep(scenario, compiled=compiled, workers=1)


def refusal(folder, text, compiled=True, **more):
    with pytest.raises(SimlabError) as caught:
        sweep(folder, text, compiled, **more)
    message = str(caught.value)
    line = text[: text.index(HERE)].count("\n") + 1
    assert f"mine.py, line {line}" in message
    assert len(message.replace(str(folder), "")) < 400 and message.count("\n") <= 2
    return message


IN_PLAY = {
    "an index": ("self.row[self.roll(4) - 1] = 1", "row has 3 items here, so no index 3"),
    "an index that is read": ("self.pot = self.row[self.roll(4) - 1]", "index out of range"),
    "an empty pile": ("for _ in range(3):\n    self.draw(self.deck)", "an empty pile"),
    "no legal option": ("self.go(0, legal=[self.roll(6) > 9, False])", "seat 1 has no legal"),
    "division by zero": ("self.pot = 6 // (self.roll(6) - 1)", "by zero"),
    "past 64 bits": ("self.pot = 2\nwhile self.pot:\n    self.pot *= self.pot", "64 bits"),
    "a seat too high": ("self.go(self.roll(2))", "there is no seat 2"),
    "a seat below 0": ("self.go(-1)", "there is no seat -1"),
    "too few flags": ("self.go(0, legal=[1])", "a flag for each of the 2 options of go"),
    "counts for flags": ("self.go(0, legal=[1, self.roll(2)])", "of go, not [1, 2]"),
    "a large power": ("self.pot = 2 ** (60 + self.roll(6))", "does not fit 64 bits"),
    "a large constant": ("self.score[0] = 10**20", "does not fit 64 bits"),
    "a large debt": ("self.pot = -(10**20)", "does not fit 64 bits"),
    "a large list": ("self.row = [0, 10**20, 0]", "does not fit 64 bits"),
    "a fraction": ("self.score[0] += 0.5", "score holds whole numbers and flags, not 0.5"),
    "a text": ("self.pot = 'red'", "pot holds whole numbers and flags, not 'red'"),
    "a fraction appended": ("self.pile.append(0.5)", "pile holds whole numbers"),
    "no seat's score": ("self.score += 1", "score holds a list here"),
    "another length": ("self.row = [1, 2]", "row has 3 items here, not 2"),
    "past its most": ("for _ in range(3):\n    self.pile.append(1)", "its most of 2"),
    "a die without faces": ("self.roll(0)", "a die has 1 to"),
    "a rule that changes": ("self.rules.goal = 4", "goal cannot change in play"),
}
# The compiler finds these before there is a position.
IN_THE_CODE = {
    "a quotient": ("self.pot = self.roll(6) / 2", "use // or round"),
    "an undeclared field": ("self.bank = 1", r"as in `bank = public\(0\)`"),
    "a shuffle": ("self.shuffle(self.deck)", "only a pile can be shuffled"),
    "a pile's shuffle": ("self.deck.shuffle()", "only a pile can be shuffled"),
    "a misspelt field": ("self.pot = self.pott", "no field, decision or method called pott"),
    "a misspelt option": ("self.pot = self.rules.gaol", "no rule option (called )?gaol.* goal"),
    "a misspelt keyword": ("self.go(0, leagl=[True, True])", "keyword argument 'leagl'"),
    "options for flags": ("self.go(0, legal=[0, 1])", "not their numbers"),
    "no seat": ("self.go()", "missing .*'seat'"),
    "a fixed list grows": (f"self.row.append(1){HERE}\nself.row.pop()", "most="),
    "not in the history": ("self.end_round(pot=1)", "pot, which the history does not keep"),
    "random numbers": ("self.score[0] = random.randint(1, 6)", "self.roll and self.draw"),
    "a list kept outside": ("BANK[0] += 1", "outside|between games"),
}


@BOTH_WAYS
@pytest.mark.parametrize("run, words", IN_PLAY.values(), ids=IN_PLAY)
def test_a_mistake_in_play_shows_the_position(tmp_path, run, words, compiled):
    message = refusal(tmp_path, game(marked(run), GOAL), compiled)
    assert words in message
    assert "\nPosition: 2 players, score [0, 0], pot " in message


@BOTH_WAYS
@pytest.mark.parametrize("run, words", IN_THE_CODE.values(), ids=IN_THE_CODE)
def test_a_mistake_in_the_code_is_named(tmp_path, run, words, compiled):
    assert re.search(words, refusal(tmp_path, game(marked(run), GOAL), compiled))


def test_a_rare_mistake_shows_its_own_round_and_variables(tmp_path):
    run = "self.end_round()\nface = self.roll(5000)\nself.pot = 1 // (face - 77)"
    message = refusal(tmp_path, game(marked(run)), games=200_000)
    assert "Position: round 2, " in message and message.endswith("\nVariables: face = 77")


DECLARED = {
    "x = public(0.5)": "x must start as a whole number",
    "x = public('red')": "x must start as a whole number",
    "x = public([[1], [1, 2]])": "equally long",
    "x = public([])": "add most=",
    "x = public([], most='3')": "most must be a whole number",
    "x = public(0, perseat=True)": "keyword argument 'perseat'",
    "x = public(0),": "with a comma after it",
    "x = public(lambda game: game.pot)": "cannot read pot",
    "x = public(lambda: 3)": "a function of the game",
    "x = measure": "x needs brackets",
    "x = choice(65)": "there can be 1 to 64",
    "x = choice([2, 4, 6])": "returns an option's number",
    "x = choice(['a', 'a'])": "a different text for each option",
    "x = y = yes_or_no()": "are one decision",
    "cap = public(0)": "cap is taken",
    "seat = public(0)": "seat is taken",
    "history = public([0])": "history is taken",
    "history = history('hand')": "public fields, not 'hand'",
    "history = history('pot')": "must call self.end_round()",
    "score = public(0)": "score is built in",
    "label = yes_or_no()": "label is taken",
    "players = [2, 3]": "players must be a number or a range",
    "players = range(2, 10)": "within 1 to 8",
    "objective = 'lose'": 'must be "win", "score" or "together"',
    "objectve = 'score'": "did you mean to override objective?",
    "presets = {'bold': {'go': 'mine'}}": "for a game of several decisions",
    "class View: pass": "subclass of simlab.kit.View",
    "def __init__(self): self.pot = 3": "a game has no __init__",
    "def standing(self): return 1": "def standing(self, seat)",
    "def standings(self, seat): return 1": "did you mean to override standing?",
    "def turn(self): self.end_round": "self.end_round is not called",
    "def turn(self): return 1 if self.go else 2": "self.go is not called",
    "class rules: goal = 3": "options go in `class Rules`",
    "Rules = {'goal': 3}": "Rules must be a class",
    "class Rules:\n    goal: int": "goal needs a default",
    "class Rules:\n    goal: int = 'ten'": 'expected a whole number, not "ten"',
    "class Rules:\n    goal: int = 1.5": "expected a whole number",
    "class Rules:\n    goal = {1: 2}": "must be a number, flag or text",
    "class Rules:\n    copy = 1": "cannot be called copy",
}


@BOTH_WAYS
@pytest.mark.parametrize("declared", DECLARED)
def test_a_wrong_declaration_is_refused_at_its_line(tmp_path, declared, compiled):
    assert DECLARED[declared] in refusal(tmp_path, game(declared=marked(declared)), compiled)


HOUSE_RULES = {
    "def final_socre(self, seat): return 0": "did you mean to override final_score?",
    "colors = 'abcdef'": "did you mean to override colours?",
    "class Rules:\n        month = 6": "did you mean to override months?",
    "class Rules:\n        months = 99": "must be from 2 to 24",
    "class Rules:\n        deck = (10,) * 6": "expected 5 numbers",
    "colours = tuple('abcdef')\n    class Rules:\n        deck = (12,) * 5": "expected 6 numbers",
    "colours = tuple('abcdefghij')\n    class Rules:\n        deck = (6,) * 10": "most 9 colours",
    "turn = public(0)": "turn is taken",
}


@pytest.mark.parametrize("body", HOUSE_RULES)
def test_a_slip_in_a_house_rule_is_not_played_as_its_parent(tmp_path, body):
    text = GAME.partition("class")[0] + f"class Mine(Fashion):\n    {marked(body)}\n"
    assert HOUSE_RULES[body] in refusal(tmp_path, text, player="casual")


@BOTH_WAYS
@pytest.mark.parametrize(
    "declared, run, words",
    [
        ("@worked_out\ndef x(self):\n    return self.pot", "self.pot = self.x", "cannot read pot"),
        ("@worked_out\ndef x(self):\n    return self.roll(6)", "self.pot = self.x", "cannot roll"),
        ("x = public(lambda game: random.randrange(99))", "self.pot = self.x", "random numbers"),
        (
            f"{GOAL}\n    @property\n    def x(self):\n        return 1 // (self.goal - 3)",
            "self.pot = self.rules.x",
            "by zero",
        ),
    ],
    ids=["state", "a die", "random numbers", "a property"],
)
def test_a_mistake_in_what_comes_before_play(tmp_path, declared, run, words, compiled):
    assert words in refusal(tmp_path, game(run, marked(declared)), compiled)


@BOTH_WAYS
def test_an_option_is_not_its_name(tmp_path, compiled):
    text = game(marked("self.pot = self.move(0) == 'rock'"), "move = choice(['rock', 'paper'])")
    assert "is compared with" in refusal(tmp_path, text, compiled, player="random")


@BOTH_WAYS
@pytest.mark.parametrize("value", ["None", "float('nan')"])
def test_a_standing_must_be_a_number(tmp_path, value, compiled):
    text = game(declared=f"def standing(self, seat):\n    return {value}")
    text = text.replace("class Mine(Game):", f"class Mine(Game):{HERE}")
    assert "standing must return a number" in refusal(tmp_path, text, compiled)


@BOTH_WAYS
@pytest.mark.parametrize(
    "strategy, words",
    [
        ("return view.deck[0] > 0", "deck is hidden"),
        ("return view.rivals[0].hand > 0", "hand is private"),
        ("return view.pott > 0", "no field pott; did you mean pot?"),
        ("view.row[0] = 3", "does not support item assignment"),
    ],
)
def test_a_strategy_gets_only_its_view(tmp_path, strategy, words, compiled):
    message = refusal(tmp_path, game(strategy=marked(strategy)), compiled)
    assert message.startswith("strategy mine") and words in message
    assert "compiled=False" not in message


@BOTH_WAYS
def test_a_slip_in_a_derived_field_is_not_hidden_behind_its_name(tmp_path, compiled):
    view = marked(
        "class View(View):\n    @property\n    def twice(self):\n        return self.pott"
    )
    text = game(declared=view, strategy="return view.twice > 0")
    assert "no field pott" in refusal(tmp_path, text, compiled)


@BOTH_WAYS
@pytest.mark.parametrize(
    "part, loop",
    [
        ("run", "while self.roll(6) < 7: pass"),
        ("run", "while self.go(0): pass"),
        ("run", "while self.pot < 7: pass"),
        ("strategy", "while view.pot < 7: pass"),
    ],
)
def test_a_game_that_never_ends_is_stopped(tmp_path, monkeypatch, part, loop, compiled):
    monkeypatch.setattr(limits, "MOST_STEPS", 2000)
    monkeypatch.setattr(limits, "MOST_LINES", 20_000)
    text = game(**{part: marked(loop.replace("pass", "x = 1"))})
    assert re.search(r"still going after [\d,]+ .*\nPosition", refusal(tmp_path, text, compiled))


@BOTH_WAYS
def test_a_variable_that_is_squared_for_ever_is_stopped(tmp_path, compiled):
    text = game(marked("x = self.roll(6) + 1\nwhile x > 0: x *= x"))
    assert "64 bits" in refusal(tmp_path, text, compiled)


def test_the_limits_on_python_spare_solvers_and_long_compiled_games(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_STEPS", 200)
    monkeypatch.setattr(limits, "MOST_LINES", 100)
    solver = "@worked_out\ndef x(self):\n    return sum(1 for _ in range(1000))"
    rolls = "for _ in range({}):\n    self.score[0] += self.roll(1) + self.x"
    for count, compiled in (150, False), (300, True):
        results = sweep(tmp_path, game(rolls.format(count), solver), compiled, games=2)
        assert results.win_rates["mean_score"].tolist() == [count * 1001 / 2] * 2


def test_printing_is_for_python(tmp_path, capsys):
    text = game(marked("print('the pot is', self.pot)"))
    assert "--python" in refusal(tmp_path, text)
    sweep(tmp_path, text, compiled=False, games=2)
    assert "the pot is 0" in capsys.readouterr().out


def test_python_that_does_not_compile_is_played_with_a_note(tmp_path):
    text = game("self.score[0] = len(repr(self.roll(1) * 123))")
    with pytest.warns(simlab.SimlabWarning, match=r"mine.py, line 17\) runs as Python"):
        results = sweep(tmp_path, text)
    assert results.win_rates["mean_score"].tolist() == [1.5, 1.5]


def test_random_numbers_are_refused_in_a_game_that_does_not_compile_too(tmp_path):
    text = game("self.score[0] = len(repr(self.roll(20))) + np.random.randint(1000)")
    text = text.replace("class Mine(Game):", f"class Mine(Game):{HERE}")
    assert "gave different games twice from one seed" in refusal(tmp_path, text)


def test_a_seat_that_was_none_at_first_and_a_loop_over_an_enum_run_in_lanes(tmp_path):
    run = """\
mover = None
while mover is None or self.roll(2) == 1:
    mover = self.roll(2) - 1
self.score[mover] = sum(self.go(mover) * suit for suit in self.Suit)"""
    text = "import enum\n" + game(run, "Suit = enum.IntEnum('Suit', 'clubs hearts spades')")
    with warnings.catch_warnings(action="error", category=simlab.SimlabWarning):
        assert sweep(tmp_path, text).win_rates["mean_score"].sum() == 1 + 2 + 3


def test_a_bug_in_the_compiler_costs_only_speed(tmp_path, monkeypatch):
    monkeypatch.setattr("simlab.engine.writing.game._start", lambda *_: {}["oops"][0])
    monkeypatch.setattr("simlab.engine.in_python.is_users_file", lambda file: False)
    with pytest.warns(simlab.SimlabWarning, match="runs as Python.* KeyError.* simlab's bug"):
        results = sweep(tmp_path, game("self.score[0] = 17"))
    assert results.win_rates["mean_score"].tolist() == [8.5, 8.5]


def test_check_and_replays_say_what_a_pile_holds(tmp_path):
    text = game("self.pot = self.draw(self.deck)").replace("[1, 1]", "[10, 20, 30]")
    (tmp_path / "mine.py").write_text(text)
    scenario = {"game": "mine", "plugins": [str(tmp_path / "mine.py")], "games": 64}
    scenario |= {"hero": "mine", "field": "mine"}
    simlab.sweep(scenario, out=tmp_path / "out", report=False)
    for lines in check_code(read_plan(scenario), print), narrate(tmp_path / "out", 0, 0):
        assert sum("deck holds 60 cards of 3 kinds" in line for line in lines) == 1
