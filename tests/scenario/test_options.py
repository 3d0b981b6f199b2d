"""The limits of the rule options, at both sides of each."""

import pytest

from simlab.kit.registry import built_in_games
from tests.scenario.samples import FASHION, MAGIX


@pytest.mark.parametrize(
    ("base", "option", "good", "bad"),
    [
        (MAGIX, "deck", "[0, 0, 1]", "[0, 0, 0]"),
        (MAGIX, "deck", "[40, 40, 40]", "[40, 41, 40]"),
        (MAGIX, "deck", "[0, 8, 8]", "[-1, 8, 8]"),
        (MAGIX, "deck", "{orange: 0, pink: 8, turquoise: 8}", "{pink: 8, turquoise: 8}"),
        (MAGIX, "display", "1", "0"),
        (MAGIX, "display", "12", "13"),
        (MAGIX, "die", "19:0:1", "19:1:1"),
        (MAGIX, "die", "0:0:1", "0:0:0"),
        (MAGIX, "die", "5:1:0", "6:0:0"),
        (MAGIX, "die", "3:2:1", "321"),
        (MAGIX, "empty_duels", "Yes", "2"),
        (MAGIX, "max_rounds", "1", "0"),
        (MAGIX, "max_rounds", "10000", "10001"),
        (FASHION, "deck", "[60, 0, 0, 0, 0]", "[59, 0, 0, 0, 0]"),
        (FASHION, "deck", "24:24:24:24:24", "24:24:24:24:25"),
        (FASHION, "deck", "12:12:12:12:12", "20:20:20"),
        (FASHION, "months", "2", "1"),
        (FASHION, "months", "12", "13"),
        (FASHION, "points", "[9, 0]", "[10, 0]"),
        (FASHION, "deadline", "own turn", "never"),
    ],
)
def test_limits(read, refusal, base, option, good, bad):
    assert len(read(f"{base}rules:\n  {option}: {good}").cells) == 1
    assert f"line 6: rules.{option}" in refusal(f"{base}rules:\n  {option}: {bad}")


def test_defaults_and_assumptions():
    magix, fashion = (built_in_games[name].rules() for name in ("miss_magix", "fashion"))
    assert {option: magix.shown(option) for option in magix.ASSUMED} == {
        "deck": "8:8:8",
        "die": "3:2:1",
        "ending": "last_draw",
        "empty_duels": False,
    }
    assert {option: fashion.shown(option) for option in fashion.ASSUMED} == {
        "deck": "12:12:12:12:12",
        "one_colour_month": "first_only",
        "deadline": "before_last_month",
    }
