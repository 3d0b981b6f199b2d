"""A faulty strategy stops the run with a short message that says where, and in what position."""

import re
import textwrap

import pytest

import simlab

SEATINGS = {
    "miss_magix.strategy": {"game": "miss_magix", "hero": "faulty", "field": "greedy"},
} | {
    f"fashion.{part}": {"game": "fashion", "hero": {"name": "casual", part: "faulty"}}
    | {"field": "casual"}
    for part in ("play", "pick", "lock")
}


def message_for(tmp_path, decorator, body, compiled=True, helper=""):
    """The line that the message must name ends with `# here`, if only one will do."""
    arguments = "view" if "lock" in decorator else "view, colour"
    source = "import math, random\nimport numpy as np\n"
    source += f"from simlab.games import fashion, miss_magix\n{helper}\n"
    source += f"@{decorator}\ndef faulty({arguments}):\n{textwrap.indent(body, '    ')}\n"
    plugin = tmp_path / "my_plugin.py"
    plugin.write_text(source)
    scenario = SEATINGS[decorator.split("(")[0]] | {"players": 3, "plugins": [str(plugin)]}
    with pytest.raises(simlab.StrategyError) as caught:
        simlab.sweep(scenario, games=600, compiled=compiled, workers=1)

    message = str(caught.value)
    assert len(message.splitlines()) <= 4 and len(message) < 700, message
    assert not re.search("numba|nopython|Traceback|0x[0-9a-f]{6}", message), message
    file, line = re.match(r"strategy faulty \((.+?), line (\d+)\)", message).groups()
    assert file.endswith("my_plugin.py"), message
    named = source.splitlines()[int(line) - 1]
    assert named.endswith("# here") or ("# here" not in source and int(line) > 4), message
    return message


BEST, MIXED = "miss_magix.strategy", "miss_magix.strategy(mixed=True)"
IN_PLAY = [
    (BEST, "if view.round == 3:\n    raise ValueError('oh')  # here\nreturn 1", "ValueError: oh"),
    (BEST, "assert view.score < 9, 'rich'  # here\nreturn view.display[colour]", "AssertionError"),
    (BEST, "return 1 / view.display[colour]  # here", "ZeroDivisionError"),
    (BEST, "return view.display[colour + 1]  # here", "IndexError.*turquoise"),
    (BEST, "return view.history[-1].me.colour  # here", "IndexError.*\n.*round 1,"),
    (BEST, "return view.rivals[2].score  # here", "IndexError"),
    (BEST, "return np.ones(2)[colour]  # here", "IndexError"),
    (BEST, "return math.nan if view.round == 4 else 0.0  # here", "NaN.*\n.*round 4,"),
    (BEST, "return math.sqrt(view.lead)  # here", "ValueError"),
    (MIXED, "return view.display[colour] - 1  # here", "negative weight, -1"),
    (MIXED, "return math.nan * view.display[colour]  # here", "NaN"),
    (MIXED, "return math.inf if view.round == 2 else 1.0  # here", "infinite weight"),
    (BEST, "view.display[colour]", "returned None"),
    (BEST, "return 'pink'  # here", "'pink', not a number"),
    (BEST, "return view.display  # here", "not a number"),
    (BEST, "counts = np.array(view.display)\ncounts *= 0.5  # here\nreturn 1", "ufunc 'multiply'"),
    ("fashion.play", "return view.row[4]  # here", "IndexError"),
    ("fashion.play", "return fashion.expected_points(view, colour + 1)  # here", "no such colour"),
    ("fashion.pick", "return view.points[view.colour]  # here", "IndexError"),
    ("fashion.lock", "return view.month - 2  # here", "-1, not True, False or a probability"),
    ("fashion.lock", "return 1.5  # here", "1.5, not True, False or a probability"),
    ("fashion.lock", "return math.nan  # here", "NaN"),
]


@pytest.mark.parametrize(("decorator", "body", "problem"), IN_PLAY)
def test_a_fault_in_play_is_told_alike_compiled_and_in_python(tmp_path, decorator, body, problem):
    message = message_for(tmp_path, decorator, body)
    assert re.search(problem, message), message
    position = message.partition("\nPosition: ")[2]
    for fact in r"(round|month) \d+", r"seat \d of 3", r"(display|hand) \(":
        assert re.search(fact, position), message
    assert message_for(tmp_path, decorator, body, compiled=False) == message


def test_a_fault_in_a_helper_names_the_helpers_line(tmp_path):
    helper = "def share(pile):\n    return 1 / pile  # here\n"
    body = "return share(view.display[colour])"
    assert "ZeroDivisionError" in message_for(tmp_path, BEST, body, helper=helper)


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("return view.dispaly[colour]  # here", "dispaly; did you mean display"),
        ("return weight * colour", "weight"),
        ("return view.display['pink']  # here", "pink|str"),
        ("return len(open('notes.txt').read())  # here", "open"),
        ("return view._game.stack[colour]  # here", "_game is not for a player"),
        ("return getattr(view.rivals[0], '_game').players  # here", "not for a player"),
        ("return view.history._game.players  # here", "not for a player"),
        ("return np.random.default_rng().random()  # here", "random numbers"),
        ("return random.random()", "random numbers"),
        ("print(colour)\nreturn 1", "print"),
    ],
)
def test_code_that_does_not_compile_gets_a_reason(tmp_path, body, problem):
    message = message_for(tmp_path, BEST, body)
    assert "does not compile" in message and re.search(problem, message), message


@pytest.mark.parametrize("compiled", [True, False])
def test_a_fault_on_an_illegal_option_is_no_fault(tmp_path, compiled):
    """The engine asks about legal options only, though compiled code may look at the others."""
    plugin = tmp_path / "plugin.py"
    plugin.write_text(
        "from simlab.games import fashion\n"
        "@fashion.play\n"
        "def rarest(view, colour):\n"
        "    return 1 / view.hand[colour]\n"
    )
    hero = {"name": "casual", "play": "rarest"}
    scenario = {"game": "fashion", "players": 2, "hero": hero, "field": "casual"}
    results = simlab.sweep(scenario | {"plugins": [str(plugin)]}, games=20, compiled=compiled)
    assert results.cells.games.tolist() == [20]
