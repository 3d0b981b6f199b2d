"""Whether the seats are fair, by what the game is played for: wins, or the score."""

import math
from collections.abc import Iterator
from functools import partial

import pandas as pd

from simlab.analysis.comparisons import widest_gap
from simlab.analysis.intervals import rarest_seen
from simlab.report import words
from simlab.report.blocks import Chart, Place, Section, TextTable
from simlab.report.ranking import FAILED, Sense, common_sense, labelled, ranked, scoped
from simlab.report.sections.exam import withheld
from simlab.report.sections.seat_range import RANGE_NOTE, SeatRange, seat_range, side_of, side_wins
from simlab.report.study import Case, Study, grouped

# Every report asks this, and one in twenty must not find a fair game unfair.
_RISK = 0.001
_MOST_DRAWN = 6
_TOO_ROUGH = 0.05  # a seat that may be further than this from a fair share has not been judged
_TITLE = "Are the seats fair?"
_METHOD = (
    "The answer on seats rests on the most even tables with the most sensible play. A seat counts "
    "as better or worse only if luck would give such a gap in one run of a thousand."
)


def unequal_seats(study: Study, cases: list[Case]) -> pd.DataFrame:
    """The seats that are shown, with every seed, to win more or less than a fair share."""
    rows = study.rows("seats", cases)
    rows["side"] = study.signs(rows, "win_share", rows["fair"], _RISK)
    seats = rows.groupby(["case", "seat"])[["side", "win_share", "fair"]].mean()
    return seats[seats["side"].abs() == 1].reset_index()


def section(study: Study, sense: Sense = common_sense) -> Iterator[Section]:
    # Where seats are not rotated, a seat's share is that of whoever sits in it.
    cases = [case for case in study.cases if case.has_rivals and (case.rotated or case.alike)]
    if not cases:
        return
    is_scored = cases[0].is_scored
    if is_scored and "mean_score" not in study.tables["seats"]:
        again = "These results were stored without the seats’ scores. Run the sweep again."
        yield Section("seats", _TITLE, again, place=Place.GAME + 4)
        return
    level, judged, cases = ranked(study, [c for c in cases if c.is_scored == is_scored], sense)
    figures = cases[0].metric.for_chart(study.summary("seats", cases, "seat"))
    ranges = [seat_range(study, case) for case in cases[:judged] if level >= 0]
    body: list[str | Chart | TextTable] = [_chart(cases, judged, figures)]
    if len(cases) > judged or level < 0:
        body.append(_table(cases, figures, "Seats at every table"))
    answer = "Nobody would really play like this, so these games do not show if seats are fair."
    if level >= 0:
        answer = _verdict(study, cases[:judged], figures, ranges)
        told = [each for each in ranges if each and len(ranges) > 1]
        body += [
            f"With {words.commas(*each.case.caption)}, {each.text}." for each in told[:_MOST_DRAWN]
        ]
    answer = withheld("seats") if level == FAILED else scoped(study, cases[0], answer)
    asked = any(case.cell.balance for case in cases) or all(case.alike for case in cases)
    yield Section(
        "seats",
        _TITLE,
        answer,
        _table(cases[:judged], figures) if level >= 0 else None,
        body,
        notes=[_METHOD, RANGE_NOTE] if any(ranges) else [_METHOD],
        place=Place.STRATEGIES + 1 if asked else Place.GAME + 1,
    )


def _verdict(
    study: Study, cases: list[Case], figures: pd.DataFrame, ranges: list[SeatRange | None]
) -> str:
    """Two experts are judged by their range. Other tables have only their own figures."""
    known = [each for each in ranges if each]
    if clear := [each for each in known if each.is_unequal]:
        widest = max(clear, key=lambda each: min(map(abs, each.leads)))
        return _seats_matter(study, widest.case, widest.text)
    others = [number for number, each in enumerate(ranges) if not each]
    if not others:
        widest = max(known, key=lambda each: max(map(abs, each.leads)))
        return f"No seat is shown to be better: {widest.text}."
    figures = figures[figures["case"].isin(others)]
    figures = figures.assign(case=figures["case"].map(others.index))
    judge = _by_score if cases[0].is_scored else _by_wins
    return judge(study, [cases[number] for number in others], figures)


