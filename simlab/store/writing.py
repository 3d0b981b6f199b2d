"""Writes a run into a folder. Earlier results stay whole until the new ones are complete."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import filelock
import pandas as pd

from simlab.engine.fresh_data import sources_of
from simlab.errors import ResultsError
from simlab.files import TEMPORARY_SUFFIX, sync_folder, write_atomically
from simlab.notices import notify
from simlab.plan import Plan
from simlab.store import manifest as manifests
from simlab.store import plan_file
from simlab.store.folder import (
    MANIFEST,
    PLAN,
    RECEIPT,
    REPORT,
    RESULT_NAME,
    Folder,
    files_of,
    read_receipt,
    table_file,
)
from simlab.store.journal import SavedJournal
from simlab.store.manifest import Manifest, checksum
from simlab.store.write_errors import writing_to


@contextmanager
def open_store(path: Path, names: list[str]) -> Iterator["Store"]:
    """The folder, for this run alone. `names` are the files that it is going to write."""
    folder = Folder(path)
    with ExitStack() as stack:
        with writing_to(path):
            if path.exists() and not path.is_dir():
                raise ResultsError(f"{path} is a file; results need a folder")
            if not folder.private.exists():
                folder.refuse_to_overwrite(names)  # before anything is left in it
            folder.private.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(filelock.FileLock(folder.private / "lock", timeout=0))
            except filelock.Timeout:
                raise ResultsError(
                    f"another run is writing to {path}. Wait for it, or choose another folder."
                ) from None
            store = Store(folder)
            store.recover()
            folder.refuse_to_overwrite(names)
        yield store


class Store:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._staged: dict[str, str] = {}
        self._plan = b""
        self._last_run: Manifest | None = None

    def recover(self) -> None:
        """Finish or undo what a run that was killed had begun."""
        folder = self.folder
        self._last_run = folder.last_run()
        for place in (folder.journal, folder.staging):
            place.mkdir(exist_ok=True)
        for place in (folder.path.parent, folder.path):  # which may be new
            sync_folder(place)
        if (folder.staging / MANIFEST).exists():
            self._install()
        self._clear_staging()
        for place in (folder.path, folder.private, folder.journal, folder.staging):
            for leftover in place.glob(f".*{TEMPORARY_SUFFIX}"):
                leftover.unlink(missing_ok=True)

    def _clear_staging(self) -> None:
        for path in self.folder.staging.iterdir():
            if RESULT_NAME.fullmatch(path.name) or path.name == RECEIPT:
                path.unlink()

    def begin(self, plan: Plan, manifest: Manifest, fresh: bool) -> SavedJournal:
        journal = SavedJournal(self.folder.journal, sources_of(plan.matches))
        self._plan = plan_file.encode(plan)
        sealed = manifests.encode(manifest | {"plan": checksum(self._plan)})
        if not fresh and (last := self._last_run) and last["engine"] != manifest["engine"]:
            notify(
                f"{self.folder.path} was run on another version of the engine (simlab "
                f"{last['simlab']}), in which a seed gives other games. All are played anew."
            )
        with writing_to(self.folder.path):
            if fresh:
                journal.erase()
            else:
                journal.read()
                journal.drop_if_stale()
            write_atomically(self.folder.unfinished, self._plan + b"\n" + sealed)
        return journal

    def stage_tables(self, tables: dict[str, pd.DataFrame]) -> tuple[dict[str, str], str]:
        """Stage the tables and the plan. Returns the checksum of each table, and the plan's."""
        self.folder.refuse_to_overwrite([table_file(name) for name in tables])
        for name, table in tables.items():
            # Small groups of rows take less memory to write.
            content = table.to_parquet(index=False, compression="zstd", row_group_size=2**16)
            self._stage(table_file(name), content)
        self._stage(PLAN, self._plan)
        return {name: self._staged[table_file(name)] for name in tables}, self._staged[PLAN]

    def _stage(self, name: str, content: bytes) -> None:
        with writing_to(self.folder.path):
            write_atomically(self.folder.staging / name, content)
        self._staged[name] = checksum(content)

    def commit(self, manifest: Manifest, page: str | None) -> None:
        folder = self.folder
        if page is not None:
            self._stage(REPORT, page.encode())
        elif folder.has_own_report() and files_of(manifest).items() <= folder.written().items():
            self._stage(REPORT, (folder.path / REPORT).read_bytes())  # it is still true
        sealed = manifests.encode(manifest)
        self._stage(RECEIPT, json.dumps(self._staged | {MANIFEST: checksum(sealed)}).encode())
        self._stage(MANIFEST, sealed)
        with writing_to(folder.path):
            self._install()

    def _install(self) -> None:
        """Move the staged results into place. This writes nothing, and can be repeated."""
        folder = self.folder
        written = folder.written()
        receipt = folder.staging / RECEIPT
        if receipt.exists():
            names = read_receipt(receipt)
            for name in sorted({*written, *names, REPORT} - {MANIFEST}):
                if (folder.staging / name).exists():
                    self._move_in(name, written)
                elif names and name not in names and folder.is_as_written(name, written):
                    (folder.path / name).unlink()
            sync_folder(folder.path)  # the manifest must not get to the disk before its tables
            receipt.replace(folder.private / RECEIPT)
        folder.unfinished.unlink(missing_ok=True)
        sync_folder(folder.private)
        self._move_in(MANIFEST, written)
        sync_folder(folder.path)

    def _move_in(self, name: str, written: dict[str, str]) -> None:
        self.folder.set_aside_if_changed(name, written)
        (self.folder.staging / name).replace(self.folder.path / name)
