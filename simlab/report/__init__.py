"""The report: findings in plain sentences, and one self-contained page of figures."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    from simlab.plan import Plan


def findings(plan: "Plan", tables: Mapping[str, "pd.DataFrame"]) -> list[str]:
    """What the run shows. This draws nothing, so matplotlib is not imported."""
    from simlab.report.outline import outline
    from simlab.report.study import Study
    from simlab.report.summary import summarise

    study = Study.of(plan, tables)
    return summarise(study, outline(study)).sentences


def render(
    plan: "Plan",
    tables: Mapping[str, "pd.DataFrame"],
    manifest: Mapping[str, Any],
    partial: bool = False,
) -> str:
    """The report, as HTML."""
    from simlab.report.page import write_page
    from simlab.report.study import Study

    return write_page(Study.of(plan, tables), manifest, partial)
