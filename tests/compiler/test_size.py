"""Code grows no faster than the program, and what is kept short still means what Python means."""

import itertools

import numpy as np
import pytest

from simlab.compiler.cache import programs
from simlab.compiler.emitting import machine_code
from simlab.compiler.library.sorting import exchanges
from tests.compiler.lanes import assert_agrees, in_lanes

WEIGHTS = np.random.default_rng(1).normal(size=(240, 240))


@pytest.mark.parametrize("count", range(13))
def test_the_sorting_network_sorts_all_zeros_and_ones(count):
    """Then it sorts anything (Knuth's zero-one principle)."""
    rows = np.array(list(itertools.product((0, 1), repeat=count)), int).reshape(2**count, count)
    for first, second in exchanges(count):
        rows[:, [first, second]] = np.sort(rows[:, [first, second]])
    assert (np.diff(rows) >= 0).all()


def test_sorting_is_stable_at_any_length_and_either_way():
    def by_key(a, b, c):
        cards = [(a * at + c) % 11 for at in range(22) if at % 6 != b]
        pairs = sorted(enumerate(cards), key=lambda pair: pair[1] % 3 - 1, reverse=c > 0)
        return sorted(cards, reverse=a > 1), sorted(cards[:b]), [place for place, _ in pairs]

    assert_agrees(by_key)


def test_arrays_in_memory_behave_as_arrays():
    def filled(a, b, c):
        grid, older = np.zeros((4, 5)), np.ones(16)
        row = grid[a]
        for turn in range(b):
            fresh = np.zeros(16)
            fresh[turn + c] += older[a] + turn
            row[turn] = grid[(a + 1) % 4, turn - 1] + fresh.sum()
        if c > 0:
            grid[1:3] *= 0.5
        return grid, older if a else grid[0]

    def handed_on(a, b, c):
        older = np.ones(16)
        for turn in range(b + 9):
            fresh = np.zeros(16)
            fresh[a] = older[a] + turn
            fresh[c] += older[c - 1]
            older = fresh
        return older

    assert assert_agrees(filled) and assert_agrees(handed_on)


def network_of(units):
    def layer(x):
        y = np.zeros(units)
        for i in range(units):
            for j in range(units):
                y[j] += x[i] * WEIGHTS[i, j]
        return y

    def network(a, b, c):
        x = np.zeros(units)
        x[a], x[b + 4] = c, 1
        return layer(layer(x))[a]

    return network


def sorting_of(cards):
    return lambda a, b, c: sorted([(a * at + c) % 17 for at in range(cards)])[b]


@pytest.mark.parametrize(("make", "size", "most"), [(network_of, 24, 1.2), (sorting_of, 13, 30)])
def test_code_for_ten_times_the_size(make, size, most, monkeypatch):
    """Sorting takes n log² n steps, which is 25 times as many. Its square would be 100 times."""
    lines, assemble = [], machine_code.assemble
    monkeypatch.setattr(programs, "_programs", {})
    monkeypatch.setattr(programs.disk_cache, "read", lambda name: None)
    monkeypatch.setattr(
        machine_code,
        "assemble",
        lambda text, name: lines.append(text.count("\n")) or assemble(text, name),
    )
    sizes = []
    for each in size, 10 * size:
        assert in_lanes(make(each), [37]) == [[make(each)(2, 1, -1)]]
        sizes.append(lines[-1])
    assert sizes[1] <= most * sizes[0]
