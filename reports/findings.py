"""Writes README.md and figures/ in this folder from the stored runs. `make reports` runs it.

Every sentence with a number, and every figure, is worked out from a run.
"""

import re
import shutil
import sys
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure

import simlab
from reports.fairer import against_limits
from reports.markdown import numbered, paragraphs
from simlab.errors import InputError, SimlabError
from simlab.report import words
from simlab.report.blocks import TextTable
from simlab.report.drawing import saved
from simlab.report.sections.setup import assumed_rules


@dataclass(frozen=True)
class Quote:
    """The answers of some sections of a run's report."""

    scenario: str  # its path under scenarios/, without the ending
    keys: tuple[str, ...]
    lead: str
    figure: str | None = None
    on_top: str | None = None  # opens the page, with {} for its first answer
    reading: Callable[[simlab.Results], tuple[str, TextTable]] | None = None  # in place of sections


@dataclass(frozen=True)
class Search:
    """The verdict of `simlab tune`. That stores nothing, so it is run here."""

    scenario: str
    lead: str


SCENARIOS = Path(__file__).parents[1] / "scenarios"
QUESTIONS: dict[str, list[Quote | Search]] = {
    "What are the odds of a duel?": [
        Quote("duel", ("duels",), "Three plausible dice", "duels", on_top="{}"),
    ],
    "How should I play Miss Magix?": [
        Quote("magix_crib", ("crib",), "The crib card", on_top="Follow a card of six lines. {}"),
        Quote("exact", ("exploitability",), "Two players, solved exactly"),
    ],
    "When should I lock in Fashion?": [
        Quote("vogue", ("lock",), "The crib card’s rule", "lock", on_top="{}"),
        Quote("vogue", ("timing",), "Each month, tried on the same deals", "timing"),
    ],
    "How should I play Fashion?": [
        Quote("vogue", ("crib",), "The crib card", on_top="Follow a card of ten lines. {}"),
    ],
    "Is Miss Magix fair?": [
        Quote("magix_balance", ("seats", "balance"), "Among experts", on_top="{}"),
    ],
    "Is Fashion fair?": [
        Quote("fashion_balance", ("seats", "balance"), "Among experts", "seats", on_top="{}"),
    ],
    "Do house rules help?": [
        Quote("house_rules/fashion_house_rules", ("rules",), "Fashion"),
        Quote("house_rules/miss_magix_experts", ("rules",), "Miss Magix"),
    ],
    "Can Fashion have few ties and fair seats?": [
        Quote("house_rules/fashion_fairer", (), "Among four experts", reading=against_limits),
        Search("house_rules/fashion_ties", "The points with the fewest ties"),
        Search("house_rules/fashion_seats", "With earlier_lock, the months with the fairest seats"),
    ],
    "Do the guessed rules matter?": [
        Quote("fashion_assumptions", ("rules",), "Fashion"),
        Quote("fashion_points", ("rules",), "Fashion, with its points doubled twice"),
        Quote("magix_assumptions", ("rules",), "Miss Magix"),
    ],
    "Which rule of thumb is strongest?": [
        Quote("fashion_tournament", ("shares",), "Fashion, all against all"),
        Quote("magix_tournament", ("shares",), "Miss Magix, all against all"),
        Quote("rollout", ("shares",), "Fashion, searching instead"),
    ],
    "Which card of the deck-builder is too strong?": [
        Quote("games/deck_builder_worth", ("worth buy",), "Between two experts", "worth"),
    ],
    "How long is the deck-builder?": [
        Quote("games/deck_builder_length", ("spread",), "Money and witches", "spread-rounds"),
    ],
    "When is Hanabi won half the time?": [
        Search("games/hanabi_goal", "Three careful players"),
    ],
}
METHOD = """\
## How this page is made

`make reports` plays every scenario and writes this page from the results, so do not edit it. Each
run's full report is then `reports/<scenario>/report.html`, and prints its crib card on one page.
The cards [started from `simlab explain`](../docs/explain.md#the-crib-cards).

A win share counts a victory shared by k players as 1/k, so a fair share is 1/players. It holds
against the opponents named: [Strategies](../docs/strategies.md) says how each of them plays. Small
print under a figure is its 95% interval.
[Reports](../docs/reports.md) explains the other words."""
BROWSER_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


def write_findings(folder: Path, questions: dict[str, list[Quote | Search]]) -> None:
    """Write the page and its figures, or nothing if a run is missing."""
    answers, further, texts, pictures = list[str](), list[str](), list[str](), dict[str, bytes]()

    def picture(name: str, figure: Figure) -> str:
        pictures[f"figures/{name}.svg"] = saved(figure, "svg")
        return f"![{' '.join(figure.get_suptitle().split())}](figures/{name}.svg)"

    for question, quotes in questions.items():
        anchor = re.sub(r"[^\w-]", "", question.lower().replace(" ", "-"))
        link, assumed = f"[{question}](#{anchor})", dict[str, None]()
        texts.append(f"## {question}")
        if not any(isinstance(quote, Quote) and quote.on_top for quote in quotes):
            further.append(link)
        for quote in quotes:
            if isinstance(quote, Search):
                texts += searched(quote)
                continue
            name = Path(quote.scenario).name
            results = simlab.load(folder / name)
            answer, text = quoted(results, quote)
            if quote.on_top:
                (summary,) = paragraphs(quote.on_top.format(answer))
                answers.append(f"- **{link}**\n{textwrap.indent(summary, '  ')}")
            texts += text
            if quote.figure:
                texts.append(picture(f"{name}-{quote.figure}", results.figures[quote.figure]))
            if rules := assumed_rules(results._study()):
                assumed[f"Assumed in {results._plan.game.title}: {rules}."] = None
        if assumed:
            texts.append(f"<sub>{'<br>'.join(assumed)}</sub>")
    (folder / "figures").mkdir(exist_ok=True)
    for name, svg in pictures.items():
        (folder / name).write_bytes(svg)
    page = filter(None, ["# Findings", "\n".join(answers), " ·\n".join(further), *texts, METHOD])
    (folder / "README.md").write_text("\n\n".join(page) + "\n", encoding="utf-8")


def quoted(results: simlab.Results, quote: Quote) -> tuple[str, list[str]]:
    """The first answer, and all the paragraphs."""
    if results.partial:
        raise InputError(f"the run of {quote.scenario} is partial")
    sections = {section.key: section for section in results._outline().sections if section.answer}
    file, games = f"{quote.scenario}.yaml", words.count(results.cells["games"].sum(), "game")
    texts = [f"**{quote.lead}** ([{file}](../scenarios/{file}), {games})"]
    if quote.reading:
        answer, table = quote.reading(results)
        return answer, texts + paragraphs(answer) + paragraphs(table)
    for key in quote.keys:
        if not (section := sections.get(key)):
            raise InputError(f"the report of {quote.scenario} has no answer under {key}")
        texts += paragraphs(" ".join([section.answer, *section.warnings]))
        texts += (
            numbered(section.steps) + paragraphs(section.remark) + paragraphs(section.table or "")
        )
    return sections[quote.keys[0]].answer, texts


def searched(search: Search) -> list[str]:
    file = f"{search.scenario}.yaml"
    verdict = simlab.tune(SCENARIOS / file).verdict
    return [f"**{search.lead}** ([{file}](../scenarios/{file}))", *paragraphs(verdict)]


def photograph(report: Path, target: Path) -> bool:
    """Save a picture of a report's first screen. Returns False if there is no browser."""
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
