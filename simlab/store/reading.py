"""Reads a results folder. Only `runnable_plan` runs any code that the folder names."""

import io
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from simlab.compiler.reading.origins import engine_version
from simlab.engine import opened_files
from simlab.engine.fresh_data import sources_of
from simlab.errors import InputError, ResultsError
from simlab.notices import notify
from simlab.plan import Outcome, Plan
from simlab.run.chunks import keys_of
from simlab.store import format_1, plan_file
from simlab.store import manifest as manifests
from simlab.store.folder import MANIFEST, PLAN, Folder, files_of, table_file
from simlab.store.journal import SavedJournal
from simlab.store.manifest import Manifest, checksum, damaged

if TYPE_CHECKING:
    import pandas as pd


class StoredRun(NamedTuple):
    plan: Plan
    tables: dict[str, "pd.DataFrame"]
    manifest: Manifest
    partial: bool = False


def read_results(path: Path, partial: bool = False) -> StoredRun:
    folder = Folder(path)
    begun = _begun(folder)
    if begun and (partial or _current_manifest(folder) is None):
        return _partial_results(folder, *_decode_begun(folder, begun))
    results = _complete_results(folder)
    if begun:
        notify(
            f"{path} also holds a later run that has not finished. These are the earlier, "
            "complete results; simlab.load(folder, partial=True) gives the unfinished ones."
        )
    return results


def runnable_plan(path: Path | str) -> Plan:
    """The plan of the stored results, with its code. This runs the scenario's plug-ins."""
    from simlab.scenario import read_plan

    stored, manifest = _plan_and_manifest(Folder(Path(path)))
    if manifest["engine"] != engine_version():
        raise ResultsError(
            f"{path} was run on another version of the engine (simlab {manifest['simlab']}), "
            "in which a seed gives other games, so they cannot be replayed. Run the sweep again."
        )
    document = dict(stored.document)
    if manifest["plugins"]:
        # Beside the results first, in case both have been moved.
        near = [(Path(path) / plugin).resolve() for plugin in manifest["plugins_from_here"]]
        moved = all(plugin.exists() for plugin in near)
        document["plugins"] = list(map(str, near)) if moved else manifest["plugins"]
    try:
        plan = read_plan(document, compiled=stored.cells[0].match.compiled)
    except InputError as error:
        raise ResultsError(f"the scenario of {path} cannot be read again: {error}") from None
    if keys_of(plan.matches) != keys_of(stored.matches):
        now = manifests.describe(plan)["strategies"]
        changed = [name for name, was in manifest["strategies"].items() if now.get(name) != was]
        what = f"strategy {', '.join(changed)}" if changed else "the game or the scenario"
        raise ResultsError(
            f"{what} has changed since {path} was run, so the games would not be the same. "
            "Run the sweep again."
        )
    if edited := opened_files.changed(manifest.get("opened", ()), sources_of(plan.matches)):
        raise ResultsError(
            f"{edited[0]} has changed or moved since {path} was run, so the games would not be "
            "the same. Run the sweep again."
        )
    return replace(plan, name=stored.name, source=stored.source)


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise ResultsError(f"cannot read {path}: {error.strerror}") from None


def _begun(folder: Folder) -> bytes | None:
    """The plan and manifest of a run that has begun and not finished, if there is one."""
    return None if _read(folder.staging / MANIFEST) else _read(folder.unfinished)


def _current_manifest(folder: Folder) -> tuple[Manifest, list[Path]] | None:
    """The newest manifest, and the folders that may hold its files while they are moved in."""
    for places in ([folder.staging, folder.path], [folder.path]):
        path = places[0] / MANIFEST
        if (content := _read(path)) is not None:
            return manifests.decode(content, path), places
    return None


def _whole_set(folder: Folder, only: str | None = None) -> tuple[Manifest, dict[str, bytes]]:
    """A manifest and the files that it stands for, even while a run replaces them."""
    while current := _current_manifest(folder):
        manifest, places = current
        wanted = {name: d for name, d in files_of(manifest).items() if only in (None, name)}
        try:
            return manifest, {name: _verified(places, name, d) for name, d in wanted.items()}
        except ResultsError:
            if _current_manifest(folder) == current:
                raise
    if folder.written():
        raise damaged(folder.path / MANIFEST, "is missing")
    if not folder.path.is_dir():
        raise ResultsError(f"{folder.path} is not a folder")
    raise ResultsError(f"{folder.path} holds no results: it has no {MANIFEST}")


def _verified(places: list[Path], name: str, digest: str) -> bytes:
    for place in places:
        if (content := _read(place / name)) is not None:
            if checksum(content) != digest:
                raise damaged(place / name)
            return content
    raise damaged(places[-1] / name, "is missing")


def _plan_and_manifest(folder: Folder) -> tuple[Plan, Manifest]:
    if (begun := _begun(folder)) and _current_manifest(folder) is None:
        return _decode_begun(folder, begun)
    manifest, files = _whole_set(folder, only=PLAN)
    return plan_file.decode(files[PLAN], manifest), manifest


def _decode_begun(folder: Folder, content: bytes) -> tuple[Plan, Manifest]:
    plan, _, sealed = content.partition(b"\n")
    manifest = manifests.decode(sealed, folder.unfinished)
    if checksum(plan) != manifest["plan"]:
        raise damaged(folder.unfinished)
    return plan_file.decode(plan, manifest), manifest


def _complete_results(folder: Folder) -> StoredRun:
    manifest, files = _whole_set(folder)
    tables = {name: _table(files[table_file(name)]) for name in manifest["tables"]}
    return StoredRun(plan_file.decode(files[PLAN], manifest), tables, manifest)


def _table(content: bytes) -> "pd.DataFrame":
    import pandas as pd
    from pyarrow import parquet

    file = parquet.ParquetFile(io.BytesIO(content))
    if file.metadata.num_rows < 100_000:
        return file.read().to_pandas()
    # A column at a time, or a large table would be in memory twice.
    columns = {name: file.read([name]).to_pandas()[name] for name in file.schema_arrow.names}
    return pd.DataFrame(columns, copy=False)


def _partial_results(folder: Folder, plan: Plan, manifest: Manifest) -> StoredRun:
    from simlab.analysis.tables import build_tables

    journal = SavedJournal(folder.journal)
    journal.read()
    outcomes = _outcomes_so_far(plan, journal)
    if manifest["format"] == 1:
        outcomes = [replace(o, counts=format_1.counts(o.fixture.match, o.counts)) for o in outcomes]
    games = manifests.games_in(outcomes)
    planned = sum(f.deals * f.match.rotations for cell in plan.cells for f in cell.fixtures)
    notify(
        f"These results are partial: the run in {folder.path} has not finished, and has saved "
        f"{games:,} of {planned:,} games. Run the sweep again to go on."
    )
    return StoredRun(plan, build_tables(plan, outcomes), manifest | {"games": games}, partial=True)


def _outcomes_so_far(plan: Plan, journal: SavedJournal) -> list[Outcome]:
    """Each fixture up to its first missing deal, for the cells that have begun all main ones."""
    keys = iter(keys_of(plan.matches))
    outcomes: list[Outcome] = []
    for cell in plan.cells:
        own = []
        for fixture in cell.fixtures:
            so_far = Outcome(cell, fixture)
            for segment in journal.within(next(keys), 0, fixture.deals):
                if segment.first == so_far.deals:
                    so_far = so_far.after(segment.end, segment.data, segment.spread)
            own.append(so_far)
        if all(outcome.deals for outcome in own if outcome.fixture.purpose == "main"):
            outcomes.extend(outcome for outcome in own if outcome.deals)
    return outcomes
