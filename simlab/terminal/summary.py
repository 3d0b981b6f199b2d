"""What `sweep` and `report` print."""

from pathlib import Path
from typing import TYPE_CHECKING

from simlab.report.words import columns
from simlab.terminal.output import wrap

if TYPE_CHECKING:
    from simlab.results import Results


def summarise(results: "Results", folder: Path, has_report: bool) -> list[str]:
    from simlab.store.folder import REPORT

    outline = results._outline()  # private only to users
    answer, *others = outline.findings
    lines = [results._plan.name, "", *wrap(answer), ""]
    if table := outline.opening.table:
        texts = [[_on_one_line(row.get(h, "")) for h in table.headings] for row in table.rows]
        lines += wrap(table.title, "  ", "  ") if table.title else []
        lines += [*columns([table.headings, *texts]), ""]
    for finding in others:
        lines += wrap(finding, "- ", "  ")
    return [*lines, "", f"Report: {folder / REPORT}" if has_report else f"Tables: {folder}"]


def _on_one_line(text: str) -> str:
    main, _, small = text.partition("\n")
    return f"{main} ({small.strip('()')})" if small else main
