"""`simlab replay` tells the game that the run played, or says why it cannot."""

import re

import pytest

import simlab
from simlab.replay import narrate
from simlab.store import reading
from tests.reference import fashion, miss_magix

MISS_MAGIX = {"game": "miss_magix", "players": 3, "games": 201, "record": 201}
FASHION = MISS_MAGIX | {"game": "fashion"}
HERO = {"hero": "greedy", "field": "proportional"}
PLUGIN = """
from simlab.games import miss_magix

@miss_magix.strategy(compiled=False)
def mine(view, colour):
    return {rating}
"""


def run(folder, scenario, **options):
    return simlab.sweep(scenario, out=folder, report=False, workers=1, **options)


def run_a_few(folder, scenario):
    """In Python, as odd rules would have to be compiled."""
    return run(folder, scenario | {"games": 6, "record": 6}, compiled=False)


def final_scores(story):
    """(seat, strategy, score) from the last lines."""
    start = next(index for index, line in enumerate(story) if line.endswith("Final scores:"))
    pattern = r"  Seat (\d), (.+?)(?: \((?:hero|field)\))?: (\d+) \w+"
    found = [re.fullmatch(pattern, line).groups() for line in story[start + 1 :]]
    return [(int(seat), strategy, int(score)) for seat, strategy, score in found]


@pytest.mark.slow
@pytest.mark.parametrize(
    "scenario",
    [
        MISS_MAGIX | HERO | {"sweep": {"players": [2, 4]}},
        MISS_MAGIX | {"tournament": ["greedy", "random", "proportional"]},
        MISS_MAGIX | {"lineup": ["greedy", "random", "random"], "rotate_seats": False},
        FASHION | {"hero": "robust", "field": "random", "sweep": {"players": [3, 5]}},
        FASHION | {"tournament": ["casual", "random"]},
    ],
)
def test_a_replay_ends_with_the_recorded_scores(scenario, tmp_path):
    games = run(tmp_path, scenario).games
    last_cell = games[games.cell == games.cell.max()]
    for game in (0, 1, 77, 131, 200):
        rows = last_cell[last_cell.game == game]
        story = narrate(tmp_path, int(games.cell.max()), game)
        assert final_scores(story) == list(zip(rows.seat, rows.strategy, rows.score, strict=True))
        verdict = story[-len(rows) - 1]
        assert list(map(int, re.findall(r"\d", verdict))) == rows.seat[rows.win_share > 0].tolist()


def colours_in(text, names):
    return [names.index(word) for word in re.findall("|".join(names), text)]


def counted_colours(text, names):
    found = re.findall(rf"(\d+) ({'|'.join(names)})", text)
    return [names.index(name) for amount, name in found for _ in range(int(amount))]


@pytest.mark.parametrize(
    "rules",
    [{}, {"empty_duels": True, "prize": "one", "die": (7, 3, 3)}, {"max_rounds": 3, "display": 1}],
)
def test_the_reference_can_follow_a_miss_magix_story(rules, tmp_path):
    """Every display, choice and roll in the text, played by the rules, gives what the text says."""
    names = ["orange", "pink", "turquoise"]
    run_a_few(
        tmp_path, MISS_MAGIX | {"players": 4, "hero": "random", "field": "greedy", "rules": rules}
    )
    for number in range(6):
        story = narrate(tmp_path, 0, number)
        game = miss_magix.Game(4, miss_magix.Rules(**rules), [], None)
        for text in re.findall(r"\nRound \d+\n(.*?)(?=\n\n)", "\n".join(story), re.DOTALL):
            bans = re.findall(r"Seats? ([\d, and]+) may not choose (\w+)", text)
            told = {
                int(s) - 1: names.index(c) for seats, c in bans for s in re.findall(r"\d", seats)
            }
            assert [told.get(seat) for seat in game.seats] == game.bans
            lines = [line for line in text.splitlines() if "may not" not in line]
            display, choices, *_, so_far = lines
            rolls = re.findall(r"eat (\d) (?:rolls )?a (star|logo|heart)", text)
            left = {seat: [f for s, f in rolls if int(s) == seat + 1] for seat in game.seats}
            before = game.scores
            game.display = counted_colours(display, names)
            game.roll = lambda seat, left=left: left[seat].pop(0)
            game.play_round(colours_in(choices, names))

            assert not any(left.values())
            assert list(map(int, re.findall(r"has (\d+)", so_far))) == game.scores
            takes = re.findall(r"Seat (\d) (?:wins|is alone on) \w+ and takes (\d+)", text)
            gains = {s + 1: game.scores[s] - before[s] for s in game.seats}
            assert {int(s): int(n) for s, n in takes} == {s: n for s, n in gains.items() if n}
        assert [score for *_, score in final_scores(story)] == game.scores
        assert ("stopped after 3 rounds" in "".join(story)) == ("max_rounds" in rules)


