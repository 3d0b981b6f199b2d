"""Who wins, in sentences."""

from dataclasses import dataclass

import pandas as pd

from simlab.analysis import comparisons
from simlab.report import words
from simlab.report.study import Study
from simlab.report.verdicts import sides

_MOST_CLAUSES = 4
_MOST_RIVALS = 6
_MOST_VALUES = 6
_NOBODY = "no one strategy"
_AGAINST_FAIR = {1: "more than", 0: "which cannot be told from", -1: "less than"}


@dataclass(frozen=True)
class _Verdict:
    """Reads as: greedy / does best / (32.1%)."""

    subject: str
    verb: str
    figures: str


def contest(study: Study) -> pd.DataFrame:
    """The win shares of one grid's heroes, or of its line-ups' roles.

    Rows of one `group` compete with each other. `contender` marks the best of each group and all
    that cannot be told from it, and is false where there is nothing to compare.
    """
    if study.cells[0].seating != "hero":
        rows = study.table("win_rates")
        rows = rows.assign(group=rows["cell"], name=rows["role"])
        ranked, keys = comparisons.best_roles(study.table("batches")), ["cell", "role"]
    else:
        rows, others = study.heroes, _conditions(study)
        groups = rows.groupby(others, dropna=False, sort=False).ngroup() if others else 0
        rows = rows.assign(group=groups, name=rows["strategy"])
        if not study.hero_axes:
            return rows.assign(contender=False, sole_best=False)
        if rows.duplicated(["group", "name"]).any():
            rows["name"] = [study.describe(cell, others) for cell in rows["cell"]]
        ranked, keys = comparisons.best(study.table("batches"), by=others), ["cell"]
    rows = rows.merge(ranked[[*keys, "contender", "sole_best"]], on=keys)
    compared = rows.groupby("group")["cell"].transform("size") > 1
    return rows.assign(**{name: rows[name] & compared for name in ("contender", "sole_best")})


def standings(study: Study, rows: pd.DataFrame, where: str = "") -> list[str]:
    """One sentence for each number of players. `where` names settings that all rows share."""
    if study.cells[0].seating != "hero":
        tell = _in_line_ups
    else:
        tell = _best_heroes if rows["contender"].any() else _one_hero
    where = f" and {where}" * bool(where)
    return [
        f"{_opening(part)}{where}{tell(study, part)}.{_along_the_axis(study, part)}"
        for _, part in rows.groupby("players")
    ]


def _along_the_axis(study: Study, rows: pd.DataFrame) -> str:
    """Where heroes differ in one number, how the share runs with it matters as much as the best."""
    axes = study.hero_axes
    if len(axes) != 1 or not study.is_numeric(axes[0]) or rows["group"].nunique() != 1:
        return ""
    rows = rows.assign(side=sides(study, rows)).sort_values(axes[0])
    shown = rows if len(rows) <= _MOST_VALUES else rows.iloc[[0, -1]]
    decimals = min(1, words.decimals_for(0, (rows["ci_high"] - rows["ci_low"]).max()))
    values = words.listing(map(words.axis_value, shown[axes[0]]))
    shares = words.listing(words.percent(share, decimals) for share in shown["win_share"])
    text = f" At {_parameter(axes[0])} {values} the hero wins {shares}"
    if rows["side"].nunique() == 1:
        side = rows["side"].iloc[0]
        return f"{text}, {'always ' * bool(side)}{_AGAINST_FAIR[side]} its fair share."
    clauses = [
        f"{_AGAINST_FAIR[side]} its fair share at {_values(study, rows[rows['side'] == side])}"
        for side in (1, -1)
        if (rows["side"] == side).any()
    ]
    return f"{text}. It wins {', and '.join(clauses)}."


def _one_hero(study: Study, rows: pd.DataFrame) -> str:
    hero = words.listing(rows["strategy"].unique(), "or", most=4)
    rows = rows.assign(side=sides(study, rows))
    clauses = [_against_fair(study, part, rivals) for rivals, part in _by_rivals(rows).items()]
    return f", {hero} wins {'; '.join(clauses)}"


def _against_fair(study: Study, rows: pd.DataFrame, rivals: str) -> str:
    verdict = f"{_AGAINST_FAIR[rows['side'].iloc[0]]} its fair share"
    if len(rows) == 1:
        return f"{_share(rows)} against {rivals}{_only_setting(study, rows)}, {verdict}"
    steady = [axis for axis in study.axes if axis not in _varying(study, rows)]
    least, most = (
        f"{words.percent(row['win_share'])} ({study.describe(row['cell'], steady)})"
        for row in (rows.iloc[rows["win_share"].argmin()], rows.iloc[rows["win_share"].argmax()])
    )
    amounts = f"from {least} to {most}" if " to " in _span(rows) else _span(rows)
    if rows["side"].nunique() == 1:
        return f"{amounts} against {rivals}, {verdict} in {_all_settings(study, rows)}"
    counts = {"more than": (rows["side"] > 0).sum(), "less than": (rows["side"] < 0).sum()}
    found = words.listing(f"{side} its fair share in {n:,}" for side, n in counts.items() if n)
    return f"{amounts} against {rivals}, {found} of {_settings(study, rows)}"


