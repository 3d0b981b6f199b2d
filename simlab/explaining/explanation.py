"""`simlab.explain`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import pandas as pd
from threadpoolctl import threadpool_limits

import simlab.games  # noqa: F401 (registers the built-in games)
from simlab.errors import InputError
from simlab.explaining.arena import Arena
from simlab.explaining.derivation import Derivation
from simlab.explaining.measuring import measured
from simlab.explaining.plug_in import source_of
from simlab.explaining.rules import MOST_LINES
from simlab.explaining.sheet import Sheet, sheet_of
from simlab.explaining.wording import example_of, texts_of
from simlab.inputs.names import one_of
from simlab.kit.declared import declared_by
from simlab.learn.players import taught
from simlab.plan import Plan
from simlab.run.pool import open_pool
from simlab.run.progress import Listener, Meter, Progress
from simlab.run.teaching import teacher
from simlab.scenario import read_plan
from simlab.scenario.document import Source
from simlab.scenario.overrides import with_keywords

MOST_CELLS = 24


@dataclass(frozen=True, repr=False, eq=False)
class Explanation:
    """A card. Every figure comes from deals that its search never played."""

    card: dict[str, list[str]]  # by decision, its lines
    source: str  # a plug-in that does what they say
    win_rates: pd.DataFrame  # for each cell, a row for the card and one for the hero
    worth: pd.DataFrame  # for each cell and line, what the card loses without it
    _sheet: Sheet

    def __repr__(self) -> str:
        return "\n".join(self._sheet.lines())


def explain(
    scenario: Source,
    decision: str | None = None,
    lines: int = 4,
    *,
    games: int | float | str | None = None,
    seed: int | None = None,
    set: Mapping[str, object] | None = None,
    workers: int | None = None,
    progress: Listener | None = None,
) -> Explanation:
    """Explain the scenario's hero against its field, in at most `lines` lines for each decision.

    With `decision`, the hero goes on making the others itself. The keywords are those of `sweep`.
    """
    if isinstance(lines, bool) or lines not in range(1, MOST_LINES + 1):
        raise InputError(f"lines must be a whole number from 1 to {MOST_LINES}, not {lines!r}.")
    plan = _checked(read_plan(scenario, with_keywords(set, games=games, seed=seed)))
    decisions, first = _decisions(plan, decision), plan.cells[0].fixtures[0]
    # numpy's own threads would fight ours, and their number would change the last digits.
    with open_pool(plan, workers, None) as pool, threadpool_limits(1):
        plan = taught(plan, teacher(pool, Meter(progress)))
        pool.prepare(plan.matches, Meter(progress))
        arena, size = Arena(plan, pool, progress), first.deals * first.match.rotations
        arena.total = size * len(plan.cells) * (2 + len(decisions) * int(lines))
        derivation = Derivation(arena, decisions, int(lines), size)
        derivation.run()
        card = derivation.card
        texts = texts_of(card)
        source = source_of(plan.game, card, texts)

        def listen(now: Progress) -> None:
            if progress and now.stage == "playing":
                done, total = arena.done + now.done, arena.done + now.total
                progress(Progress("playing", "Measuring the card", done, total))

        win_rates, worth = measured(plan, card, source, arena, pool, Meter(listen))
    options = declared_by(plan.game.code).options
    examples = {
        name: example_of(rule, derivation.seen[name], name, options[name])
        for name, rule in card.items()
    }
    sheet = sheet_of(plan, card, examples, derivation.exact, win_rates, worth)
    return Explanation(texts, source, win_rates, worth, sheet)


def _checked(plan: Plan) -> Plan:
    """Refuses a plan that cannot be explained, and keeps only each cell's main match."""
    if any(cell.seating != "hero" for cell in plan.cells):
        raise InputError("explain needs a scenario with a `hero` and a `field`.")
    heroes = {cell.entrants[0].identity: cell.entrants[0] for cell in plan.cells}
    if len(heroes) > 1 or len({cell.game.code for cell in plan.cells}) > 1:
        raise InputError(
            "explain needs one hero and one game, and this scenario sweeps several. Sweep only "
            "players, fields or rules, or choose one, as in --set hero=expert."
        )
    if any(hero.budget for hero in heroes.values()):
        raise InputError("rollout is too slow to explain. Explain `expert` instead.")
    if any(hero.has_never for hero in heroes.values()):
        raise InputError("explain cannot take a hero with `never`, as a card rates every option.")
    if len(plan.cells) > MOST_CELLS:
        raise InputError(f"explain takes at most {MOST_CELLS} cells, not {len(plan.cells):,}.")
    cells = (replace(cell, fixtures=cell.fixtures[:1]) for cell in plan.cells)
    return replace(plan, cells=tuple(cells))


def _decisions(plan: Plan, decision: str | None) -> list[str]:
    if not plan.game.decisions:
        raise InputError(f"{plan.game.name} has no decisions to explain.")
    try:
        wanted = [one_of(decision, plan.game.decisions, "decision")] if decision is not None else []
    except ValueError as error:
        raise InputError(str(error)) from None
    kinds = declared_by(plan.game.code).decisions
    wanted = wanted or [*plan.game.decisions]
    fixed = [name for name in wanted if kinds[name].kind in ("yes_or_no", "choice")]
    if not fixed:
        raise InputError(
            f"explain takes only a yes_or_no or a choice, and {wanted[0]} is a "
            f"{kinds[wanted[0]].kind}."
        )
    return fixed
