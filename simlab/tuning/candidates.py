"""Plays variations on a scenario, for a search."""

import io
import math

import pandas as pd
from ruamel.yaml import YAML

from simlab.analysis.tables import build_tables
from simlab.inputs.problems import Problem
from simlab.learn.players import taught
from simlab.plan import Plan
from simlab.run.chunks import derived_seed
from simlab.run.journal import Journal
from simlab.run.playing import play_on
from simlab.run.pool import Pool
from simlab.run.progress import Listener, Meter, Progress
from simlab.run.teaching import teacher
from simlab.scenario.planning import Scenario
from simlab.scenario.ranges import Range, Tune
from simlab.scenario.settings import DEFAULT_GAMES, MOST_GAMES
from simlab.store.manifest import games_in

FINAL_ROUND = 3  # times the games of the other rounds
Values = tuple[float, ...]  # one for each range
_DIGITS = 3  # of a range's width that are kept, so that values can be typed
_LEFT_OUT = "precision", "record", "exact", "balance", "worth"


class CandidateRunner:
    """Trains and plays a search's candidates, and counts their games for the progress bar."""

    def __init__(
        self, scenario: Scenario, plan: Plan, tune: Tune, pool: Pool, progress: Listener | None
    ) -> None:
        self.scenario, self.plan, self._pool, self._progress = scenario, plan, pool, progress
        self.games: int = plan.document.get("games", DEFAULT_GAMES)
        self.final_games = tune.final_games or min(10 * self.games, MOST_GAMES)
        self.teach = teacher(pool, Meter(progress))
        self.total = self._done = 0  # games, for the progress bar

    def refuse_axes(self, *paths: str) -> None:
        """Refuses a sweep over any setting that the search sets itself."""
        fixed = [f"{path}." for path in (*paths, "seed", "games", *_LEFT_OUT)]
        swept = dict.fromkeys(axis.path for grid in self.plan.grids for axis in grid)
        if clashes := [path for path in swept if f"{path}.".startswith(tuple(fixed))]:
            message = "cannot be swept while tuning. Sweep fields, players or other rules."
            raise self.scenario.document.error(Problem(("sweep", p), message) for p in clashes)

    def size(self, games: int) -> int:
        """The games that one candidate plays, if each cell is to have so many."""
        rotations = (cell.fixtures[0].match.rotations for cell in self.plan.cells)
        return sum(-(-games // count) * count for count in rotations)

    def seed_for(self, purpose: str) -> int:
        """The scenario's own seed is kept for measuring the winner."""
        return derived_seed(f"tune {self.plan.seed} {purpose}")

    def plan_with(self, **settings: object) -> Plan:
        data = self.scenario.document.data
        kept = {key: value for key, value in data.items() if key not in ("tune", *_LEFT_OUT)}
        return self.scenario.plan(data=kept | settings)

    def trained(self, plans: list[Plan]) -> Plan:
        """Joins the plans into one, and trains its learned players."""
        every = (cell for plan in plans for cell in plan.cells)
        return taught(plans[0].with_cells(every), self.teach)

    def play(self, plan: Plan, activity: str) -> dict[str, pd.DataFrame]:
        def listen(progress: Progress) -> None:
            if progress.stage == "playing":
                done = self._done + progress.done
                progress = Progress("playing", activity, done, max(self.total, done))
            if self._progress:
                self._progress(progress)

        outcomes = play_on(self._pool, plan, Journal(), Meter(listen))
        self._done += games_in(outcomes)
        return build_tables(plan, outcomes)


def typeable(span: Range, value: float) -> float:
    """A real number, rounded to a few digits of its range."""
    value = round(value, _DIGITS - 1 - math.floor(math.log10(span.most - span.least)))
    return min(max(value, span.least), span.most)


def as_yaml(key: str, value: object) -> list[str]:
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.width, yaml.representer.sort_base_mapping_type_on_output = 1000, False
    if isinstance(value, str):  # or the whole line would be put in braces
        yaml.representer.default_flow_style = False
    yaml.dump({key: value}, text)
    return text.getvalue().splitlines()
