"""A game that is played for its score, in which the most wins bring the least of it."""

import pytest

import simlab
from simlab.kit import Game, yes_or_no
from simlab.report.page import render


class StagHunt(Game):
    """Two hunters of the stag get 9 each. A hare is worth 2, and a lone hunter gets nothing."""

    players, objective = 2, "score"
    stag = yes_or_no()

    def run(self):
        hunts = [self.stag(seat) for seat in self.seats]
        for seat in self.seats:
            self.score[seat] = 9 if all(hunts) else 0 if hunts[seat] else 2


@StagHunt.stag
def bold(view):
    return True


@StagHunt.stag
def timid(view):
    return False


def test_a_tournament_goes_by_the_score():
    results = simlab.sweep({"game": StagHunt, "tournament": [timid, bold], "games": 2000})
    ranks = results.rankings.set_index("strategy")
    assert ranks["mean_score"].to_dict() == pytest.approx({"bold": 4.5, "timid": 2})
    assert ranks["win_share"].tolist() == pytest.approx([0.25, 0.75])
    assert ranks["contender"].tolist() == [True, False]
    assert ranks["worst_share"].tolist() == pytest.approx([0, 2])
    assert ranks["equilibrium"].tolist() == [1, 0]
    assert ranks["reply_share"].tolist() == pytest.approx([9, 2])
    assert ranks["alpha_rank"].idxmax() == "bold"
    assert results.tournaments[["dominance", "deviation_gain"]].values.tolist() == [["none", 0]]
    assert results.findings[0].startswith("bold scores most")
    drawn = results.figures["matchups"].axes[0].images[0].get_array()
    assert sorted(drawn.ravel()) == pytest.approx([0, 2, 2, 9])
    assert "Mean score" in render(results._plan, results.tables, {})
