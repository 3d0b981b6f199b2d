"""Ranks the moves in a position by playing each one out on the same sampled cards."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from simlab.advice.answer import Advice
from simlab.advice.playouts import is_clear, is_learned, playouts_for
from simlab.advice.request import AdviceRequest, Setup, read_request
from simlab.analysis.comparisons import Shares, contest
from simlab.analysis.intervals import rate_interval
from simlab.engine.block import LANES
from simlab.engine.lane_by_lane import PythonCode
from simlab.engine.match import Match, Player
from simlab.engine.runner import Runner
from simlab.engine.trials import Move, PositionTrials
from simlab.kit.description import EXPERT
from simlab.learn.shipped import is_shipped
from simlab.report import words
from simlab.run.progress import Listener, Meter
from simlab.scenario.document import Source
from simlab.scenario.overrides import with_keywords
from simlab.scenario.players import read_player

_MOST_SAMPLES_BY_DEFAULT = 200_000
_MOST_BLOCKS_AT_ONCE = 64
_FEWEST_TO_SIFT, _SHARE_FOR_SIFTING, _ERRORS_WANTED = 3, 0.12, 6
_LEAST_GAP = 0.01  # that other rivals must open, to be worth a remark


def advise(
    position: Source, *, set: Mapping[str, Any] | None = None, progress: Listener | None = None
) -> Advice:
    """Rank the moves in a position, given as a YAML file or a dict. `set` replaces its keys."""
    meter = Meter(progress)
    runner = Runner(partial(meter.tell, "compiling"), partial(meter.tell, "solving"))
    request = read_request(position, with_keywords(set))
    trials = _trials(request.setup, request.lineup, runner)
    request.check_against([_read_by(trials, seat) for seat in range(request.setup.players)])
    return advice_on(request, runner)


def prepare(setup: Setup, seat: int, runner: Runner) -> None:
    """Trains and compiles all that advice for this seat will need."""
    lineup = setup.lineup(seat)
    if _trials(setup, lineup, runner).table:
        for other in _with_other_rivals(setup, lineup, seat).values():
            _trials(setup, other, runner)


def advice_on(request: AdviceRequest, runner: Runner, effort: float = 1) -> Advice:
    setup, position, moves = request.setup, request.position, request.position.moves()
    trials = _trials(setup, request.lineup, runner)
    wins, blocks, seen = _race(request, trials, effort)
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
        remarks += _against_others(request, runner, best, effort / 4) if trials.table else []
    fewest, most = int(blocks.min()) * LANES, int(blocks.max()) * LANES
    weak = f" (the weakest on {fewest:,} of them)" * (fewest < most)
    assumptions = [
        _assumed_players(request),
        f"Each move was played out on the same {most:,} shuffles of the hidden cards{weak}, "
        "all orders being taken as equally likely.",
        *request.situation.guessed() * any(map(is_learned, request.lineup)),
        _assumed_rules(setup.rules),
    ]
    return Advice(ranked.reset_index(drop=True), remarks, assumptions, most)


def _trials(setup: Setup, lineup: tuple[Player, ...], runner: Runner) -> PositionTrials:
    match = Match(setup.game, setup.rules, lineup, (0,) * setup.players, 0)
    return runner.kept(PositionTrials, match, lambda: PositionTrials(runner, match))


def _read_by(trials: PositionTrials, seat: int) -> frozenset[str] | None:
    """What a seat's strategies read, or None if they run as Python."""
    codes = trials.table.strategies[seat] if trials.table else None
    if codes is None or any(isinstance(code, PythonCode) for code in codes):
        return None
    names = {name for code in codes for name in (*code.program.reads, *code.program.inputs)}
    return frozenset("history" if name.startswith("_past_") else name for name in names)


class _Seen:
    """Sums, by move, of what the game's `observe` finds in the play-outs that are counted."""

    def __init__(self) -> None:
        self._sums: defaultdict[tuple[Move, str], Any] = defaultdict(int)
        self._games: Counter[Move] = Counter()

    def add(self, moves: list[Move], observed: dict[str, np.ndarray], samples: int) -> None:
        self._games.update(dict.fromkeys(moves, samples))
        for name, values in observed.items():
            for move, total in zip(moves, np.moveaxis(values.sum(axis=-1), -1, 0), strict=True):
                self._sums[move, name] = self._sums[move, name] + total

    def means(self, move: Move) -> dict[str, Any]:
        own = {name: total for (each, name), total in self._sums.items() if each == move}
        return {name: total / self._games[move] for name, total in own.items()}


