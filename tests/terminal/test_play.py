"""`simlab play`."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from simlab.advice import coach, playouts
from simlab.cli import main
from simlab.engine import in_python
from simlab.engine.search.player import Bots
from simlab.engine.witnesses import Witnessed
from simlab.learn import players
from tests.terminal.facts import says
from tests.terminal.keyboard import Terminal, piped

SCENARIOS = Path(__file__).parents[2] / "scenarios"
FASHION = "play fashion --seed 1 --players 2 --against casual --set rules.months=3"
SECRETS = """
from simlab.kit import Game, choice, hidden, private, public

class Secrets(Game):
    class Rules:
        sure: int = 5
        lucky: int = 0

    players = 2
    objective = "score"
    vault = hidden(0)
    own = private(0)
    last = public(0)
    bid = choice(["hint", "high stakes", "high hopes"])

    def run(self):
        self.vault, self.own[0], self.own[1] = self.roll(999), self.roll(999), 7
        for _ in range(2):
            for _ in range(self.roll(3)):
                self.bid(0)
            self.last = self.bid(1)
            self.score[1] += self.rules.sure * self.last
        self.score[1] += self.rules.lucky * (self.last == self.vault % 3)
"""
SECRET_LOCK = """
from simlab.games.fashion import NO_COLOUR, Fashion
from simlab.kit import private

class SecretLock(Fashion):
    colour = private(NO_COLOUR)
    presets = {
        name: {"lock": {"name": "fixed", "month": 1}, "pick": name} for name in ("first", "last")
    }

@SecretLock.pick
def first(view, colour):
    return -colour

@SecretLock.pick
def last(view, colour):
    return colour
"""
LOWEST = """
from simlab.games import fashion

@fashion.play
def lowest(view, colour):
    return -colour
