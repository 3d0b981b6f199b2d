"""Games as users write them, against scalar C, OpenSpiel and pgx."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from benchmarks.contest import Contest, Contestant, in_c, in_process, is_installed, print_contest
from benchmarks.measuring import one_core, scenario

GAMES = Path(__file__).parents[1] / "scenarios" / "games"
OWN_GAMES = Path(__file__).with_name("games")
SCORE_DEVIATIONS = {"pig": 30, "no_thanks": 33, "kuhn_poker": 1.5, "tic_tac_toe": 0.5}
SCORE_DEVIATIONS |= {"cant_stop": 1.5, "deck_builder": 6}


def _table(
    game: str, players: int, player: str, rivals: Mapping[str, Contestant], file: Path
) -> Contest:
    written = scenario(game, players, player, plugins=[str(file)])
    deviations = {"win share": 0.5, "score": SCORE_DEVIATIONS[game]}
    return Contest([game, players, player], written, deviations, rivals)


def against_c(scratch: Path) -> list[Contest]:
    return [
        _table(game, players, player, {"C": in_c(game, players, scratch)}, file)
        for game, players, player, file in [
            ("pig", 2, "hold_at", OWN_GAMES / "pig_and_no_thanks.py"),
            ("no_thanks", 3, "when_cheap", OWN_GAMES / "pig_and_no_thanks.py"),
            ("cant_stop", 2, "rule28", OWN_GAMES / "cant_stop.py"),
            ("deck_builder", 2, "money", GAMES / "deck_builder.py"),
        ]
    ]


def against_libraries() -> list[Contest]:
    libraries = {}
    if is_installed("pyspiel"):
        from benchmarks import with_open_spiel

        libraries["OpenSpiel"] = with_open_spiel.mean_return, 60
    if is_installed("pgx"):
        from benchmarks import with_pgx

        libraries["pgx"] = with_pgx.mean_return, with_pgx.BATCH

    def first_seat(library: str, game: str, games: int) -> dict[str, float]:
        mean = libraries[library][0](game, games)
        # A return is the chips of Kuhn poker, and 1, 0 or -1 in tic-tac-toe.
        return {"score": mean} if game == "kuhn_poker" else {"win share": (1 + mean) / 2}

    def rivals(game: str) -> dict[str, Contestant]:
        return {
            name: in_process(partial(first_seat, name, game), unit=unit, seconds=0.2)
            for name, (_, unit) in libraries.items()
        }

    games = ("kuhn_poker", "tic_tac_toe") if libraries else ()
    return [_table(game, 2, "random", rivals(game), GAMES / f"{game}.py") for game in games]


def report(scratch: Path) -> int:
    labels = ["Game", "Players", "Strategy"]
    with one_core():  # JAX counts the cores when it starts
        failures = print_contest(labels, against_c(scratch), "C")
        if tables := against_libraries():
            failures += print_contest(labels, tables, "the faster")
    return failures
