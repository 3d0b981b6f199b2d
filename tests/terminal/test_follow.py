"""`simlab advise --follow`."""

import re
import signal
from pathlib import Path

import pytest

import simlab
from simlab.engine import in_python
from simlab.report.words import listing
from simlab.scenario.document import read_document
from tests.engine.support import FASHION, MISS_MAGIX, match_of, player
from tests.terminal.facts import says
from tests.terminal.keyboard import Terminal, piped

QUICK = "--set samples=64 --players 2"
FOLLOW = f"advise --follow fashion {QUICK} --seat 2 --set rules.months=3 --against casual"
FOLLOW += " --set me=casual"
MAGIX = f"advise --follow miss_magix {QUICK} --seat 1 --against greedy --set me=greedy"


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def watched(game, code, strategies, rules, deal):
    """A game by the rules, and what somebody at its table would type."""
    match = match_of(game, [player(game, *strategies)] * 2, rules)
    real = in_python.new_game(match, deal, 0, in_python.by_strategies(match, 0), code)
    vars(real)["typed"] = []
    real.run()
    return real.typed, f"Final scores: {listing(real.score)}."


class _Fashion(FASHION.code):
    def deal(self):
        super().deal()
        self.typed.append(" ".join(map(str, self.hand[1])))

    def take_turn(self, seat):
        self.typed.extend(["".join("ygrbp"[card] for card in self.row)] * (len(self.row) == 3))
        super().take_turn(seat)

    def take_colour(self, seat):
        super().take_colour(seat)
        self.typed.append("+" + "ygrbp"[self.colour[seat]])

    def play_card(self, seat):
        super().play_card(seat)
        self.typed.append(self.colours[self.row[-1]])


class _Magix(MISS_MAGIX.code):
    def draw(self, counts):
        self.typed.append("opt"[card := super().draw(counts)])
        return card

    def duel(self, claims):
        self.typed.append(" ".join("opt"[colour] for colour in self.colour))
        is_a_duel, hearts = claims[0] == claims[1] < 3, super().duel(claims)
        winner = next((seat + 1 for seat in self.seats if claims[seat] < 3), 0)
        outcome = [str(winner), *(f"h{seat + 1}" for seat in self.seats if hearts[seat])]
        self.typed.extend([" ".join(outcome)] * is_a_duel)
        return hearts


GAMES = [
    (FOLLOW, (FASHION, _Fashion, ["random"] * 3, {"months": 3})),
    (MAGIX, (MISS_MAGIX, _Magix, ["proportional"], {})),
]


@pytest.mark.slow
@pytest.mark.parametrize(("command", "game"), GAMES)
def test_it_follows_a_whole_game_although_the_terminal_is_closed(command, game):
    lines, result = watched(*game, deal=0)
    terminal = Terminal(command)
    for line in lines[:6]:
        terminal.type(line)
    terminal.child.kill(signal.SIGKILL)
    terminal.child.wait()
    terminal.child.close()
    terminal = Terminal(command)
    assert "Going on with the game" in terminal.last
    for line in lines[6:]:
        assert "Nothing was entered" not in terminal.type(line)
    assert result in terminal.last
    assert "Why: " in terminal.raw
    terminal.type("quit")
    assert terminal.exit_code() == 0


@pytest.mark.slow
@pytest.mark.parametrize(("command", "game"), GAMES)
def test_it_keeps_the_score_of_other_games(command, game):
    for deal in range(1, 7):
        lines, result = watched(*game, deal=deal)
        screen = piped(command, *lines, "o")
        assert f"{result} undo or quit> The game is over before" in screen.replace("> o ", "> ")


@pytest.mark.parametrize(
    ("command", "lines", "problem"),
    [
        (FOLLOW, ["yy"], "2 cards … hand … 3"),
        (FOLLOW, ["ygr", "+r"], "Nobody can lock until"),
        (FOLLOW, ["ygr", "y g r y b"], "You hold no blue card"),
        (FOLLOW, ["ygr", "ygr +r y +r"], "Seat 1 has locked red already"),
        (FOLLOW, ["ygr", "y g x"], 'Unknown colour "x"'),
        (FOLLOW, ["ygr", "ok"], "that is not the next entry"),
        (FOLLOW + " --set rules.deck=3:3:3:3:3", ["yyg", "yy"], "All 3 yellow cards have been"),
        (MAGIX, ["oopt", "oo 3"], "Seats 1 and 2 duel for orange"),
        (MAGIX, ["oopt", "oo 1 h1"], "Only a loser"),
        (MAGIX, ["oopt oo 1 h2 oo", "oo"], "Seat 2 is banned from orange"),
        (MAGIX + " --set rules.deck=1:4:4", ["oo"], "no orange card left"),
    ],
)
def test_an_impossible_entry_is_refused_whole(command, lines, problem):
    assert says(piped(command, *lines), problem)
    saved = [read_document(file).data["entries"] for file in Path().iterdir()]
    assert saved == [lines[:-1]] * (len(lines) > 1)


def test_undo_and_ok_and_a_position_file():
    screen = piped(
        FOLLOW, "ygr", "b b p", "+r r", "undo", "+b b", "write now.yaml", "write now.yaml", "ok"
    )
    advice = simlab.advise("now.yaml")
    assert set(advice.moves["lock"].dropna()) == {"yellow", "green", "red", "pink"}
    assert " ".join(advice.verdict.split()) in screen
    assert "Cannot write now.yaml" in screen
    assert f"Seat 2 (you) plays {advice.moves['play'][0]}" in screen


def test_ok_stands_among_the_colours_and_rivals_may_read_the_earlier_rounds():
    command = MAGIX.replace("seat 1", "seat 2").replace("against greedy", "against learner")
    screen = piped(command, "oooo", "ok", "p ok", "pppp", "t", "ok")
    assert screen.count("that is not the next entry") == 1
    assert re.search(r"Seat 1 \w+ pink\W+seat 2 \(you\) orange", screen)
    assert re.search(r"Seat 1 \w+ turquoise\W+seat 2 \(you\) pink", screen)
    assert screen.count("Why: ") == 2


def test_an_unfinished_game_is_not_lost_by_accident():
    piped(FOLLOW, "ygr")
    assert "add --fresh" in piped(FOLLOW.replace("seat 2", "seat 1"), code=2)
    assert "cards from the deck" in piped("advise --follow fashion")
    Path("fashion.game.yaml").write_text("entries: {")
    assert "cannot go on from fashion.game.yaml" in piped(FOLLOW, code=2)
    again = "advise --follow fashion --fresh --against casual --set me=casual --set rules.months=3"
    assert "your hand" in piped(again, "9", "2", "1")


def test_equal_moves_are_named_with_the_one_that_ok_plays():
    said = piped("advise --follow miss_magix --players 3 --seat 1 --set samples=64", "oopt")
    assert re.search("cannot be told apart: (go for \\w+[;.] ?){3}", said)
    played = re.search('"ok" stands for: go for (\\w+)', said)[1]
    piped("advise --follow miss_magix", "ok")
    assert read_document(Path("miss_magix.game.yaml"), "game").data["entries"][-1] == played
