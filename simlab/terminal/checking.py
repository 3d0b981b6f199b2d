"""What `check` does beyond reading the scenario."""

import simlab.games  # noqa: F401 (registers the built-in games)
from simlab.engine.audit import at_the_extremes, audit
from simlab.engine.code_store import NotInLanes
from simlab.engine.in_python import setting_for
from simlab.engine.match import Match, Part
from simlab.engine.runner import Runner
from simlab.engine.sample_games import piles_drawn_from
from simlab.kit.description import REPLY
from simlab.learn.lesson import PRACTICE, Lesson
from simlab.learn.network import Network, is_finished
from simlab.learn.network_store import NetworkStore
from simlab.learn.players import taught
from simlab.learn.training import Stage, Training
from simlab.plan import AxisValue, Cell, Plan
from simlab.report.words import columns, count
from simlab.run.progress import Listener, Progress, reporting_runner
from simlab.scenario.choices import as_typed
from simlab.scenario.never import as_label, joined
from simlab.scenario.paths import SEATINGS
from simlab.telling.names import pile_in_words
from simlab.telling.piles import cards_in_words
from simlab.terminal.output import wrap

_MOST_ROWS = 40
_IN_LANES = "runs in lanes"


def check_code(plan: Plan, progress: Listener) -> list[str]:
    """Compiles the plan's code, compares it with ordinary Python, and says what runs in lanes."""
    runner = reporting_runner(lambda stage, what: progress(Progress(stage, what)))
    verdicts: dict[tuple[str, str], str] = {}
    to_train: list[str] = []
    plan = taught(plan, lambda lessons: [_stand_in(each, runner, to_train) for each in lessons])
    matches = plan.matches
    for match in at_the_extremes(matches, anew=True):
        audit(runner, match, again=True)
    for match in matches:
        if (key := ("game", match.game.name)) not in verdicts:
            verdicts[key] = _verdict(runner, match)
        if verdicts["game", match.game.name] != _IN_LANES:
            continue  # all its strategies run as Python too
        for player in match.lineup:
            for decision, part in zip(match.game.decisions, player.parts, strict=True):
                if (key := (decision, part.name)) not in verdicts:
                    verdicts[key] = _verdict(runner, match, decision, part)
    several = len(plan.game.decisions) > 1
    rows = [
        [what if several or what == "game" else "strategy", name, verdict]
        for (what, name), verdict in verdicts.items()
    ]
    lines = [*columns(rows), "", *_piles(matches[0])]
    if to_train:
        lines += ["To be trained first:", *to_train[:_MOST_ROWS], *_left_out(len(to_train)), ""]
    return lines


def _left_out(rows: int) -> list[str]:
    return [f"  and {rows - _MOST_ROWS:,} more"] if rows > _MOST_ROWS else []


def _piles(match: Match) -> list[str]:
    piles = {} if match.game.is_built_in else piles_drawn_from(setting_for(match))
    lines = [f"The pile {name} holds {pile_in_words(cards)}." for name, cards in piles.items()]
    setting = setting_for(match)
    for pile in setting.cards.piles:
        if pile.start and not pile.owner:
            cards = cards_in_words([setting.words.all[kind] for kind in pile.start], in_order=False)
            lines += wrap(
                f"The pile {pile.name} starts with {count(len(pile.start), 'card')}: {cards}."
            )
    return [*lines, ""] if lines else []


def _stand_in(lesson: Lesson, runner: Runner, to_train: list[str]) -> Network:
    """Returns the lesson's network, or an untrained one, which shows as well if the code runs."""
    if (found := NetworkStore().find(lesson)) and is_finished(found):
        return found
    training, match = Training(lesson, runner, Stage(1)), lesson.match
    rules = [f"{k} {as_typed(match.rules.shown(k))}" for k in sorted(match.rules.model_fields_set)]
    table = ", ".join([f"{match.game.name}, {match.players} players", *rules])
    rivals = f"against {match.lineup[-1].label}" if lesson.name == REPLY else "of self-play"
    start = "going on from an expert" if lesson.parent else "from nothing"
    start = "from its base" if lesson.base and not lesson.parent else start
    most = {REPLY: "a minute", PRACTICE: "half a minute"}.get(lesson.name, "five minutes")
    if lesson.never is not None:
        rivals = f"without {as_label(joined(*lesson.never) or ())}"
    length = f"{lesson.games:,} games" if lesson.games else f"up to about {most}"
    to_train.append(
        f"  {lesson.name} ({table}): {length} {rivals}, {start}, seed {match.seed}"
        + ("" if training.is_in_lanes else ", as Python")
    )
    return training.network()


def _verdict(runner: Runner, match: Match, decision: str = "", part: Part | None = None) -> str:
    if part and not part.runnable.compiled:
        return "runs as Python, as it has compiled=False"
    try:
        runner.attach_to_this_thread()
        game = runner.codes.game(match)
        if part:
            runner.codes.strategy(game, decision, part)
    except NotInLanes as obstacle:
        return obstacle.finding
    return _IN_LANES


def describe_plan(plan: Plan, code: list[str]) -> list[str]:
    cells, games = len(plan.cells), sum(map(_games, plan.cells))
    at_most = "at most " if any(cell.precision for cell in plan.cells) else ""
    size = f"{count(cells, 'cell')}, {at_most}{games:,} games"
    lines = [f"{plan.name}: {plan.game.title}, {size}", ""]
    for number, grid in enumerate(plan.grids, 1):
        if len(plan.grids) > 1:
            lines.append(f"Grid {number}")
        if grid:
            lines += [*columns([[axis.path, _some(axis.values)] for axis in grid]), ""]
    for decision in dict.fromkeys(cell.worth for cell in plan.cells if cell.worth):
        lines += [f"For `worth`, the games are played again for each option of {decision}.", ""]
    return [*lines, *_cell_table(plan), "", *code, "The scenario is valid."]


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
    return columns(rows) + _left_out(len(plan.cells))
