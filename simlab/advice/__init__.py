"""Ranks the moves in a position by playing each one out on the same sampled cards."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from simlab.advice.answer import Advice
from simlab.advice.playouts import is_clear, is_learned, playouts_for
from simlab.advice.question import Question, read_question
from simlab.analysis.comparisons import Shares, contest
from simlab.analysis.intervals import rate_interval
from simlab.engine import search
from simlab.engine.block import LANES
from simlab.engine.match import Match
from simlab.engine.runner import Runner
from simlab.engine.trials import Move, PositionTrials
from simlab.report import words
from simlab.run.progress import Listener, Meter
from simlab.scenario.document import Source
from simlab.scenario.overrides import with_keywords
from simlab.scenario.players import read_player

_MOST_SAMPLES_BY_DEFAULT = 200_000
_MOST_BLOCKS_AT_ONCE = 64
_LEAST_GAP = 0.01  # that other rivals must open, to be worth a remark


def advise(
    position: Source, *, set: Mapping[str, Any] | None = None, progress: Listener | None = None
) -> Advice:
    """Rank the moves in a position, given as a YAML file or a dict. `set` replaces its keys."""
    meter = Meter(progress)
    runner = Runner(partial(meter.tell, "compiling"), partial(meter.tell, "solving"))
    return advice_on(read_question(position, with_keywords(set)), runner)


def advice_on(question: Question, runner: Runner, share_of_playouts: float = 1) -> Advice:
    table, position, moves = question.table, question.position, question.position.moves()
    trials = _trials(question, runner)
    question.check_against([_read_by(trials, seat) for seat in range(table.players)])
    usual = min(playouts_for(trials) // len(moves), _MOST_SAMPLES_BY_DEFAULT) * share_of_playouts
    blocks = -(-(table.samples or int(usual)) // LANES)
    wins = _wins(question, trials, moves, blocks)

    games = np.full(wins.shape, blocks)
    ranking = contest(Shares.of(wins, games, games), np.zeros(len(moves), np.int64))
    ranked = pd.DataFrame([table.words.describe_move(move) for move in moves]).assign(
        **rate_interval(wins, games, games).columns("win_share"),
        **{name: ranking[name] for name in ("behind", "behind_low", "behind_high", "contender")},
    )
    ranked, remarks = table.words.remarks(ranked, position, table.rules)
    ranked = ranked.sort_values("behind", kind="stable")
    best = moves[ranked.index[0]]
    if len(moves) > 1:
        remarks.append(table.words.reason(position, best, trials))
        remarks += _against_others(question, runner, best, blocks) if trials.table else []
    assumptions = [
        _assumed_players(question),
        f"Each move was played out on the same {blocks * LANES:,} shuffles of the hidden cards, "
        "all orders being taken as equally likely.",
        *question.situation.guessed() * any(map(is_learned, question.lineup)),
        _assumed_rules(table.rules),
    ]
    return Advice(ranked.reset_index(drop=True), remarks, assumptions, blocks * LANES)


def _trials(question: Question, runner: Runner) -> PositionTrials:
    table = question.table
    match = Match(table.game, table.rules, question.lineup, (0,) * table.players, 0)
    trials = search.trials_for(runner, match)
    assert isinstance(trials, PositionTrials)
    return trials


def _read_by(trials: PositionTrials, seat: int) -> frozenset[str] | None:
    """What a seat's strategies read, or None if they run as Python."""
    if not trials.table:
        return None
    programs = [code.program for code in trials.table.strategies[seat]]
    names = {name for program in programs for name in (*program.reads, *program.inputs)}
    return frozenset("history" if name.startswith("_past_") else name for name in names)


def _wins(question: Question, trials: PositionTrials, moves: list[Move], blocks: int) -> np.ndarray:
    """By move, in 64 independent batches of `blocks` games."""
    seeds, guesses = np.random.default_rng(question.table.seed).spawn(2)
    is_guessed = question.situation.guessed() and any(map(is_learned, question.lineup))
    wins, step = np.zeros((len(moves), LANES)), _MOST_BLOCKS_AT_ONCE
    for done in range(0, blocks, step):
        now = min(blocks - done, step)
        # A batch has a guess of its own, so that the intervals cover the guessing too.
        for batches in np.split(np.arange(LANES), LANES if is_guessed else 1):
            position = question.position
            position = question.situation.guess(position, guesses) if is_guessed else position
            tried = trials.try_moves(position, moves, now * len(batches), seeds)
            wins[:, batches] += tried.reshape(len(moves), now, -1).sum(axis=1)
    return wins


def _against_others(question: Question, runner: Runner, best: Move, blocks: int) -> list[str]:
    """Whether another move is clearly better if the rivals play otherwise."""
    table, mover, moves = question.table, question.position.mover, question.position.moves()
    found, blocks = [], -(-blocks // 4)
    for name in table.words.OTHER_RIVALS:
        rival = read_player(name, table.library.built_ins(), table.rules)
        lineup = tuple(p if seat == mover else rival for seat, p in enumerate(question.lineup))
        if lineup != question.lineup:
            other = replace(question, lineup=lineup)
            wins = _wins(other, _trials(other, runner), moves, blocks) / blocks
            gaps = wins[better := wins.sum(axis=1).argmax()] - wins[moves.index(best)]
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
