"""The answer to a position, for people and for programs."""

import json
from dataclasses import dataclass

import pandas as pd

from simlab.report import words
from simlab.report.words import columns

_MOST_LINES, _MOST_NAMED = 12, 2


@dataclass(frozen=True, repr=False, eq=False)
class Advice:
    moves: pd.DataFrame  # best first
    remarks: list[str]
    assumptions: list[str]
    samples: int

    @property
    def verdict(self) -> str:
        best, *others = self.moves.loc[self.moves["contender"], "move"]
        if len(self.moves) == 1:
            return f"Your only move: {best}."
        if not others:
            return f"Best: {best}."
        if len(others) == len(self.moves) - 1 <= _MOST_NAMED + 1:
            return f"These moves cannot be told apart: {'; '.join([best, *others])}."
        if len(others) > _MOST_NAMED + 1:
            others[_MOST_NAMED:] = [f"and {len(others) - _MOST_NAMED} more"]
        return f"Best: {best}. It cannot be told apart from: {'; '.join(others)}."

    def rows(self) -> list[list[str]]:
        shown = self.moves.head(max(_MOST_LINES, self.moves["contender"].sum()))
        rows = [["Move", "Win share (95% interval)", "Behind the best"]]
        for rank, move in enumerate(shown.itertuples()):
            share = words.share(move.win_share, move.ci_low, move.ci_high)
            behind = "too close to call" if move.contender else words.points(move.behind)
            rows.append([move.move, share, behind if rank else ""])
        return rows

    def lines(self) -> list[str]:
        table = [*columns(self.rows()), *self.rest()]
        return [self.verdict, *self.remarks, "", *table, "", *self.assumptions]

    def rest(self) -> list[str]:
        hidden = len(self.moves) + 1 - len(self.rows())
        return [f"  and {words.count(hidden, 'more move')}"] if hidden else []

    def to_json(self) -> str:
        moves = json.loads(self.moves.to_json(orient="records", double_precision=15))
        answer = {"verdict": self.verdict, "remarks": self.remarks, "moves": moves}
        return json.dumps(
            answer | {"assumptions": self.assumptions, "samples": self.samples}, indent=2
        )

    def __repr__(self) -> str:
        return "\n".join(self.lines())
