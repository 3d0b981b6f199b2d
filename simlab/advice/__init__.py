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
from simlab.advice.question import Question, Table, read_question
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
    question = read_question(position, with_keywords(set))
    trials = _trials(question.table, question.lineup, runner)
    question.check_against([_read_by(trials, seat) for seat in range(question.table.players)])
    return advice_on(question, runner)


def prepare(table: Table, seat: int, runner: Runner) -> None:
    """Trains and compiles all that advice for this seat will need."""
    lineup = table.lineup(seat)
    if _trials(table, lineup, runner).table:
        for other in _with_other_rivals(table, lineup, seat).values():
            _trials(table, other, runner)


def advice_on(question: Question, runner: Runner, effort: float = 1) -> Advice:
    table, position, moves = question.table, question.position, question.position.moves()
    trials = _trials(table, question.lineup, runner)
    wins, blocks, seen = _race(question, trials, effort)
    games = np.broadcast_to(blocks[:, None], wins.shape)
    ranking = contest(Shares.of(wins, games, games), np.zeros(len(moves), np.int64))
    ranked = pd.DataFrame([table.words.describe_move(move) for move in moves]).assign(
        **rate_interval(wins, games, games).columns("win_share"),
        **{name: ranking[name] for name in ("behind", "behind_low", "behind_high", "contender")},
    )
    ranked, remarks = table.words.remarks(ranked, position, table.rules)
    ranked = ranked.sort_values("behind", kind="stable")
    best = moves[ranked.index[0]]
    if len(moves) > 1:
        figures = {moves[at]: seen.means(moves[at]) for at in ranked.index}
        remarks.append(table.words.reason(position, table.rules, figures))
        remarks += _against_others(question, runner, best, effort / 4) if trials.table else []
    fewest, most = int(blocks.min()) * LANES, int(blocks.max()) * LANES
    weak = f" (the weakest on {fewest:,} of them)" * (fewest < most)
    assumptions = [
        _assumed_players(question),
        f"Each move was played out on the same {most:,} shuffles of the hidden cards{weak}, "
        "all orders being taken as equally likely.",
        *question.situation.guessed() * any(map(is_learned, question.lineup)),
        _assumed_rules(table.rules),
    ]
    return Advice(ranked.reset_index(drop=True), remarks, assumptions, most)


def _trials(table: Table, lineup: tuple[Player, ...], runner: Runner) -> PositionTrials:
    match = Match(table.game, table.rules, lineup, (0,) * table.players, 0)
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
    question: Question, trials: PositionTrials, effort: float
) -> tuple[np.ndarray, np.ndarray, _Seen]:
    """By move: the wins in 64 independent batches, the games in each batch, and what they showed.

    A move gets as many games as it takes to tell it from the best. The trial that estimates this
    is not counted, as its luck would bias the shares.
    """
    table, moves = question.table, question.position.moves()
    seeds, seen = np.random.default_rng(table.seed), _Seen()
    left = int(effort * playouts_for(trials.match, bool(trials.table)) / LANES)
    most = math.ceil((table.samples or _MOST_SAMPLES_BY_DEFAULT * effort) / LANES)
    if table.samples or len(moves) <= _FEWEST_TO_SIFT or left / len(moves) >= most:
        each = most if table.samples else min(left // len(moves) + 1, most)
        return _wins(question, trials, moves, each, seeds, seen), np.full(len(moves), each), seen
    step = math.ceil(left * _SHARE_FOR_SIFTING / len(moves))
    tried = _wins(question, trials, moves, step, seeds, _Seen())
    gaps = tried[tried.sum(axis=1).argmax()] - tried
    errors = gaps.mean(axis=1) / (gaps.std(axis=1, ddof=1) / LANES**0.5 + 1e-9)
    needed = step * (_ERRORS_WANTED / (errors + 1e-9)) ** 2
    needed[np.argsort(errors, kind="stable")[:2]] = np.inf
    wins, blocks, left = np.zeros_like(tried), np.zeros(len(moves), int), left - step * len(moves)
    is_open = np.ones(len(moves), bool)
    while step > 0:
        wins[is_open] += _wins(question, trials, list(compress(moves, is_open)), step, seeds, seen)
        blocks[is_open] += step
        left, done = left - step * is_open.sum(), blocks.max()
        is_open = needed > done
        step = min(2 * done, left // is_open.sum(), most - done)
    return wins, blocks, seen


def _wins(
    question: Question,
    trials: PositionTrials,
    moves: list[Move],
    blocks: int,
    seeds: Any,
    seen: _Seen,
) -> np.ndarray:
    seeds, guesses = seeds.spawn(2)
    is_guessed = question.situation.guessed() and any(map(is_learned, question.lineup))
    wins, step = np.zeros((len(moves), LANES)), _MOST_BLOCKS_AT_ONCE
    for done in range(0, blocks, step):
        now = min(blocks - done, step)
        # A batch has a guess of its own, so that the intervals cover the guessing too.
        for batches in np.split(np.arange(LANES), LANES if is_guessed else 1):
            position = question.position
            position = question.situation.guess(position, guesses) if is_guessed else position
            samples, game = now * len(batches), question.table.words
            tried, ends = trials.watch_moves(position, moves, samples, seeds, game.WATCHED)
            seen.add(moves, game.observe(position, ends), samples)
            wins[:, batches] += tried.reshape(len(moves), now, -1).sum(axis=1)
    return wins


def _with_other_rivals(
    table: Table, lineup: tuple[Player, ...], mover: int
) -> dict[str, tuple[Player, ...]]:
    """An expert is among them where it needs no training."""
    found = {}
    for name in *table.words.OTHER_RIVALS, *[EXPERT] * is_shipped(table.game, table.rules):
        rival = read_player(name, table.library.built_ins(), table.rules)
        found[name] = tuple(p if seat == mover else rival for seat, p in enumerate(lineup))
    labels = [player.label for player in lineup]
    return {name: other for name, other in found.items() if [p.label for p in other] != labels}


def _against_others(question: Question, runner: Runner, best: Move, effort: float) -> list[str]:
    """Whether another move is clearly better if the rivals play otherwise."""
    table, position, moves = question.table, question.position, question.position.moves()
    table = replace(table, samples=table.samples and math.ceil(table.samples / 4))
    found = []
    for name, lineup in _with_other_rivals(table, question.lineup, position.mover).items():
        other = replace(question, table=table, lineup=lineup)
        wins, blocks, _ = _race(other, _trials(table, lineup, runner), effort)
        shares = wins / blocks[:, None]
        gaps = shares[better := shares.sum(axis=1).argmax()] - shares[moves.index(best)]
        if gaps.mean() >= _LEAST_GAP and is_clear(gaps):
            move = table.words.describe_move(moves[better])["move"]
            found.append(f"against {name}, {move} is better by {words.points(gaps.mean())}")
    return [f"It depends on how the rivals play: {'; '.join(found)}."] * bool(found)


def _assumed_players(question: Question) -> str:
    labels = {seat + 1: player.label for seat, player in enumerate(question.lineup)}
    me = labels.pop(question.position.mover + 1)
    each = words.listing(f"{label} in seat {seat}" for seat, label in labels.items())
    rivals = each if len({*labels.values()}) > 1 else labels.popitem()[1]
    return f"The rivals play as {rivals}, and after this move you play as {me}."


def _assumed_rules(rules: Any) -> str:
    assumed = [name for name in rules.ASSUMED if name not in rules.model_fields_set]
    shown = ", ".join(f"{name} {str(rules.shown(name)).lower()}" for name in assumed)
    return f"Assumed rules: {shown or 'none'}."
