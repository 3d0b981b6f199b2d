"""What `sweep` and `report` print."""

from pathlib import Path
from typing import TYPE_CHECKING

from simlab.terminal.output import wrap

if TYPE_CHECKING:
    from simlab.results import Results


def summarise(results: "Results", folder: Path, has_report: bool) -> list[str]:
    from simlab.store.folder import REPORT

    lines = [results._plan.name, ""]  # private only to users
    for finding in results.findings:
        lines += wrap(finding, "- ", "  ")
    return [*lines, "", f"Report: {folder / REPORT}" if has_report else f"Tables: {folder}"]
