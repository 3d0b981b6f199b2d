"""A report's texts and tables as Markdown."""

import re
import textwrap
from collections.abc import Sequence

from simlab.report.blocks import TextTable


def paragraphs(block: str | TextTable) -> list[str]:
    if isinstance(block, str):
        return [textwrap.fill(_escaped(block), 100, break_on_hyphens=False)] if block else []
    rows = [[_cell(row.get(heading, "")) for heading in block.headings] for row in block.rows]
    lines = block.headings, ["---"] * len(block.headings), *rows
    return [*paragraphs(block.title), "\n".join(f"| {' | '.join(line)} |" for line in lines)]


def numbered(lines: Sequence[str]) -> list[str]:
    items = (
        textwrap.fill(_escaped(line), 100, initial_indent=f"{n}. ", subsequent_indent="    ")
        for n, line in enumerate(lines, 1)
    )
    return ["\n".join(items)] if lines else []


def _cell(text: str) -> str:
    main, _, small = _escaped(text).partition("\n")
    return f"{main}<br><sub>{small}</sub>" if small else main


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*<\[|])", r"\\\1", text)
