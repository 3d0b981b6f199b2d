"""Experts for many settings of the rules. One is trained in full, the rest from neighbours."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from simlab.engine.in_python import setting_for
from simlab.inputs.models import RuleOptions
from simlab.kit.description import EXPERT
from simlab.learn import lessons
from simlab.learn.brain import shape_for
from simlab.learn.exam import marks_of
from simlab.learn.lesson import EXAM, PRACTICE, Lesson
from simlab.learn.network import Network
from simlab.learn.players import Teach


class _Known(NamedTuple):
    asked: Lesson  # as a sweep would have taught it
    taught: Lesson
    network: Network


class Neighbours:
    def __init__(self, teach: Teach, usual_rules: RuleOptions) -> None:
        self._teach, self._usual_rules = teach, usual_rules
        self._known: dict[str, _Known] = {}
        self.examines = False  # whether `teach` must return experts that have had an exam

    def teach(self, wanted: list[Lesson]) -> list[Network]:
        if any(lesson.name != EXPERT for lesson in wanted):
            # They learn from these experts, so the cache must not take them for a sweep's.
            return self._teach([replace(each, after=self._lineage(each)) for each in wanted])
        keys = list(map(lessons.key_of, wanted))
        waiting = dict(zip(keys, wanted, strict=True))
        while waiting := {key: each for key, each in waiting.items() if key not in self._known}:
            self._learn(waiting, self._next_lessons(waiting))
        exams = {
            key: lessons.going_on(asked, EXAM, network, taught)
            for key, (asked, taught, network) in self._known.items()
            if self.examines and key in keys and not marks_of(network)
        }
        self._learn(dict(zip(keys, wanted, strict=True)), exams)
        return [self._known[key].network for key in keys]

    def _lineage(self, lesson: Lesson) -> str:
        rules = lesson.match.rules
        own = (each.taught for each in self._known.values() if each.asked.match.rules == rules)
        return " ".join([lesson.after, *map(lessons.key_of, own)])

    def _learn(self, asked: dict[str, Lesson], due: dict[str, Lesson]) -> None:
        for key, network in zip(due, self._teach(list(due.values())), strict=True):
            self._known[key] = _Known(asked[key], due[key], network)

    def _next_lessons(self, waiting: dict[str, Lesson]) -> dict[str, Lesson]:
        """The lessons that can start now, as no nearer neighbour is still to be trained."""
        due: dict[str, Lesson] = {}
        for key, lesson in waiting.items():
            parents = [each for each in self._known.values() if _can_follow(lesson, each.asked)]
            others = [each for each in waiting.values() if _can_follow(lesson, each)]
            if not parents:
                due |= {key: lesson} if max(others, key=self._priority) is lesson else {}
                continue
            parent = min(parents, key=lambda each: _gap(each.asked, lesson))
            gap = _gap(parent.asked, lesson)
            if not any(max(_gap(each, lesson), _gap(each, parent.asked)) < gap for each in others):
                start = _shape(lesson).moved(parent.network, _shape(parent.asked))
                due[key] = lessons.going_on(lesson, PRACTICE, start, parent.taught)
        return due

    def _priority(self, lesson: Lesson) -> tuple[int, float]:
        """The largest network is trained first, as a network can drop inputs but not add any."""
        return _shape(lesson).size, -_distance(lesson.match.rules, self._usual_rules)


def _shape(lesson: Lesson) -> Any:
    return shape_for(setting_for(lesson.match))


def _can_follow(lesson: Lesson, earlier: Lesson) -> bool:
    def kind(each: Lesson) -> tuple[object, ...]:
        match, base = each.match, each.base and each.base.identity
        return match.game, match.players, match.seed, each.games or 0, bool(each.parent), base

    return kind(lesson) == kind(earlier) and _shape(lesson).fits_into(_shape(earlier))


def _gap(one: Lesson, other: Lesson) -> float:
    return _distance(one.match.rules, other.match.rules)


def _distance(rules: RuleOptions, others: RuleOptions) -> float:
    """Each number counts by its relative change, and any other option as 1 if it differs."""
    total = 0.0
    for (_, first), (_, second) in zip(rules, others, strict=True):
        a, b = np.ravel(first), np.ravel(second)
        if a.dtype.kind in "if" and a.shape == b.shape:
            total += float(np.sum(abs(a - b) / (1 + abs(a) + abs(b))))
        else:
            total += first != second
    return total
