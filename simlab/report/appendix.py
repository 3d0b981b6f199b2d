"""The end of a report: the strategies, the rules, every cell, and how to run it again."""

import io
from collections.abc import Mapping
from functools import cache
from typing import Any

import pandas as pd
from ruamel.yaml import YAML

from simlab.engine.match import Tactic
from simlab.engine.rating import version_of
from simlab.engine.strategy import Part
from simlab.report import words
from simlab.report.blocks import Section, Table
from simlab.report.study import Study
from simlab.report.summary import rule_values

_version_of = cache(version_of)


def setup(study: Study) -> Section:
    intervals = (
        "A cell is one combination of the sweep’s settings. Intervals, in brackets after a share, "
        "are 95% intervals. They cover the luck of cards and dice, not other opponents or other "
        "rules. A rule marked as assumed has no source: it fills a gap in the published ones."
    )
    tables = _strategies(study), _rules(study), _cells(study)
    return Section("setup", "What was played", body=[intervals, *tables])


def _strategies(study: Study) -> Table:
    parts = study.plan.game.kernel.parts
    # One label may stand for several strategies, in different cells.
    players = {(p.label, p.identity): p for cell in study.cells for p in cell.entrants}
    descriptions = [
        f"Searches with {player.budget:,} play-outs a decision, played by: " * bool(player.budget)
        + " ".join(
            f"{words.capital(part.name)}: " * (len(parts) > 1) + _describe(part, tactic)
            for part, tactic in zip(parts, player.tactics, strict=True)
        )
        for player in players.values()
    ]
    frame = pd.DataFrame(
        {"strategy": [label for label, _ in players], "what it chooses": descriptions}
    )
    return Table("Strategies", frame, folded=len(frame) > 10)


def _describe(part: Part, tactic: Tactic) -> str:
    known = part.built_in.get(tactic.name)
    values = tactic.parameters | ({"mistakes": tactic.mistakes} if tactic.mistakes else {})
    settings = ", ".join(f"{name} {words.axis_value(value)}" for name, value in values.items())
    if not known:
        text = f"The scenario’s own {tactic.name}"
    elif _version_of(known) == tactic.version:
        text = known.summary.replace("`", "").removesuffix(".")
    else:
        text = f"Not the built-in {tactic.name}, but the scenario’s own or another simlab’s"
    return text + f" ({settings})" * bool(settings) + "."


def _rules(study: Study) -> Table:
    rules = study.plan.game.rules
    rows = [
        (
            f"{option}: {rule_values(study, option)}" + " (assumed)" * (option in rules.ASSUMED),
            field.description or "",
        )
        for option, field in rules.model_fields.items()
    ]
    return Table("Rules", pd.DataFrame(rows, columns=["rule", "meaning"]))


def _cells(study: Study) -> Table:
    rows = study.table("win_rates")
    has_hero = rows["cell"].isin([cell.index for cell in study.cells if cell.seating == "hero"])
    rows = rows[~has_hero | (rows["role"] == "hero")]
    axes = dict.fromkeys(["players", *study.axes])
    frame = pd.DataFrame({words.axis_name(a): rows[a].map(words.axis_value) for a in axes})
    frame.insert(0, "cell", rows["cell"].astype(str))
    if "hero" not in axes or not has_hero.all():
        frame["strategy"] = rows["strategy"]
    frame["games"] = rows["games"]
    frame["win share"] = list(map(words.share, rows["win_share"], rows["ci_low"], rows["ci_high"]))
    return Table("Win shares, cell by cell", frame, folded=True)


def reproduction(study: Study, manifest: Mapping[str, Any]) -> dict[str, Any]:
    yaml = YAML(typ="safe", pure=True)
    yaml.width = 100
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.representer.ignore_aliases = lambda _: True
    text = io.StringIO()
    nested = any(isinstance(value, dict | list) for value in study.plan.document.values())
    yaml.default_flow_style = None if nested else False  # only inner lists go on one line
    yaml.dump(study.plan.document, text)
    return {
        "scenario": text.getvalue(),
        "plugins": words.listing(path.name for path in study.plan.plugins),
        "seed": study.plan.seed,
        "versions": {"simlab": manifest.get("simlab"), **manifest.get("versions", {})},
        "strategies": manifest.get("strategies", {}),
        "tables": words.listing(study.tables, most=99),
    }
