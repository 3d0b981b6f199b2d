"""Writes cards.md: what the experts do, from which the crib cards' lines are taken, and the trials
that set the cards' numbers. `make reports` runs it.
"""

from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import simlab
from reports.markdown import paragraphs
from simlab.games import fashion, miss_magix
from simlab.games.fashion.rules import rank
from simlab.report import words
from simlab.report.blocks import Table

GAMES, TRIAL_GAMES, SEED = 2000, 40_000, 3  # the findings judge the cards on other deals
FEWEST = 100  # decisions behind a figure
NEVER = 99
MONTHS = ["Month 1", "2 to 3", "4 to 5", "6 to 8", "9 to 11"]


def decisions(game: str, players: list[int], player: str, games: int) -> pd.DataFrame:
    scenario = {"game": game, "hero": player, "field": player, "sweep": {"players": players}}
    record = {"games": games, "decisions": True}
    return simlab.sweep(scenario | {"record": record}, games=games, seed=SEED).decisions


def columns(moves: pd.DataFrame, pattern: str) -> np.ndarray:
    """NaN for a rival who is not at the table."""
    return moves.filter(regex=f"^{pattern}$").to_numpy(float, na_value=np.nan)


def agreement(moves: pd.DataFrame, ratings: np.ndarray) -> float:
    """How often the best-rated legal option was chosen, with ties broken at random."""
    ratings = np.where(columns(moves, r"legal_\d") == 1, ratings, -np.inf)
    best = ratings == ratings.max(axis=1, keepdims=True)
    return float((best[np.arange(len(moves)), moves["choice"]] / best.sum(axis=1)).mean())


def rates(happened: Any, **groups: Any) -> pd.DataFrame:
    """With a column for each value of the last group."""
    frame = pd.DataFrame({name: np.asarray(values) for name, values in groups.items()})
    each = frame.assign(happened=np.asarray(happened)).groupby(list(groups))["happened"]
    return each.mean()[each.size() >= FEWEST].unstack()


def capped(values: Any, most: int) -> np.ndarray:
    values = np.asarray(values).astype(int)
    return np.where(values < most, values.astype(str), f"{most} or more")


class Positions:
    """Fashion's decisions of one kind, as arrays by decision and colour."""

    def __init__(self, moves: pd.DataFrame, decision: str) -> None:
        self.moves = moves = moves[moves["decision"] == decision]
        self.hand, self.points = columns(moves, r"hand_\d"), columns(moves, r"points_\d")
        self.row, colours = columns(moves, r"row_\d"), np.arange(5)
        self.in_row = (self.row[..., None] == colours).sum(axis=1)
        self.taken = (columns(moves, r"rival_\d_colour")[..., None] == colours).any(axis=1)
        self.count = np.where(self.taken, -NEVER, self.points + self.hand + (self.in_row > 1))
        self.own = columns(moves, "colour") == colours


def colour_picked(moves: pd.DataFrame) -> dict[str, float]:
    at = Positions(moves, "pick")
    seen = columns(at.moves, r"seen_before_\d")
    counts = {
        "points": at.points,
        "cards in hand": at.hand,
        "points + cards in hand": at.points + at.hand,
        "the same, + 1 for a pair in the row (the card)": at.count,
        "points + cards in hand − half its cards seen": at.points + at.hand - seen / 2,
    }
    return {name: agreement(at.moves, count) for name, count in counts.items()}


def locks_made(moves: pd.DataFrame) -> pd.DataFrame:
    at = Positions(moves, "lock")
    *_, second, best = np.sort(at.count).T
    is_last = at.taken.sum(axis=1) == at.moves["players"] - 1
    lead = np.where(is_last, "any, once all rivals have locked", capped(best - second, 4))
    month = pd.cut(at.moves["month"], [0, 1, 3, 5, 8, 11], labels=MONTHS)
    return rates(at.moves["choice"], Lead=lead, month=month).reindex(columns=MONTHS)


