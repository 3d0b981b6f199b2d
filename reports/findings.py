"""Writes README.md and figures/ in this folder from the stored runs. `make reports` runs it.

Every sentence with a number, and every figure, is taken from a run's own report.
"""

import re
import shutil
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import simlab
from simlab.errors import InputError, SimlabError
from simlab.report import words
from simlab.report.blocks import Table
from simlab.report.drawing import saved
from simlab.report.sections.setup import assumed_rules
from simlab.report.study import Study


@dataclass(frozen=True)
class Quote:
    """The answers of some sections of a run's report."""

    scenario: str
    keys: tuple[str, ...]
    lead: str
    figure: str | None = None


QUESTIONS = {
    "What are the odds of a duel?": [
        Quote("duel", ("duels",), "Three plausible dice", "duels"),
    ],
    "What is the best way to play Miss Magix?": [
        Quote("magix_tournament", ("shares", "tournament"), "Rules of thumb", "shares"),
        Quote("exact", ("exploitability", "perfect_play"), "Two players, solved exactly"),
    ],
    "What is the best way to play Fashion?": [
        Quote("fashion_tournament", ("shares", "tournament"), "Rules of thumb"),
    ],
    "When should I lock in Fashion?": [
        Quote("vogue", ("timing", "replies"), "Each month, tried on the same deals", "timing"),
        Quote("vogue_lead", ("leads",), "Locking on a lead"),
        Quote("vogue_rollout", ("timing",), "Against rivals who search"),
    ],
    "What does a player who searches do?": [
        Quote("rollout", ("shares", "locks"), "Fashion", "shares"),
        Quote("magix_rollout", ("nearness",), "Miss Magix"),
    ],
    "Is each game fair?": [
        Quote("magix_balance", ("seats", "balance"), "Miss Magix"),
        Quote("fashion_balance", ("seats", "balance"), "Fashion", "seats"),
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


def write_findings(folder: Path, questions: dict[str, list[Quote]]) -> None:
    """Nothing is written unless every run is there."""
    paragraphs, pictures = [INTRODUCTION], {}
    for question, quotes in questions.items():
        paragraphs.append(f"## {question}")
        for quote in quotes:
            results = simlab.load(folder / quote.scenario)
            paragraphs += quoted(results, quote)
            if quote.figure:
                figure = results.figures[quote.figure]
                name = f"figures/{quote.scenario}-{quote.figure}.svg"
                pictures[name] = saved(figure, "svg")
                paragraphs.append(f"![{' '.join(figure.get_suptitle().split())}]({name})")
    (folder / "figures").mkdir(exist_ok=True)
    for name, svg in pictures.items():
        (folder / name).write_bytes(svg)
    (folder / "README.md").write_text("\n\n".join(paragraphs) + "\n", encoding="utf-8")


def quoted(results: simlab.Results, quote: Quote) -> list[str]:
    if results.partial:
        raise InputError(f"the run of {quote.scenario} is partial")
    study, file = Study(results._plan, results.tables), f"{quote.scenario}.yaml"
    sections = {section.key: section for section in results._outline().sections if section.answer}
    games = words.count(sum(study.games.values()), "game")
    paragraphs = [f"**{quote.lead}** ([{file}](../scenarios/{file}), {games})"]
    for key in quote.keys:
        if key not in sections:
            raise InputError(f"the report of {quote.scenario} has no answer under {key}")
        paragraphs.append(filled(" ".join([sections[key].answer, *sections[key].warnings])))
        if table := sections[key].table:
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
        write_findings(folder, QUESTIONS)
    except SimlabError as error:
        sys.exit(f"{error}\n`make reports` plays the scenarios first.")
    if not photograph(folder / "duel" / "report.html", folder / "figures" / "report.png"):
        print("figures/report.png was kept: it needs Chromium and playwright.", file=sys.stderr)
    print(f"Wrote {folder / 'README.md'}")


if __name__ == "__main__":
    main()
