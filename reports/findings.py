"""Writes README.md and figures/ in this folder from the stored runs. `make reports` runs it.

Every sentence with a number, and every figure, is taken from a run's own report or from locking.py.
"""

import re
import shutil
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

import simlab
from reports import locking
from simlab.errors import InputError, SimlabError
from simlab.report import words
from simlab.report.blocks import Table
from simlab.report.drawing import saved
from simlab.report.sections.setup import assumed_rules
from simlab.report.study import Study


@dataclass(frozen=True)
class Quote:
    """The answers of some sections of a run's report."""

    scenario: str  # its path under scenarios/, without the ending
    keys: tuple[str, ...]
    lead: str
    figure: str | None = None
    more_tables: int = 0  # of each section, besides the one that backs its answer
    on_top: bool = False  # its first answer also opens the page


WHEN_TO_LOCK = "When should I lock in Fashion?"
QUESTIONS = {
    "What are the odds of a duel?": [
        Quote("duel", ("duels",), "Three plausible dice", "duels", on_top=True),
    ],
    "How should I play Miss Magix?": [
        Quote("magix_crib", ("crib",), "The crib card", more_tables=1, on_top=True),
        Quote("exact", ("exploitability", "perfect_play"), "Two players, solved exactly"),
    ],
    "How should I play Fashion?": [
        Quote("vogue", ("crib",), "The crib card", more_tables=1, on_top=True),
    ],
    WHEN_TO_LOCK: [
        Quote("vogue", ("timing",), "Each month, tried on the same deals", "timing", 2, True),
    ],
    "Is Miss Magix fair?": [
        Quote("magix_balance", ("seats", "balance"), "Among experts", on_top=True),
    ],
    "Is Fashion fair?": [
        Quote("fashion_balance", ("seats", "balance"), "Among experts", "seats", on_top=True),
    ],
}
METHOD = """\
## How this page is made

`make reports` plays every scenario and writes this page from the results, so do not edit it. Each
run's full report is then `reports/<scenario>/report.html`, and prints its crib card on one page.
A win share counts a victory shared by k players as 1/k, so a fair share is 1/players. It holds
against the opponents named: [Strategies](../docs/strategies.md) says how each of them plays."""
BROWSER_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


def write_findings(
    folder: Path, questions: dict[str, list[Quote]], positions: pd.DataFrame | None = None
) -> None:
    """Nothing is written unless every run is there. `positions` are those of locking.py."""
    answers, paragraphs, pictures = list[str](), list[str](), dict[str, bytes]()

    def picture(name: str, figure: Figure) -> str:
        pictures[f"figures/{name}.svg"] = saved(figure, "svg")
        return f"![{' '.join(figure.get_suptitle().split())}](figures/{name}.svg)"

    for question, quotes in questions.items():
        paragraphs.append(f"## {question}")
        for quote in quotes:
            name = Path(quote.scenario).name
            results = simlab.load(folder / name)
            text = quoted(results, quote)
            if quote.on_top:
                anchor = re.sub(r"[^\w-]", "", question.lower().replace(" ", "-"))
                answers.append(f"- **[{question}](#{anchor})**\n{textwrap.indent(text[1], '  ')}")
            paragraphs += text
            if quote.figure:
                paragraphs.append(picture(f"{name}-{quote.figure}", results.figures[quote.figure]))
        if question == WHEN_TO_LOCK and positions is not None:
            introduction, table, method = locking.told(positions)
            paragraphs += ["**Locking now against waiting** ([locking.py](locking.py))"]
            paragraphs += [filled(introduction), in_markdown(table), filled(method)]
    (folder / "figures").mkdir(exist_ok=True)
    for name, svg in pictures.items():
        (folder / name).write_bytes(svg)
    page = filter(None, ["# Findings", "\n".join(answers), *paragraphs, METHOD])
    (folder / "README.md").write_text("\n\n".join(page) + "\n", encoding="utf-8")


def quoted(results: simlab.Results, quote: Quote) -> list[str]:
    """A heading, the first answer, and the rest."""
    if results.partial:
        raise InputError(f"the run of {quote.scenario} is partial")
    study, file = Study(results._plan, results.tables), f"{quote.scenario}.yaml"
    sections = {section.key: section for section in results._outline().sections if section.answer}
    games = words.count(sum(study.games.values()), "game")
    paragraphs = [f"**{quote.lead}** ([{file}](../scenarios/{file}), {games})"]
    for key in quote.keys:
        if not (section := sections.get(key)):
            raise InputError(f"the report of {quote.scenario} has no answer under {key}")
        paragraphs.append(filled(" ".join([section.answer, *section.warnings])))
        more = [block for block in section.body if isinstance(block, Table) and not block.folded]
        for table in filter(None, [section.table, *more[: quote.more_tables]]):
            paragraphs += [filled(table.title), in_markdown(table)][not table.title :]
    return [*paragraphs, f"<sub>Assumed rules ({assumed_rules(study)}).</sub>"]


def in_markdown(table: Table) -> str:
    rows = [
        [escaped(row.get(h, "")).replace("\n", "<br>") for h in table.headings]
        for row in table.rows
    ]
    lines = table.headings, ["---"] * len(table.headings), *rows
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def escaped(text: str) -> str:
    return re.sub(r"([\\`*<\[|])", r"\\\1", text)


def filled(text: str) -> str:
    return textwrap.fill(escaped(text), 100, break_on_hyphens=False)


def photograph(report: Path, target: Path) -> bool:
    """A report's first screen, if there is a browser to show them."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        return False
    if path is None:
        return False
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=BROWSER_FLAGS)
        page = browser.new_page(viewport={"width": 900, "height": 640}, device_scale_factor=1.25)
        page.goto(report.resolve().as_uri())
        page.screenshot(path=target)
        browser.close()
    return True


def main() -> None:
    folder = Path(__file__).parent
    try:
        write_findings(folder, QUESTIONS, locking.among_experts())
    except SimlabError as error:
        sys.exit(f"{error}\n`make reports` plays the scenarios first.")
    if not photograph(folder / "duel" / "report.html", folder / "figures" / "report.png"):
        print("figures/report.png was kept: it needs Chromium and playwright.", file=sys.stderr)
    print(f"Wrote {folder / 'README.md'}")


if __name__ == "__main__":
    main()
