"""However a scenario is damaged, it either runs or gets a scenario error."""

import copy
import json
import re
from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from simlab import InputError
from simlab.api import sweep_plan
from simlab.scenario import read_plan
from tests.scenario.samples import essence

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::simlab.SimlabWarning")]
SEEDS = [
    """game: miss_magix
name: "A duel"
games: 1e3
seed: 7
rules: {die: 3:2:1, deck: {orange: 8, pink: 8, turquoise: 8}, empty_duels: no}
hero: &mine {name: proportional, power: 0.5}
field: *mine
record: 2
sweep:
  players: [2, 4]
  rules.die.star: {from: 1, to: 3, step: 2}
""",
    """game: fashion
players: 3
precision: 0.1
balance: true
rules:
  points: [2, 1]
  months: 6
hero: {play: loyal, pick: leader, lock: {name: fixed, month: 3}, mistakes: 0.1}
field: casual
sweep:
  - hero.lock.month: [1, 6]
  - field: [random, {name: casual, label: kid}]
tune: {parameters: {hero.lock.month: {from: 1, to: 6}}}
""",
    """game: miss_magix
players: 3
tournament:
  - greedy
  - {name: proportional, power: 2}
sweep: {rules: [{prize: one}, {display: 2}]}
""",
    """game: miss_magix
lineup: [greedy, proportional, random]
rotate_seats: false
sweep: {lineup.2.power: [0, 1], seed: [1, 2]}
""",
]
WORDS = sorted({word for seed in SEEDS for word in re.findall(r"[\w.]+", seed)})
SCRAPS = [
    *"[]{},:-#&*!|>?%@'\"\\.~\t\n\r\0 “’\u00a0\u0663²",
    "\n  ",
    ": ",
    "<<",
    "---",
    "1e999",
    "-1",
]
_words = st.sampled_from([*WORDS, "name", "base", "hero.name", "lineup.0", "rules.deck.x", "", "."])
_values = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 13) | st.integers() | st.floats() | _words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_words, inner, max_size=3),
    max_leaves=4,
)


@st.composite
def mistyped(draw):
    tokens = re.findall(r"\w+|\W", draw(st.sampled_from(SEEDS)))
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.sampled_from(range(len(tokens))))
        scrap = draw(st.sampled_from(SCRAPS) | _words | st.text(max_size=2))
        tokens[start : start + draw(st.integers(0, 2))] = [scrap]
    return "".join(tokens).encode()


def containers(tree):
    if isinstance(tree, dict | list) and tree:
        yield tree
        for item in tree.values() if isinstance(tree, dict) else tree:
            yield from containers(item)


TREES = [YAML(typ="safe").load(seed) for seed in SEEDS]


@st.composite
def rearranged(draw):
    tree = copy.deepcopy(draw(st.sampled_from(TREES)))
    holder = draw(st.sampled_from(list(containers(tree))))
    key = draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
    change = draw(st.sampled_from(["replace", "delete", "add"]))
    if change == "delete":
        del holder[key]
    else:
        holder[draw(_words) if change == "add" and isinstance(holder, dict) else key] = draw(
            _values
        )
    return tree


def runs_or_is_refused(source, overrides=None):
    try:
        plan = read_plan(source, overrides)
    except InputError as error:
        assert str(error)
        return
    assert essence(read_plan(json.loads(json.dumps(plan.document)))) == essence(plan)
    # A mutation may ask for any amount of work, so only a little of it is done.
    cells = tuple(
        replace(cell, fixtures=tuple(replace(f, deals=min(f.deals, 4)) for f in cell.fixtures))
        for cell in plan.cells[:4]
    )
    shares = sweep_plan(replace(plan, cells=cells), workers=1).seats.groupby("cell")["win_share"]
    assert list(shares.sum()) == pytest.approx([1] * len(cells))


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("mutations") / "study.yaml"


@settings(max_examples=400)
@given(content=mistyped() | st.binary(max_size=12))
@example(content=b'name: "\\U99999999"')
@example(content=b"%YAML 9.9\n---\ngame: fashion")
def test_mistyped_files(file, content):
    file.write_bytes(content)
    runs_or_is_refused(file)


@settings(max_examples=300)
@given(tree=rearranged())
def test_rearranged_values(tree):
    runs_or_is_refused(tree)


@settings(max_examples=200)
@given(st.sampled_from(TREES), st.lists(_words, min_size=1, max_size=3).map(".".join), _values)
def test_any_override(tree, path, value):
    runs_or_is_refused(tree, {path: value})


@pytest.mark.parametrize("tree", TREES)
def test_the_originals_are_valid(tree):
    assert read_plan(tree).cells
