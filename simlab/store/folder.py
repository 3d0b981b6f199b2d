"""The names in a results folder, and which of its files simlab wrote."""

import itertools
import json
import re
from dataclasses import dataclass
from pathlib import Path

from simlab.errors import ResultsError
from simlab.notices import notify
from simlab.store import manifest as manifests
from simlab.store.manifest import Manifest, NewerFormat, checksum

MANIFEST, PLAN, REPORT = "manifest.json", "plan.json", "report.html"
RECEIPT = "written.json"  # names and checksums again, for when the manifest is damaged
RESULT_NAME = re.compile(r"\w+\.parquet|manifest\.json|plan\.json|report\.html")
_REPORT_MARK = re.compile(rb'<meta name="generator" content="simlab')


def table_file(table: str) -> str:
    return f"{table}.parquet"


def files_of(manifest: Manifest) -> dict[str, str]:
    """The checksum of each file that a manifest stands for."""
    tables = {table_file(table): digest for table, digest in manifest["tables"].items()}
    return _own_names(tables | {PLAN: manifest["plan"]})


def read_receipt(path: Path) -> dict[str, str]:
    try:
        return _own_names(json.loads(path.read_bytes()))
    except (OSError, ValueError, AttributeError):
        return {}


def _own_names(files: dict[str, str]) -> dict[str, str]:
    return {name: digest for name, digest in files.items() if RESULT_NAME.fullmatch(name)}


def _manifest_if_whole(content: bytes, path: Path) -> Manifest | None:
    try:
        return manifests.decode(content, path)
    except NewerFormat:
        raise
    except ResultsError:
        return None


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def private(self) -> Path:
        return self.path / ".simlab"

    @property
    def journal(self) -> Path:
        return self.private / "journal"

    @property
    def staging(self) -> Path:
        """The next results. Once their manifest is here, they are the folder's results."""
        return self.private / "staging"

    @property
    def unfinished(self) -> Path:
        """The manifest and the plan of a run that has begun."""
        return self.private / "unfinished"

    def written(self) -> dict[str, str]:
        """The files that simlab has put here, with the checksums that they had."""
        files = read_receipt(self.private / RECEIPT)
        try:
            content = (self.path / MANIFEST).read_bytes()
        except OSError:
            return files
        if (manifest := _manifest_if_whole(content, self.path / MANIFEST)) is None:
            return files
        return files | files_of(manifest) | {MANIFEST: checksum(content)}

    def has_own_report(self) -> bool:
        """Whether simlab wrote the report. It has a mark, as it may be newer than the manifest."""
        try:
            with (self.path / REPORT).open("rb") as file:
                return bool(_REPORT_MARK.search(file.read(4096)))
        except OSError:
            return False

    def is_as_written(self, name: str, written: dict[str, str]) -> bool:
        if name == REPORT:
            return self.has_own_report()
        path = self.path / name
        return path.is_file() and checksum(path.read_bytes()) == written.get(name)

    def set_aside_if_changed(self, name: str, written: dict[str, str]) -> None:
        """Rename a file that is not as simlab wrote it, as that may be someone's edit."""
        path = self.path / name
        if path.exists() and not self.is_as_written(name, written):
            places = (path.with_name(f"{name}.changed-{n}") for n in itertools.count(1))
            aside = path.rename(next(place for place in places if not place.exists()))
            notify(f"{path} was damaged or edited. It is replaced, and kept as {aside.name}.")

    def last_run(self) -> Manifest | None:
        """The manifest of the last run, finished or not. A newer format is refused."""
        if self.unfinished.exists():
            sealed = self.unfinished.read_bytes().partition(b"\n")[2]
            return _manifest_if_whole(sealed, self.unfinished)
        path = self.path / MANIFEST
        return _manifest_if_whole(path.read_bytes(), path) if path.is_file() else None

    def refuse_another_scenario(self, scenario: Path) -> None:
        """Raise if this default folder holds the results of another scenario file of that name."""
        if not (last := self.last_run()):
            return
        # Earlier formats have only the path as it was typed, beside `reports`.
        typed, relative = last["source"], last.get("source_from_here")
        places = [self.path / relative] if relative else [self.path.parents[1] / (typed or "")]
        places += [Path(typed)] if typed and Path(typed).is_absolute() else []
        if scenario.expanduser().resolve() not in (place.resolve() for place in places):
            raise ResultsError(
                f"{self.path} holds the results of {typed or 'a script'}, which {scenario} would "
                f"replace. Choose another folder with --out DIR, or replace them with --out "
                f"{self.path}."
            )

    def refuse_to_overwrite(self, names: list[str]) -> None:
        own = set(self.written()) | ({REPORT} if self.has_own_report() else set())
        for name in names:
            path = self.path / name
            if path.is_dir() or (name not in own and (path.exists() or path.is_symlink())):
                raise ResultsError(
                    f"{path} was not written by simlab, and would be overwritten. "
                    "Move it, or choose another folder."
                )
