"""What was played: the strategies, the rules and every cell."""

from simlab.engine.match import Player
from simlab.report import words
from simlab.report.blocks import Section, Table
from simlab.report.study import Study


def section(study: Study) -> Section:
    tables = _strategies(study), _rules(study), _cells(study)
    return Section("setup", "What was played", body=[table for table in tables if table.rows])


def assumed_rules(study: Study) -> str:
    assumed = getattr(study.plan.game.rules, "ASSUMED", ())
    return "; ".join(_values(study, option) for option in study.options if option in assumed)


def _values(study: Study, option: str) -> str:
    return f"{option}: {words.listing(study.options[option], 'or', most=5)}"


def _strategies(study: Study) -> Table:
    players = {(p.label, p.identity): p for cell in study.cells for p in cell.entrants}.values()
    described = dict.fromkeys((p.label, _describe(study, p)) for p in players if study.decisions)
    rows = [{"Strategy": label, "Plays": text} for label, text in described]
    return Table("Strategies (“simlab list” explains the built-in ones)", rows, folded=True)


def _describe(study: Study, player: Player) -> str:
    parts = []
    for decision, part in zip(study.decisions, player.parts, strict=False):
        values = part.parameters | ({"mistakes": part.mistakes} if part.mistakes else {})
        settings = words.commas(*(f"{key} {words.axis_value(v)}" for key, v in values.items()))
        name = "the scenario’s own " * part.hides_built_in + part.name
        parts.append(
            f"{decision}: " * (len(study.decisions) > 1) + name + f" ({settings})" * bool(settings)
        )
    search = f"searches with {player.budget:,} play-outs a decision, played as "
    return search * bool(player.budget) + "; ".join(parts)


def _rules(study: Study) -> Table:
    models = dict.fromkeys(type(cell.rules) for cell in study.cells)
    rows = {
        option: {
            "Rule": _values(study, option)
            + "\nassumed" * (option in getattr(model, "ASSUMED", ())),
            "Meaning": field.description or "",
        }
        for model in models
        for option, field in model.model_fields.items()
    }
    return Table("Rules", list(rows.values()), folded=True)


def _cells(study: Study) -> Table:
    rows = []
    for each in study.tables["win_rates"].itertuples():
        case, values = study.case_of[each.cell], study.plan.cells[each.cell].values
        if case.cell.seating == "hero" and each.role != "hero":
            continue
        seeds = words.settings({a: values[a] for a in study.axes if a.split("_")[-1] == "seed"})
        row = {"Cell": str(each.cell), "Table": words.commas(*case.parts, seeds)}
        row |= {} if case.cell.seating == "hero" else {"Player": each.strategy}
        row["Games"] = f"{each.games:,}"
        if case.is_scored:
            row["Mean score"] = words.mean(each.mean_score, each.score_low, each.score_high)
        else:
            row["Wins"] = words.share(each.win_share, each.ci_low, each.ci_high)
        rows.append(row)
    return Table("Every cell", rows, folded=True)