@pytest.mark.parametrize(
    ("players", "rules"),
    [
        (2, {}),
        (5, {"deadline": "own_turn", "months": 3}),
        (3, {"deck": (55, 5, 0, 0, 0), "one_colour_month": "both"}),
    ],
)
def test_the_reference_can_follow_a_fashion_story(players, rules, tmp_path):
    names = ["yellow", "green", "red", "blue", "pink"]
    run_a_few(
        tmp_path,
        FASHION | {"players": players, "hero": "robust", "field": "random", "rules": rules},
    )
    for number in range(6):
        story = narrate(tmp_path, 0, number)
        text = "\n".join(story)
        hands = [counted_colours(hand, names) for hand in re.findall(r"holds (.*)", text)]
        deck = colours_in(" ".join(re.findall(r"starts the row with (.*)", text)), names)
        moves = re.findall(r"  Seat (\d) (plays|locks|must lock now, and takes) (\w+)", text)
        game = fashion.Game(fashion.Rules(**rules), hands, deck)
        verbs = {"play": "plays", "lock?": "locks", "lock!": "must lock now, and takes"}
        for question, seat in game.questions():
            if question != "lock?" or moves[0][1] != "plays":
                told_seat, verb, colour = moves.pop(0)
                assert (int(told_seat), verb) == (seat + 1, verbs[question])
                (game.play_card if question == "play" else game.lock)(seat, names.index(colour))

        assert [colours_in(row, names) for row in re.findall(r"The row is (.*)", text)] == game.rows
        gains = re.findall(r"  (\w+) (?:is first|is second|fills).* gains (\d+)", text)
        totals = [sum(int(n) for colour, n in gains if colour.lower() == name) for name in names]
        assert totals == game.points
        assert [score for *_, score in final_scores(story)] == game.scores


OWN_GAMES = """
from simlab.games.miss_magix import MissMagix
from simlab.kit import Game

class Golf(Game):
    players = range(1, 4)

    def run(self):
        for seat in self.seats:
            self.score[seat] = self.roll(3)
        if self.score[0] == 3:
            self.cap()

    def standing(self, seat):
        return -self.score[seat]

class NoBans(MissMagix):
    def ban(self, seat, colour):
        pass
"""


def own_game(tmp_path, **scenario):
    (tmp_path / "own.py").write_text(OWN_GAMES)
    return {"plugins": [str(tmp_path / "own.py")]} | scenario


@pytest.mark.parametrize("players", [1, 3])
def test_a_users_game_is_told_and_won_by_standing(players, tmp_path):
    run_a_few(tmp_path / "out", own_game(tmp_path, game="golf", players=players))
    for number in range(6):
        story = narrate(tmp_path / "out", 0, number)
        text = "\n".join(story)
        rolls = list(map(int, re.findall(r"A roll of 1 to 3 gives (\d)", text)))
        assert re.findall(r": (\d), standing -(\d)", text) == [(str(n), str(n)) for n in rolls]
        assert len(rolls) == players and ("cut short" in text) == (rolls[0] == 3)
        lowest = [seat for seat, roll in enumerate(rolls, 1) if roll == min(rolls)]
        named = list(map(int, re.findall(r"\d", story[-players - 1])))
        assert named == (lowest if players > 1 else [])


