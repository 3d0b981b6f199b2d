"""The tables `payoffs`, `rankings` and `tournaments`."""

from collections.abc import Iterable, Iterator

import numpy as np

from simlab.analysis.comparisons import Shares, contest
from simlab.analysis.frames import Columns
from simlab.analysis.intervals import ALPHA, Estimate
from simlab.analysis.sums import PooledSums
from simlab.analysis.tournament.alpha_rank import alpha_rank
from simlab.analysis.tournament.equilibrium import deviation_gain, equilibrium, reply_shares
from simlab.analysis.tournament.payoffs import LineUp, Payoffs, payoffs_of
from simlab.engine.block import LANES, WHOLE_WIN

_RESAMPLES = 200
_TAILS = 0.8  # of the usual, with which the percentiles of 64 lanes cover only 94%
_FEWEST_LANES = 16  # resampling fewer gives intervals that are too narrow
_MOST_LINE_UPS_RERANKED = 330  # alpha-rank takes time cubic in their number


def tabulate(pool: PooledSums) -> Iterator[tuple[str, Columns]]:
    payoffs = payoffs_of(pool)
    is_of_format_1 = pool.cells[0].match.stored_format == 1  # it had plain percentiles
    by_strategy, gains = _solution(payoffs, 1 if is_of_format_1 else _TAILS)
    yield "payoffs", _payoff_rows(payoffs)
    yield "rankings", _rankings(pool, payoffs, _worst_cases(payoffs) | by_strategy)
    yield "tournaments", _summary(pool, payoffs) | gains


def _payoff_rows(payoffs: Payoffs) -> Columns:
    labels = payoffs.labels
    return {
        "line_up": _numbers(line_up for line_up, _ in payoffs.entries),
        "strategy": np.array(labels, object)[payoffs.strategy],
        "copies": payoffs.copies,
        "opponents": _opponent_names(payoffs),
        "rival": np.array(
            [labels[table[0]] if table[0] == table[-1] else None for table in payoffs.opponents],
            object,
        ),
        "games": payoffs.games_played,
        **payoffs.win_shares().columns("win_share"),
        **(payoffs.estimate().columns("mean_score", "score") if payoffs.scored else {}),
    }


def _numbers(tables: Iterable[LineUp]) -> np.ndarray:
    """Equal line-ups get equal numbers, from 0."""
    seen: dict[LineUp, int] = {}
    return np.array([seen.setdefault(table, len(seen)) for table in tables])


def _opponent_names(payoffs: Payoffs) -> np.ndarray:
    names = [" + ".join(payoffs.labels[each] for each in table) for table in payoffs.opponents]
    return np.array(names, object)


def _rankings(pool: PooledSums, payoffs: Payoffs, by_strategy: Columns) -> Columns:
    figures = pool.role_shares().columns("win_share")
    sums, ranked_by = pool.lanes("role_share")[0] / WHOLE_WIN, "win_share"
    if payoffs.scored:
        figures |= pool.role_scores().columns("mean_score", "score")
        sums, ranked_by = pool.lanes("role_score")[0], "mean_score"
    seats, deals = (
        pool.lanes("role_seats" if payoffs.scored else "role_sides")[0],
        pool.lanes("role_deals")[0],
    )
    shares = Shares.of(sums, seats, deals, payoffs.scored, payoffs.by_chance)
    played = [payoffs.labels.index(label) for label in pool.labels]
    columns = {
        "strategy": pool.strategies[0],
        **{name: values[0] for name, values in figures.items()},
        "contender": contest(shares, np.zeros(len(played), int))["contender"],
        **{name: values[played] for name, values in by_strategy.items()},
    }
    order = np.argsort(-columns[ranked_by], kind="stable")
    return {name: values[order] for name, values in columns.items()}


def _worst_cases(payoffs: Payoffs) -> Columns:
    """Each strategy's lowest payoff.

    The lowest of many estimates is too low, so its upper bound allows for their number.
    """
    size, names = len(payoffs.labels), _opponent_names(payoffs)
    tables = np.bincount(payoffs.strategy[payoffs.mixed], minlength=size)
    plain, together = payoffs.estimate(), payoffs.estimate(tables[payoffs.strategy])
    worst, opponents = _unknown(size), np.full(size, None, object)
    for strategy in np.flatnonzero(tables):
        own = np.flatnonzero(payoffs.mixed & (payoffs.strategy == strategy))
        worst.value[strategy] = plain.value[own].min()
        worst.low[strategy] = plain.low[own].min()
        worst.high[strategy] = together.high[own].min()
        opponents[strategy] = names[own[plain.value[own].argmin()]]
    return worst.columns("worst_share", "worst") | {"worst_opponents": opponents}


