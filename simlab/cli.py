"""The `simlab` command. Each subcommand imports what it needs, so that `--help` is instant."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import simlab
from simlab.terminal.output import guarded, say
from simlab.terminal.progress import showing_progress

_PATH = click.Path(path_type=Path, readable=False)
_GAMES = click.option("--games", metavar="N", help="Games for each cell, such as 200k or 1e6.")
_SEED = click.option("--seed", metavar="N", help="Play other deals.")
_SET = click.option(
    "--set",
    "settings",
    metavar="KEY=VALUE",
    multiple=True,
    help="Replace a setting, such as rules.die=4:1:1. May be repeated.",
)
_WORKERS = click.option(
    "--workers", type=click.IntRange(min=1), metavar="N", help="Threads.  [default: all cores]"
)
_PLAYERS = click.option("--players", metavar="N", help="Players, you included.")
_SEAT = click.option("--seat", metavar="N", help="Yours, from 1.")
_AGAINST = click.option(
    "--against",
    metavar="STRATEGY",
    multiple=True,
    help="How the rivals play. Repeat it, or use commas, to name one for each seat.",
)
_SCHEDULER = click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster.")
Overrides = dict[str, object]


def _overrides(settings: tuple[str, ...], **flags: str | None) -> Overrides:
    from simlab.terminal.flags import overrides_of

    return overrides_of(settings, **flags)


def _scenario_overrides(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --games, --seed and --set, which the command receives as one `overrides`."""

    @functools.wraps(command)
    def run(games: str | None, seed: str | None, settings: tuple[str, ...], **rest: object) -> None:
        command(overrides=_overrides(settings, games=games, seed=seed), **rest)

    return _GAMES(_SEED(_SET(run)))


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of use

    def main(self, *args: Any, **keywords: Any) -> Any:
        with guarded():
            return super().main(*args, **keywords)

    def invoke(self, ctx: click.Context) -> object:
        # Inside click's own handling, which would turn Ctrl-C into exit code 1.
        with guarded():
            return super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(simlab.__version__, prog_name="simlab", message="%(prog)s %(version)s")
def main() -> None:
    """Monte Carlo strategy analysis for Miss Magix, Fashion and games of your own.

    \b
    To start:
      simlab init
      simlab sweep scenarios/duel.yaml
    """


@main.command()
@click.argument("folder", metavar="[DIR]", type=_PATH, default=".")
@click.option(
    "--game",
    metavar="NAME",
    help="Write a new game and its scenario instead. A shipped game's name gives a house rule.",
)
def init(folder: Path, game: str | None) -> None:
    """Write example scenarios, strategies and games into DIR/scenarios.

    Files that exist are left as they are.
    """
    from simlab.terminal.examples import write_examples, write_game

    folder = folder.expanduser()
    say(write_examples(folder) if game is None else write_game(game, folder))


@main.command("list")
@click.argument("game", required=False)
@click.option(
    "--plugins",
    type=_PATH,
    metavar="FILE",
    multiple=True,
    help="Run this Python file, and show its games and strategies. May be repeated.",
)
def list_(game: str | None, plugins: tuple[Path, ...]) -> None:
    """Show the games, their rule options and their strategies."""
    from simlab.terminal.listing import describe_games

    say(describe_games(game, plugins))


@main.command()
@click.argument("scenario", type=_PATH)
@_scenario_overrides
def check(scenario: Path, overrides: Overrides) -> None:
    """Validate a scenario, and show its cells and games.

    Its game and strategies are compiled and tried too, so that their faults show now.
    """
    from simlab.scenario import read_plan
    from simlab.terminal.checking import check_code, describe_plan

    plan = read_plan(scenario, overrides)
    with showing_progress() as progress:
        code = check_code(plan, progress)
    say(describe_plan(plan, code))


@main.command()
@click.argument("scenario", type=_PATH)
@click.option("--out", type=_PATH, metavar="DIR", help="[default: reports/<scenario's stem>]")
@_scenario_overrides
@_WORKERS
@_SCHEDULER
@click.option("--no-report", is_flag=True, help="Write the tables, but no report.html.")
@click.option("--fresh", is_flag=True, help="Play everything again, whatever DIR holds.")
@click.option(
    "--python",
    "compiled",
    flag_value=False,
    default=True,
    help="Play as ordinary Python, for a debugger.",
)
def sweep(
    scenario: Path,
    out: Path | None,
    overrides: Overrides,
    no_report: bool,
    workers: int | None,
    scheduler: str | None,
    fresh: bool,
    compiled: bool,
) -> None:
    """Play a scenario, print the findings and write the report.

    Games that DIR already holds are not played again, so an interrupted sweep goes on.
    """
    from simlab.engine.compiled_code import start_driver

    start_driver()  # while pandas is imported
    from simlab.store.folder import Folder
    from simlab.terminal.summary import summarise

    if out is None:
        out = Path("reports", scenario.stem)
        if scenario.expanduser().is_file():  # or reading it says what is wrong
            Folder(out).refuse_another_scenario(scenario)
    with guarded("Run the same command to go on from here."), showing_progress() as progress:
        results = simlab.sweep(
            scenario,
            out=out,
            set=overrides,
            workers=workers,
            scheduler=scheduler,
            fresh=fresh,
            report=not no_report,
            compiled=compiled,
            progress=progress,
        )
    say(summarise(results, out, has_report=not no_report))