def cards_played(moves: pd.DataFrame) -> pd.DataFrame:
    """Before the last place in the row: how often a colour in hand was the one played."""
    at = Positions(moves[moves["row_length"] < 4], "play")
    wanted = ~at.own.any(axis=1, keepdims=True) & (at.count == at.count.max(axis=1, keepdims=True))
    kinds = {"yours, locked": at.own, "yours, not yet locked": wanted, "a rival’s": at.taken}
    whose = np.select(list(kinds.values()), list(kinds), "nobody’s")
    offered = (at.hand > 0) & ((at.hand > 0).sum(axis=1, keepdims=True) > 1)
    played = columns(at.moves, "choice") == np.arange(5)
    found = rates(played[offered], Colour=whose[offered], row=capped(at.in_row[offered], 2))
    return found.add_suffix(" in the row")


def last_cards(moves: pd.DataFrame) -> dict[str, float]:
    """Among players who have locked, against at least one rival who has."""
    at = Positions(
        moves[(moves["row_length"] == 4) & (moves["colour"] != fashion.NO_COLOUR)], "play"
    )
    rows = list(product(range(5), repeat=5))
    ranks = np.array([[rank(row, colour) for colour in range(5)] for row in rows])
    places = (ranks[:, :, None] < ranks[:, None, :]).sum(axis=2)
    awards = np.where(ranks > 0, np.maximum(2 - places, 0), 0).reshape(5, 5, 5, 5, 5, 5)
    after = awards[*at.row[:, :4].astype(int).T]  # by decision, card and colour
    sides, known = at.own.astype(int) - at.taken, at.taken.any(axis=1)
    gain = np.einsum("dkc,dc->dk", after, sides)
    rules = {
        "any card": 0 * gain,
        "most points for your colour": np.einsum("dkc,dc->dk", after, at.own.astype(int)),
        "your points less your rivals’": gain,
        "the same, and a card played costs its colour 1": gain - sides,
        "the same, then what you hold most of (the card)": gain - sides + at.hand / NEVER,
    }
    return {name: agreement(at.moves[known], rating[known]) for name, rating in rules.items()}


def singles_taken(moves: pd.DataFrame) -> pd.DataFrame:
    """Miss Magix, with no bans and a larger pile on display."""
    piles = columns(moves, r"display_\d")
    no_bans = np.nansum(columns(moves, r".*banned_\d"), axis=1) == 0
    offered = no_bans & (piles == 1).any(axis=1) & (piles > 1).any(axis=1)
    best_rival = np.nanmax(columns(moves, r"rival_\d_score_so_far"), axis=1)
    names = ["Behind", "Level", "1 ahead", "2 or more ahead"]
    lead = np.take(names, np.clip(moves["score_so_far"] - best_rival, -1, 2).astype(int) + 1)
    single = piles[np.arange(len(moves)), moves["choice"]] == 1
    found = rates(single[offered], Players=moves["players"][offered], lead=lead[offered])
    return found.reindex(columns=names)


def piles_taken(moves: pd.DataFrame) -> pd.DataFrame:
    """Miss Magix, by whether the card's count adds the bans: where that changes the best pile."""
    piles, legal = columns(moves, r"display_\d"), columns(moves, r"legal_\d") == 1
    bans = np.stack([np.nansum(columns(moves, rf"rival_\d_banned_{c}"), axis=1) for c in range(3)])
    counts = {"Cards alone": piles, "Cards + banned rivals": piles + bans.T * (piles > 0)}
    plain, added = (c * legal == (c * legal).max(axis=1, keepdims=True) for c in counts.values())
    differs, found = (plain != added).any(axis=1), {}
    for players in moves["players"].unique():
        some = differs & (moves["players"] == players).to_numpy()
        found[players] = {name: agreement(moves[some], c[some]) for name, c in counts.items()}
    return pd.DataFrame(found).T.rename_axis("Players")