def _summary(pool: PooledSums, payoffs: Payoffs) -> Columns:
    # A fixture that stands for more seatings than its own rotations stands in for other orders.
    every_order = all(fixture.weight <= pool.sides for fixture in pool.cells[0].fixtures)
    dominance, dominant = _dominance(payoffs)
    return {
        "strategies": np.array([len(payoffs.labels)]),
        "line_ups": np.array([payoffs.line_ups_played]),
        "possible_line_ups": np.array([payoffs.line_ups_possible]),
        "complete": np.array([payoffs.complete]),
        "every_order": np.array([payoffs.complete and every_order]),
        "dominance": np.array([dominance], object),
        "dominant": np.array([dominant], object),
    }


def _dominance(payoffs: Payoffs) -> tuple[str, str | None]:
    """Whether one strategy is the best reply to every line-up of opponents, and which."""
    shares, tables = payoffs.shares(), _numbers(payoffs.opponents)
    # To be the best everywhere, one must pass every test. To be beaten, any one test will do.
    contenders = contest(shares, tables, comparisons=len(payoffs.labels) - 1)["contender"]
    best = set(payoffs.strategy[contenders].tolist())
    if payoffs.complete and len(best) == 1:
        return "dominant", payoffs.labels[best.pop()]
    comparisons = len(tables) - len(set(tables))
    beaten = payoffs.strategy[~contest(shares, tables, comparisons=comparisons)["contender"]]
    return "none" if len(set(beaten)) == len(payoffs.labels) else "unclear", None


def _solution(payoffs: Payoffs, tails: float) -> tuple[Columns, Columns]:
    """The equilibrium and alpha-rank by strategy, and the gain from deviating."""
    players, gain, gain_high = payoffs.players, np.nan, np.nan
    mix = replies = mass = _unknown(len(payoffs.labels))
    if payoffs.complete:
        # With so few deals that lanes are empty, plain percentiles cover as little as 90%.
        alpha = ALPHA * (tails if payoffs.deals.all() else 0.5)
        measured, *resampled = payoffs.matrices(_lane_weights(payoffs))
        found = equilibrium(measured, players)
        mixes = [equilibrium(each, players, found) for each in resampled]
        mix = _percentiles(found, mixes, alpha)
        scored, few = payoffs.scored, payoffs.line_ups_possible <= _MOST_LINE_UPS_RERANKED
        affordable = few or (players == 2 and not scored)
        unit = (np.ptp(measured) or 1) if scored else 1  # what counts as a whole win
        ranks = [alpha_rank(each / unit, players, scored) for each in resampled if affordable]
        mass = _percentiles(alpha_rank(measured / unit, players, scored), ranks, alpha)
        again = [reply_shares(each, players, found) for each in resampled]
        replies = _percentiles(reply_shares(measured, players, found), again, alpha)
        gain = deviation_gain(measured, players, found)
        if resampled:
            # A resample is to the measured payoffs what those are to the truth. Its noise may
            # have moved the equilibrium, or have hidden a better reply.
            moved = [deviation_gain(measured, players, each) for each in mixes]
            mirrored = 2 * replies.value - np.array(again)
            hidden = mirrored.max(1) - mirrored @ found
            gain_high = np.quantile(np.maximum(moved, hidden), 1 - alpha, method="weibull")
    by_strategy = {
        **mix.columns("equilibrium", "equilibrium"),
        **replies.columns("reply_share", "reply"),
        **mass.columns("alpha_rank", "alpha"),
    }
    return by_strategy, {"deviation_gain": np.array([gain]), "gain_high": np.array([gain_high])}


def _lane_weights(payoffs: Payoffs) -> np.ndarray:
    """First the lanes as they are, then resampled. Line-ups may share deals, and so a draw."""
    weights = np.ones((1, LANES))
    are_few = np.count_nonzero(payoffs.deals, axis=-1).min() < _FEWEST_LANES
    if are_few or payoffs.shares().is_unbounded.any():
        return weights
    used = payoffs.deals.any(0)
    # Drawing one lane fewer than there are makes the resampled variance unbiased.
    draws = np.random.default_rng(0).multinomial(used.sum() - 1, used / used.sum(), _RESAMPLES)
    return np.concatenate([weights, draws[(draws @ payoffs.games.T).all(1)]])


def _percentiles(value: np.ndarray, resampled: list[np.ndarray], alpha: float) -> Estimate:
    if not resampled:
        return _unknown(len(value))._replace(value=value)
    low, high = np.quantile(resampled, [alpha / 2, 1 - alpha / 2], axis=0, method="weibull")
    return Estimate(value, np.minimum(low, value), np.maximum(high, value))


def _unknown(size: int) -> Estimate:
    return Estimate(*np.full((3, size), np.nan))
