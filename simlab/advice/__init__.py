"""Ranks the moves in a position by playing each one out on the same sampled cards."""

from functools import partial

import numpy as np
import pandas as pd

from simlab.advice.answer import Advice
from simlab.advice.question import Question, read_question
from simlab.analysis.comparisons import Shares, contest
from simlab.analysis.intervals import rate_interval
from simlab.engine.block import LANES, WHOLE_WIN
from simlab.engine.match import Match, Move
from simlab.engine.runner import Runner
from simlab.run.progress import Listener, Meter
from simlab.scenario.document import Source

_PLAYOUTS = 1_200_000  # over all moves: under a second for the slowest built-in table
_MOST_SAMPLES_BY_DEFAULT = 200_000
_BLOCKS_AT_ONCE = 64  # Ctrl-C is noticed between calls


def advise(position: Source, *, progress: Listener | None = None) -> Advice:
    """Rank the moves in a position, given as a YAML file or a dict."""
    question = read_question(position)
    kernel, moves = question.game.kernel, question.position.moves()
    meter = Meter(progress)
    runner = Runner(
        kernel,
        searching=True,
        compiling=partial(meter.tell, "compiling"),
        solving=partial(meter.tell, "solving"),
    )
    match = Match(kernel, question.rules, question.lineup, (0,) * len(question.lineup), 0)
    runner.seat(match)
    question.check_against(runner.reads)

    samples = question.samples or min(_PLAYOUTS // len(moves), _MOST_SAMPLES_BY_DEFAULT)
    blocks = -(-samples // LANES)
    seeds = np.random.default_rng(question.seed)
    shares = np.zeros((len(moves), LANES), np.int64)
    for done in range(0, blocks, _BLOCKS_AT_ONCE):
        now, seed = min(blocks - done, _BLOCKS_AT_ONCE), int(seeds.integers(2**63))
        shares += runner.try_moves(match, question.position, moves, now, seed)
    return _answer(question, moves, shares / WHOLE_WIN, blocks)


def _answer(question: Question, moves: list[Move], wins: np.ndarray, blocks: int) -> Advice:
    words, games = question.game.module("advice"), np.full(wins.shape, blocks)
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
