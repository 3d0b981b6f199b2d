import numpy as np
import pandas as pd
import pytest

import simlab
from simlab import InputError
from simlab.run import decision_rows
from tests.learn.support import GALLERY, scenario

RECORD = {"games": 150, "decisions": True}
DOORS = scenario("doors", "random", players=2, field="random", games=400, record=RECORD)
NO_THANKS = {"game": "no_thanks", "plugins": [str(GALLERY / "no_thanks.py")]}
LOVE_LETTER = scenario("love_letter", "random", players=3, field="random", record=RECORD)
LOVE_LETTER["plugins"] = [str(GALLERY / "love_letter.py")]


def test_cards_and_seats_go_by_name_and_hidden_cards_have_no_column(tmp_path):
    table = simlab.sweep(LOVE_LETTER, games=150, out=tmp_path, report=False).decisions
    assert not {"deck_guard", "rival_1_hand_guard"} & set(table)
    plays, targets = (table[table.decision == name] for name in ("play", "target"))
    assert all(row[f"hand_{row.option}"] > 0 for _, row in plays.iterrows())
    assert set(plays.hand_size) == {2} and set(plays[plays.step == 1].deck_size) == {11}
    assert set(targets.option) == {"seat 1", "seat 2", "seat 3"}
    assert set(targets[(targets.step == 2) & (targets.played_guard == 1)].options) == {
        "seat 2, seat 3"
    }
    pd.testing.assert_frame_equal(simlab.load(tmp_path).decisions, table)


def test_rows_say_what_was_seen_chosen_and_won():
    results = simlab.sweep(DOORS)
    table = results.decisions
    assert table.groupby("game").step.agg(list).tolist() == [[1, 2, 3, 4, 5, 6]] * 150
    assert not {"secret", "rival_1_coin"} & set(table)
    door, heads, guess = (table[table.decision == name] for name in ("door", "heads", "guess"))
    prizes = door[["prizes_0", "prizes_1", "prizes_2"]].to_numpy()
    found = prizes[np.arange(len(door)), door.choice] == prizes.max(axis=1)
    assert heads.score_so_far.tolist() == found.tolist()
    assert guess.score_so_far.tolist() == (found * 1 + (heads.choice == heads.coin)).tolist()
    first, second = door[door.seat == 1], door[door.seat == 2]
    assert set(first.opened_0) == {-1} and set(first.opened_length) == {0}
    assert second.opened_0.tolist() == first.choice.tolist()
    assert second.rival_1_score_so_far.tolist() == first.score.tolist()
    assert second.legal_1.tolist() == (first.choice != 1).tolist() and not heads.legal_2.any()
    ends = ["game", "seat", "role", "score", "win_share"]
    assert door[ends].to_numpy().tolist() == results.games[ends].to_numpy().tolist()
    assert table.memory_usage(index=False).sum() < 1.3 * table.size


@pytest.mark.slow
@pytest.mark.parametrize(
    "study",
    [
        DOORS,
        scenario("fashion", "casual", players=3, field="random", record=RECORD | {"games": 6}),
        scenario("", "random", players=3, field="when_cheap", record=RECORD | {"games": 6})
        | NO_THANKS,
        LOVE_LETTER,
    ],
    ids=["doors", "fashion", "no_thanks", "love_letter"],
)
def test_python_gives_the_same_table(study):
    games = study["record"]["games"]
    compiled, in_python = (simlab.sweep(study, games=games, compiled=way) for way in (True, False))
    pd.testing.assert_frame_equal(compiled.decisions, in_python.decisions)


def test_cells_with_fewer_players_have_gaps_and_are_stored_whole(tmp_path):
    study = DOORS | {"sweep": {"players": [1, 2], "hero.label": ["a", "b"]}}
    table = simlab.sweep(study, out=tmp_path).decisions
    assert table.rival_1_score_so_far.isna().tolist() == (table.players == 1).tolist()
    pd.testing.assert_frame_equal(simlab.load(tmp_path).decisions, table)
    pd.testing.assert_frame_equal(simlab.sweep(study, out=tmp_path, report=False).decisions, table)


def test_too_large_a_table_is_refused_before_the_run(monkeypatch):
    monkeypatch.setattr(decision_rows, "MOST_VALUES", 10_000)
    news = []
    with pytest.raises(InputError, match=r"record: .* the limit is 10,000. Record fewer games"):
        simlab.sweep(DOORS, progress=news.append)
    assert news == []


@pytest.mark.parametrize(
    ("record", "message"),
    [({"decisions": True}, "record.games"), ({"games": 5, "decision": True}, "decisions")],
)
def test_a_slip_is_named(record, message):
    with pytest.raises(InputError, match=message):
        simlab.sweep(DOORS | {"record": record})