def test_a_house_rule_is_told_as_well_as_its_parent_and_by_its_own_rules(tmp_path):
    scenario = own_game(tmp_path, game="no_bans", players=3, **HERO)
    games = run_a_few(tmp_path / "out", scenario).games
    text = "\n".join(narrate(tmp_path / "out", 0, 4))
    assert "\nRound 2\n" in text and " duel for " in text and "may not choose" not in text
    last_told = {int(s): int(n) for s, n in re.findall(r"seat (\d) has (\d+)", text)}
    assert [last_told.get(s, 0) for s in (1, 2, 3)] == games.score[games.game == 4].tolist()


def test_a_game_that_was_not_recorded_is_the_one_that_was_counted(tmp_path):
    scenario = MISS_MAGIX | HERO | {"games": 9, "record": 0}
    mean = run(tmp_path, scenario).win_rates.set_index("role").mean_score["hero"]
    stories = [final_scores(narrate(tmp_path, 0, game)) for game in range(9)]
    assert sum(n for story in stories for _, name, n in story if name == "greedy") == round(
        9 * mean
    )


@pytest.mark.parametrize(
    ("cell", "game", "message"),
    [
        (1, 0, "has only cell 0, not 1"),
        (-1, 0, "has only cell 0, not -1"),
        (0, 201, "has games 0 to 200, not 201"),
        (0, -1, "has games 0 to 200, not -1"),
    ],
)
def test_a_cell_or_game_that_does_not_exist_is_refused(cell, game, message, tmp_path):
    run(tmp_path, MISS_MAGIX | HERO)
    with pytest.raises(simlab.InputError, match=message):
        narrate(tmp_path, cell, game)


@pytest.mark.parametrize("seating", [HERO, {"tournament": ["greedy", "random"]}])
def test_a_game_past_the_precision_is_refused(seating, tmp_path):
    scenario = MISS_MAGIX | seating | {"games": 30_000, "precision": 0.05, "record": 30_000}
    games = set(run(tmp_path, scenario).games.game)
    missing = min(set(range(30_000)) - games)
    assert narrate(tmp_path, 0, missing - 1) and narrate(tmp_path, 0, max(games))
    with pytest.raises(simlab.InputError, match=f"game {missing} was never played"):
        narrate(tmp_path, 0, missing)


def with_plugin(tmp_path, rating):
    (tmp_path / "plugin.py").write_text(PLUGIN.format(rating=rating))
    plugins = [str(tmp_path / "plugin.py")]
    return MISS_MAGIX | {"games": 30, "plugins": plugins, "hero": "mine", "field": "greedy"}


def test_an_edited_strategy_is_refused(tmp_path):
    run(tmp_path / "out", with_plugin(tmp_path, "view.display[colour]"))
    story = narrate(tmp_path / "out", 0, 4)
    with_plugin(tmp_path, "view.display[colour]  # a comment changes nothing")
    assert narrate(tmp_path / "out", 0, 4) == story
    with_plugin(tmp_path, "-view.display[colour]")
    with pytest.raises(simlab.ResultsError, match="strategy mine has changed"):
        narrate(tmp_path / "out", 0, 4)


def test_another_engine_is_refused(tmp_path, monkeypatch):
    run(tmp_path, MISS_MAGIX | HERO)
    monkeypatch.setattr(reading, "engine_version", lambda: "an edited engine")
    with pytest.raises(simlab.ResultsError, match="another version of the engine"):
        narrate(tmp_path, 0, 0)


def test_a_strategy_that_looks_beyond_its_view_is_found_out(tmp_path, monkeypatch):
    monkeypatch.setenv("TASTE", "1")
    rating = "view.display[colour] * int(__import__('os').environ['TASTE'])"
    run(tmp_path / "out", with_plugin(tmp_path, rating))
    monkeypatch.setenv("TASTE", "-1")
    with pytest.raises(simlab.ResultsError, match="but the run recorded"):
        narrate(tmp_path / "out", 0, 0)
