"""What a card wins, and what each of its lines is worth, on deals that its search never played."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from simlab.analysis.comparisons import differences
from simlab.analysis.tables import build_tables
from simlab.engine.match import Match, Part
from simlab.explaining.arena import Arena, with_hero_parts
from simlab.explaining.plug_in import NAME, parts_in
from simlab.explaining.rules import Card, Chances, Count, Rule
from simlab.kit.declared import built_in_for
from simlab.plan import Cell, Plan
from simlab.run.journal import Journal
from simlab.run.playing import play_on
from simlab.run.pool import Pool
from simlab.run.progress import Meter

_FIGURES = "games", "win_share", "ci_low", "ci_high", "mean_score", "score_low", "score_high"


def measured(
    plan: Plan, card: Card, source: str, arena: Arena, pool: Pool, meter: Meter
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Plays the plug-in's own text, and returns an explanation's `win_rates` and `worth`."""
    parts, count = parts_in(source), len(plan.cells)
    lines = [
        (decision, number, rest)
        for decision, rule in card.items()
        for number, rest in enumerate(_without_each_line(rule), 1)
    ]
    cells = [_playing(cell, parts, NAME) for cell in plan.cells]
    cells += [_playing(cell, {}, cell.entrants[0].label) for cell in plan.cells]
    for decision, _, rest in lines:
        for cell in plan.cells:
            match = cell.fixtures[0].match
            other = arena.part_for(decision, rest, match) if rest else _at_random(decision, match)
            cells.append(_playing(cell, parts | {decision: other}, NAME))
    every = plan.with_cells(cells)
    tables = build_tables(every, play_on(pool, every, Journal(), meter))
    heroes = tables["win_rates"].query("role == 'hero'").reset_index(drop=True)
    heroes["cell"] %= count
    pairs = [(number % count, number) for number in range(count, len(cells))]
    gaps = differences(tables, pairs, "hero", scores=any(cell.is_scored for cell in plan.cells))
    gaps = gaps[["difference", "ci_low", "ci_high"]]
    names = list(dict.fromkeys(["cell", "players", *plan.columns]))
    win_rates = heroes.loc[: 2 * count - 1, [*names, "strategy", *_FIGURES]]
    win_rates[["gain", "gain_low", "gain_high"]] = gaps[:count]
    worth = heroes.loc[2 * count :, names].reset_index(drop=True)
    worth[["decision", "line"]] = [line[:2] for line in lines for _ in range(count)]
    worth[["loss", "ci_low", "ci_high"]] = gaps[count:].to_numpy()
    return win_rates.sort_values("cell", kind="stable", ignore_index=True), worth


def _without_each_line(rule: Rule) -> Iterator[Rule | None]:
    """Yields the rule without each line in turn. None means at random: no rule is left."""
    if isinstance(rule, Chances) and len(rule.lines) > 1:
        for gone in rule.lines:
            yield replace(rule, lines=tuple(line for line in rule.lines if line is not gone))
        return
    yield None
    if isinstance(rule, Count):
        for gone in rule.cases:
            yield rule.with_line(rule.lines.index(gone), replace(gone, weight=0))


def _at_random(decision: str, match: Match) -> Part:
    random = built_in_for(match.game.code, decision)["random"]
    return Part(random.name, random.dependencies().fingerprint, {}, strategy=random)


def _playing(cell: Cell, parts: dict[str, Part], label: str) -> Cell:
    match = with_hero_parts(replace(cell.fixtures[0].match, follows_race=False), parts)
    hero = replace(match.lineup[0], label=label)
    fixture = replace(cell.fixtures[0], match=match.with_hero(hero))
    entrants = hero, *cell.entrants[1:]
    return Cell(
        cell.index, cell.grid, cell.values, cell.players, cell.rules, "hero", entrants, (fixture,)
    )
