import json
import threading
import warnings
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from jsonschema import Draft7Validator
from ruamel.yaml import YAML

import simlab
from simlab.cli import main
from simlab.scenario import read_plan

TABLE = "game: miss_magix\nplayers: 2\nhero: proportional\nfield: random\ngames: 2\n"
DICT = YAML(typ="safe").load(TABLE)


def check(tmp_path, *settings):
    (tmp_path / "study.yaml").write_text(TABLE + "sweep: {seed: [1, 2, 3]}")
    flags = [part for setting in settings for part in ("--set", setting)]
    result = CliRunner().invoke(main, ["check", str(tmp_path / "study.yaml"), *flags])
    assert result.exit_code == 0, result.output
    return [line for line in result.stderr.splitlines() if line.startswith("Note")]


def test_a_decimal_comma_in_a_flag_gets_one_note(tmp_path):
    (note,) = check(tmp_path, "hero.power=1,5")
    assert "hero.power=1,5" in note and " 1.5" in note
    assert "--set 'sweep.hero.power=[1, 5]'" in note
    with pytest.warns(simlab.SimlabWarning, match="read as the one number 1.5"):
        results = simlab.sweep(DICT, set={"hero.power": "1,5"})
    assert results.win_rates.strategy[0] == "proportional(power=1.5)"


def test_other_commas_get_none(tmp_path):
    commas = "name=1,5", "games=1,000", "rules.die=3,2,1", "sweep.hero.power=[1, 5]"
    assert check(tmp_path, *commas) == []


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ('"a\tb"', "a\tb"),
        ("\t'it''s\t\t1'\t# a\tnote", "it's\t\t1"),
        ("\t“a\tb”\t", "a\tb"),
        ('&title\t"\\"a\\"\tb"', '"a"\tb'),
        ('say, "a\tb"', 'say, "a  b"'),
    ],
)
def test_a_tab_within_quotes_stays(read, typed, name):
    assert read(f"rules:\n\tprize:\tone\n{TABLE}name: {typed}\nseed:\t'4'\n").name == name


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_every_form_of_unicode_is_read(read, encoding, mark):
    assert read(f"{mark}{TABLE}name: Zoë 🎲".encode(encoding)).name == "Zoë 🎲"


def test_reading_on_threads_leaves_the_warning_filters_alone(tmp_path):
    (tmp_path / "study.yaml").write_text(
        TABLE + "sweep:\n  seed:\n" + "".join(f"  - {seed}\n" for seed in range(300))
    )
    read_plan(tmp_path / "study.yaml")
    filters, before, changes = warnings.filters, list(warnings.filters), 0
    readers = [threading.Thread(target=read_plan, args=[tmp_path / "study.yaml"]) for _ in range(4)]
    for reader in readers:
        reader.start()
    while any(reader.is_alive() for reader in readers):
        changes += warnings.filters is not filters
    assert (changes, warnings.filters) == (0, before)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("players", "3"),
        ("games", "200k"),
        ("balance", "yes"),
        ("hero", "greedy"),
        ("hero", "{name: greedy, mistakes: 0.2}"),
        ("hero.power", "0.5"),
        ("rules.die", "4:1:1"),
        ("rules.die", "{star: 4, logo: 1, heart: 1}"),
        ("rules", "{prize: one, deck: [4, 5, 6]}"),
    ],
)
def test_a_single_value_is_an_axis_of_one(read, path, value):
    single, listed = (read(f"{TABLE}sweep:\n  {path}: {v}") for v in (value, f"[{value}]"))
    assert (single.cells, single.grids) == (listed.cells, listed.grids)
    assert read_plan(single.document).cells == single.cells


def test_a_list_of_grids_can_list_cells():
    grids = [{"players": 2, "hero": "greedy"}, {"players": 3, "games": "3,000", "seed": [1, 2]}]
    cells = simlab.sweep(DICT | {"sweep": grids}).cells
    assert cells[["players", "hero", "games"]].values.tolist() == [
        [2, "greedy", 2],
        *[[3, "proportional", 3000]] * 2,
    ]


@pytest.mark.parametrize(
    ("axis", "message"),
    [
        ("players: 2, 3", "as in `players: [2, 3]`"),
        (
            "hero.power: 1,5",
            "`hero.power: [1, 5]`, or {from: 1, to: 5}. Write a single number with",
        ),
        ("hero.power: 1,500", "could mean 1500 or 1.5"),
        ("hero: {power: [1, 2]}", "name it hero.power"),
        ("rules: {die: {star: {from: 1, to: 3}}}", "name it rules.die.star"),
        ("rules: {display: [3, 4]}", "name the axis rules.display"),
        ("rules.die: [3, 2, 1]", "An axis is a list of such lists"),
        ("players:", "needs a list"),
    ],
)
def test_what_may_be_several_values_is_not_taken_for_one(refusal, axis, message):
    assert message in refusal(f"{TABLE}sweep:\n  {axis}")


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        (np.arange(0, 0.4, 0.1), ["0", "0.1", "0.2", "0.3"]),
        (np.arange(0.3, -0.05, -0.1), ["0.3", "0.2", "0.1", "0"]),
        ([1e-15, 1 / 3, 0.1234567890123], ["1e-15", "0.3333333333333333", "0.1234567890123"]),
    ],
)
def test_labels_leave_out_rounding_noise(values, shown):
    results = simlab.sweep(DICT | {"sweep": {"hero.power": values}})
    heroes = results.win_rates.query("role == 'hero'")
    assert heroes.strategy.tolist() == [f"proportional(power={power})" for power in shown]
    assert heroes.hero_power.tolist() == list(values)


def test_the_scenarios_that_init_writes_point_to_its_schema(tmp_path):
    assert CliRunner().invoke(main, ["init", str(tmp_path)]).exit_code == 0
    paths = sorted(Path(tmp_path, "scenarios").rglob("*.yaml"))
    assert len(paths) > 10
    for path in paths:
        text = path.read_text("utf-8")
        pointer = text.partition("\n")[0].partition("# yaml-language-server: $schema=")[2]
        assert bool(pointer) == (path.parent.name != "positions")
        if pointer:
            schema = json.loads((path.parent / pointer).read_bytes())
            Draft7Validator(schema).validate(YAML(typ="safe").load(text))
