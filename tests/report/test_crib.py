"""The crib card in a report."""

from simlab.games.miss_magix.crib import CARD
from tests.report.runs import MAGIX, column, heroes, played, sections_of, tables


def test_the_card_opens_the_report_with_what_it_won_there():
    results = played(MAGIX | {"hero": "crib", "sweep": {"field": ["random", "proportional"]}})
    opening = results._outline().opening
    assert column(opening.table, "Do this") == list(CARD.values())
    for row in heroes(results).itertuples():
        assert column(tables(opening)[0], f"Against {row.field}") == [f"{row.win_share:.1%}"]
    assert "more than a fair share against random and proportional" in opening.answer


def test_too_few_games_make_no_claim():
    assert "0 of 1 table" in played(MAGIX | {"hero": "crib", "games": 3}).findings[0]


def test_a_player_who_strays_from_the_card_does_not_speak_for_it():
    assert "crib" not in sections_of(played(MAGIX | {"hero": {"name": "crib", "mistakes": 0.5}}))
