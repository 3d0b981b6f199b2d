"""The report as one HTML file that needs no other."""

import base64
import io
from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from ruamel.yaml import YAML

from simlab.plan import Plan
from simlab.report import drawing, words
from simlab.report.blocks import Chart, TextTable
from simlab.report.outline import outline
from simlab.report.study import Study

MOST_TABLE_ROWS = 600
_NUMERALS = "0123456789.,%−+–() ▲▼\u00a0"


def render(
    plan: Plan,
    tables: Mapping[str, pd.DataFrame],
    manifest: Mapping[str, Any],
    is_partial: bool = False,
) -> str:
    content = outline(Study(plan, tables), is_partial)
    page = templates()
    page.filters["drawn"] = partial(_drawn, colours=drawing.colours_of(content.charts))
    return page.get_template("page.html").render(
        title=plan.game.title if plan.name == plan.game.name else plan.name,
        outline=content,
        scenario=_as_yaml(plan.document),
        plugins=words.listing(path.name for path in plan.plugins),
        tables=words.listing(tables, most=len(tables)),
        versions={"simlab": manifest.get("simlab"), **manifest.get("versions", {})},
        fingerprints=manifest.get("strategies", {}),
    )


def templates() -> Environment:
    found = Environment(
        loader=PackageLoader("simlab.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_without_control_codes,
    )
    found.tests["chart"] = lambda block: isinstance(block, Chart)
    found.tests["table"] = lambda block: isinstance(block, TextTable)
    found.filters["kinds"] = _kinds
    found.globals["most_rows"] = MOST_TABLE_ROWS
    return found


def _without_control_codes(value: object) -> object:
    if type(value) is not str or value.isprintable():
        return value
    return "\n".join(map(drawing.printable, value.split("\n")))


def _pictures(chart: Chart, colours: Mapping[str, str]) -> list[tuple[object, ...]]:
    """The chart for a phone and for a desktop, each as an address, a width and a height."""
    pictures: list[tuple[object, ...]] = []
    for width in drawing.PHONE, drawing.DESKTOP:
        figure = drawing.draw(chart, colours, width, titled=False)
        code = base64.b64encode(drawing.saved(figure, "svg")).decode()
        size = (round(96 * inches) for inches in figure.get_size_inches())
        pictures.append((f"data:image/svg+xml;base64,{code}", *size))
    return pictures


def _drawn(chart: Chart, colours: Mapping[str, str]) -> dict[str, object]:
    """What the template needs for a chart: its pictures, a caption and its numbers."""
    pictures, (rows, omitted) = _pictures(chart, colours), drawing.shown(chart)
    write, named = words.share if chart.percent else words.mean, chart.kind != "bars"
    numbers = [
        {
            "Table": row.panel,
            words.capital(chart.series_label) or "Line": words.axis_value(row.series)
            if named
            else "",
            words.capital(chart.x_label) or "Bar": getattr(row, "span", words.axis_value(row.x)),
            words.capital(chart.value_label): write(row.value, row.low, row.high),
        }
        for row in rows.itertuples()
    ]
    bold = "Bold figures are the best, or too close to call."
    notes = [bold] if chart.kind == "bars" and rows["best"].any() else []
    caption = " ".join([*notes, omitted, chart.caption]).strip()
    return {
        "pictures": pictures,
        "caption": caption,
        "table": TextTable("The numbers", numbers, True),
    }


def _kinds(table: TextTable) -> dict[str, str]:
    """Each column's CSS class: numbers stand on the right, and long words may be broken."""
    kinds, headings = {}, table.headings
    for heading in headings:
        texts = [row.get(heading, "").partition("\n")[0] for row in table.rows[:MOST_TABLE_ROWS]]
        numbers = all(not text.replace(" to ", "").strip(_NUMERALS) for text in texts)
        longest = max(map(len, " ".join([heading, *texts]).split()), default=0)
        classes = {"n": numbers, "long": longest > 12 or len(headings) > 8}
        kinds[heading] = " ".join(name for name, applies in classes.items() if applies)
    return kinds


def _as_yaml(document: Mapping[str, object]) -> str:
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.width = 100
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.representer.ignore_aliases = lambda _: True
    nested = any(isinstance(value, dict | list) for value in document.values())
    yaml.default_flow_style = None if nested else False  # only inner lists go on one line
    yaml.dump(document, text)
    return text.getvalue()
