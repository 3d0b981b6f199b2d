"""`simlab play`."""

import re
from pathlib import Path

import pytest

from simlab.engine import in_python
from simlab.games.fashion.board import Watched
from tests.terminal.keyboard import Terminal, piped

SCENARIOS = Path(__file__).parents[2] / "scenarios"
FASHION = "play fashion --seed 1 --players 2 --against casual --set rules.months=3"
SECRETS = """
from simlab.kit import Game, choice, hidden, private, public

class Secrets(Game):
    players = 2
    objective = "score"
    vault = hidden(0)
    own = private(0)
    last = public(0)
    bid = choice(["hint", "high stakes", "high hopes"])

    def run(self):
        self.vault, self.own[0], self.own[1] = self.roll(1000), self.roll(1000), 7
        for _ in range(2):
            for _ in range(self.roll(3)):
                self.bid(0)
            self.last = self.bid(1)
            self.score[1] += 5 * self.last
"""
LOWEST = """
from simlab.games import fashion

@fashion.play
def lowest(view, colour):
    return -colour
"""


def shipped(name, options=""):
    return f"play {name} --plugins {SCENARIOS}/games/{name}.py --seed 1 {options}"


def first_move(screen):
    return re.findall(r"\[(\d+)\]", screen.rpartition("?")[2])[0]


@pytest.mark.parametrize(
    "command",
    [
        FASHION,
        "play miss_magix --seed 1 --against greedy,learner --seat 2",
        shipped("tricks", "--against thrifty"),
        f"play six_colours --plugins {SCENARIOS}/house_rules/fashion.py --against casual --seed 1",
    ],
)
def test_a_whole_game_in_a_terminal(command):
    terminal = Terminal(command)
    while not terminal.is_over:
        terminal.type(first_move(terminal.last))
    assert "Final scores: Seat 1" in terminal.last
    assert terminal.exit_code() == 0


@pytest.mark.parametrize(
    ("key", "code", "variables"), [("c", 130, {}), ("d", 0, {"NO_COLOR": "1"})]
)
def test_it_leaves_cleanly_and_paints_only_where_that_is_wanted(key, code, variables):
    terminal = Terminal(FASHION, **variables)
    assert bool(re.search(r"\x1b\[1;\d[\d;]*myellow", terminal.raw)) == (not variables)
    assert "Traceback" not in terminal.press(key)
    assert terminal.exit_code() == code


def test_the_rivals_and_the_hints_are_experts_unless_others_are_named():
    screen = piped("play miss_magix --players 2 --seed 1", "hint", "1")
    assert "seat 2 plays expert" in screen
    assert "if you then play as expert" in screen
    assert "Round 2" in screen


def test_a_wrong_move_is_explained_and_asked_again():
    screen = piped(FASHION, "maybe", "", "7", "yes", "yelow", "ye", *"12345")
    assert '"maybe" is no move. Type help, or choose from [1] no [2] yes' in screen
    assert '"7" is no move' in screen
    assert "Did you mean yellow?" in screen
    assert "Seat 1 locks yellow" in screen
    assert re.search(r"You hold no \w+ card", piped(FASHION, "no", *"54321"))
    assert "do not allow b2 now" in piped(shipped("tic_tac_toe", "--against random"), "b2", "b2")


def test_a_move_is_its_name_its_start_or_its_number(tmp_path):
    (tmp_path / "secrets_game.py").write_text(SECRETS)
    command = f"play secrets --plugins {tmp_path}/secrets_game.py --seat 2 --against random"
    screen = piped(command, "high", "h s", "3")
    assert '"high" could be high stakes or high hopes' in screen
    assert screen.endswith("Seat 2 you 15")
    assert piped(command, "HINT", "/help", "High_Hopes").endswith("Seat 2 you 10")


def test_undo_goes_back_to_the_same_game():
    moves = ["no", *"12345" * 4]
    straight = piped(FASHION, *moves)
    undone = piped(FASHION, "undo", "yes", "1", "undo", "undo", *moves)
    assert "You have made no move yet" in undone
    assert "Final scores" in straight
    assert undone.rpartition("taken back. ")[2] == straight[straight.index("Month 1") :]
    assert piped(FASHION.replace("seed 1", "seed 2"), *moves)[20:] != straight[20:]


def test_hints_and_the_coach_know_what_a_move_is_worth(tmp_path):
    (tmp_path / "secrets_game.py").write_text(SECRETS)
    command = f"play secrets --plugins {tmp_path}/secrets_game.py --seat 2 --against random --coach"
    screen = piped(command, "high hopes", "/hint", "undo", "2", "1")
    assert "Move Score high hopes 20 high stakes 15 hint 10" in screen
    assert screen.endswith(
        "cost most. Move 2, bid: hint rather than high hopes cost 10 in score. "
        "Move 1, bid: high stakes rather than high hopes cost 5 in score."
    )
    assert "none of your moves" in piped(command, "3", "3")


def test_no_secret_of_a_users_game_reaches_the_screen(tmp_path, monkeypatch):
    (tmp_path / "secrets_game.py").write_text(SECRETS)
    command = f"play secrets --plugins {tmp_path}/secrets_game.py --seat 2 --against random"
    screens = set()
    for key in range(4):
        monkeypatch.setattr(in_python, "keys_of", lambda *_, key=key: [(key, 1, 2, 3)] * 2)
        screens.add(piped(f"{command} --seed 1 --coach", "/hint", "2", "look", "/hint", "1"))
    assert len(screens) == 1
    assert "Your own: 7" in screens.pop()


def test_no_hidden_card_of_fashion_reaches_the_screen(tmp_path, monkeypatch):
    (tmp_path / "lowest.py").write_text(LOWEST)
    command = FASHION.replace("casual", "'{name: casual, play: lowest}'")
    screens = set()
    for theirs in [0, 1, 1], [4, 0, 3], [2, 2, 0]:
        cards = [1, 2, 3, *theirs, 0, 1, 2, 3, 4, 4]
        monkeypatch.setattr(Watched, "_drawn", lambda *_, cards=cards: cards.pop(0))
        lines = "hint", "no", "hint", "green"
        screen = piped(f"{command} --plugins {tmp_path}/lowest.py --coach", *lines)
        screens.add(screen[: screen.index("Month 2, led")])
    assert len(screens) == 1
    assert "Seat 2 plays yellow" in screens.pop()


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ("fashon", "Did you mean fashion?"),
        ("fashion --players 6", "--players"),
        ("fashion --seat 4", "--seat"),
        ("fashion --against casul", "Did you mean casual?"),
        ("fashion --players 4 --against casual,robust", "names 2 strategies for 3 rivals"),
        ("fashion --set months=3", "takes rule options"),
        ("fashion --set rules.months=99", "rules.months"),
        ("fashion --plugins nowhere.py", "nowhere.py"),
    ],
)
def test_a_wrong_option_is_named(options, problem):
    assert problem in piped(f"play {options}", code=2)
