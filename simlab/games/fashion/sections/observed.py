"""When players who decide for themselves lock, and how those games end. Descriptive only."""

from statistics import mean

import pandas as pd

from simlab.games.fashion.sections.curves import Curve, matchup, opponents, policy_of
from simlab.games.fashion.sections.policies import fixed_month, forced_month
from simlab.report import words
from simlab.report.blocks import Block, Figure, Place, Section
from simlab.report.charts import Lines
from simlab.report.entries import Entry, commas, grouped
from simlab.report.study import Study

MOST_POLICIES = 3
RARE = 0.02  # a month with a smaller part of the locks has too few games to draw their outcome

_WARNING = (
    "This section describes; it does not advise. Players who choose their month lock because of"
    " how the game stands, so the win share of those who locked in a month is not what locking in"
    " that month would win you. The table “locks” has every cell and role."
)


def sections(study: Study, played: list[Entry], curves: list[Curve], aside: bool) -> list[Section]:
    """One table stands for all: the first with a chooser, and fixed months beside it if any has."""
    choosers = [e for curve in curves for e in curve.adaptive if not e.player.budget]
    choosers = choosers or [e for e in played if not fixed_month(e.player) and not e.player.budget]
    if choosers:
        name = matchup(min(choosers, key=lambda entry: policy_of(entry) == "at random"))
        locks = _own_locks(study, [entry for entry in choosers if matchup(entry) == name])
    else:
        name, locks = _rivals_locks(study, [curve.best for curve in curves] or played)
    if locks.empty:
        return []
    forced = locks["cell"].map(lambda index: forced_month(study.plan.cells[index].rules))
    common = locks[(locks["lock_rate"] >= RARE) & (locks["month"] < forced)]
    made = pd.DataFrame(row for c in curves if matchup(c.best) == name for row in c.rows())
    body: list[Block] = [_WARNING, _months(name, locks)]
    body += [_outcomes(name, common, made)] if len(common) else []
    findings = _misleading(name, common, made) if len(made) else []
    if aside:
        findings, body = [], [*body, *findings]
    title = "Observed lock months (descriptive)"
    return [Section("observed", title, findings, body, Place.GAME)]


def _own_locks(study: Study, choosers: list[Entry]) -> pd.DataFrame:
    policies = grouped(choosers, policy_of)
    strongest = sorted(
        policies, key=lambda name: -mean(e.share * e.players for e in policies[name])
    )
    named = [
        (entry.cell.index, entry.role, f"chose, locking {name}")
        for name, group in policies.items()
        if name in strongest[:MOST_POLICIES]
        for entry in group
    ]
    return _rows(study, named)


def _rivals_locks(study: Study, heroes: list[Entry]) -> tuple[str, pd.DataFrame]:
    """For runs in which only the rivals choose."""
    facing = [
        entry
        for entry in heroes
        if entry.cell.seating == "hero"
        and not (fixed_month(entry.rivals[0]) or entry.rivals[0].budget or entry.player.budget)
    ]
    for name, group in grouped(facing, lambda e: commas(opponents(e), e.setting)).items():
        first = [alike[0] for alike in grouped(group, lambda entry: entry.players).values()]
        named = [(e.cell.index, "field", f"facing {e.name}") for e in first]
        return name, _rows(study, named)
    return "", pd.DataFrame()


def _rows(study: Study, named: list[tuple[int, str, str]]) -> pd.DataFrame:
    wanted = pd.DataFrame(named, columns=["cell", "role", "Who"])
    return wanted.merge(study.table("locks"), on=["cell", "role"])


def _months(name: str, locks: pd.DataFrame) -> Figure:
    chart = Lines(
        frame=locks,
        x="month",
        value="lock_rate",
        low="lock_low",
        high="lock_high",
        series="Who",
        facets=["players"],
        label="part of locks",
        limits=(0, locks["lock_high"].max()),
    )
    caption = "Descriptive. A forced lock counts in the month in which it is forced."
    return Figure(f"When they locked: {name}", chart, caption)


def _outcomes(name: str, chosen: pd.DataFrame, made: pd.DataFrame) -> Figure:
    frame, title = chosen, "How those games ended"
    caption = f"Descriptive. Forced locks are left out, and months with under {RARE:.0%} of locks."
    if len(made):
        frame = pd.concat([chosen, made.assign(Who="made to lock then")], ignore_index=True)
        title = "Choosing a month, against being made to"
        caption += (
            " Only “made to lock then”, the controlled experiment, shows what a month causes."
        )
    chart = Lines(frame=frame, x="month", series="Who", facets=["players"], reference="fair")
    return Figure(f"{title}: {name}", chart, caption)


def _misleading(name: str, chosen: pd.DataFrame, made: pd.DataFrame) -> list[str]:
    """The month that choosing flatters most, if it clearly does."""
    pairs = chosen.merge(made, on=["players", "month"], suffixes=("", "_made"))
    # The largest of many gaps may be luck, so it must exceed both intervals' whole widths.
    widths = pairs["ci_high"] - pairs["ci_low"] + pairs["ci_high_made"] - pairs["ci_low_made"]
    pairs = pairs.assign(clear=pairs["win_share"] - pairs["win_share_made"] - widths)
    return [
        f"Do not copy the winners’ month. With {row.players} players and {name}, heroes who chose"
        f" to lock in month {row.month} won {words.percent(row.win_share, 0)}, but heroes made to"
        f" lock then won {words.percent(row.win_share_made, 0)}."
        for row in pairs[pairs["clear"] > 0].nlargest(1, "clear").itertuples()
    ]
