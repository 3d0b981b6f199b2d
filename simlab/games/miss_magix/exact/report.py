"""The report's sections on exact answers."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from simlab.games.miss_magix.exact.nearness_report import field_of, nearness_section
from simlab.games.miss_magix.exact.perfect_report import perfect_play_section
from simlab.report import words
from simlab.report.blocks import Figure, Place, Section, Table
from simlab.report.charts import Dots
from simlab.report.study import Study

_FALSE_ALARM = 1e-4  # the chance that a sound run is said to disagree with its exact answers
_NO_GAIN = 1e-6
_MOST_UNFOLDED = 24
_MOST_HEROES_TOLD = 4


def build_sections(study: Study) -> list[Section]:
    exact = study.table("exact")
    if exact.empty:
        return []
    nearness = nearness_section(study, exact)
    study = study.only(study.plan.cells[cell] for cell in exact["cell"])
    simulated = study.heroes[["cell", "strategy", "rivals", "win_share", "ci_low", "ci_high"]]
    exact = exact.merge(simulated, on="cell")
    sections = _exploitability(study, exact), perfect_play_section(study), _beside(study, exact)
    return [section for section in (nearness, *sections) if section]


def _names(study: Study, rows: pd.DataFrame, starts: pd.Series, without: list[str]) -> pd.Series:
    """Distinct names for cells: how each starts, then the settings that its labels do not tell."""
    told = [axis for axis in study.axes if axis.startswith(("hero", "field", "players"))]
    settings = (study.describe(cell, [*without, *told]) for cell in rows["cell"])
    names = starts + [f" ({text})" if text else "" for text in settings]
    twice = pd.concat([names, rows["players"]], axis=1).duplicated(keep=False)
    return names.where(~twice, names + [f" in cell {cell}" for cell in rows["cell"]])


def _exploitability(study: Study, exact: pd.DataFrame) -> Section:
    """The best reply does not depend on the hero, so cells with one field count once."""
    by_field = exact.groupby(np.array([field_of(cell) for cell in study.cells]))
    idle = [axis for axis in study.axes if by_field[axis].nunique(dropna=False).max() > 1]
    rows = by_field.head(1).sort_values(["players", "best_reply_share"], kind="stable")
    rows = rows.assign(Against=_names(study, rows, rows["rivals"], idle))
    chart = Dots(
        frame=rows,
        y="Against",
        facets=["players"],
        value="best_reply_share",
        low=None,
        high=None,
        label="win share of the best reply",
        reference="fair",
    )
    return Section(
        "exploitability",
        "How exploitable is each strategy?",
        [_exploitability_in_words(alike) for _, alike in rows.groupby("players")],
        [
            "The best reply knows its rivals’ strategy and plays every position as well as it can"
            " be played against that. Whatever it wins beyond a fair share is their weakness.",
            Figure(
                "The most that anyone can win against each strategy",
                chart,
                "Exact values. The nearer to the fair share, the harder the strategy is to beat.",
            ),
        ],
        Place.ANSWER,
    )


def _exploitability_in_words(rows: pd.DataFrame) -> str:
    """From the hardest to beat to the easiest."""
    safest, others = rows.iloc[0], rows.iloc[1:] if len(rows) <= 5 else rows.iloc[[1, 2, 3, -1]]
    most = words.percent(safest["best_reply_share"])
    if abs(safest["best_reply_share"] - safest["fair"]) < _NO_GAIN:
        most = f"a fair {most}"
    text = f"With {safest['players']} players, nobody can win more than {most}"
    shares = [
        f"{words.percent(share)} against {name}"
        for share, name in zip(others["best_reply_share"], others["Against"], strict=True)
    ]
    rest = f" The best reply wins {words.listing(shares)}." if shares else ""
    return f"{text} against {safest['Against']}.{rest}"


def _beside(study: Study, exact: pd.DataFrame) -> Section:
    matches = exact["strategy"] + " against " + exact["rivals"]
    rows = exact.assign(Match=_names(study, exact, matches, []))
    errors = rows[["win_share", "ci_low", "ci_high"]].sub(rows["hero_win_share"], axis=0)
    findings = _answers(study, exact)
    table = Table("The hero’s win share", _numbers(rows), folded=len(rows) > _MOST_UNFOLDED)
    chart = Dots(
        frame=rows.assign(**errors),
        y="Match",
        facets=["players"],
        label="simulated less exact win share",
        reference=0.0,
        reference_label="exact",
    )
    caption = "Dots are simulated shares less the exact ones, with their 95% intervals."
    return Section(
        "exact",
        "Exact beside simulated",
        [*findings, _agreement(errors, rows)],
        [table, Figure("How far the simulation is from the truth", chart, caption)],
        Place.STUDY,
    )


def _answers(study: Study, exact: pd.DataFrame) -> list[str]:
    """A sentence for each hero, if there are few."""
    heroes = exact.groupby(["players", "strategy"], sort=False)
    if heroes.ngroups > _MOST_HEROES_TOLD:
        return []
    sentences = []
    for (players, hero), rows in heroes:
        names = _names(study, rows, rows["rivals"], [])
        shares = (
            f"{words.percent(share, 2)} against {name}"
            for share, name in zip(rows["hero_win_share"], names, strict=True)
        )
        sentences.append(
            f"With {players} players, the exact win share of {hero} is {words.listing(shares)}."
        )
    return sentences


def _agreement(errors: pd.DataFrame, rows: pd.DataFrame) -> str:
    error, low, high = errors.to_numpy().T
    covered = (low <= _NO_GAIN) & (high >= -_NO_GAIN)
    reach = np.where(error > 0, error - low, high - error)  # towards the exact value
    allowed = reach * ndtri(_FALSE_ALARM / 2 / len(error)) / ndtri(0.025) + _NO_GAIN
    if (astray := np.abs(error) > allowed).any():
        return (
            "The simulation is further from the exact answer than chance explains in"
            f" {words.count(astray.sum(), 'cell')}, such as {rows['Match'][astray].iloc[0]}."
            " A strategy that keeps a memory or draws random numbers of its own would do that."
        )
    inside = (
        f"{covered.sum():,} of the {len(error):,} intervals hold the exact value"
        if len(error) > 1
        else f"its 95% interval {'holds' if covered[0] else 'misses'} the exact value"
    )
    furthest = words.points(np.abs(error).max(), 2)
    return f"The simulation agrees within chance: it is off by {furthest} at most, and {inside}."


def _numbers(rows: pd.DataFrame) -> pd.DataFrame:
    simulated = rows[["win_share", "ci_low", "ci_high"]].to_numpy()
    return pd.DataFrame(
        {
            "match": rows["Match"],
            "players": rows["players"],
            "exact": [words.percent(share, 3) for share in rows["hero_win_share"]],
            "simulated": [words.share(*share) for share in simulated],
            "best reply": [words.percent(share, 3) for share in rows["best_reply_share"]],
        }
    )
