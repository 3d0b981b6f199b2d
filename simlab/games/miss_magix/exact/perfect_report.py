"""The report's section on what perfect play does."""

from collections.abc import Iterator

import pandas as pd

from simlab.report import words
from simlab.report.blocks import Figure, Place, Section
from simlab.report.charts import Lines
from simlab.report.study import Study

_PANELS = {
    ("none", "none"): "Nobody is banned",
    ("none", "largest"): "The rival is banned from a largest pile",
    ("none", "smaller"): "The rival is banned from a smaller pile",
    ("smaller", "none"): "The player is banned from a smaller pile",
}
_MOST_SHAPES = 4
_RARE = 1e-4  # times in a game
_CLEAR_LEAD = 3
_ALWAYS = 0.9995


def perfect_play_section(study: Study) -> Section | None:
    table = study.table("perfect_play")
    if table.empty:
        return None
    cell = int(table["cell"].iloc[0])
    rows = table[table["cell"] == cell]
    setting = study.describe(cell, [axis for axis in study.axes if not axis.startswith("rules")])
    visits = rows.groupby("shape")["visits"].sum().sort_values(ascending=False)
    shapes = visits.index[:_MOST_SHAPES].tolist()
    free = rows[(rows["banned"] == "none") & (rows["rival_banned"] == "none")]
    others = " The table perfect_play has the other rules too." * (table["cell"].nunique() > 1)
    return Section(
        "perfect_play",
        "What perfect play does",
        [_in_a_sentence(free, setting)],
        [
            "A shape lists the piles on display, largest first. The chances below are averages"
            " over the positions that two perfect players meet while their game is still open;"
            f" the stack matters too.{others}",
            " ".join(_by_shape(free, shapes)),
            *filter(None, [" ".join(_by_bans(rows))]),
            *_figure(rows[rows["shape"].isin(shapes)], setting),
        ],
        Place.ANSWER + 1,
    )


def _chance(rows: pd.DataFrame, choice: str = "largest_pile") -> float:
    return (rows[choice] * rows["visits"]).sum() / rows["visits"].sum()


def _common(rows: pd.DataFrame) -> bool:
    return rows["visits"].sum() >= _RARE


def _percent(chance: float) -> str:
    """Never rounded up to always, or down to never."""
    return words.percent(chance, 0 if 0.01 <= chance < 0.99 or chance >= _ALWAYS else 1)


def _by_lead(rows: pd.DataFrame) -> str:
    lead = rows["lead"]
    cases = {
        "when scores are level": rows[lead == 0],
        f"when {_CLEAR_LEAD} or more cards ahead": rows[lead >= _CLEAR_LEAD],
        f"when {_CLEAR_LEAD} or more behind": rows[lead <= -_CLEAR_LEAD],
    }
    return words.listing(
        f"{_percent(_chance(those))} {case}" for case, those in cases.items() if _common(those)
    ) or _percent(_chance(rows))


def _in_a_sentence(free: pd.DataFrame, setting: str) -> str:
    return (
        f"With 2 players{f' ({setting})' if setting else ''} and nobody banned, the chance that"
        f" perfect play goes for a largest pile is {_by_lead(free)}."
    )


def _by_shape(free: pd.DataFrame, shapes: list[str]) -> Iterator[str]:
    groups = {shape: rows for shape in shapes if len(rows := free[free["shape"] == shape])}
    plain = [shape for shape, rows in groups.items() if _chance(rows) >= _ALWAYS]
    if plain:
        listed = words.listing(plain, "or")
        yield f"With nobody banned, it all but always goes for a largest pile on {listed}."
    opening = "On" if plain else "With nobody banned, on"
    for shape, rows in groups.items():
        if shape not in plain:
            yield f"{opening} {shape} its chance of going for a largest pile is {_by_lead(rows)}."
            opening = "On"


def _by_bans(rows: pd.DataFrame) -> Iterator[str]:
    unopposed = rows[(rows["banned"] == "none") & (rows["rival_banned"] == "largest")]
    if _common(unopposed):
        yield (
            "When only the rival is banned from a largest pile, it goes for one"
            f" {_percent(_chance(unopposed))} of the time."
        )
    barred = rows[rows["banned"] == "largest"]
    if _common(barred):
        yield (
            f"Banned from a largest pile itself, it picks a smaller one"
            f" {_percent(_chance(barred, 'smaller_pile'))} of the time, another as large"
            f" {_percent(_chance(barred))}, and a colour that is not on display"
            f" {_percent(_chance(barred, 'absent_colour'))}."
        )


def _figure(rows: pd.DataFrame, setting: str) -> Iterator[Figure]:
    rows = rows[rows["visits"] >= _RARE].sort_values(["shape", "lead"])
    panels = [
        rows[(rows["banned"] == mine) & (rows["rival_banned"] == rivals)].assign(Bans=title)
        for (mine, rivals), title in _PANELS.items()
    ]
    frame = pd.concat(panels)[["Bans", "shape", "lead", "largest_pile"]]
    if len(frame):
        chart = Lines(
            frame=frame,
            x="lead",
            series="shape",
            facets=["Bans"],
            value="largest_pile",
            low=None,
            high=None,
            label="chance of a largest pile",
            names={"lead": "lead in cards", "shape": "display"},
        )
        yield Figure(
            "How often perfect play goes for a largest pile" + (f" ({setting})" if setting else ""),
            chart,
            "By the player’s lead, for the commonest shapes of the display. Cases that come up in"
            f" fewer than one game in {1 / _RARE:,.0f} are left out.",
        )
