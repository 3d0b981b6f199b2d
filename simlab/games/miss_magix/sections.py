"""The report's section on duels."""

import pandas as pd

from simlab.report import words
from simlab.report.blocks import Block, Figure, Place, Section
from simlab.report.charts import Dots
from simlab.report.study import Study
from simlab.report.verdicts import SURPRISE, sides

_MOST_DICE_TOLD = 3


def sections(study: Study) -> list[Section]:
    duels = study.table("duels")
    # Cells share their dice rolls, so pooling them would make the intervals too narrow.
    chosen = duels.groupby(["duellists", "die"], sort=False)["duels"].idxmax()
    duels = duels.loc[chosen].sort_values("duellists", kind="stable")
    source = (
        "Dots are simulated, with 95% intervals, each from the cell that fought the most such "
        "duels. A die is written as its faces with a star, a logo and a heart."
    )
    body: list[Block] = [
        "Players who choose the same colour roll for its cards. A star keeps a duellist in, a "
        "logo puts them out, and a heart also bans them from that colour for a round. If all go "
        "out together, nobody gets the cards. The odds depend only on the die and the number of "
        "duellists, so they can be worked out exactly.",
        _agreement(study, duels),
        Figure(
            "How often a duel has a winner",
            _chart(duels, "won", "ci", "duels with a winner"),
            source,
        ),
        Figure(
            "How often a duellist is banned",
            _chart(duels, "heart", "heart", "duellists out on a heart"),
            "From the same cells, with 95% intervals.",
        ),
    ]
    return [Section("duels", "Duel odds", [_odds(duels)], body, Place.GAME, routine=True)]


def _chart(duels: pd.DataFrame, rate: str, interval: str, label: str) -> Dots:
    few = duels["die"].nunique() <= _MOST_DICE_TOLD
    return Dots(
        frame=duels.assign(Duel=duels["duellists"].map("{} duellists".format)),
        y="Duel" if few else "die",
        facets=["die" if few else "Duel"],
        value=f"{rate}_rate",
        low=f"{interval}_low",
        high=f"{interval}_high",
        exact=f"{rate}_exact",
        label=label,
    )


def _odds(duels: pd.DataFrame) -> str:
    dice = duels.groupby("die", sort=False)
    if dice.ngroups > _MOST_DICE_TOLD or dice.size().nunique() > 1:
        least, most = (
            f"{words.percent(row.won_exact)} (die {row.die}, {row.duellists} duellists)"
            for row in duels.sort_values("won_exact", kind="stable").iloc[[0, -1]].itertuples()
        )
        return f"The exact chance that a duel has a winner runs from {least} to {most}."
    odds = "; ".join(
        f"{words.listing(map(words.percent, rows['won_exact']), 'or')} with die {die}"
        for die, rows in dice
    )
    sizes = words.listing(duels["duellists"].unique(), "or")
    return f"The exact chance that a duel between {sizes} players has a winner is {odds}."


def _agreement(study: Study, duels: pd.DataFrame) -> str:
    fought = duels[duels["duels"] > 0]
    if fought.empty:
        return "No duel was fought in this run."
    off = (sides(study, fought, "won_rate", "won_exact", SURPRISE) != 0).sum()
    gap = words.points((fought["won_rate"] - fought["won_exact"]).abs().max(), 2)
    if off:
        return (
            f"The simulated chance of a winner differs from the exact one by up to {gap}. In "
            f"{off} of {len(fought)} cases that is more than luck explains."
        )
    return f"The simulated chances of a winner agree with the exact ones: the largest gap is {gap}."
