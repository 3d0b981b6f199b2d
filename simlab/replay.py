"""Plays one game of a finished sweep again, and tells it move by move."""

import os
from dataclasses import replace
from pathlib import Path

import simlab.games  # noqa: F401 (registers the built-in games)
from simlab.engine.in_python import Finished
from simlab.engine.match import Match
from simlab.engine.runner import Runner
from simlab.errors import InputError, ResultsError
from simlab.learn.network_store import NetworkStore
from simlab.learn.players import taught, teach_here
from simlab.plan import Cell, Fixture
from simlab.report.words import axis_value, count, listing, settings
from simlab.run.recording import locate, numbered
from simlab.store.reading import StoredRun, read_results, runnable_plan
from simlab.telling.names import verdict_of
from simlab.telling.narrator import Narrator


def narrate(folder: str | os.PathLike[str], cell: int, game: int) -> list[str]:
    """The story of one game, a line at a time. Cells and games count from 0."""
    path = Path(folder).expanduser()
    plan = runnable_plan(path)
    if not 0 <= cell < len(plan.cells):
        cells = f"cells 0 to {len(plan.cells) - 1}" if len(plan.cells) > 1 else "only cell 0"
        raise InputError(f"{path} has {cells}, not {cell}")
    store, plan = NetworkStore(path, only_reads=True), replace(plan, cells=(plan.cells[cell],))
    (chosen,) = taught(plan, lambda lessons: teach_here(lessons, store)).cells
    fixture, deal, rotation = locate(chosen, game)
    ended, story = _play(fixture.match, deal, rotation)
    if chosen.precision or game < chosen.record:
        results = read_results(path)
        _check_it_was_played(results, chosen, game, deal)
        _check_against_record(results, cell, game, list(ended.game.score))
    names = _names_by_seat(fixture, rotation)
    return [
        *_opening(chosen, game, names),
        *story,
        *_ending(names, ended, chosen.game.extras.score_unit),
    ]


def _play(match: Match, deal: int, rotation: int) -> tuple[Finished, list[str]]:
    narrator = Narrator(match.game)
    ended = Runner().play_one(match, deal, rotation, [narrator])
    story = narrator.news(ended.game, is_over=True)
    if story and story[0]:
        story.insert(0, "")
    if ended.game._is_capped:
        story += ["", "The game is cut short, and scored as it stands."]
    return ended, story


def _check_it_was_played(results: StoredRun, cell: Cell, game: int, deal: int) -> None:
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


def _check_against_record(results: StoredRun, cell: int, game: int, scores: list[int]) -> None:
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
        index = match.player_at(seat, rotation)
        label, role = match.lineup[index].label, fixture.role_names[match.roles[index]]
        names.append(label if role == label else f"{label} ({role})")
    return names


def _opening(cell: Cell, game: int, names: list[str]) -> list[str]:
    swept = settings(cell.values)
    rules = ", ".join(f"{option} {axis_value(value)}" for option, value in cell.rules)
    return [
        f"{cell.game.title}: game {game} of cell {cell.index}" + (f" ({swept})" if swept else ""),
        *([f"Rules: {rules}."] if rules else []),
        *(f"Seat {seat} plays {name}." for seat, name in enumerate(names, 1)),
    ]


def _ending(names: list[str], ended: Finished, unit: str) -> list[str]:
    game, lines = ended.game, ["", f"{verdict_of(ended)} Final scores:"]
    for seat, (name, score) in enumerate(zip(names, game.score, strict=True)):
        result = count(score, unit) if unit else f"{score:d}"
        if (standing := game.standing(seat)) != score:
            result += f", standing {standing}"
        lines.append(f"  Seat {seat + 1}, {name}: {result}")
    return lines
