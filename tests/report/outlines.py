"""A run's sections, without drawing them."""

from simlab.report.blocks import Figure, Table
from simlab.report.outline import outline
from simlab.report.study import Study


def sections_of(run):
    """Those that are shown, by key. No chart may have two rows for one mark, nor say "nan"."""
    sections = {s.key: s for s in outline(Study.of(run.plan, run.tables)) if s.body}
    for section in sections.values():
        for figure in figures(section):
            assert not figure.chart.frame.duplicated(figure.chart.keys).any(), figure.title
        texts = [*section.findings, *(block for block in section.body if isinstance(block, str))]
        assert not any("nan" in text.replace("dominan", "") for text in texts), texts
    return sections


def figures(section):
    return [block for block in section.body if isinstance(block, Figure)]


def tables(section):
    return [block.frame for block in section.body if isinstance(block, Table)]


def percent(share, decimals=1):
    return f"{100 * share:.{decimals}f}%"