@fashion.lock
def by_count(view: fashion.View, lead: float = 2, month: float = 6) -> float:
    return fashion.crib.is_due(view, lead, month)


@miss_magix.strategy
def safe_when(view: miss_magix.View, colour: int, ahead: float = 2) -> float:
    return miss_magix.crib.rating(view, colour, ahead)


def trials(
    scenario: dict[str, Any], games: int, rows: dict[str, str], by: list[str]
) -> pd.DataFrame:
    found = simlab.sweep(scenario, games=games, seed=SEED).win_rates.query("role == 'hero'")
    found["column"] = [words.settings(dict(row)) for _, row in found[by].iterrows()]
    shares = found.pivot_table("win_share", list(rows), "column")
    return shares.rename(index={NEVER: "never"}).rename_axis(index=rows)


def as_table(title: str, found: pd.DataFrame | dict[str, float], decimals: int = 0) -> Table:
    if isinstance(found, dict):
        found = pd.DataFrame({"Agrees with the expert": found}).rename_axis("Rule")
    texts = found.map(words.percent, decimals=decimals).reset_index().astype(str)
    return Table(title, texts.to_dict("records"))


def fashion_part() -> list[Table]:
    moves = decisions("fashion", [2, 3, 4, 5], "expert", GAMES)
    grid = {"hero.lock.lead": [1, 2, 3], "hero.lock.month": [4, 6, 8], "players": [2, 4]}
    hero = {"name": "crib", "lock": by_count}
    scenario = {"game": "fashion", "hero": hero, "field": "robust", "sweep": grid}
    named = {"hero_lock_lead": "Lead", "hero_lock_month": "Month"}
    return [
        as_table(
            "Count, Whose: the colour that an expert picks, against the highest of each count. The "
            "card does without the last, which needs a memory of all that was played.",
            colour_picked(moves),
        ),
        as_table("Lock: how often an expert locks when it may.", locks_made(moves)),
        as_table(
            "Lock: what the card wins against robust with other numbers.",
            trials(scenario, TRIAL_GAMES, named, ["players"]),
            1,
        ),
        as_table("Last in the row, once you and a rival have locked.", last_cards(moves)),
        as_table(
            "The last four lines: how often an expert plays a colour that it holds, earlier in the "
            "row. The card simplifies this, and keeps your own colour back more than they do.",
            cards_played(moves),
        ),
    ]


def miss_magix_part() -> list[Table]:
    moves = decisions("miss_magix", [2, 3, 4], "expert", GAMES)
    grid = {"hero.ahead": [1, 2, 3, NEVER], "players": [3, 4]}
    grid |= {"field": ["expert", "greedy", "proportional"]}
    scenario = {"game": "miss_magix", "hero": safe_when, "sweep": grid}
    return [
        as_table(
            "Count: how often an expert goes for the highest, where the two counts disagree.",
            piles_taken(moves),
        ),
        as_table(
            "Ahead: how often an expert goes for a single card beside a larger pile, with no bans.",
            singles_taken(moves),
        ),
        as_table(
            "Ahead: what the card wins if its last line starts at another lead.",
            trials(scenario, TRIAL_GAMES // 2, {"hero_ahead": "Ahead"}, ["players", "field"]),
            1,
        ),
    ]


def main() -> None:
    page = [
        "# Where the crib cards come from",
        f"The lines of the [cards](README.md) are read from the `decisions` of {GAMES:,} games "
        "among\nexperts for each number of players, and their numbers are set by trial. A trial’s "
        "win share is\ngood to about ±0.6 points. [cards.py](cards.py) writes this page.",
    ]
    for title, tables in ("Fashion", fashion_part()), ("Miss Magix", miss_magix_part()):
        page += [f"## {title}", *(text for table in tables for text in paragraphs(table))]
    target = Path(__file__).with_suffix(".md")
    target.write_text("\n\n".join(page) + "\n", encoding="utf-8")
    print(f"Wrote {target}")


if __name__ == "__main__":
    main()
