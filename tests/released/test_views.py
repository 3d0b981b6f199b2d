from pathlib import Path

import pandas as pd
import pytest

import simlab
from simlab.games import fashion, miss_magix

TABLE = {"players": 3, "games": 24, "plugins": [str(Path(__file__).with_name("view_readers.py"))]}
MISS_MAGIX = TABLE | {
    "game": "miss_magix",
    "rules": {"deck": [5, 4, 6], "display": 3, "die": [2, 1, 3], "prize": "one"}
    | {"ending": "last_draw", "empty_duels": True, "max_rounds": 50},
    "hero": "reads_the_table",
    "field": "reads_the_rounds",
}
PARTS = {"pick": "reads_the_colours", "lock": "reads_the_locks"}
FASHION = TABLE | {
    "game": "fashion",
    "rules": {"deck": [7, 6, 5, 5, 4], "months": 5, "points": [3, 1]}
    | {"one_colour_month": "both", "deadline": "before_last_month"},
    "hero": PARTS | {"play": "reads_the_cards"},
    "field": PARTS | {"play": "reads_the_rivals"},
}


@pytest.mark.slow
@pytest.mark.parametrize("scenario", [MISS_MAGIX, FASHION], ids=["miss_magix", "fashion"])
def test_every_field_reads_true_compiled_and_as_python(scenario):
    compiled, plain = (simlab.sweep(scenario, compiled=choice) for choice in (True, False))
    assert compiled.cells.games[0] == 24
    pd.testing.assert_frame_equal(compiled.win_rates, plain.win_rates)


@pytest.mark.slow
@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize("role", ["hero", "field"])
def test_the_readers_would_notice_a_wrong_field(role, compiled):
    for scenario, path in (MISS_MAGIX, f"{role}.slip"), (FASHION, f"{role}.play.slip"):
        with pytest.raises(simlab.StrategyError, match="reads_the_"):
            simlab.sweep(scenario, set={path: 1}, compiled=compiled)


def test_the_games_name_their_colours_and_views():
    assert miss_magix.COLOURS == (miss_magix.ORANGE, miss_magix.PINK, miss_magix.TURQUOISE)
    named = fashion.YELLOW, fashion.GREEN, fashion.RED, fashion.BLUE, fashion.PINK
    assert tuple(fashion.COLOURS) == named == (0, 1, 2, 3, 4)
    assert fashion.NO_COLOUR not in range(-5, 5)
    assert isinstance(fashion.View, type) and isinstance(miss_magix.View, type)