"""


@pytest.fixture(autouse=True)
def _quick_hints(monkeypatch):
    monkeypatch.setattr(playouts, "_COMPILED", 30_000)
    monkeypatch.setattr(playouts, "_LEARNED", 30_000)


@pytest.fixture(scope="module")
def secrets(tmp_path_factory):
    (file := tmp_path_factory.mktemp("plugins") / "secrets_game.py").write_text(SECRETS)
    return f"play secrets --plugins {file} --seat 2 --against random"


def shipped(name, options=""):
    return f"play {name} --plugins {SCENARIOS}/games/{name}.py --seed 1 {options}"


def first_move(screen):
    return re.findall(r"(?:\[|seat )(\d+)", screen.rpartition("?")[2])[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        FASHION,
        "play miss_magix --seed 1 --against greedy,learner --seat 2",
        shipped("tricks", "--against thrifty"),
        shipped("love_letter", "--against careful"),
        shipped("whist", "--against thrifty --set rules.tricks=3"),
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


@pytest.mark.slow
def test_the_rivals_and_the_hints_are_experts_unless_others_are_named():
    screen = piped("play miss_magix --players 2 --seed 1", "hint", "1")
    assert says(screen, "seat 1 of 2 … against expert")
    assert "if you then play as expert" in screen
    assert "Round 2" in screen


def test_an_expert_is_trained_before_the_game_starts(monkeypatch):
    trained = []

    def teach(lessons, *_):
        trained.append(lessons[0].match.game.name)
        raise KeyboardInterrupt

    monkeypatch.setattr(players, "teach_here", teach)
    assert piped(shipped("tic_tac_toe"), code=130) == "Interrupted."
    assert trained == ["tic_tac_toe"]


def test_a_wrong_move_is_explained_and_asked_again():
    screen = piped(FASHION, "maybe", "", "7", "yes", "yelow", "ye", *"12345")
    assert says(screen, '"maybe" … no move … help … [1] no [2] yes')
    assert '"7" is no move' in screen
    assert "Did you mean yellow?" in screen
    assert "Seat 1 (you) locks yellow" in screen
    assert re.search(r"You hold no \w+ card", piped(FASHION, "no", *"54321"))
    assert "do not allow b2 now" in piped(shipped("tic_tac_toe", "--against random"), "b2", "b2")


def test_a_move_is_its_name_its_start_or_its_number(secrets):
    command = secrets
    screen = piped(command, "high", "h s", "3")
    assert says(screen, '"high" … [2] high stakes or [3] high hopes')
    assert screen.endswith("Seat 2 you 15")
    assert piped(command, "HINT", "/help", "High_Hopes").endswith("Seat 2 you 10")


def test_a_number_that_also_starts_a_name_is_not_guessed_at():
    command = shipped("tricks", "--against thrifty --players 2 --set rules.hand=12")
    screen = piped(command.replace("seed 1", "seed 3"), "9", "[9]")
    assert re.search(r'"9" could be .*9 of \w+.* or ', screen)
    assert "You chose jack of diamonds" in screen


def test_the_gallery_shows_its_cards_by_their_faces():
    assert re.search(
        r"Your card: (jack|queen|king) Bet", piped(shipped("kuhn_poker", "--against honest"))
    )
    assert "Board b2: . -> X" in piped(shipped("tic_tac_toe", "--against random"), "b2")


def test_targets_are_seats_from_1_and_a_rivals_card_is_not_shown():
    screen = piped(shipped("love_letter", "--against careful --players 4"), *"113")
    assert "Target? seat 2 seat 3 seat 4" in screen and "do not allow seat 1" in screen
    assert "Seat 3's hand is shown to you: " in screen
    assert "From the deck to seat 2's hand: 1 card." in screen


def test_a_house_rule_tells_its_parents_duels():
    plugins = f"--plugins {SCENARIOS}/house_rules/miss_magix.py"
    screen = piped(f"play long_ban {plugins} --against greedy --seed 1", *"123" * 4)
    assert " duel for " in screen and " rolls a " in screen


def test_a_house_rule_is_told_in_its_parents_colours():
    plugins = f"--plugins {SCENARIOS}/house_rules/fashion.py --set rules.months=2"
    screen = piped(f"play six_colours {plugins} --against casual --seed 1", "yes", "6", *"123456")
    assert "Seat 1 (you) locks orange." in screen
    assert re.search(r"The row is [a-z]+, [a-z]+, .* Points: [a-z]+ 2", screen)
    assert not re.search(r"Row: \d|Points \d|Seen before", screen)


@pytest.mark.slow
def test_a_narrow_terminal_breaks_no_table_and_no_move(monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    typed = "help\nhint\nyes\nzz\n1\n"
    lines = CliRunner().invoke(main, shlex.split(FASHION), input=typed).stdout.splitlines()
    assert max(map(len, lines)) <= 40
    assert not any(line.endswith("]") for line in lines)
    assert any(re.match(r" *yes +[\d.]+%", line) for line in lines)


def test_undo_goes_back_to_the_same_game():
    moves = ["no", *"12345" * 4]
    straight = piped(FASHION, *moves)
    undone = piped(FASHION, "undo", "yes", "1", "undo", "undo", *moves)
    assert "You have made no move yet" in undone
    assert "Final scores" in straight
    assert undone.rpartition("taken back. ")[2] == straight[straight.index("Month 1") :]
    assert piped(FASHION.replace("seed 1", "seed 2"), *moves)[20:] != straight[20:]


@pytest.mark.slow
def test_hints_and_the_coach_know_what_a_move_is_worth(secrets):
    command = f"{secrets} --coach"
    screen = piped(command, "high hopes", "/hint", "undo", "2", "1")
    assert "Move Score high hopes 20 high stakes 15 hint 10" in screen
    _, worst, second = screen.rpartition("cost most")[2].split("Move ")
    assert says(worst, "2 … bid … hint … high hopes … 10 in score")
    assert says(second, "1 … bid … high stakes … high hopes … 5 in score")
    assert "none of your moves" in piped(command, "3", "3")


@pytest.mark.slow
def test_the_coach_does_not_mistake_the_luck_of_a_few_worlds_for_a_cost(secrets, monkeypatch):
    monkeypatch.setattr(coach, "SEARCH_BUDGET", 64)
    for seed, move in enumerate("123123"):
        command = f"{secrets} --coach --seed {seed} --set rules.sure=0 --set rules.lucky=5"
        assert "none of your moves" in piped(command, move, move)


@pytest.mark.slow
def test_no_choice_of_miss_magix_reaches_the_screen_before_it_is_shown(monkeypatch):
    screens = set()
    for colour in range(3):
        monkeypatch.setattr(Bots, "answer", lambda *_, colour=colour: colour)
        command = "play miss_magix --seed 1 --players 2 --seat 2 --against greedy"
        before, _, after = piped(command, "hint", "look", "1").partition("choose> 1")
        assert f"Seat 1 chooses {('orange', 'pink', 'turquoise')[colour]}" in after
        screens.add(before)
    assert len(screens) == 1


@pytest.mark.slow
def test_no_secret_of_a_users_game_reaches_the_screen(secrets, monkeypatch):
    command = secrets
    screens = set()
    for key in range(4):
        monkeypatch.setattr(in_python, "keys_of", lambda *_, key=key: [(key, 1, 2, 3)] * 2)
        screens.add(piped(f"{command} --seed 1 --coach", "/hint", "2", "look", "/hint", "1"))
    assert len(screens) == 1
    assert "Your own: 7" in screens.pop()


def test_what_a_house_rule_makes_secret_stays_so(tmp_path):
    (tmp_path / "secret_lock.py").write_text(SECRET_LOCK)
    command = f"play secret_lock --plugins {tmp_path}/secret_lock.py --players 2 --seat 2 --seed 1"
    screens = {piped(f"{command} --against {rival}", "look") for rival in ("first", "last")}
    assert len({screen.partition("quit.")[2] for screen in screens}) == 1
    assert "Lock month" in screens.pop()


@pytest.mark.slow
def test_no_hidden_card_of_fashion_reaches_the_screen(tmp_path, monkeypatch):
    (tmp_path / "lowest.py").write_text(LOWEST)
    command = FASHION.replace("casual", "'{name: casual, play: lowest}'")
    screens = set()
    for theirs in [0, 1, 1], [4, 0, 3], [2, 2, 0]:
        cards = [1, 2, 3, *theirs, 0, 1, 2, 3, 4, 4]
        monkeypatch.setattr(Witnessed, "_drawn", lambda *_, cards=cards: cards.pop(0))
        lines = "hint", "no", "hint", "green"
        screen = piped(f"{command} --plugins {tmp_path}/lowest.py --coach", *lines)
        screens.add(screen[: screen.index("Month 2")])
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
        ("fashion --against reply", "reply needs a field"),
        ("fashion --plugins nowhere.py", "nowhere.py"),
    ],
)
def test_a_wrong_option_is_named(options, problem):
    assert problem in piped(f"play {options}", code=2)
