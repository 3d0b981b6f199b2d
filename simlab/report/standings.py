"""Who wins, in sentences."""

import pandas as pd

from simlab.analysis import comparisons
from simlab.report import words
from simlab.report.study import Study
from simlab.report.verdicts import sides

_MOST_CLAUSES = 3
_AGAINST_FAIR = {1: "more than", 0: "which cannot be told from", -1: "less than"}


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
            return rows.assign(contender=False, sole_best=False, leader=False)
        if rows.duplicated(["group", "name"]).any():
            rows["name"] = [study.describe(cell, others) for cell in rows["cell"]]
        ranked, keys = comparisons.best(study.table("batches"), by=others), ["cell"]
    rows = rows.merge(ranked[[*keys, "contender", "sole_best", "leader"]], on=keys)
    compared = rows.groupby("group")["cell"].transform("size") > 1
    return rows.assign(**{name: rows[name] & compared for name in ("contender", "sole_best")})


def standings(study: Study, rows: pd.DataFrame) -> list[str]:
    """One sentence for each number of players."""
    tell = _hero_standing if study.cells[0].seating == "hero" else _lineup_standing
    by_players = rows.groupby("players", sort=True)
    if study.cells[0].seating == "hero" and len(rows) == by_players.ngroups > 1:
        return [_one_hero_each(study, rows)]
    return [tell(study, part) for _, part in by_players]


def _conditions(study: Study) -> list[str]:
    return [axis for axis in study.axes if axis not in study.hero_axes]


def _opening(rows: pd.DataFrame) -> str:
    return f"With {rows['players'].iloc[0]} players (fair share {_fair(rows)})"


def _fair(rows: pd.DataFrame) -> str:
    return words.percent(rows["fair"].iloc[0]).replace(".0%", "%")


def _share(row: pd.Series) -> str:
    return words.share(row["win_share"], row["ci_low"], row["ci_high"])


def _span(rows: pd.DataFrame) -> str:
    width = (rows["ci_high"] - rows["ci_low"]).max()
    return words.span(rows["win_share"], min(1, words.decimals_for(0, width)))


def _one_hero_each(study: Study, rows: pd.DataFrame) -> str:
    """The only axis is the number of players."""
    clauses = [
        f"{_share(row)} with {row['players']} players, {_AGAINST_FAIR[side]} "
        f"the fair {_fair(rows.loc[[index]])}"
        for (index, row), side in zip(rows.iterrows(), sides(study, rows), strict=True)
    ]
    rivals, hero = words.listing(study.names(1), "or"), words.listing(study.names(0), "or")
    return f"Against {rivals}, {hero} wins {'; '.join(clauses)}."


def _hero_standing(study: Study, rows: pd.DataFrame) -> str:
    rivals = list(rows["rivals"].unique())
    parts = [rows[rows["rivals"] == r] for r in rivals] if len(rivals) <= _MOST_CLAUSES else [rows]
    clauses = [
        f"against {words.listing(part['rivals'].unique(), 'or', most=4)}, "
        + (_top(study, part) if part["contender"].any() else _against_fair(study, part))
        for part in parts
    ]
    return f"{_opening(rows)}{':' if len(clauses) > 1 else ''} {'; '.join(clauses)}."


def _lineup_standing(study: Study, rows: pd.DataFrame) -> str:
    tables = rows["cell"].map({cell: study.seated(cell) for cell in rows["cell"].unique()})
    if tables.nunique() > _MOST_CLAUSES:
        names = words.listing(rows["name"].unique(), most=4)
        return (
            f"{_opening(rows)}, in {tables.nunique():,} line-ups of {names}, {_top(study, rows)}."
        )
    clauses = [
        f"at a table of {table}, {_top(study, part)}"
        if part["contender"].any()
        else f"{table}, there are no strategies to compare"
        for table, part in rows.groupby(tables, sort=False)
    ]
    return f"{_opening(rows)}{':' if len(clauses) > 1 else ','} {'; '.join(clauses)}."


def _varying(study: Study, rows: pd.DataFrame) -> list[str]:
    return [axis for axis in _conditions(study) if rows[axis].nunique(dropna=False) > 1]


def _settings(study: Study, rows: pd.DataFrame) -> str:
    """9 settings of die and rivals."""
    names = words.listing(map(words.axis_name, _varying(study, rows)))
    return f"{rows['group'].nunique():,} settings of {names}"


def _all(settings: str) -> str:
    return "both" + settings[1:] if settings.startswith("2 ") else f"all {settings}"


def _against_fair(study: Study, rows: pd.DataFrame) -> str:
    hero, verdicts = words.listing(rows["strategy"].unique(), "or", most=4), sides(study, rows)
    if len(rows) == 1:
        return f"{hero} wins {_share(rows.iloc[0])}, {_AGAINST_FAIR[verdicts[0]]} its fair share"
    if len(set(verdicts)) == 1:
        verdict = f"{_AGAINST_FAIR[verdicts[0]]} its fair share"
        return f"{hero} wins {_span(rows)} over {_settings(study, rows)}, {verdict} in each"
    steady = [axis for axis in study.axes if axis not in _varying(study, rows)]
    least, most = (
        f"{words.percent(row['win_share'])} ({study.describe(row['cell'], steady)})"
        for row in (rows.iloc[rows["win_share"].argmin()], rows.iloc[rows["win_share"].argmax()])
    )
    counts = {"more than": (verdicts > 0).sum(), "less than": (verdicts < 0).sum()}
    found = words.listing(f"{side} its fair share in {n:,}" for side, n in counts.items() if n)
    return f"{hero} wins from {least} to {most}, which is {found} of {_settings(study, rows)}"


def _top(study: Study, rows: pd.DataFrame) -> str:
    """Who does best. Only the paired comparisons say so, never the order of the estimates."""
    top = rows[rows["contender"]]
    groups = top["group"].nunique()
    if not groups:
        return "there are no strategies to compare"
    if groups == 1:
        leader = top[top["leader"]].iloc[0]
        if len(top) == 1:
            return f"{_names(study, top)} does best, winning {_share(leader)}"
        return f"{_names(study, top)} cannot be told apart at the top, winning {_span(top)}"
    settings = _settings(study, rows[rows["group"].isin(top["group"])])
    tally = top.groupby("name", sort=False).size().sort_values(ascending=False, kind="stable")
    always = top[top["name"].isin(tally.index[tally == groups])]
    if always.empty:
        often = words.listing((f"{name} in {times:,}" for name, times in tally.items()), most=4)
        return f"no strategy is at or level with the top in {_all(settings)} ({often})"
    if always["sole_best"].all():
        verdict = "does best"
    elif always["name"].nunique() == 1:
        verdict = "does best or cannot be told from the best"
    else:
        verdict = "cannot be told from the best"
    return f"{_names(study, always)} {verdict} in {_all(settings)}, winning {_span(always)}"


def _names(study: Study, rows: pd.DataFrame) -> str:
    """Strategies that differ in one number are named by it: the hero with power 1 to 3."""
    axes = study.hero_axes
    if len(axes) != 1 or not study.is_numeric(axes[0]):
        return words.listing(rows["name"].unique(), most=5)
    values = rows[axes[0]].drop_duplicates().sort_values()
    whole = (values % 1 == 0).all() and (study.frame[axes[0]] % 1 == 0).all()
    listed = words.runs(values) if whole else words.listing(map(words.axis_value, values), most=6)
    heroes = "the hero" if len(values) == 1 else "heroes"
    return f"{heroes} with {axes[0].removeprefix('hero_').replace('_', ' ')} {listed}"
