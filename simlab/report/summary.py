"""The top of a report: warnings, findings, and what they rest on."""

from collections.abc import Sequence
from dataclasses import dataclass

from simlab.report import words
from simlab.report.blocks import Section
from simlab.report.study import Study


@dataclass(frozen=True)
class Summary:
    warnings: list[str]
    sections: list[Section]  # those with findings
    basis: list[str]

    @property
    def sentences(self) -> list[str]:
        findings = [text for section in self.sections for text in section.findings]
        return [*self.warnings, *findings, *self.basis]


def summarise(study: Study, sections: Sequence[Section], partial: bool = False) -> Summary:
    if not study.cells:
        return Summary(["This run is partial: no game has been played yet."], [], [])
    warnings = _interruption(study, partial), _ceiling(study), _capped(study)
    found = [section for section in sections if section.findings]
    return Summary([text for text in warnings if text], found, [basis(study)])


def basis(study: Study) -> str:
    game, cells = study.plan.game, len(study.cells)
    games = words.count(study.frame["games"].sum(), "game")
    text = f"Based on {games} of {game.title} with {study.players}"
    text += f", in {cells:,} cells." if cells > 1 else "."
    if any(fixture.purpose == "skill" for cell in study.cells for fixture in cell.fixtures):
        text += " Skill is measured on further games."
    assumed = assumed_rules(study)
    return text + f" These rules are assumed, not printed ({assumed})." * bool(assumed)


def assumed_rules(study: Study) -> str:
    rules = study.plan.game.rules
    return "; ".join(
        f"{option}: {rule_values(study, option)}"
        for option in rules.model_fields
        if option in rules.ASSUMED
    )


def rule_values(study: Study, option: str) -> str:
    return words.listing(map(words.axis_value, study.rule_values(option)), "or", most=5)


def _interruption(study: Study, partial: bool) -> str:
    planned = len(study.plan.cells)
    finished = (study.frame["stopped_by"] != "interruption").sum()
    if finished == planned:
        return "This run is partial: it was interrupted before its last step." * partial
    return (
        f"This run is partial: it was interrupted with {finished:,} of {planned:,} cells finished"
        + f" and {planned - len(study.cells):,} not started" * (planned > len(study.cells))
        + ". The findings cover only what was played. Run it again to go on."
    )


def _ceiling(study: Study) -> str:
    short = study.frame[study.frame["stopped_by"] == "ceiling"]
    if short.empty:
        return ""
    widest = short.iloc[short["half_width"].argmax()]
    asked = study.plan.cells[widest["cell"]].precision
    assert asked is not None
    return (
        f"In {len(short):,} of {words.count(len(study.plan.cells), 'cell')} the ceiling on games "
        f"came before the precision asked for: the widest interval is "
        f"±{words.number(100 * widest['half_width'])} points, not ±{words.number(100 * asked)}. "
        "Raise “games” to go on."
    )


def _capped(study: Study) -> str:
    cells = study.frame
    if not (capped := cells["capped_games"].sum()):
        return ""
    rates = cells["capped_games"] / cells["games"]
    rate = words.number(100 * rates.max())
    worst = study.introduce(cells["cell"].iloc[rates.argmax()])
    return (
        f"The limit on {study.plan.game.round_name}s cut short {words.count(capped, 'game')}, "
        f"scored as they stood: {'up to ' * (len(cells) > 1)}{rate}% of a cell’s games ({worst})."
    )