def _seats_matter(study: Study, case: Case, claim: str) -> str:
    parts = case.caption[:-1] if case.rules == study.base_rules else case.caption
    tables = f"With {words.commas(*parts)}", f"With {case.caption.players}"
    return words.fitting(*(f"Seats matter. {where}, {claim}." for where in tables))


def _by_wins(study: Study, cases: list[Case], shares: pd.DataFrame) -> str:
    unequal = unequal_seats(study, cases)
    if unequal.empty:
        reach = shares[["low", "high"]].sub(shares["fair"], axis=0).abs().max(axis=None)
        gap = f"{words.at_most(100 * reach)} points from a fair share"
        if reach > _TOO_ROUGH:
            return f"These games are too few to judge the seats: one could be up to {gap}."
        return f"No seat is clearly better: these games rule out one being over {gap}."
    seat = unequal.loc[(unequal["win_share"] - unequal["fair"]).abs().idxmax()]
    own, fair = words.percent(seat["win_share"]), words.percent(seat["fair"])
    case = cases[int(seat["case"])]
    claim = f"{side_wins(case, int(seat['seat']))} {own}, where a fair share is {fair}"
    return _seats_matter(study, case, claim)


def _by_score(study: Study, cases: list[Case], scores: pd.DataFrame) -> str:
    cells = [cell.index for case in cases for cell in case.cells]
    seats = {cell: study.batches.of("seat_advantage", cell)[None] for cell in cells}
    clear = []
    for number, own in scores.groupby("case"):
        best, worst = (
            int(own["seat"][at]) for at in (own["value"].idxmax(), own["value"].idxmin())
        )
        # These two seats were picked after looking, and must differ with every seed.
        pairs = cases[number].players * (cases[number].players - 1) // 2
        tests = (seats[cell.index] for cell in cases[number].cells)
        gaps = (each[0, best - 1].minus(each[0, worst - 1], pairs * len(cases)) for each in tests)
        if all(each["difference"] > 0 and each["p_value"] < _RISK for each in gaps):
            clear.append((own["value"].max() - own["value"].min(), number, best, worst))
    if clear:
        gap, number, best, worst = max(clear)
        claim = f"seat {best} scores {words.number(gap)} more a game than seat {worst}"
        return _seats_matter(study, cases[number], claim)
    reach = max(float(widest_gap(each).high[0]) for each in seats.values())
    if math.isinf(reach):
        rare = words.one_in(rarest_seen(min(study.deals[cell] for cell in cells)))
        missed = f"these games can miss an outcome as rare as {rare}"
        return f"No verdict on seats: a score never varied, and {missed}."
    gap = words.at_most(reach)
    return (
        f"No seat is clearly better: these games rule out one scoring over {gap} more than another."
    )


def _chart(cases: list[Case], judged: int, figures: pd.DataFrame) -> Chart:
    shared, labels = labelled(cases[: min(judged, _MOST_DRAWN)])
    rows = figures[figures["case"] < len(labels)]
    rows = rows.assign(
        x=rows["seat"].map("seat {}".format), panel=[labels[n] for n in rows["case"]]
    )
    is_scored, label = cases[0].is_scored, cases[0].metric.name
    title = words.commas(f"{words.capital(label)} by seat", shared)
    caption = "The other tables are listed below." if len(labels) < len(cases) > judged else ""
    return Chart("seats", title, "bars", rows, label, percent=not is_scored, caption=caption)


def _table(cases: list[Case], figures: pd.DataFrame, folded_as: str = "") -> TextTable:
    shared, labels = labelled(cases)
    by_case, rows = grouped(figures.itertuples(), lambda seat: seat.case), []
    write = cases[0].metric.write
    for number, label in enumerate(labels):
        own = sorted(by_case[number], key=lambda seat: seat.value)
        name = "seat {}".format if cases[0].is_scored else partial(side_of, cases[number])
        most, least = (f"{write(s.value)}\n{name(s.seat)}" for s in (own[-1], own[0]))
        if cases[0].is_scored:
            rows.append({"Table": label, "Highest mean score": most, "Lowest": least})
        else:
            fair = words.percent(own[0].fair)
            rows.append({"Table": label, "Highest": most, "Lowest": least, "Fair share": fair})
    return TextTable(words.commas(folded_as, shared), rows, bool(folded_as))
