"""Writes README.md and figures/ in this folder from the stored runs. `make reports` runs it.

Every sentence with a number, and every figure, is taken from a run's own report.
"""

import re
import shutil
import sys
import textwrap
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import simlab
from simlab.errors import InputError, SimlabError
from simlab.report import words
from simlab.report.blocks import Figure, Section
from simlab.report.drawing import painter_of
from simlab.report.drawing.canvas import INK, Canvas, text_width, wrap
from simlab.report.drawing.painter import Painter
from simlab.report.drawing.style import key_picture
from simlab.report.outline import outline
from simlab.report.page import PANEL_WIDTH, WIDE_PANEL_WIDTH
from simlab.report.panels import select
from simlab.report.study import Study
from simlab.report.summary import assumed_rules
from simlab.store.reading import stored_plan


@dataclass(frozen=True)
class Quote:
    """The findings of some sections of a run's report."""

    scenario: str
    keys: tuple[str, ...]
    lead: str
    figure: tuple[str, int] | None = None  # a section, and which of its figures


QUESTIONS = {
    "What are the odds of a duel?": [
        Quote("duel", ("duels",), "Three plausible dice", ("duels", 0)),
    ],
    "What is the best way to play Miss Magix?": [
        Quote("magix_tournament", ("tournament",), "Rules of thumb", ("tournament", 0)),
        Quote("exact", ("exploitability", "perfect_play"), "Two players, solved exactly"),
    ],
    "What is the best way to play Fashion?": [
        Quote("fashion_tournament", ("tournament",), "Rules of thumb"),
    ],
    "When should I lock in Fashion?": [
        Quote("vogue", ("timing", "replies"), "Each month, tried on the same deals", ("timing", 0)),
        Quote("vogue_lead", ("leads",), "Locking on a lead"),
        Quote("vogue_rollout", ("survival",), "Against rivals who search"),
    ],
    "What does a player who searches do?": [
        Quote("rollout", ("shares", "searchers"), "Fashion", ("shares", 0)),
        Quote("magix_rollout", ("nearness",), "Miss Magix"),
    ],
    "Is each game fair?": [
        Quote("magix_balance", ("seats", "balance"), "Miss Magix"),
        Quote("fashion_balance", ("seats", "balance"), "Fashion", ("seats", 0)),
    ],
    "Do the guessed rules matter?": [
        Quote("magix_assumptions", ("assumptions",), "Miss Magix"),
        Quote("fashion_assumptions", ("assumptions",), "Fashion"),
    ],
}
INTRODUCTION = """\
# Findings

`make reports` plays every scenario and writes this page from the results, so do not edit it. Each
run's full report is then `reports/<scenario>/report.html`. A win share counts a victory shared by
k players as 1/k, and holds against the opponents named. [Strategies](../docs/strategies.md) says
how each of them plays."""
BROWSER_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
GAP = 20


def write_findings(folder: Path, questions: dict[str, list[Quote]]) -> None:
    """Nothing is written unless every run is there."""
    paragraphs, pictures = [INTRODUCTION], {}
    for question, quotes in questions.items():
        paragraphs.append(f"## {question}")
        for quote in quotes:
            paragraphs += quoted(folder, quote)
            if quote.figure:
                key, index = quote.figure
                body = section_of(folder / quote.scenario, key).body
                figure = [block for block in body if isinstance(block, Figure)][index]
                name = f"figures/{quote.scenario}-{key}.svg"
                pictures[name] = picture(figure)
                paragraphs += [f"![{figure.title}]({name})", filled(figure.caption)]
    (folder / "figures").mkdir(exist_ok=True)
    for name, svg in pictures.items():
        (folder / name).write_text(svg + "\n", encoding="utf-8")
    (folder / "README.md").write_text("\n\n".join(paragraphs) + "\n", encoding="utf-8")


@cache
def report_of(run: Path) -> tuple[Study, list[Section]]:
    results = simlab.load(run)
    if results.partial:
        raise InputError(f"{run} is partial")
    study = Study.of(stored_plan(run), results.tables)
    return study, outline(study)


def section_of(run: Path, key: str) -> Section:
    for section in report_of(run)[1]:
        if section.key == key and section.body:
            return section
    raise InputError(f"the report of {run} has no section {key}")


