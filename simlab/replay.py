"""Plays one game of a finished sweep again, and tells it move by move."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from simlab.engine.block import GAME_OVER, LANES
from simlab.engine.runner import Runner
from simlab.errors import InputError, ResultsError
from simlab.plan import Cell, Fixture, Plan
from simlab.report.words import axis_value, count, listing, settings
from simlab.run.recording import locate, numbered
from simlab.store.reading import Stored, read_results, runnable_plan


@dataclass
class Narrator:
    """Tells one lane of a block. Each game's `narration.Narrator` adds the words."""

    block: Any
    lane: int
    rules: Any
    players: int
    lines: list[str] = field(default_factory=list)

    unit = "point"  # what a score counts

    def hear(self, event: int, detail: int) -> None:
        """Called at each of the game's events, and at GAME_OVER."""
        raise NotImplementedError

    def say(self, *sentences: str) -> None:
        self.lines.append("  " + " ".join(sentences))

    def heading(self, text: str) -> None:
        self.lines += ["", text]

    def read(self, values: Any) -> Any:
        """This game's part of a field, as Python numbers."""
        return values.view(f"i{values.itemsize}")[..., self.lane].tolist()

    def by_seat(self, values: Any) -> list[Any]:
        return self.read(values[: self.players])


def seats_in_words(seats: list[int]) -> str:
    """Seats 0 and 2 of the engine are "Seats 1 and 3"."""
    return f"{'Seats' if len(seats) > 1 else 'Seat'} {listing(seat + 1 for seat in seats)}"


def narrate(folder: str | os.PathLike[str], cell: int, game: int) -> list[str]:
    """The story of one game, a line at a time. Cells and games count from 0."""
    path = Path(folder).expanduser()
    plan = runnable_plan(path)
    if not 0 <= cell < len(plan.cells):
        cells = f"cells 0 to {len(plan.cells) - 1}" if len(plan.cells) > 1 else "only cell 0"
        raise InputError(f"{path} has {cells}, not {cell}")
    chosen = plan.cells[cell]
    fixture, deal, rotation = locate(chosen, game)
    narrator, scores = _play(plan, fixture, deal, rotation)
    if chosen.precision or game < chosen.record:
        results = read_results(path)
        _check_it_was_played(results, chosen, game, deal)
        _check_against_record(results, cell, game, scores)
    names = _names_by_seat(fixture, rotation)
    opening = _opening(plan, chosen, game, names)
    return [*opening, *narrator.lines, *_ending(names, scores, narrator.unit)]


def _play(plan: Plan, fixture: Fixture, deal: int, rotation: int) -> tuple[Narrator, list[int]]:
    match, runner = fixture.match, Runner(plan.game.kernel)
    narrator_of = plan.game.module("narration").Narrator
    narrator = narrator_of(runner.block, deal % LANES, match.rules, match.players)
    scores: list[int] = []

    def watch(t: Any, event: int, detail: int) -> None:
        if t.rotation == rotation:
            narrator.hear(event, detail)
            if event == GAME_OVER:
                scores.extend(narrator.by_seat(t.score))

    runner.play(match, deal, deal + 1, watch, moves=True)
    return narrator, scores


def _check_it_was_played(results: Stored, cell: Cell, game: int, deal: int) -> None:
    """Under `precision` all of a cell's line-ups stop after the same number of deals."""
    cells = results.tables["cells"]
    for row in cells[cells.cell == cell.index].itertuples():
        line_ups = len(list(numbered(cell)))
        if row.stopped_by == "precision" and deal >= row.deals // line_ups:
            raise InputError(
                f"game {game} was never played: cell {cell.index} reached its precision after "
                + count(row.games // line_ups, "game")
                + (" of each line-up" if line_ups > 1 else "")
            )


def _check_against_record(results: Stored, cell: int, game: int, scores: list[int]) -> None:
    games = results.tables.get("games")
    if games is None:
        return
    recorded = games[(games.cell == cell) & (games.game == game)].sort_values("seat").score.tolist()
    if recorded and recorded != scores:
        raise ResultsError(
            f"game {game} of cell {cell} now ends {listing(scores)}, but the run recorded "
            f"{listing(recorded)}. A strategy must depend on something besides its view, such as "
            "random numbers of its own or a memory of other games."
        )


def _names_by_seat(fixture: Fixture, rotation: int) -> list[str]:
    match, names = fixture.match, []
    for seat in range(match.players):
        index = (seat - rotation) % match.players
        label, role = match.lineup[index].label, fixture.role_names[match.roles[index]]
        names.append(label if role == label else f"{label} ({role})")
    return names


def _opening(plan: Plan, cell: Cell, game: int, names: list[str]) -> list[str]:
    swept = settings(cell.values)
    rules = ", ".join(f"{option} {axis_value(value)}" for option, value in cell.rules)
    return [
        f"{plan.game.title}: game {game} of cell {cell.index}" + (f" ({swept})" if swept else ""),
        f"Rules: {rules}.",
        *(f"Seat {seat} plays {name}." for seat, name in enumerate(names, 1)),
    ]


def _ending(names: list[str], scores: list[int], unit: str) -> list[str]:
    winners = [seat for seat, score in enumerate(scores) if score == max(scores)]
    verdict = "share the victory" if len(winners) > 1 else "wins"
    return [
        "",
        f"{seats_in_words(winners)} {verdict}. Final scores:",
        *(
            f"  Seat {seat}, {name}: {count(score, unit)}"
            for seat, (name, score) in enumerate(zip(names, scores, strict=True), 1)
        ),
    ]