@main.command()
@click.argument("folder", metavar="DIR", type=_PATH)
@click.option(
    "--figures",
    type=click.Choice(["svg", "png", "pdf"], case_sensitive=False),
    help="Also write each figure into DIR/figures, in this format.",
)
def report(folder: Path, figures: str | None) -> None:
    """Rebuild DIR/report.html from the stored tables."""
    from simlab.api import rebuild_report
    from simlab.terminal.summary import summarise

    results = rebuild_report(folder)
    lines = summarise(results, folder, has_report=True)
    if figures:
        from simlab.report.figures import write_figures

        write_figures(results.figures, folder.expanduser() / "figures", figures)
        lines.append(f"Figures: {folder / 'figures'}")
    say(lines)


@main.command()
@click.argument("folder", metavar="DIR", type=_PATH)
@click.option("--cell", type=int, default=0, metavar="C", help="From 0.  [default: 0]")
@click.option("--game", type=int, default=0, metavar="G", help="From 0.  [default: 0]")
def replay(folder: Path, cell: int, game: int) -> None:
    """Play one game of a sweep again, move by move, in words."""
    from simlab.replay import narrate

    say(narrate(folder.expanduser(), cell, game))


@main.command()
@click.argument("game")
@_PLAYERS
@_AGAINST
@_SEAT
@click.option("--seed", metavar="N", help="With the same moves, it gives the same game.")
@click.option("--plugins", metavar="FILE", multiple=True, help="Your games and strategies.")
@_SET
@click.option("--coach", is_flag=True, help="Say what each of your moves cost.")
def play(game: str, settings: tuple[str, ...], coach: bool, **options: Any) -> None:
    """Play a game against bots.

    Type a move as its name, the start of it or its number, or type help, hint, undo or quit.
    """
    from simlab.terminal import playing
    from simlab.terminal.play_setup import read_play_setup

    playing.play(read_play_setup(game, _overrides(settings), **options), coach)


@main.command()
@click.argument("position", metavar="POSITION|GAME")
@click.option("--json", "as_json", is_flag=True, help="Print the answer as JSON.")
@click.option("--follow", is_flag=True, help="Keep up with a real game of GAME, turn by turn.")
@click.option("--fresh", is_flag=True, help="With --follow: drop the unfinished game.")
@_PLAYERS
@_AGAINST
@_SEAT
@_SET
def advise(
    position: str,
    as_json: bool,
    follow: bool,
    fresh: bool,
    against: tuple[str, ...],
    settings: tuple[str, ...],
    **flags: str | None,
) -> None:
    """Rank the moves in a position, or on each of your turns at a real table."""
    from simlab.terminal.flags import rivals_in

    if (as_json and follow) or (fresh and not follow):
        raise click.UsageError("--json is for a position file, and --fresh for --follow.")
    overrides = _overrides(settings, **flags)
    if against:
        overrides["rivals"] = rivals_in(against)
    if follow:
        from simlab.terminal import following

        with guarded("Run the same command to go on from here."):
            following.follow(position, overrides, fresh)
        return
    with showing_progress() as progress:
        advice = simlab.advise(position, set=overrides, progress=progress)
    say(advice.to_json().split("\n") if as_json else advice.lines())


@main.command()
@click.argument("scenario", type=_PATH)
@_scenario_overrides
@_WORKERS
@_SCHEDULER
def tune(scenario: Path, overrides: Overrides, workers: int | None, scheduler: str | None) -> None:
    """Search for the hero's best parameters, or for rule options that meet a target.

    The winner is measured again on fresh deals, and printed ready to paste into a scenario.
    """

    with showing_progress() as progress:
        tuning = simlab.tune(
            scenario, set=overrides, workers=workers, scheduler=scheduler, progress=progress
        )
    say(tuning.lines())


@main.command()
@click.argument("scenario", type=_PATH)
@click.option("--decision", metavar="NAME", help="Only this one.  [default: each]")
@click.option("--lines", type=int, default=4, metavar="N", help="For each decision.  [default: 4]")
@click.option("--out", type=_PATH, metavar="DIR", help="[default: reports/<scenario's stem>-card]")
@_scenario_overrides
@_WORKERS
def explain(
    scenario: Path,
    out: Path | None,
    overrides: Overrides,
    decision: str | None,
    lines: int,
    workers: int | None,
) -> None:
    """Turn the hero into a card of a few lines, and measure what that wins.

    The card is printed, and written as a page and as a plug-in.
    """
    from simlab.explaining.writing import check_folder, write_card
    from simlab.terminal.output import width

    out = (out or Path("reports", f"{scenario.stem}-card")).expanduser()
    check_folder(out)
    with showing_progress() as progress:
        explanation = simlab.explain(
            scenario, decision, lines, set=overrides, workers=workers, progress=progress
        )
    say([*explanation._sheet.lines(width()), ""])  # first, in case the disk is full
    page, plug_in = write_card(out, explanation._sheet, explanation.source)
    say([f"Page: {page}", f"Plug-in: {plug_in}"])
