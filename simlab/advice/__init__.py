"""Ranks the moves in a position by playing each one out on the same sampled cards."""

from functools import partial

import numpy as np
import pandas as pd

from simlab.advice.answer import Advice
from simlab.advice.question import Question, read_question
from simlab.analysis.comparisons import Shares, contest
from simlab.analysis.intervals import rate_interval
from simlab.engine.block import LANES
from simlab.engine.match import Match
from simlab.engine.runner import Runner
from simlab.engine.trials import Move, PositionTrials
from simlab.run.progress import Listener, Meter
from simlab.scenario.document import Source

_PLAYOUTS = 1_200_000  # over all moves: under a second for the slowest built-in table
_PLAYOUTS_IN_PYTHON = 4000
_MOST_SAMPLES_BY_DEFAULT = 200_000
_BLOCKS_AT_ONCE = 64


def advise(position: Source, *, progress: Listener | None = None) -> Advice:
    """Rank the moves in a position, given as a YAML file or a dict."""
    question = read_question(position)
    moves, meter = question.position.moves(), Meter(progress)
    runner = Runner(partial(meter.tell, "compiling"), partial(meter.tell, "solving"))
    match = Match(question.game, question.rules, question.lineup, (0,) * question.players, 0)
    trials = PositionTrials(runner, match)
    question.check_against([_read_by(trials, seat) for seat in range(question.players)])

    playouts = _PLAYOUTS if trials.table else _PLAYOUTS_IN_PYTHON
    samples = question.samples or min(playouts // len(moves), _MOST_SAMPLES_BY_DEFAULT)
    blocks = -(-samples // LANES)
    seeds = np.random.default_rng(question.seed)
    wins = np.zeros((len(moves), LANES))
    for done in range(0, blocks, _BLOCKS_AT_ONCE):
        now = min(blocks - done, _BLOCKS_AT_ONCE)
        tried = trials.try_moves(question.position, moves, now * LANES, seeds)
        wins += tried.reshape(len(moves), now, LANES).sum(axis=1)
    return _answer(question, moves, wins, blocks)


def _read_by(trials: PositionTrials, seat: int) -> frozenset[str] | None:
    """What a seat's strategies read, or None if they run as Python."""
    if not trials.table:
        return None
    programs = [code.program for code in trials.table.strategies[seat]]
    names = {name for program in programs for name in (*program.reads, *program.inputs)}
    return frozenset("history" if name.startswith("_past_") else name for name in names)


def _answer(question: Question, moves: list[Move], wins: np.ndarray, blocks: int) -> Advice:
    words, games = question.words, np.full(wins.shape, blocks)
    ranking = contest(Shares.of(wins, games, games), np.zeros(len(moves), np.int64))
    table = pd.DataFrame([words.describe_move(move) for move in moves]).assign(
        **rate_interval(wins, games, games).columns("win_share"),
        **{name: ranking[name] for name in ("behind", "behind_low", "behind_high", "contender")},
    )
    table, remarks = words.remarks(table, question.position, question.rules)
    table = table.sort_values("behind", kind="stable", ignore_index=True)
    me, rival = question.me.label, question.rival.label
    assumptions = [
        f"The rivals play as {rival}, and after this move you play as {me}.",
        f"Each move was played out on the same {blocks * LANES:,} shuffles of the hidden cards, "
        "all orders being taken as equally likely.",
        _assumed_rules(question),
    ]
    return Advice(table, remarks, assumptions, blocks * LANES)


def _assumed_rules(question: Question) -> str:
    rules = question.rules
    assumed = [name for name in rules.ASSUMED if name not in rules.model_fields_set]
    shown = ", ".join(f"{name} {str(rules.shown(name)).lower()}" for name in assumed)
    return f"Assumed rules: {shown or 'none'}."
