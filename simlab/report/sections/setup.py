"""What was played: the strategies, the rules and every cell."""

import re
from collections.abc import Hashable
from operator import attrgetter

from simlab.engine.match import Player
from simlab.report import words
from simlab.report.blocks import MOST_ROWS, Section, TextTable
from simlab.report.study import Study, grouped


def section(study: Study) -> Section:
    tables = _strategies(study), _rules(study), _cells(study)
    return Section("setup", "What was played", body=[table for table in tables if table.rows])


def assumed_rules(study: Study) -> str:
    assumed = study.plan.game.rules.ASSUMED
    return "; ".join(_values(study, option) for option in study.options if option in assumed)


def _values(study: Study, option: str) -> str:
    return f"{option}: {words.listing(study.options[option], 'or', most=5)}"


def _strategies(study: Study) -> TextTable:
    """A row for each strategy. Those that differ only in their parameters share one."""
    players = (player for cell in study.cells for player in cell.entrants if study.decisions)
    rows = []
    for (name, _), alike in grouped(players, _kind_of).items():
        labels = {player.label for player in alike}
        text = _describe(study, alike[0], len(labels) == 1)
        rows.append({"Strategy": name if len(labels) > 1 else alike[0].label, "Plays": text})
    return TextTable("Strategies", rows, folded=len(rows) > 2 * MOST_ROWS)


def _kind_of(player: Player) -> tuple[str, Hashable]:
    """What players share who differ only in parameters: a name, and how they play."""
    name = re.sub(r"\([^()]*=[^()]*\)", "", player.label)
    return name, (bool(player.budget), *((part.name, part.summary) for part in player.parts))


def _describe(study: Study, player: Player, with_values: bool) -> str:
    decisions: dict[str, list[str]] = {}
    for decision, part in zip(study.decisions, player.parts, strict=False):
        values = part.parameters | ({"mistakes": part.mistakes} if part.mistakes else {})
        settings = words.commas(*(f"{key} {words.axis_value(v)}" for key, v in values.items()))
        text = part.summary.replace("`", "") or f"{part.name}, which has no description here."
        text += f" Here: {settings}." if settings and with_values else ""
        text += f" It does without {words.listing(part.never)}." if part.never else ""
        decisions.setdefault(text, []).append(decision)
    texts = [
        f"{words.capital(words.listing(names))}: {text}" if len(decisions) > 1 else text
        for text, names in decisions.items()
    ]
    if player.budget:
        search = f"Tries its moves in {player.budget:,} play-outs a decision"
        texts.insert(0, f"{search}, which are played like this.")
    return " ".join(texts)


def _rules(study: Study) -> TextTable:
    models = dict.fromkeys(type(cell.rules) for cell in study.cells)
    rows = {
        option: {
            "Rule": _values(study, option) + ("\nassumed" if option in model.ASSUMED else ""),
            "Meaning": field.description or "",
        }
        for model in models
        for option, field in model.model_fields.items()
    }
    return TextTable("Rules", list(rows.values()), folded=True)


def _cells(study: Study) -> TextTable:
    rows = []
    for each in study.tables["win_rates"].itertuples():
        case, values = study.case_of[each.cell], study.plan.cells[each.cell].values
        if case.cell.seating == "hero" and each.role != "hero":
            continue
        seeds = words.settings({a: values[a] for a in study.axes if a.split("_")[-1] == "seed"})
        row = {"Cell": str(each.cell), "Table": words.commas(*case.caption, seeds)}
        row |= {} if case.cell.seating == "hero" else {"Player": each.strategy}
        row["Games"] = f"{each.games:,}"
        metric = case.metric
        row[metric.heading] = metric.write_with_interval(*attrgetter(*metric.columns)(each))
        rows.append(row)
    return TextTable("Every cell", rows, folded=True)
