"""The report's sections on duels and on the crib card."""

from collections.abc import Iterator

import pandas as pd

from simlab.games.miss_magix.crib import CARD
from simlab.report import words
from simlab.report.blocks import Chart, Place, Section, Table
from simlab.report.sections import crib
from simlab.report.study import Study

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
        from simlab.games.miss_magix import exact  # it is slow to import

        yield from exact.sections(study)


def _of_play(study: Study) -> Iterator[Section]:
    yield from crib.section(study, CARD)
    duels = study.tables["duels"]
    # Cells share their dice rolls, so pooling them would make the intervals too narrow.
    duels = duels.loc[duels.groupby(["die", "duellists"], sort=False)["duels"].idxmax()]
    base = next(case for case in study.cases if case.rules == study.base_rules)
    die = words.axis_value(faces := base.cell.rules.die)
    dice = list(dict.fromkeys([die, *duels["die"]]))
    duels = duels.assign(
        mine=duels["won_exact"] / duels["duellists"], nobody=1 - duels["won_exact"]
    )
    duels = duels.assign(order=duels["die"].map(dice.index)).sort_values(["order", "duellists"])
    own = duels[duels["die"] == die]
    mine, nobody = (words.rough(own[column].iloc[0]) for column in ("mine", "nobody"))
    odds = [
        {
            "Duellists": str(row.duellists),
            "You win": words.percent(row.mine),
            "Nobody wins": words.percent(row.nobody),
        }
        for row in own.itertuples()
    ]
    bars = duels.assign(
        x=duels["duellists"].map("{} duellists".format), panel="die " + duels["die"]
    )
    bars = bars.assign(value=bars["mine"])
    chart = Chart("duels", "Your chance of winning a duel", "bars", bars, "you win")
    every = Table("Every die, exact beside simulated", list(map(_row, duels.itertuples())), True)
    yield Section(
        "duels",
        "What are the odds of a duel?",
        f"With stars on {faces[0]} of {sum(faces)} faces, you win {mine} of duels against one "
        f"rival, and {nobody} end with no winner.",
        Table(f"Exact odds with die {die} (stars, logos, hearts)", odds),
        [*[chart] * (len(bars) > 1), every],
        _disagreement(study, duels[duels["duels"] > 0]),
        [_RULES],
        Place.QUESTION if study.swept_options == ["die"] else Place.GAME,
    )


def _row(duel: pd.Series) -> dict[str, str]:
    simulated = words.percent(1 - duel.won_rate), words.percent(duel.heart_rate)
    return {
        "Duel": f"{duel.duellists} duellists\ndie {duel.die}",
        "You win": words.percent(duel.mine),
        "Nobody wins": f"{words.percent(duel.nobody)}\nplayed: {simulated[0]}",
        "You are banned": f"{words.percent(duel.heart_exact)}\nplayed: {simulated[1]}",
    }


def _disagreement(study: Study, fought: pd.DataFrame) -> list[str]:
    off = study.sides(fought, "won_rate", fought["won_exact"], _RISK).abs().sum()
    text = "The duels played were further from the exact odds than luck usually takes them."
    return [text] if off else []
