"""`simlab.sweep` and `simlab.load`."""

import os
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

import simlab.games  # noqa: F401 (registers the built-in games)
from simlab.analysis.exams import exams_table, has_exams
from simlab.analysis.tables import build_tables, table_names
from simlab.learn.players import taught
from simlab.plan import Outcome, Plan
from simlab.results import Results
from simlab.run.journal import Journal
from simlab.run.playing import play_on
from simlab.run.pool import Pool, open_pool
from simlab.run.progress import Listener, Meter
from simlab.run.teaching import teacher
from simlab.scenario import read_plan
from simlab.scenario.overrides import with_keywords
from simlab.store import manifest as manifests
from simlab.store.folder import MANIFEST, PLAN, REPORT, Folder, table_file
from simlab.store.manifest import Manifest
from simlab.store.reading import read_results
from simlab.store.write_errors import writing_to
from simlab.store.writing import open_store
from simlab.worth import worth_table

PathLike = str | os.PathLike[str]


def sweep(
    source: PathLike | Mapping[str, object],
    *,
    out: PathLike | None = None,
    games: int | float | str | None = None,
    seed: int | None = None,
    set: Mapping[str, object] | None = None,
    workers: int | None = None,
    scheduler: object = None,
    fresh: bool = False,
    report: bool = True,
    compiled: bool = True,
    progress: Listener | None = None,
) -> Results:
    """Play every cell of a scenario, given as a file or a mapping.

    Args:
        out: A folder for the tables and the report. Games that it already holds are not played
            again. Without it nothing is written.
        games, seed: Replace the scenario's own.
        set: Replaces any other settings, by dotted path: `{"rules.die": "4:1:1"}`.
        workers: Threads to play on; one for each core by default.
        scheduler: The address of a Dask scheduler, or a `Client`, to play on instead.
        fresh: Play everything again, whatever `out` holds.
        report: Whether to write `report.html` into `out`.
        compiled: False runs the game and every strategy as ordinary Python, with the same results.
        progress: Called with a `Progress` up to ten times a second.
    """
    return sweep_plan(
        read_plan(source, with_keywords(set, games=games, seed=seed), compiled),
        out=out,
        workers=workers,
        scheduler=scheduler,
        fresh=fresh,
        report=report,
        progress=progress,
    )


def load(folder: PathLike, *, partial: bool = False) -> Results:
    """The results that a sweep wrote. No plug-in is run.

    If the sweep has not finished, they are what it has played so far, and `Results.partial` is
    true. Earlier, complete results in the folder come first, unless `partial` is given.
    """
    return Results(*read_results(Path(folder).expanduser(), partial))


def sweep_plan(
    plan: Plan,
    *,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: object = None,
    fresh: bool = False,
    report: bool = True,
    progress: Listener | None = None,
) -> Results:
    """Like `sweep`, for a scenario that has already been read."""
    meter = Meter(progress)
    if out is None:
        with open_pool(plan, workers, scheduler) as pool:
            plan, tables, games = _played(plan, pool, Journal(), meter)
        return Results(plan, tables, {**manifests.describe(plan), "games": games})

    path = Path(out).expanduser().absolute()  # a strategy may change the working directory
    names = _files_to_write(plan, report)
    with open_pool(plan, workers, scheduler) as pool, open_store(path, names) as store:
        manifest = manifests.describe(plan, path)
        journal = store.begin(plan, manifest, fresh)
        plan, tables, manifest["games"] = _played(plan, pool, journal, meter, path)
        manifest["opened"] = [list(each) for each in journal.opened()]
        meter.tell("saving")
        manifest["tables"], manifest["plan"] = store.stage_tables(tables)
        try:
            page = _page(plan, tables, manifest, meter) if report else None
        except Exception:
            store.commit(manifest, None)  # the tables do not depend on the page
            raise
        store.commit(manifest, page)
    return Results(plan, tables, manifest)


def _played(
    plan: Plan, pool: Pool, journal: Journal, meter: Meter, folder: Path | None = None
) -> tuple[Plan, dict[str, pd.DataFrame], int]:
    """Train the learners and play. Returns the trained plan, the tables and the games played."""
    teach, replayed = teacher(pool, meter, folder), {}
    ready = taught(plan, teach)
    with journal.kept():
        outcomes = play_on(pool, ready, journal, meter)
        if extra := next((c.game.extras.reversal for c in plan.cells if c.reversals), None):
            replayed["reversals"] = extra().table(ready, journal, meter)
        if any(cell.worth for cell in plan.cells):
            replayed["worth"] = worth_table(plan, outcomes, pool, journal, meter, teach)
    return ready, _tables(ready, outcomes, meter) | replayed, manifests.games_in(outcomes)


def rebuild_report(folder: PathLike) -> Results:
    results, path = load(folder), Path(folder).expanduser()
    Folder(path).refuse_to_overwrite([REPORT])
    with writing_to(path):
        Folder(path).set_aside_if_changed(REPORT, {})
    results.report(path / REPORT)
    return results


def _files_to_write(plan: Plan, report: bool) -> list[str]:
    tables = table_names(plan)
    if plan.game.extras.exact and any(cell.exact for cell in plan.cells):
        tables += plan.game.extras.exact().table_names(plan)
    if any(cell.reversals for cell in plan.cells):
        tables.append("reversals")
    if has_exams(plan):
        tables.append("exams")
    if any(cell.worth for cell in plan.cells):
        tables.append("worth")
    files = [MANIFEST, PLAN, *map(table_file, tables)]
    return [*files, REPORT] if report else files


def _tables(plan: Plan, outcomes: list[Outcome], meter: Meter) -> dict[str, pd.DataFrame]:
    tables = build_tables(plan, outcomes)
    if plan.game.extras.exact and any(cell.exact for cell in plan.cells):
        tables |= plan.game.extras.exact().tables(plan, lambda what: meter.tell("solving", what))
    if has_exams(plan):
        tables["exams"] = exams_table(plan)
    return tables


def _page(plan: Plan, tables: dict[str, pd.DataFrame], manifest: Manifest, meter: Meter) -> str:
    meter.tell("reporting")
    from simlab.report.page import render

    return render(plan, tables, manifest)
