"""The report's sections on duels and on the crib card."""

from collections.abc import Iterator

import pandas as pd

from simlab.games.miss_magix.crib import CARD, EXAMPLE
from simlab.games.miss_magix.crib import crib as follows_the_card
from simlab.games.miss_magix.exact import report as exact_report
from simlab.report import words
from simlab.report.blocks import Chart, Place, Section, TextTable
from simlab.report.sections import crib
from simlab.report.study import Study

_LARGEST_PILE = 4  # that the table of odds has a column for
_RISK = 0.001  # of saying that a sound run disagrees with the exact odds
_RULES = (
    "Players who choose the same colour roll for its cards. A star keeps a duellist in, a logo "
    "puts them out, and a heart also bans them from that colour for a round. If all go out "
    "together, nobody gets the cards. A die is written as its faces with a star, a logo and a "
    "heart. The odds depend only on the die and the number of duellists, so they are exact."
)


def sections(study: Study) -> Iterator[Section]:
    yield from _of_play(study)
    if "exact" in study.tables:
        yield from exact_report.build_sections(study)


def _of_play(study: Study) -> Iterator[Section]:
    # Where only the die is swept, the odds are the question, and their chart is the answer.
    is_asked = study.swept_options == ["die"] and not any(cell.balance for cell in study.cells)
    if is_asked:
        yield Section("rules")
    if not all(case.alike for case in study.cases) and not any(c.balance for c in study.cells):
        yield Section("seats")  # everybody chooses at once, so a player has nothing to learn there
    place = Place.QUESTION + 1 if is_asked else Place.DETAIL - 1
    yield from crib.section(study, [follows_the_card], CARD, EXAMPLE, place)
    yield _duels(study, Place.QUESTION if study.swept_options == ["die"] else Place.GAME)


def _duels(study: Study, place: int) -> Section:
    duels = study.tables["duels"]
    # Cells share their dice rolls, so pooling them would make the intervals too narrow.
    duels = duels.loc[duels.groupby(["die", "duellists"], sort=False)["duels"].idxmax()]
    rules = next(case for case in study.cases if case.rules == study.base_rules).cell.rules
    die = words.axis_value(rules.die)
    dice = list(dict.fromkeys([die, *duels["die"]]))
    duels = duels.assign(
        mine=duels["won_exact"] / duels["duellists"], nobody=1 - duels["won_exact"]
    )
    duels = duels.assign(order=duels["die"].map(dice.index)).sort_values(["order", "duellists"])
    own = duels[duels["die"] == die]
    mine, nobody = (words.rough(own[column].iloc[0]) for column in ("mine", "nobody"))
    piles = range(1, 1 + (1 if rules.prize == "one" else min(rules.display, _LARGEST_PILE)))
    odds = [
        {
            "Rivals in it": str(row.duellists - 1),
            "You win": words.percent(row.mine),
            "Nobody wins": words.percent(row.nobody),
            "You roll a heart": words.percent(row.heart_exact),
        }
        | {f"Pile of {cards}": f"{cards * row.mine:.2f}" for cards in piles}
        for row in own.itertuples()
    ]
    bars = duels.assign(
        x=[words.count(duellists - 1, "rival") for duellists in duels["duellists"]],
        panel="die " + duels["die"],
        value=duels["mine"],
    )
    chart = Chart("duels", "Your chance of winning a duel", "bars", bars, "you win")
    every = TextTable(
        "Every die, exact beside simulated", list(map(_row, duels.itertuples())), True
    )
    return Section(
        "duels",
        "What are the odds of a duel?",
        f"With stars on {rules.die[0]} of {sum(rules.die)} faces, you win {mine} of duels against "
        f"one rival, and {nobody} end with no winner.",
        TextTable(
            f"Exact odds with die {die}, and the cards to expect from each pile", odds, grid=True
        ),
        [chart, every] if len(bars) > 1 else [every],
        _disagreement(study, duels[duels["duels"] > 0]),
        [_RULES],
        place,
    )


def _row(duel: pd.Series) -> dict[str, str]:
    simulated = words.percent(1 - duel.won_rate), words.percent(duel.heart_rate)
    return {
        "Duel": f"{words.count(duel.duellists - 1, 'rival')}\ndie {duel.die}",
        "You win": words.percent(duel.mine),
        "Nobody wins": f"{words.percent(duel.nobody)}\nplayed: {simulated[0]}",
        "You roll a heart": f"{words.percent(duel.heart_exact)}\nplayed: {simulated[1]}",
    }


def _disagreement(study: Study, fought: pd.DataFrame) -> list[str]:
    off = study.signs(fought, "won_rate", fought["won_exact"], _RISK).abs().sum()
    text = "The duels played were further from the exact odds than luck usually takes them."
    return [text] if off else []
