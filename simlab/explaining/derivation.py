"""Derives a card: samples the hero's moves, fits a rule to each decision, and tunes it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import cast

from simlab.engine.match import Match
from simlab.errors import InputError
from simlab.explaining.arena import Arena
from simlab.explaining.best_option import about_the_best
from simlab.explaining.fitting import fitted
from simlab.explaining.positions import Examples
from simlab.explaining.refining import refined, variations
from simlab.explaining.rounding import tidied
from simlab.explaining.rules import Card, Count, Rule, plainest, reproduces
from simlab.explaining.sampling import PositionSampler
from simlab.explaining.term_reader import TermReader
from simlab.explaining.terms import Term
from simlab.explaining.vocabulary import Vocabulary
from simlab.kit.declared import declared_by
from simlab.learn.players import is_learner

_POSITIONS = 24_000  # in each round of sampling, over all cells
_FITS, _FRESH_STARTS, _ROUNDS_OF_TUNING = 3, 1, 3
# The games that each step plays for all decisions together, as multiples of the scenario's `games`.
_TO_CHOOSE, _TO_MEASURE, _TO_TUNE = 6, 6, 5
_WITHOUT_NETWORKS = 10  # times as many, as those games are so much faster


class Derivation:
    def __init__(self, arena: Arena, decisions: Sequence[str], lines: int, games: int) -> None:
        self._arena, self._decisions, self._lines, self._games = arena, decisions, lines, games
        self._to_measure = games * _TO_MEASURE // len(decisions)  # these games are never fast
        self._to_prune = math.ceil(games / len(arena.matches))  # for each cell
        self._game = arena.matches[0].game
        self._is_slow = False  # whether any code runs as Python
        self.card: Card = {}
        self.seen: dict[str, Examples] = {}
        self.exact: set[str] = set()  # the decisions whose rule is the hero's own

    def run(self) -> None:
        arena = self._arena
        arena.begin("Looking at the game")
        vocabulary = Vocabulary(arena.matches)
        terms = {name: vocabulary.terms_for(name) for name in self._game.decisions}
        for choice in () if vocabulary.is_offered else self._game.decisions:
            self._add_the_best_of(choice, terms)
        for decision in self._decisions:
            self._use(decision, terms[decision])
        self._is_slow = arena.asks_python(dict.fromkeys(self._decisions, Count()))
        arena.total += len(self._decisions) * self._games_for_a_decision()
        for decision in self._decisions:
            self._fit(decision)
        if not self.card:
            names = " or ".join(self._decisions)
            raise InputError(
                f"the hero never had to decide {names}, so there is nothing to explain."
            )
        for decision, rule in self.card.items():
            if isinstance(rule, Count) and decision not in self.exact:
                self.card[decision] = self._tuned(decision, rule)
        self.card = {name: plainest(rule, self.seen[name]) for name, rule in self.card.items()}

    def _games_for_a_decision(self) -> int:
        """An estimate, for the progress bar."""
        in_a_round = self._effort(_TO_CHOOSE // 2 + _TO_TUNE) + self._to_measure
        to_prune = 4 * self._lines * self._games
        return self._effort(_TO_CHOOSE) + _ROUNDS_OF_TUNING * in_a_round + to_prune

    def _effort(self, multiple: int) -> int:
        def is_fast(match: Match) -> bool:
            hero, *rivals = match.lineup
            own = zip(self._game.decisions, hero.parts, strict=True)
            parts = [part for name, part in own if name not in self._decisions]
            parts += [part for rival in rivals for part in rival.parts]
            return not any(map(is_learner, parts))

        is_quick = all(map(is_fast, self._arena.matches)) and not self._is_slow
        games = self._games * multiple * (_WITHOUT_NETWORKS if is_quick else 1)
        return math.ceil(games / len(self._decisions))

    def _add_the_best_of(self, choice: str, terms: dict[str, list[Term]]) -> None:
        others = [name for name in self._decisions if getattr(self._game.code, name).is_yes_or_no]
        if others and not getattr(self._game.code, choice).is_yes_or_no:
            self._use(choice, terms[choice])
            seen = self._sample(choice, {}, f"Looking at {choice}")
            if len(seen) and isinstance(count := fitted(seen, 1), Count):
                for decision in others:
                    terms[decision] += about_the_best(choice, count, seen)

    def _use(self, decision: str, terms: list[Term]) -> None:
        options = declared_by(self._game.code).options[decision]
        self._arena.readers[decision] = TermReader(terms, len(options))

    def _sample(self, decision: str, card: Card, activity: str) -> Examples:
        """Samples positions from games in which the hero follows this card."""
        arena, at = self._arena, self._game.decisions.index(decision)
        arena.begin(activity)
        wanted = math.ceil(_POSITIONS / len(arena.matches))
        samplers = [
            PositionSampler(
                match,
                decision,
                arena.readers[decision],
                replace(own.lineup[0].parts[at], mistakes=0.0),
                wanted,
                math.ceil(self._games / match.rotations),
            )
            for match, own in zip(arena.playing(card), arena.matches, strict=True)
        ]
        first, *others = arena.run(samplers)
        return first.joined(others)

    def _fit(self, decision: str) -> None:
        """A rule meets positions that the hero avoids, so it is fitted again in its own games."""
        rules: list[Rule] = []
        sampled: list[Examples] = []
        for number in range(_FITS):
            card = self.card | {decision: rules[0]} if rules else self.card
            sampled.append(self._sample(decision, card, f"Fitting {decision}, round {number + 1}"))
            if not len(seen := sampled[0].joined(sampled[1:])):
                return
            self.seen[decision] = seen
            if rules and reproduces(rules[0], seen):
                self.card[decision] = rules[0]
                self.exact.add(decision)
                return
            seeds = range(1 + number * _FRESH_STARTS, 1 + (number + 1) * _FRESH_STARTS)
            fit = partial(fitted, seen, self._lines)
            rule, *others = self._arena.compute(
                [partial(fit, rules[0] if rules else None), *(partial(fit, None, n) for n in seeds)]
            )
            if not isinstance(rule, Count) or reproduces(rule, seen):
                rules = [rule]
                continue
            rules += [rule, *(other for other in others if isinstance(other, Count))]
            rules.sort(key=lambda rule: seen.cost_of(rule.chances(seen)))
        if len(rules) > 1:
            rules.append(refined(cast(Count, rules[0]), seen, self._lines))
        self._arena.begin(f"Trying rules for {decision}")
        self.card[decision] = self._arena.best_of(
            self.card, decision, rules, self._effort(_TO_CHOOSE)
        )

    def _with_new_lines(self, decision: str, count: Count) -> Count:
        """The hero's odds are only a guide to what a move costs, so here the cost is measured."""
        arena = self._arena
        if self._is_slow:  # it would take hours to measure anything
            return count
        measured = arena.deviations(self.card | {decision: count}, decision, self._to_measure)
        others = variations(count, measured, self.seen[decision], self._lines)
        best = arena.best_of(self.card, decision, [count, *others], self._effort(_TO_CHOOSE) // 2)
        return cast(Count, best)

    def _tuned(self, decision: str, count: Count) -> Count:
        arena, seen = self._arena, self.seen[decision]
        for number in range(1, _ROUNDS_OF_TUNING + 1):
            arena.begin(f"Tuning {decision}, round {number}")
            count = self._with_new_lines(decision, count)
            count = arena.tuned(self.card, decision, count, seen, self._effort(_TO_TUNE))
        return tidied(arena.pruned(self.card, decision, count, seen, self._to_prune), seen)
