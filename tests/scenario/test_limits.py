"""What is past a limit is refused before memory is spent on it."""

import tracemalloc

import pytest

from simlab import InputError
from simlab.scenario import read_plan
from tests.scenario.samples import FASHION, MAGIX

LAUGHS = "a0: &a0 [x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(18)
)
CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(50))
POOL = ", ".join(f"{{name: proportional, power: {power}}}" for power in range(31))
PAST = {
    "size": (MAGIX + "#" * 1_000_000, "limit of 1,000,000 bytes"),
    "nesting": (MAGIX + "rules: " + "[" * 400 + "]" * 400, "limit of 20 levels"),
    "nesting by aliases": (CHAIN, "limit of 20 levels"),
    "aliases": (LAUGHS, "limit of 200,000, with aliases expanded"),
    "a cycle": (MAGIX + "rules: &a {die: *a}", "names no finished anchor"),
    "a range": (MAGIX + "sweep: {seed: {from: 0, to: 1e15}}", "limit is 50,000"),
    "a tiny step": (MAGIX + "sweep: {hero.power: {from: 0, to: 1, step: 1e-999}}", "limit is"),
    "a product": (
        MAGIX + "sweep: {seed: {from: 1, to: 1000}, games: {from: 1, to: 1000}}",
        "makes 1,000,000 cells",
    ),
    "rows": (MAGIX + "games: 1e9\nrecord: 1e8", "would keep 200,000,000 rows"),
    "games": (MAGIX + "games: 1e13", "to 1,000,000,000,000"),
    "a name": (MAGIX + "name: " + "x" * 201, "longer than 200"),
    "a pool": (f"game: miss_magix\nplayers: 2\ntournament: [{POOL}]", "needs 2 to 30"),
    "a budget": (FASHION + "sweep: {hero: [{name: rollout, budget: 1e8}]}", "to 10,000,000"),
}


@pytest.mark.parametrize("what", PAST)
def test_past_a_limit(read, refusal, what):
    text, message = PAST[what]
    read(MAGIX), read(FASHION)  # so that imports are not counted
    tracemalloc.start()
    try:
        assert message in refusal(text)
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.slow
def test_too_many_line_ups(refusal):
    pool = POOL.rpartition(", {")[0]
    text = (
        f"game: miss_magix\nplayers: 4\ntournament: [{pool}]\nsweep: {{games: {{from: 1, to: 99}}}}"
    )
    assert "more line-ups than the limit of 100,000" in refusal(text)


def test_rows_are_counted_for_the_games_that_are_played(read):
    assert read(MAGIX + "games: 100\nrecord: 1e9").cells[0].record == 10**9


def test_python_values_have_the_same_limits():
    loop = {"game": "fashion"}
    loop["rules"] = loop
    with pytest.raises(InputError, match="20 levels"):
        read_plan(loop)
    with pytest.raises(InputError, match="limit of 200,000"):
        read_plan({"game": "fashion", "sweep": {"seed": range(10**12)}})
    with pytest.raises(InputError, match="larger than the limit"):
        read_plan({"game": "fashion", "seed": 10**5000})


def test_a_scenario_without_plugins_runs_no_code(refusal, tmp_path):
    witness = tmp_path / "ran"
    assert "YAML tag" in refusal(f"{MAGIX}name: !!python/object/apply:os.mkdir ['{witness}']")
    assert not witness.exists()


def test_ten_thousand_cells_share_their_rules_and_players(read):
    axes = "{hero.power: {from: 0.01, to: 1, step: 0.01}, rules.max_rounds: {from: 1, to: 100}}"
    cells = read(f"{MAGIX}sweep: {axes}").cells
    assert [cell.index for cell in cells] == list(range(10_000))
    assert len({id(cell.rules) for cell in cells}) == 100
    assert len({id(player) for cell in cells for player in cell.entrants}) == 101
