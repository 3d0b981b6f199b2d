"""Derives a card: it listens to the hero, fits a rule to each decision, and tunes it by playing."""

import math
from collections.abc import Sequence
from dataclasses import replace

from simlab.engine.match import Match
from simlab.errors import InputError
from simlab.explaining.best_option import about_the_best
from simlab.explaining.discovery import Vocabulary
from simlab.explaining.fitting import fitted
from simlab.explaining.listening import Hearing
from simlab.explaining.positions import Positions, joined
from simlab.explaining.rules import Card, Count, Rule, plainest, reproduces
from simlab.explaining.terms import Term
from simlab.explaining.trying import Arena
from simlab.learn.players import is_learner

_POSITIONS = 24_000  # in each round of listening, over all cells
_FITS, _ROUNDS_OF_TUNING = 3, 3
# The games that each step plays for all decisions together, as multiples of the scenario's `games`.
_TO_CHOOSE, _TO_TUNE, _TO_PRUNE = 3, 8, 8
_WITHOUT_NETWORKS = 10  # times as many, as those games are so much faster


class Derivation:
    def __init__(self, arena: Arena, decisions: Sequence[str], lines: int, games: int) -> None:
        self._arena, self._decisions, self._lines, self._games = arena, decisions, lines, games
        self._game = arena.matches[0].game
        self.card: Card = {}
        self.seen: dict[str, Positions] = {}
        self.exact: set[str] = set()  # the decisions whose rule is the hero's own

    def run(self) -> None:
        arena, count = self._arena, len(self._decisions)
        arena.total += count * self._effort(_TO_CHOOSE + _ROUNDS_OF_TUNING * _TO_TUNE + _TO_PRUNE)
        arena.begin("Looking at the game")
        vocabulary = Vocabulary(arena.matches)
        terms = {name: vocabulary.terms_for(name) for name in self._game.decisions}
        for choice in () if vocabulary.is_offered else self._game.decisions:
            self._add_the_best_of(choice, terms)
        for decision in self._decisions:
            self._fit(decision, terms[decision])
        if not self.card:
            names = " or ".join(self._decisions)
            raise InputError(f"the hero never had to decide {names}, so there is nothing to explain.")
        for decision, rule in self.card.items():
            if isinstance(rule, Count) and decision not in self.exact:
                self.card[decision] = self._tuned(decision, rule)
        self.card = {decision: plainest(rule) for decision, rule in self.card.items()}

    def _effort(self, multiple: int) -> int:
        def is_fast(match: Match) -> bool:
            hero, *rivals = match.lineup
            own = zip(self._game.decisions, hero.parts, strict=True)
            parts = [part for name, part in own if name not in self._decisions]
            parts += [part for rival in rivals for part in rival.parts]
            return not any(map(is_learner, parts))

        is_quick = all(map(is_fast, self._arena.matches)) and not self._arena.asks_python
        games = self._games * multiple * (_WITHOUT_NETWORKS if is_quick else 1)
        return math.ceil(games / len(self._decisions))

    def _add_the_best_of(self, choice: str, terms: dict[str, list[Term]]) -> None:
        others = [name for name in self._decisions if getattr(self._game.code, name).is_yes_or_no]
        if others and not getattr(self._game.code, choice).is_yes_or_no:
            seen = self._listen(choice, terms[choice], {}, f"Looking at {choice}")
            if len(seen) and isinstance(count := fitted(seen, 1), Count):
                for decision in others:
                    terms[decision] += about_the_best(choice, count, seen)

    def _listen(self, decision: str, terms: list[Term], card: Card, activity: str) -> Positions:
        """In games that the hero plays by this card."""
        arena, at = self._arena, self._game.decisions.index(decision)
        arena.begin(activity)
        wanted = math.ceil(_POSITIONS / len(arena.matches))
        hearings = [
            Hearing(
                match,
                decision,
                terms,
                replace(own.lineup[0].parts[at], mistakes=0.0),
                wanted,
                math.ceil(self._games / match.rotations),
            )
            for match, own in zip(arena.playing(card), arena.matches, strict=True)
        ]
        return joined(arena.run(hearings))

    def _fit(self, decision: str, terms: list[Term]) -> None:
        """A rule leads into positions that the hero avoids, so it is fitted again in its own games."""
        rules: list[Rule] = []
        heard: list[Positions] = []
        for number in range(1, _FITS + 1):
            card = self.card | {decision: rules[-1]} if rules else self.card
            heard.append(self._listen(decision, terms, card, f"Fitting {decision}, round {number}"))
            if not len(seen := joined(heard)):
                return
            self.seen[decision] = seen
            if rules and reproduces(rules[-1], seen):
                self.card[decision] = rules[-1]
                self.exact.add(decision)
                return
            rules.append(fitted(seen, self._lines, rules[-1] if rules else None))
        if isinstance(rules[-1], Count):
            rules = [self._arena.best_of(self.card, decision, rules, self._effort(_TO_CHOOSE))]
        self.card[decision] = rules[-1]

    def _tuned(self, decision: str, count: Count) -> Count:
        arena, seen = self._arena, self.seen[decision]
        for number in range(1, _ROUNDS_OF_TUNING + 1):
            arena.begin(f"Tuning {decision}, round {number}")
            count = arena.tuned(self.card, decision, count, seen, self._effort(_TO_TUNE))
        return arena.pruned(self.card, decision, count, seen, self._effort(_TO_PRUNE))
