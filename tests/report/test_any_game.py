"""Kinds of game that the built-in ones are not, made by disguising runs of those."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from pydantic import create_model

import simlab
from simlab.plan import Axis
from simlab.report import outline
from simlab.report.page import render
from simlab.report.study import Study
from tests.report.runs import MAGIX, SCENARIOS, column, heroes, played, run, sections_of

NO_RULES = create_model("Rules")


@pytest.fixture(autouse=True)
def without_sections_of_its_own(monkeypatch):
    monkeypatch.setattr(outline, "_own_sections", lambda study: ())


def disguised(results, change, tables=None, **plan):
    game = SimpleNamespace(name="pig", title="Pig", round_name="turn", rules=NO_RULES)
    game.kernel = results._plan.game.kernel
    cells = tuple(
        replace(cell, **{"rules": NO_RULES()} | change(cell)) for cell in results._plan.cells
    )
    made = simlab.Results(
        replace(results._plan, game=game, cells=cells, **plan), tables or results.tables, {}
    )
    assert made.findings[0] in render(made._plan, made.tables, {})
    return made


def test_one_player_is_judged_by_the_mean_score():
    results = run("twins")
    tables = {name: table.assign(players=1) for name, table in results.tables.items()}
    tables |= {name: tables[name].query("role == 'hero'") for name in ("win_rates", "batches")}
    alone = disguised(results, lambda cell: {"players": 1, "entrants": cell.entrants[:1]}, tables)
    opening = alone._outline().opening
    assert column(opening.table, "Mean score")[0] == f"{heroes(alone)['mean_score'].max():.3g}"
    assert column(opening.table, "Verdict") == ["too close to call"] * 2 + ["behind"]
    assert "seats" not in sections_of(alone) and "fair" not in " ".join(alone.findings)


def test_a_game_without_decisions_opens_with_its_seats(monkeypatch):
    monkeypatch.setattr(Study, "decisions", [])
    results = disguised(played(MAGIX | {"field": "greedy"}), lambda cell: {})
    assert results._outline().opening.key == "seats"
    assert "greedy" not in " ".join(results.findings)


def test_variants_stand_beside_the_first_with_their_own_options():
    results = played(SCENARIOS["rules"] | {"balance": False})
    bonus = create_model("Rules", bonus=(int, 1))
    variants = [("pig", NO_RULES()), ("early", bonus()), ("early", bonus(bonus=2))]

    def change(cell):
        name, rules = variants[cell.index]
        return {"values": {"game": name}, "rules": rules}

    made = disguised(results, change, grids=((Axis("game", ("pig", "early")),),))
    table = made._outline().opening.table
    assert column(table, "Rules") == ["pig", "early, bonus 1", "early, bonus 2"]
    assert "base" in table.rows[0]["Rules"]
