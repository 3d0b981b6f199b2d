"""Gives the search a record, and nothing else."""

from dataclasses import replace

import numpy as np

from simlab.engine.search.player import Bots, replayer_for
from simlab.engine.search.samples import Samples
from simlab.engine.seat_record import Asked, Recorder
from simlab.engine.witnesses import Witness
from simlab.kit.description import SEARCH_BUDGET
from tests.engine.support import SIGMAS, runner_of
from tests.engine.views import all_of

_SEARCHES = 16


def samples_for(match, seat, record, seed=1):
    """They follow the record from one of the seat's questions to the next, as in a game."""
    replayer = replayer_for(runner := runner_of(match.game), match)
    assert bool(replayer.compiled) == match.compiled, runner.obstacles
    samples, random = Samples(replayer, seat, SEARCH_BUDGET), np.random.default_rng(seed)
    for end, entry in enumerate(record, 1):
        if isinstance(entry, Asked):
            assert samples.catch_up(record[:end], random)
    return samples


def options_in(record):
    return np.flatnonzero(record[-1].legal).tolist()


def assert_worths(match, seat, record, expected, its_error=0.0):
    """The samples of one search are related, so the error is taken between searches."""
    found = []
    for seed in range(_SEARCHES):
        samples = samples_for(match, seat, record, seed)
        found.append(samples.worths(options_in(record), samples.count)[0].mean(axis=1))
    error = np.hypot(np.std(found, axis=0, ddof=1) / _SEARCHES**0.5, its_error)
    gap = abs(np.mean(found, axis=0) - expected)
    # With so few searches, Student's t needs more than SIGMAS.
    assert (gap <= (SIGMAS + 1) * error + 1e-9).all(), (np.mean(found, axis=0), error, expected)


class _Arrived(BaseException):
    pass


class _Onlooker(Witness):
    """Keeps what a strategy could have read at each moment, up to its first real choice."""

    def __init__(self, seat):
        self.seat, self.seen, self.truth = seat, [], []

    def look(self, game):
        view = repr(all_of(game.View(game, self.seat)))
        self.seen += [view] * (self.seen[-1:] != [view])
        cards = game._piles.column.tolist()[11:] if game._setting.declared.piles else []
        self.truth.append(repr([cards, *(vars(game)[name] for name in game._setting.shapes)]))

    def acted(self, game, action, kinds):
        self.seen.append(action[:3] + action[4:] + action[3:4] * (not action.takes_by_kind))

    def asked(self, game, decision, seat, legal):
        if seat == self.seat:
            self.seen.append((decision, legal, repr(game._offered)))
            if sum(legal) > 1:
                raise _Arrived

    def answered(self, game, decision, seat, answer):
        if seat == self.seat or game._setting.declared.decisions[decision].is_open:
            self.seen.append(repr(game._offered[answer] if game._offered else answer))
        else:
            self.truth.append(answer)
        return answer


def twins(match, seat, has_secrets=True):
    """The records of two deals that look the same to a seat, though their secrets differ."""
    seen = {}
    for deal in range(5000):
        recorder, onlooker = Recorder(seat), _Onlooker(seat)
        try:
            runner_of(match.game).play_one(match, deal, 0, [recorder, onlooker])
        except _Arrived:
            record, truth = seen.setdefault(tuple(onlooker.seen), (recorder.record, onlooker.truth))
            if record is not recorder.record and (truth != onlooker.truth) == has_secrets:
                return record, recorder.record
    raise AssertionError("no two deals look the same")


def assert_blind(match, seat, records):
    """The same samples, the same worths and the same move."""
    first, second = (samples_for(match, seat, record) for record in records)
    assert [tape.tolist() for tape in first.tapes] == [tape.tolist() for tape in second.tapes]
    options = options_in(records[0])
    np.testing.assert_array_equal(first.worths(options, 64)[0], second.worths(options, 64)[0])
    moves = set()
    for record in records:
        bots = Bots(runner_of(match.game), with_budget(match, 256), 0)
        chances = dict.fromkeys(options, 1 / len(options))
        moves.add(bots.search(seat, record, options[0], chances, np.random.default_rng(1)))
    assert len(moves) == 1


def with_budget(match, budget):
    return replace(match, lineup=tuple(replace(each, budget=budget) for each in match.lineup))