def quoted(folder: Path, quote: Quote) -> list[str]:
    run, file = folder / quote.scenario, f"{quote.scenario}.yaml"
    study = report_of(run)[0]
    findings = [text for key in quote.keys for text in section_of(run, key).findings]
    if not findings:
        raise InputError(f"{run} has no findings under {words.listing(quote.keys)}")
    games = words.count(study.frame["games"].sum(), "game")
    return [
        f"**{quote.lead}** ([{file}](../scenarios/{file}), {games})",
        "\n".join(filled(text, "- ") for text in findings),
        f"<sub>Assumed rules ({assumed_rules(study)}).</sub>",
    ]


def filled(text: str, bullet: str = "") -> str:
    plain = re.sub(r"([\\`*<\[])", r"\\\1", text)
    indents = {"initial_indent": bullet, "subsequent_indent": " " * len(bullet)}
    return textwrap.fill(plain, 100, break_on_hyphens=False, **indents)


def picture(figure: Figure) -> str:
    """A figure as one SVG file: in a report, HTML holds its legend and panels together."""
    selection = select(figure.chart)
    painter, panels = painter_of(selection), selection.panels
    across = 2 if len(panels) == 4 else min(3, len(panels))
    panel_width = WIDE_PANEL_WIDTH if across == 1 else PANEL_WIDTH
    width = across * (panel_width + GAP) + GAP
    parts = [(GAP, GAP, label([figure.title], width, size=16))]
    top = add_legend(parts, painter, GAP + 28, width)
    for start in range(0, len(panels), across):
        row = panels[start : start + across]
        titles = [label(wrap(panel.title, panel_width - 30), panel_width, size=13) for panel in row]
        drawings = [painter.draw(panel, panel_width) for panel in row]
        below = top + max(title.height for title in titles)
        for column, (title, drawing) in enumerate(zip(titles, drawings, strict=True)):
            left = GAP + column * (panel_width + GAP)
            parts += [(left, top, title), (left, below, drawing)]
        top = below + max(drawing.height for drawing in drawings) + GAP
    if selection.omissions:
        parts.append((GAP, top, label([f"Only {words.listing(selection.omissions)}."], width)))
        top += 2 * GAP
    placed = "\n".join(place(index, *part) for index, part in enumerate(parts))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{top}" '
        f'viewBox="0 0 {width} {top}">\n<rect width="100%" height="100%" fill="white"/>\n'
        f"{placed}\n</svg>"
    )


def add_legend(parts: list, painter: Painter, top: int, width: int) -> int:
    left = GAP
    for look, text in painter.legend():
        key_width, room = (36 if look.width else 20), text_width(text) + GAP
        if left + key_width + room > width:
            left, top = GAP, top + 20
        parts += [(left, top, key_picture(look)), (left + key_width, top, label([text], room))]
        left += key_width + room
    return top + 30


def label(lines: list[str], width: float, size: float = 12) -> Canvas:
    canvas = Canvas(width, (size + 1) * len(lines) + 3)
    canvas.write(0, canvas.height / 2, lines, "left", INK, size)
    return canvas


def place(index: int, x: float, y: float, drawing: Canvas | str) -> str:
    svg = drawing if isinstance(drawing, str) else drawing.svg()
    svg = re.sub(r'( id="|href="#|url\(#)', rf"\g<1>part{index}-", svg)
    return svg.replace("<svg ", f'<svg x="{x:.0f}" y="{y:.0f}" ', 1)


def photograph(report: Path, target: Path) -> bool:
    """A report's findings and match-ups, if there is a browser to show them."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        return False
    if path is None:
        return False
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=BROWSER_FLAGS)
        page = browser.new_page(viewport={"width": 1140, "height": 800}, device_scale_factor=1.25)
        page.goto(report.resolve().as_uri())
        page.add_style_tag(content="nav, #shares, #matchups h2 { display: none }")
        first_row = page.locator("#matchups .panel").first.bounding_box()
        clip = {"x": 0, "y": 0, "width": 1140, "height": first_row["y"] + first_row["height"] + 12}
        page.screenshot(path=target, full_page=True, clip=clip)
        browser.close()
    return True


def main() -> None:
    folder = Path(__file__).parent
    try:
        write_findings(folder, QUESTIONS)
    except SimlabError as error:
        sys.exit(f"{error}\n`make reports` plays the scenarios first.")
    if not photograph(folder / "duel" / "report.html", folder / "figures" / "report.png"):
        print("figures/report.png was kept: it needs Chromium and playwright.", file=sys.stderr)
    print(f"Wrote {folder / 'README.md'}")


if __name__ == "__main__":
    main()