def _best_heroes(study: Study, rows: pd.DataFrame) -> str:
    parts = _by_rivals(rows[rows.groupby("group")["contender"].transform("any")])
    if not parts:
        return _one_hero(study, rows)
    verdicts = {rivals: _top(study, part) for rivals, part in parts.items()}
    scopes = {rivals: _scope(study, part) for rivals, part in parts.items()}
    shared = next(iter(scopes.values())) if len(set(scopes.values())) == 1 else ""
    told: dict[str, dict[str, list[str]]] = {}
    for rivals, verdict in sorted(verdicts.items(), key=lambda item: item[1].subject == _NOBODY):
        figures = f"{verdict.figures}{'' if shared else scopes[rivals]}"
        against = told.setdefault(verdict.subject, {}).setdefault(verdict.verb, [])
        against.append(f"{rivals} ({figures})")
    clauses = [
        f"{subject} " + " and ".join(f"{v} against {words.listing(r)}" for v, r in verbs.items())
        for subject, verbs in told.items()
    ]
    return f"{shared}, {'; '.join(clauses)}"


def _in_line_ups(study: Study, rows: pd.DataFrame) -> str:
    tables = rows["cell"].map({cell: study.seated(cell) for cell in rows["cell"].unique()})
    if tables.nunique() > _MOST_CLAUSES:
        mixed = rows.groupby("group")["contender"].transform("any")
        tables = tables.where(~mixed, f"some of {words.listing(rows['name'].unique(), most=5)}")
    clauses = []
    for table, part in list(rows.groupby(tables, sort=False))[:_MOST_CLAUSES]:
        if part["contender"].any():
            top = _top(study, part)
            where = f"at a table of {table}{_scope(study, part)}"
            clauses.append(f"{where}, {top.subject} {top.verb} ({top.figures})")
        else:
            clauses.append(f"{table}, there are no strategies to compare")
    return f", {'; '.join(clauses)}"


def _top(study: Study, rows: pd.DataFrame) -> _Verdict:
    """Who does best. Only the paired comparisons say so, never the order of the estimates."""
    top, groups = rows[rows["contender"]], rows["group"].nunique()
    tally = top.groupby("name", sort=False).size().sort_values(ascending=False, kind="stable")
    always = top[top["name"].isin(tally.index[tally == groups])]
    if always.empty:
        return _no_top(tally, rows["name"].value_counts(), groups)
    if always["sole_best"].all():
        verb = "does best"
    elif always["name"].nunique() == 1:
        verb = "is best or too close to tell"
    elif len(always) == len(top):
        verb = "cannot be told apart at the top"
    else:
        verb = "are best or too close to tell"
    return _Verdict(_names(study, always), verb, _span(always))


def _no_top(tally: pd.Series, entered: pd.Series, groups: int) -> _Verdict:
    """A strategy that sat some groups out was not beaten in them."""
    counts = (
        f"{name} in {times:,}" + f" of its {entered[name]:,}" * int(entered[name] < groups)
        for name, times in tally.items()
    )
    figures = f"at the top: {words.listing(counts, most=4)}"
    if (tally == entered[tally.index]).any():
        return _Verdict("the best", "depends on who plays", figures)
    return _Verdict(_NOBODY, "stays on top", figures)


def _by_rivals(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    rivals = rows["rivals"].unique()
    if len(rivals) > _MOST_RIVALS:
        return {f"{len(rivals):,} kinds of rivals such as {rivals[0]}": rows}
    return {name: rows[rows["rivals"] == name] for name in rivals}


def _opening(rows: pd.DataFrame) -> str:
    fair = words.percent(rows["fair"].iloc[0]).replace(".0%", "%")
    return f"With {rows['players'].iloc[0]} players (fair share {fair})"


def _span(rows: pd.DataFrame) -> str:
    width = (rows["ci_high"] - rows["ci_low"]).max()
    return words.span(rows["win_share"], min(1, words.decimals_for(0, width)))


def _share(rows: pd.DataFrame) -> str:
    return words.share(*rows.iloc[0][["win_share", "ci_low", "ci_high"]])


def _conditions(study: Study) -> list[str]:
    return [axis for axis in study.axes if axis not in study.hero_axes]


def _varying(study: Study, rows: pd.DataFrame) -> list[str]:
    return [axis for axis in _conditions(study) if rows[axis].nunique(dropna=False) > 1]


def _scope(study: Study, rows: pd.DataFrame) -> str:
    """The settings that a verdict covers."""
    if rows["group"].nunique() > 1:
        return f", across {_settings(study, rows)}"
    return _only_setting(study, rows)


def _only_setting(study: Study, rows: pd.DataFrame) -> str:
    """In a partial run, rows may come from one of several settings."""
    where = study.describe(rows["cell"].iloc[0], study.seat_axes)
    return f", {where}" * bool(where)


def _settings(study: Study, rows: pd.DataFrame) -> str:
    """9 settings of the die and the display."""
    names = words.listing(f"“{words.axis_name(axis)}”" for axis in _varying(study, rows))
    return f"{rows['group'].nunique():,} settings of {names}"


def _all_settings(study: Study, rows: pd.DataFrame) -> str:
    settings = _settings(study, rows)
    return "both" + settings[1:] if settings.startswith("2 ") else f"all {settings}"


def _names(study: Study, rows: pd.DataFrame) -> str:
    """Many strategies that differ in one number are named by it."""
    axes, names = study.hero_axes, rows["name"].unique()
    if len(names) <= 2 or len(axes) != 1 or not study.is_numeric(axes[0]):
        return words.listing(names, most=5)
    others = _values(study, rows[rows["name"] != names[0]])
    return f"{names[0]} and its variants with {_parameter(axes[0])} {others}"


def _parameter(axis: str) -> str:
    return axis.removeprefix("hero_").replace("_", " ")


def _values(study: Study, rows: pd.DataFrame) -> str:
    """Of the one numeric axis that the heroes differ in."""
    (axis,) = study.hero_axes
    values = rows[axis].drop_duplicates().sort_values()
    if (study.frame[axis] % 1 == 0).all():
        return words.runs(values)
    return words.listing(map(words.axis_value, values), most=_MOST_VALUES)
