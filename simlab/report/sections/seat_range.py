"""Seat 1's lead between two experts, as a range: from facing a reply to being the reply."""

import math
from typing import NamedTuple

from simlab.report import words
from simlab.report.study import Case, Study

_STERNER = 3.29 / 1.96  # from a 95% interval to one that misses once in a thousand times
RANGE_NOTE = (
    "With two experts, a seat’s figure is a range: from the expert against a reply in the other "
    "seat, to a reply against the expert. A seat counts as better only if it is so at both ends. A "
    "reply is a floor, so perfect play may lie outside the range."
)


def _team_of(case: Case, seat: int) -> list[int]:
    """The seats that win with this one. All are numbered from 1."""
    return next([each + 1 for each in side] for side in case.cell.sides if seat - 1 in side)


def side_of(case: Case, seat: int) -> str:
    """The words for a seat's team: "seat 1", or "seats 1 and 3"."""
    team = _team_of(case, seat)
    return f"{'seats' if len(team) > 1 else 'seat'} {words.listing(team)}"


def side_wins(case: Case, seat: int) -> str:
    return f"{side_of(case, seat)} {'win' if len(_team_of(case, seat)) > 1 else 'wins'}"


class SeatRange(NamedTuple):
    case: Case
    leads: tuple[float, float]  # of seat 1 over seat 2, the least and the most
    is_unequal: bool

    @property
    def text(self) -> str:
        if not self.case.is_scored:
            shares = (min(max((1 + lead) / 2, 0), 1) for lead in self.leads)
            return f"{side_wins(self.case, 1)} {words.span(shares)}, where a fair share is 50%"
        if self.leads[0] < 0 < self.leads[1]:
            less, more = words.number(-self.leads[0]), words.number(self.leads[1])
            return f"seat 1 scores from {less} less to {more} more a game than seat 2"
        if self.leads[0] < 0:
            gaps = words.span((-lead for lead in self.leads), words.number)
            return f"seat 2 scores {gaps} more a game than seat 1"
        return f"seat 1 scores {words.span(self.leads, words.number)} more a game than seat 2"


def seat_range(study: Study, case: Case) -> SeatRange | None:
    """The range over all the case's seeds, or None unless its two sides are plain experts."""
    parts = (part for player in case.cell.entrants for part in player.parts)
    are_experts = all(
        p.name == "expert" and not (p.mistakes or p.hides_built_in or p.never is not None)
        for p in parts
    )
    is_a_duel = len(case.cell.sides) == 2 and (case.players == 2 or not case.is_scored)
    if not is_a_duel or not (case.alike and are_experts and "exams" in study.tables):
        return None
    if any(player.budget for player in case.cell.entrants) or not study.decisions:
        return None
    value, _, high = case.metric.columns
    seats, exams = study.rows("seats", [case]), study.rows("exams", [case])
    leads, bounds = [], []
    for reply in exams[exams["challenger"] == "reply"].itertuples():
        own = seats[seats["cell"] == reply.cell].set_index("seat")
        own = own.loc[[side[0] + 1 for side in case.cell.sides]]
        lead, side = own[value].iloc[0] - own[value].iloc[1], 1 if reply.seat == 1 else -1
        # A reply that does worse than the expert shows nothing, as the expert could sit there.
        moved = side * max(reply.gain - reply.rivals_gain, 0) if reply.gain > 0 else 0
        doubt = math.hypot((own[high] - own[value]).sum(), 2 * (reply.ci_high - reply.gain))
        doubt *= _STERNER
        leads.append(lead + moved)
        bounds += [lead + moved - doubt, lead + moved + doubt]
    return SeatRange(case, (min(leads), max(leads)), min(bounds) > 0 or max(bounds) < 0)
