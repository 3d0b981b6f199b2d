"""Plays scenarios straight on the engine, so that one cell can be repeated over many seeds."""

from functools import cache
from itertools import pairwise

import numpy as np

import simlab.games  # noqa: F401 (registers the built-in games)
from simlab.analysis.tables import build_tables
from simlab.engine.runner import MOST_DEALS_AT_ONCE, Runner
from simlab.plan import Outcome
from simlab.scenario import read_plan

_runner = cache(Runner)


def play(plan):
    return [Outcome(cell, f, f.deals, _counts(f)) for cell in plan.cells for f in cell.fixtures]


def _counts(fixture):
    runner, cuts = _runner(), range(0, fixture.deals, MOST_DEALS_AT_ONCE)
    chunks = pairwise([*cuts, fixture.deals])
    return sum(runner.play(fixture.match, *chunk).astype(np.int64) for chunk in chunks)


def tables_of(scenario):
    plan = read_plan(scenario)
    return build_tables(plan, play(plan))


def over_seeds(scenario, seeds):
    """The tables of a scenario whose cells are repeated with each seed, which is the last axis."""
    sweep = scenario.get("sweep", {}) | {"seed": list(range(1, seeds + 1))}
    return tables_of(scenario | {"sweep": sweep})


def payoff_matrix(payoffs, labels):
    """By strategy and line-up of opponents, from one cell's rows of the `payoffs` table."""
    shares = {
        (row.strategy, tuple(sorted(map(labels.index, row.opponents.split(" + "))))): row.win_share
        for row in payoffs.itertuples()
    }
    tables = sorted({table for _, table in shares})
    return np.array([[shares[label, table] for table in tables] for label in labels])
