"""The report's sections on exact answers."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.special import ndtri

from simlab.games.miss_magix.exact.perfect_report import perfect_play_section
from simlab.plan import Cell
from simlab.report import words
from simlab.report.blocks import Figure, Place, Section, Table
from simlab.report.charts import Dots
from simlab.report.study import Study

_FALSE_ALARM = 1e-4  # the chance that a sound run is said to disagree with its exact answers
_NO_GAIN = 1e-6


def build_sections(study: Study) -> list[Section]:
    exact = study.table("exact")
    if exact.empty:
        return []
    study = study.only(study.plan.cells[cell] for cell in exact["cell"])
    exact = exact.assign(
        Hero=[cell.entrants[0].label for cell in study.cells],
        Rivals=[_rivals(cell) for cell in study.cells],
    )
    sections = _exploitability(study, exact), perfect_play_section(study), _beside(study, exact)
    return [section for section in sections if section]


def _rivals(cell: Cell) -> str:
    return words.listing(dict.fromkeys(player.label for player in cell.entrants[1:]))


def _names(
    study: Study, rows: pd.DataFrame, starts: Iterable[str], without: list[str]
) -> list[str]:
    """Distinct names for cells: how each starts, then the settings that its labels do not tell."""
    seated = [axis for axis in study.axes if axis.startswith(("hero", "field", "lineup"))]
    names = pd.Series(
        ", ".join(filter(None, [start, study.describe(cell, [*without, *seated, "players"])]))
        for start, cell in zip(starts, rows["cell"], strict=True)
    )
    twice = pd.DataFrame({"name": names, "players": rows["players"].to_numpy()}).duplicated(
        keep=False
    )
    return names.where(~twice, names + [f" (cell {cell})" for cell in rows["cell"]]).tolist()


def _exploitability(study: Study, exact: pd.DataFrame) -> Section:
    """The best reply does not depend on the hero, so cells with one field count once."""
    matches = [cell.fixtures[0].match for cell in study.cells]
    fields = [repr((m.rules, m.rotate, [p.identity for p in m.lineup[1:]])) for m in matches]
    by_field = exact.groupby(np.array(fields))
    idle = [axis for axis in study.axes if by_field[axis].nunique(dropna=False).max() > 1]
    rows = by_field.head(1).sort_values(["players", "best_reply_share"], kind="stable")
    rows = rows.assign(Against=_names(study, rows, rows["Rivals"], idle))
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
    safest, weakest = rows.iloc[0], rows.iloc[-1]
    opening = f"With {safest['players']} players"
    if len(rows) == 1:
        return f"{opening}, {_best_reply(safest)}."
    text = f"{opening}, {_best_reply(safest)}"
    if weakest["best_reply_share"] - safest["best_reply_share"] < _NO_GAIN:
        return f"{text}, and the same holds in every other case here."
    others = rows.iloc[1:] if len(rows) <= 5 else rows.iloc[[1, 2, 3, -1]]
    shares = (
        f"{words.percent(r.best_reply_share)} against {_set_off(r.Against)}"
        for r in others.itertuples()
    )
    return f"{text}. The best reply wins {words.listing(shares)}."


def _set_off(name: str) -> str:
    """A name with settings, for use within a list."""
    start, _, settings = name.partition(", ")
    return f"{start} ({settings})" if settings and "(" not in start else name


def _best_reply(row: pd.Series) -> str:
    against = _set_off(row["Against"])
    if abs(row["best_reply_share"] - row["fair"]) < _NO_GAIN:
        return f"nobody can win more than a fair {words.percent(row['fair'])} against {against}"
    return f"nobody can win more than {words.percent(row['best_reply_share'])} against {against}"


def _with_simulated(study: Study, exact: pd.DataFrame) -> pd.DataFrame:
    """A line-up's first player has no simulated share of its own if it shares its role."""
    roles = []
    for cell in study.cells:
        fixture = cell.fixtures[0]
        first, *others = fixture.match.roles
        roles.append("" if first in others else fixture.role_names[first])
    rates = study.table("win_rates")[["cell", "role", "win_share", "ci_low", "ci_high"]]
    return exact.assign(role=roles).merge(rates, how="left", on=["cell", "role"])


def _beside(study: Study, exact: pd.DataFrame) -> Section:
    rows = _with_simulated(study, exact)
    rows["Match"] = _names(study, rows, rows["Hero"] + " against " + rows["Rivals"], [])
    compared = rows.dropna(subset="win_share")
    findings = [_one_answer(rows.iloc[0])] if len(rows) == 1 else []
    body = [Table("Exact and simulated win shares of the hero", _numbers(rows), len(rows) > 12)]
    if compared.empty:
        return Section("exact", "Exact win shares", findings, body, Place.STUDY)
    errors = compared[["win_share", "ci_low", "ci_high"]].sub(compared["hero_win_share"], axis=0)
    chart = Dots(
        frame=compared.assign(**errors),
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
        [*findings, _agreement(errors, compared)],
        [*body, Figure("How far the simulation is from the truth", chart, caption)],
        Place.STUDY,
    )


def _one_answer(row: pd.Series) -> str:
    share = words.percent(row["hero_win_share"], 2)
    return f"The exact win share of {row['Match']} is {share} with {row['players']} players."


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
