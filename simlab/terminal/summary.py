"""What `sweep` and `report` print."""

from pathlib import Path
from typing import TYPE_CHECKING

from simlab.terminal.output import wrap

if TYPE_CHECKING:
    from simlab.results import Results


def summarise(results: "Results", folder: Path, has_report: bool) -> list[str]:
    from simlab.report import findings
    from simlab.run.folder import REPORT

    plan = results._plan  # private only to users
    lines = [plan.name, ""]
    for finding in findings(plan, results.tables):
        lines += wrap(finding, "- ", "  ")
    return [*lines, "", f"Report: {folder / REPORT}" if has_report else f"Tables: {folder}"]
