"""Writing the page."""

import base64
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from simlab.report import appendix, words
from simlab.report.blocks import Figure, Table
from simlab.report.drawing import painter_of
from simlab.report.drawing.canvas import Canvas, printable
from simlab.report.drawing.style import key_picture
from simlab.report.outline import outline
from simlab.report.panels import select
from simlab.report.study import Study
from simlab.report.summary import summarise

MOST_TABLE_ROWS = 600
PANEL_WIDTH = 340  # fits a phone, and three times across a desktop
WIDE_PANEL_WIDTH = 680  # for a figure's only panel, where there is room


@dataclass(frozen=True)
class Picture:
    address: str
    width: int
    height: int

    @classmethod
    def of(cls, canvas: Canvas) -> "Picture":
        return cls(_address(canvas.svg()), canvas.width, canvas.height)


def write_page(study: Study, manifest: Mapping[str, Any], partial: bool) -> str:
    sections = outline(study)
    shown = [section for section in sections if section.body]
    if study.cells:
        shown.append(appendix.setup(study))
    game = study.plan.game
    return (
        _environment()
        .get_template("page.html")
        .render(
            title=game.title if study.plan.name == game.name else study.plan.name,
            game=game.title,
            summary=summarise(study, sections, partial),
            sections=shown,
            figure_numbers=itertools.count(1),
            run=appendix.reproduction(study, manifest),
        )
    )


def _environment() -> Environment:
    templates = Environment(
        loader=PackageLoader("simlab.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_without_control_codes,
    )
    templates.tests["figure"] = lambda block: isinstance(block, Figure)
    templates.tests["table"] = lambda block: isinstance(block, Table)
    templates.filters.update(drawn=_drawn, tabulated=_tabulated, next=next)
    return templates


def _without_control_codes(value: Any) -> Any:
    if type(value) is not str or value.isprintable():
        return value
    return "\n".join(map(printable, value.split("\n")))


def _drawn(figure: Figure) -> dict[str, Any]:
    selection = select(figure.chart)
    if selection.rows.empty:
        return {"panels": []}
    painter = painter_of(selection)
    alone = len(selection.panels) == 1
    panels = [
        {
            "title": panel.title,
            "alt": figure.alt if figure.alt and alone else selection.describe(panel),
            "narrow": Picture.of(painter.draw(panel, PANEL_WIDTH)),
            "wide": Picture.of(painter.draw(panel, WIDE_PANEL_WIDTH)) if alone else None,
        }
        for panel in selection.panels
    ]
    return {
        "panels": panels,
        "legend": [(_address(key_picture(look)), text) for look, text in painter.legend()],
        "colour_bar": painter.colour_bar(),
        "omissions": words.listing(selection.omissions),
        "numbers": selection.numbers() if figure.numbers is None else figure.numbers,
    }


def _address(svg: str) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()


def _tabulated(frame: pd.DataFrame) -> dict[str, Any]:
    rows = frame.head(MOST_TABLE_ROWS).itertuples(index=False)
    texts = [[_cell_text(value) for value in row] for row in rows]
    columns = zip(*texts, strict=True) if texts else [()] * frame.shape[1]
    return {
        "headings": list(map(str, frame.columns)),
        "rows": texts,
        "classes": list(map(_column_class, columns)),
        "total": len(frame),
    }


def _cell_text(value: Any) -> str:
    if isinstance(value, Real) and not isinstance(value, bool):
        return words.number(float(value))
    return words.axis_value(value)


def _column_class(texts: Sequence[str]) -> str:
    if all(map(_reads_as_number, texts)):
        return "n"
    return "long" if max(map(len, texts)) > 30 else ""


def _reads_as_number(text: str) -> bool:
    return not text.replace(" to ", "").strip("0123456789.,%−+±–-() ")
