"""What `sweep` and `report` print."""

from pathlib import Path
from typing import TYPE_CHECKING

from simlab.report.blocks import Section
from simlab.report.words import columns
from simlab.terminal.output import wrap

if TYPE_CHECKING:
    from simlab.results import Results


def summarise(results: "Results", folder: Path, has_report: bool) -> list[str]:
    from simlab.store.folder import REPORT

    outline = results._outline()  # private only to users
    opening, *others = outline.sections
    lines = [results._plan.name, "", *wrap(opening.answer), ""]
    if opening.steps:
        lines += [*_steps(opening), ""]
    if opening.remark:
        lines += [*wrap(opening.remark), ""]
    if table := opening.table:
        texts = [[_on_one_line(row.get(h, "")) for h in table.headings] for row in table.rows]
        lines += wrap(table.title, "  ", "  ") if table.title else []
        lines += [*columns([table.headings, *texts]), ""]
    for finding in outline.findings[1:]:
        lines += wrap(finding, "- ", "  ")
        for section in (each for each in others if each.answer == finding):
            lines += _steps(section) if section.is_asked_for else []
    return [*lines, f"Report: {folder / REPORT}" if has_report else f"Tables: {folder}"]


def _steps(section: Section) -> list[str]:
    wrapped = (wrap(step, f"  {n}. ", "     ") for n, step in enumerate(section.steps, 1))
    return [line for lines in wrapped for line in lines]


def _on_one_line(text: str) -> str:
    main, _, small = text.partition("\n")
    return f"{main} ({small.strip('()')})" if small else main