def _race(
    request: AdviceRequest, trials: PositionTrials, effort: float
) -> tuple[np.ndarray, np.ndarray, _Seen]:
    """By move: the wins in 64 independent batches, the games in each batch, and what they showed.

    A move gets as many games as it takes to tell it from the best. The trial that estimates this
    is not counted, as its luck would bias the shares.
    """
    setup, moves = request.setup, request.position.moves()
    seeds, seen = np.random.default_rng(setup.seed), _Seen()
    left = int(effort * playouts_for(trials.match, bool(trials.table)) / LANES)
    most = math.ceil((setup.samples or _MOST_SAMPLES_BY_DEFAULT * effort) / LANES)
    if setup.samples or len(moves) <= _FEWEST_TO_SIFT or left / len(moves) >= most:
        each = most if setup.samples else min(left // len(moves) + 1, most)
        return _wins(request, trials, moves, each, seeds, seen), np.full(len(moves), each), seen
    step = math.ceil(left * _SHARE_FOR_SIFTING / len(moves))
    tried = _wins(request, trials, moves, step, seeds, _Seen())
    gaps = tried[tried.sum(axis=1).argmax()] - tried
    errors = gaps.mean(axis=1) / (gaps.std(axis=1, ddof=1) / LANES**0.5 + 1e-9)
    needed = step * (_ERRORS_WANTED / (errors + 1e-9)) ** 2
    needed[np.argsort(errors, kind="stable")[:2]] = np.inf
    wins, blocks, left = np.zeros_like(tried), np.zeros(len(moves), int), left - step * len(moves)
    is_open = np.ones(len(moves), bool)
    while step > 0:
        wins[is_open] += _wins(request, trials, list(compress(moves, is_open)), step, seeds, seen)
        blocks[is_open] += step
        left, done = left - step * is_open.sum(), blocks.max()
        is_open = needed > done
        step = min(2 * done, left // is_open.sum(), most - done)
    return wins, blocks, seen


def _wins(
    request: AdviceRequest,
    trials: PositionTrials,
    moves: list[Move],
    blocks: int,
    seeds: Any,
    seen: _Seen,
) -> np.ndarray:
    seeds, guesses = seeds.spawn(2)
    is_guessed = request.situation.guessed() and any(map(is_learned, request.lineup))
    wins, step = np.zeros((len(moves), LANES)), _MOST_BLOCKS_AT_ONCE
    for done in range(0, blocks, step):
        now = min(blocks - done, step)
        # A batch has a guess of its own, so that the intervals cover the guessing too.
        for batches in np.split(np.arange(LANES), LANES if is_guessed else 1):
            position = request.position
            position = request.situation.guess(position, guesses) if is_guessed else position
            samples, game = now * len(batches), request.setup.game_advice
            tried, ends = trials.watch_moves(position, moves, samples, seeds, game.WATCHED)
            seen.add(moves, game.observe(position, ends), samples)
            wins[:, batches] += tried.reshape(len(moves), now, -1).sum(axis=1)
    return wins


def _with_other_rivals(
    setup: Setup, lineup: tuple[Player, ...], mover: int
) -> dict[str, tuple[Player, ...]]:
    """An expert is among them where it needs no training."""
    found = {}
    for name in *setup.game_advice.OTHER_RIVALS, *[EXPERT] * is_shipped(setup.game, setup.rules):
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
        wins, blocks, _ = _race(other, _trials(setup, lineup, runner), effort)
        shares = wins / blocks[:, None]
        gaps = shares[better := shares.sum(axis=1).argmax()] - shares[moves.index(best)]
        if gaps.mean() >= _LEAST_GAP and is_clear(gaps):
            move = setup.game_advice.describe_move(moves[better])["move"]
            found.append(f"against {name}, {move} is better by {words.points(gaps.mean())}")
    return [f"It depends on how the rivals play: {'; '.join(found)}."] * bool(found)


def _assumed_players(request: AdviceRequest) -> str:
    labels = {seat + 1: player.label for seat, player in enumerate(request.lineup)}
    me = labels.pop(request.position.mover + 1)
    each = words.listing(f"{label} in seat {seat}" for seat, label in labels.items())
    rivals = each if len({*labels.values()}) > 1 else labels.popitem()[1]
    return f"The rivals play as {rivals}, and after this move you play as {me}."


def _assumed_rules(rules: Any) -> str:
    assumed = [name for name in rules.ASSUMED if name not in rules.model_fields_set]
    shown = ", ".join(f"{name} {str(rules.shown(name)).lower()}" for name in assumed)
    return f"Assumed rules: {shown or 'none'}."
