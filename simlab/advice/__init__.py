"""Ranks the moves in a position by playing each one out on the same sampled cards."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from simlab.advice.answer import Advice
from simlab.advice.playouts import is_clear
from simlab.advice.racing import race
from simlab.advice.request import AdviceRequest, Setup, read_request
from simlab.analysis.comparisons import Shares, contest
from simlab.analysis.intervals import rate_interval
from simlab.engine.block import LANES
from simlab.engine.match import Match, Player
from simlab.engine.prepared_games import Move, PositionTrials
from simlab.engine.python_strategy import PythonCode
from simlab.engine.runner import Runner
from simlab.inputs.models import RuleOptions
from simlab.kit.description import EXPERT
from simlab.learn.shipped import is_shipped
from simlab.report import words
from simlab.run.progress import Listener, Meter, reporting_runner
from simlab.scenario.document import Source
from simlab.scenario.overrides import with_keywords
from simlab.scenario.players import read_player
from simlab.telling.names import rivals_in_words

_LEAST_GAP = 0.01  # that other rivals must open, to be worth a remark


def advise(
    position: Source, *, set: Mapping[str, object] | None = None, progress: Listener | None = None
) -> Advice:
    """Rank the moves in a position, given as a YAML file or a dict. `set` replaces its keys."""
    runner = reporting_runner(Meter(progress).tell)
    request = read_request(position, with_keywords(set))
    trials = _trials(request.setup, request.lineup, runner)
    request.check_against([_read_by(trials, seat) for seat in range(request.setup.players)])
    return advice_on(request, runner)


def prepare(setup: Setup, seat: int, runner: Runner) -> None:
    """Trains and compiles all that advice for this seat will need."""
    lineup = setup.lineup(seat)
    if _trials(setup, lineup, runner).compiled:
        for other in _with_other_rivals(setup, lineup, seat).values():
            _trials(setup, other, runner)


def advice_on(request: AdviceRequest, runner: Runner, effort: float = 1) -> Advice:
    setup, position, moves = request.setup, request.position, request.position.moves()
    trials = _trials(setup, request.lineup, runner)
    wins, blocks, seen = race(request, trials, effort)
    games = np.broadcast_to(blocks[:, None], wins.shape)
    ranking = contest(Shares.of(wins, games, games), np.zeros(len(moves), np.int64))
    ranked = pd.DataFrame([setup.game_advice.describe_move(move) for move in moves]).assign(
        **rate_interval(wins, games, games).columns("win_share"),
        **{name: ranking[name] for name in ("behind", "behind_low", "behind_high", "contender")},
    )
    ranked, remarks = setup.game_advice.remarks(ranked, position, setup.rules)
    ranked = ranked.sort_values("behind", kind="stable")
    best = moves[ranked.index[0]]
    if len(moves) > 1:
        figures = {moves[at]: seen.means(moves[at]) for at in ranked.index}
        remarks.append(setup.game_advice.reason(position, setup.rules, figures))
        remarks += _against_others(request, runner, best, effort / 4) if trials.compiled else []
    fewest, most = int(blocks.min()) * LANES, int(blocks.max()) * LANES
    weak = f" (the weakest on {fewest:,} of them)" if fewest < most else ""
    assumptions = [
        _assumed_players(request),
        f"Each move was played out on the same {most:,} shuffles of the hidden cards{weak}, "
        "all orders being taken as equally likely.",
        *request.guesses,
        _assumed_rules(setup.rules),
    ]
    return Advice(ranked.reset_index(drop=True), remarks, assumptions, most)


def _trials(setup: Setup, lineup: tuple[Player, ...], runner: Runner) -> PositionTrials:
    match = Match(setup.game, setup.rules, lineup, (0,) * setup.players, 0)
    return runner.kept(PositionTrials, match, lambda: PositionTrials(runner, match))


def _read_by(trials: PositionTrials, seat: int) -> frozenset[str] | None:
    """What a seat's strategies read, or None if they run as Python."""
    codes = trials.compiled.strategies[seat] if trials.compiled else None
    if codes is None or any(isinstance(code, PythonCode) for code in codes):
        return None
    names = {name for code in codes for name in (*code.program.reads, *code.program.inputs)}
    return frozenset("history" if name.startswith("_past_") else name for name in names)


def _with_other_rivals(
    setup: Setup, lineup: tuple[Player, ...], mover: int
) -> dict[str, tuple[Player, ...]]:
    """Line-ups with other rivals, by name. The expert is one of them if it needs no training."""
    found, names = {}, list(setup.game_advice.OTHER_RIVALS)
    if is_shipped(setup.game, setup.rules):
        names.append(EXPERT)
    for name in names:
        rival = read_player(name, setup.library.built_ins(), setup.rules)
        found[name] = tuple(p if seat == mover else rival for seat, p in enumerate(lineup))
    labels = [player.label for player in lineup]
    return {name: other for name, other in found.items() if [p.label for p in other] != labels}


def _against_others(request: AdviceRequest, runner: Runner, best: Move, effort: float) -> list[str]:
    """Whether another move is clearly better if the rivals play otherwise."""
    setup, position, moves = request.setup, request.position, request.position.moves()
    setup = replace(setup, samples=setup.samples and math.ceil(setup.samples / 4))
    found = []
    for name, lineup in _with_other_rivals(setup, request.lineup, position.mover).items():
        other = replace(request, setup=setup, lineup=lineup)
        wins, blocks, _ = race(other, _trials(setup, lineup, runner), effort)
        shares = wins / blocks[:, None]
        gaps = shares[better := shares.sum(axis=1).argmax()] - shares[moves.index(best)]
        if gaps.mean() >= _LEAST_GAP and is_clear(gaps):
            move = setup.game_advice.describe_move(moves[better])["move"]
            found.append(f"against {name}, {move} is better by {words.points(gaps.mean())}")
    return [f"It depends on how the rivals play: {'; '.join(found)}."] if found else []


def _assumed_players(request: AdviceRequest) -> str:
    lineup, mover = request.lineup, request.position.mover
    rivals, me = rivals_in_words(lineup, mover), lineup[mover].label
    return f"The rivals play as {rivals}, and after this move you play as {me}."


def _assumed_rules(rules: RuleOptions) -> str:
    assumed = [name for name in rules.ASSUMED if name not in rules.model_fields_set]
    shown = ", ".join(f"{name} {str(rules.shown(name)).lower()}" for name in assumed)
    return f"Assumed rules: {shown or 'none'}."
