"""What `check` does beyond reading the scenario."""

from simlab.engine.rating import compiled_code
from simlab.plan import AxisValue, Cell, Plan
from simlab.run.progress import Listener, Progress
from simlab.scenario.axes import SEATINGS
from simlab.scenario.choices import as_typed
from simlab.terminal.output import columns

_MOST_ROWS = 40


def compile_strategies(plan: Plan, progress: Listener) -> None:
    players = (player for cell in plan.cells for player in cell.entrants)
    tactics = {tactic.version: tactic for player in players for tactic in player.tactics}
    for tactic in tactics.values():
        if tactic.runnable.compiled:
            engine = plan.game.kernel.version
            compiled_code(tactic, engine, lambda what: progress(Progress("compiling", what)))


def describe_plan(plan: Plan) -> list[str]:
    cells, games = len(plan.cells), sum(map(_games, plan.cells))
    at_most = "at most " * any(cell.precision for cell in plan.cells)
    size = f"{cells:,} cell{'s' * (cells > 1)}, {at_most}{games:,} games"
    lines = [f"{plan.name}: {plan.game.title}, {size}", ""]
    for number, grid in enumerate(plan.grids, 1):
        lines += [f"Grid {number}"] * (len(plan.grids) > 1)
        lines += columns([[axis.path, _some(axis.values)] for axis in grid]) + [""] * bool(grid)
    return [*lines, *_cell_table(plan), "", "The scenario is valid."]


def _games(cell: Cell) -> int:
    return sum(fixture.deals * fixture.match.rotations for fixture in cell.fixtures)


def _shown(value: AxisValue) -> str:
    return "-" if value is None else as_typed(value)


def _some(values: tuple[AxisValue, ...]) -> str:
    shown = list(map(_shown, values))
    if len(shown) <= 12:
        return ", ".join(shown)
    return f"{', '.join(shown[:3])}, ..., {shown[-1]} ({len(shown):,} values)"


def _cell_table(plan: Plan) -> list[str]:
    seatings = ("players", *SEATINGS)
    names = [name for name in plan.columns if name.partition("_")[0] not in seatings]
    rows = [["cell", "players", *names, "games", "strategies"]]
    for cell in plan.cells[:_MOST_ROWS]:
        joint = " against " if cell.seating == "hero" else ", "
        table = joint.join(player.label for player in cell.entrants)
        if cell.seating == "tournament":
            table = f"{len(cell.fixtures):,} line-ups of {table}"
        values = (_shown(cell.values[name]) for name in names)
        rows.append([str(cell.index), str(cell.players), *values, f"{_games(cell):,}", table])
    more = len(plan.cells) - _MOST_ROWS
    return columns(rows) + [f"  and {more:,} more"] * (more > 0)
