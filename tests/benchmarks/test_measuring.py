"""The benchmark's own arithmetic, on made-up costs."""

import pytest

from benchmarks.measuring import games_for, print_table


@pytest.mark.parametrize("fixed", [0, 0.03, 0.5])
@pytest.mark.parametrize("each", [1e-8, 1e-4])
def test_a_fixed_cost_does_not_shorten_a_timed_run(fixed, each):
    games = games_for(0.3, lambda games: fixed + each * games, unit=60)
    assert games % 60 == 0
    assert games * each == pytest.approx(0.3, rel=0.02)


def test_compiling_again_does_not_shorten_a_timed_run():
    delays = iter([5, 0, 5])
    games = games_for(0.3, lambda games: next(delays, 0) + 1e-7 * games, unit=60)
    assert games == pytest.approx(3e6, rel=0.02)


def test_a_row_that_fails_loses_no_other(capsys):
    rows = [(["a"], lambda: [1]), (["b"], lambda: [1 // 0]), (["c"], lambda: [3])]
    assert print_table(["What", "Measured"], rows) == 1
    first, failed, last = capsys.readouterr().out.strip().splitlines()[2:]
    assert (first, last) == ("| a | 1 |", "| c | 3 |")
    assert failed.startswith("| b | FAILED: ZeroDivisionError")
