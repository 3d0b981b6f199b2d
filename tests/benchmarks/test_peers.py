"""The benchmark's contestants play the same games. No time is asserted."""

import shutil

import pytest

from benchmarks import peers

GAMES = {"simlab": 600_000, "unrotated": 600_000, "C": 200_000, "Python": 300}


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_scalar_c_and_the_reference_agree_with_simlab(tmp_path):
    contestants = peers.contestants(tmp_path)
    for table in ("miss_magix", 3), ("fashion", 2), ("fashion", 5):
        means = {name: contestants[name](*table, games)[0] for name, games in GAMES.items()}
        assert means["C"] == pytest.approx(means["unrotated"], rel=0.02)
        peers.check_agreement(means, GAMES)


@pytest.mark.parametrize(("found", "what"), [((0.42, 8), "win share"), ((0.4, 8.1), "score")])
def test_a_disagreement_stops_the_benchmark(found, what):
    with pytest.raises(SystemExit, match=f"C disagrees on seat 1's {what}"):
        peers.check_agreement({"unrotated": (0.4, 8), "C": found}, GAMES)
