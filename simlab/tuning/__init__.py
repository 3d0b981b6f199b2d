"""`simlab.tune`: searches the hero's parameters for strength, or rule options for a target."""

from collections.abc import Mapping

import simlab.games  # noqa: F401 (registers the built-in games)
from simlab.inputs.problems import Problem
from simlab.run.pool import Scheduler, open_pool
from simlab.run.progress import Listener
from simlab.scenario.document import Source
from simlab.scenario.overrides import with_keywords
from simlab.scenario.planning import Scenario
from simlab.scenario.ranges import Goal
from simlab.tuning.candidates import CandidateRunner
from simlab.tuning.hero import HeroSearch, Tuning
from simlab.tuning.rules import RuleSearch
from simlab.tuning.rules_result import RuleTuning

__all__ = ["RuleTuning", "Tuning", "tune"]


def tune(
    source: Source,
    *,
    games: int | float | str | None = None,
    seed: int | None = None,
    set: Mapping[str, object] | None = None,
    workers: int | None = None,
    scheduler: Scheduler = None,
    progress: Listener | None = None,
) -> Tuning | RuleTuning:
    """Search the ranges under the scenario's `tune` key. The keywords are those of `sweep`."""
    scenario = Scenario(source, with_keywords(set, games=games, seed=seed))
    plan, wanted = scenario.plan(), scenario.tuning()
    if wanted is None:
        example = "tune: {parameters: {hero.power: {from: 0, to: 4}}}"
        raise scenario.document.error([Problem(("tune",), f"is missing. Add `{example}`.")])
    settings, ranges = wanted
    with open_pool(plan, workers, scheduler) as pool:
        runner = CandidateRunner(scenario, plan, settings, pool, progress)
        if isinstance(settings.goal, Goal):
            return RuleSearch(runner, ranges, settings.goal).run()
        search = HeroSearch(runner, ranges, settings)
        return search.measure(search.run())
