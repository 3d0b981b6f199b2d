"""The crib card in a report."""

import re

import simlab
from simlab.games.miss_magix.crib import CARD
from simlab.store import plan_file
from tests.report.runs import MAGIX, column, heroes, played, sections_of


def test_the_card_opens_the_report_with_what_it_won_there():
    results = played(MAGIX | {"hero": "crib", "sweep": {"field": ["random", "proportional"]}})
    opening = results._outline().opening
    assert opening.steps == CARD
    for row in heroes(results).itertuples():
        assert column(opening.table, f"Against {row.field}") == [f"{row.win_share:.1%}"]
    assert re.search(r"more .*fair.* random.* proportional", opening.answer)
    assert "less" not in opening.answer


def test_too_few_games_make_no_claim():
    assert "fair" not in played(MAGIX | {"hero": "crib", "games": 3}).findings[0]


def test_a_player_who_strays_from_the_card_does_not_speak_for_it():
    assert "crib" not in sections_of(played(MAGIX | {"hero": {"name": "crib", "mistakes": 0.5}}))


def test_results_of_an_earlier_card_do_not_get_todays():
    results = played(MAGIX | {"hero": "crib"})
    earlier = plan_file.encode(results._plan).replace(b"card of simlab 0.2", b"earlier card")
    plan = plan_file.decode(earlier, results.manifest)
    assert "crib" not in sections_of(simlab.Results(plan, results.tables, {}))
