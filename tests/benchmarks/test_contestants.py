"""The benchmark's contestants play the same games. No time is asserted."""

import shutil

import pytest

from benchmarks import contest, gallery, peers

GAMES = {
    "simlab": 60_000,
    "unrotated": 300_000,
    "C": 200_000,
    "Python": 300,
    "OpenSpiel": 60_000,
}
needs_c = pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")


def assert_agreement(table, rival):
    means = {
        name: contestant.play(GAMES[name])[0]
        for name, contestant in table.contestants.items()
        if name in GAMES
    }
    assert means[rival]
    contest.check_agreement(table, means, GAMES)


@pytest.mark.slow
@needs_c
@pytest.mark.parametrize(("game", "players"), [("miss_magix", 3), ("fashion", 2), ("fashion", 5)])
def test_scalar_c_and_the_reference_agree_with_simlab(game, players, tmp_path):
    assert_agreement(peers.simple(game, players, tmp_path), "C")


@pytest.mark.slow
@needs_c
@pytest.mark.parametrize(
    ("game", "player"), [("miss_magix", "for_the_lead"), ("fashion", "robust")]
)
def test_real_players_in_scalar_c_agree_with_simlab(game, player, tmp_path):
    assert_agreement(peers.real(game, player, tmp_path), "C")


@pytest.mark.slow
@needs_c
def test_the_gallery_in_scalar_c_agree_with_simlab(tmp_path):
    for table in gallery.against_c(tmp_path):
        assert_agreement(table, "C")


def test_open_spiel_agrees_with_simlab(monkeypatch):
    pytest.importorskip("pyspiel")
    monkeypatch.setattr(gallery, "is_installed", lambda module: module == "pyspiel")
    for table in gallery.against_libraries():
        assert_agreement(table, "OpenSpiel")


@pytest.mark.parametrize(
    ("what", "found"),
    [("win share", 0.42), ("score", 8.1), ("rounds", 10.1), ("score", float("nan"))],
)
def test_a_disagreement_fails_the_row(what, found, tmp_path):
    ours = {"win share": 0.4, "score": 8, "rounds": 10}
    means = {"unrotated": ours, "C": ours | {what: found}}
    with pytest.raises(ValueError, match=f"C disagrees on the {what}"):
        contest.check_agreement(peers.simple("miss_magix", 3, tmp_path), means, GAMES)
