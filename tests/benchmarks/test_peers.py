"""The benchmark's contestants play the same games. No time is asserted."""

import shutil

import pytest

from benchmarks import peers

GAMES = {"simlab": 600_000, "C": 200_000, "Python": 300}


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_scalar_c_and_the_reference_agree_with_simlab(tmp_path):
    contestants = peers.contestants(tmp_path)
    for table in ("miss_magix", 3), ("fashion", 2), ("fashion", 5):
        shares = {name: contestants[name](*table, games)[0] for name, games in GAMES.items()}
        assert shares["C"] == pytest.approx(shares["simlab"], abs=4 * 0.5 * (2 / 120_000) ** 0.5)
        peers.check_agreement(shares, GAMES)


def test_a_disagreement_stops_the_benchmark():
    with pytest.raises(SystemExit, match="C disagrees"):
        peers.check_agreement({"simlab": 0.4, "C": 0.42}, GAMES)
