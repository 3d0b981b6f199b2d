"""A report's texts and tables as Markdown."""

import re
import textwrap

from simlab.report.blocks import Table


def paragraphs(block: str | Table) -> list[str]:
    if isinstance(block, str):
        return [textwrap.fill(_escaped(block), 100, break_on_hyphens=False)] if block else []
    rows = [[_cell(row.get(heading, "")) for heading in block.headings] for row in block.rows]
    lines = block.headings, ["---"] * len(block.headings), *rows
    return [*paragraphs(block.title), "\n".join(f"| {' | '.join(line)} |" for line in lines)]


def _cell(text: str) -> str:
    main, _, small = _escaped(text).partition("\n")
    return f"{main}<br><sub>{small}</sub>" if small else main


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*<\[|])", r"\\\1", text)
