"""A rule's words, its plug-in, its trial and its arithmetic all agree."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from simlab.engine.runner import Runner
from simlab.explaining.arena import with_hero_parts
from simlab.explaining.count_strategy import count_part
from simlab.explaining.deviations import Deviations
from simlab.explaining.plug_in import parts_in, source_of
from simlab.explaining.rules import ALWAYS, NEVER, Count, Line, reproduces
from simlab.explaining.sampling import PositionSampler
from simlab.explaining.term_reader import TermReader
from simlab.explaining.terms import Condition, Term
from simlab.explaining.wording import texts_of
from simlab.games.miss_magix.terms import TERMS
from simlab.kit import Game, private, yes_or_no
from simlab.kit.registry import collecting
from simlab.scenario import read_plan
from tests.explaining.test_explain import PIG

POT, SCORE = Term("view.pot", "the pot"), Term("view.score", "your score")
LEAD, PILE = (next(t for t in TERMS if t.code == c) for c in ("view.lead", "view.display[option]"))
HOLD = Count(
    (
        Line(NEVER, None, (Condition(SCORE, ">=", 80),)),
        Line(-0.125, SCORE),
        Line(1, POT),
        Line(ALWAYS, None, (Condition(POT, ">=", 12), Condition(POT, "<=", 13))),
        Line(-1.5, POT, (Condition(SCORE, "==", 0),)),
    ),
    {2: 14.5, 3: 18, 4: 18},
)
CHOOSE = Count((Line(2, PILE), Line(3, None, (Condition(LEAD, ">=", 1), Condition(PILE, "==", 1)))))
CASES = {
    "hold": (PIG | {"hero": "hold_at"}, HOLD, [POT, SCORE]),
    "choose": (
        {"game": "miss_magix", "players": 3, "hero": "greedy", "field": "greedy"},
        CHOOSE,
        TERMS,
    ),
}


@cache
def case(decision):
    """The match with the rule as a plug-in and as a trial, and the reader of its terms."""
    scenario, rule, terms = CASES[decision]
    match = read_plan(scenario).matches[0]
    declared = getattr(match.game.code, decision)
    reader = TermReader(terms, len(declared.option_names(match.game.code)))
    plug_in = parts_in(source_of(match.game, {decision: rule}, {decision: []}))
    trial = {decision: count_part(declared, reader, rule, match.players)}
    return with_hero_parts(match, plug_in), with_hero_parts(match, trial), reader


def test_a_count_in_words():
    assert texts_of({"hold": HOLD})["hold"] == [
        "Never hold if your score is 80 or more. Otherwise, count the pot − an eighth of your "
        "score. Hold if, after the lines below, the count is at least 14½ with 2 players and 18 "
        "with 3 or 4.",
        "If your score is 0, subtract 1½ times the pot.",
        "Whatever the count, hold if the pot is 12 to 13.",
    ]


@pytest.mark.parametrize("decision", CASES)
def test_a_trial_plays_the_games_of_the_plug_in(decision):
    plug_in, trial, _ = case(decision)
    counts = [Runner().play(m, 0, 64) for m in (plug_in, trial, replace(trial, compiled=False))]
    assert np.array_equal(counts[0], counts[1])
    assert np.array_equal(counts[0], counts[2])


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize("decision", CASES)
def test_the_arithmetic_of_fitting_is_that_of_the_plug_in(decision, compiled):
    match, _, reader = case(decision)
    teacher = match.lineup[0].parts[0]
    sampled = PositionSampler(
        replace(match, compiled=compiled), decision, reader, teacher, 5000, 64
    ).run(Runner())
    assert len(sampled) > 1000
    assert reproduces(CASES[decision][1], sampled)
    assert not reproduces(replace(CASES[decision][1], lines=CASES[decision][1].lines[:1]), sampled)


def test_deviations_measure_what_a_changed_move_costs():
    """Three cards from −2 to 3 are offered, and each that is taken adds to the score."""

    with collecting():

        class Offer(Game):
            players = 1
            card = private(0)
            take = yes_or_no()

            def run(self):
                for _ in range(3):
                    self.card[0] = self.roll(6) - 3
                    self.score[0] += self.card[0] * self.take(0)

    match = read_plan({"game": Offer, "players": 1, "hero": "random"}).matches[0]
    card = Term("view.card", "your card")
    reader = TermReader([card], 2)
    always = count_part(Offer.take, reader, Count((), {1: 0}), 1)
    games = 64 * 200
    found = Deviations(
        with_hero_parts(match, {"take": always}), 0, games, "take", reader, True
    ).run(Runner())
    merged = found.merged()
    cards = merged.values[card][:, 0]
    assert sorted(cards) == [-2, -1, 1, 2, 3]
    # Each card comes up half a time in a game, and refusing it costs its value.
    error = abs(cards) * 3 * np.sqrt(5 / 36 / games)
    assert (abs(merged.costs[:, 0] / games - cards / 2) < 4 * error).all()
