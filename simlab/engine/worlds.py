"""Makes up games that one seat cannot tell from the real one, for any rules.

Which events the seat knows is found by *probes*: the real game is played again with a few
outcomes changed. If the seat's looks stay the same, those events are secret, and the script leaves
them free. Games that then differ in a look are dropped, so the rest are a fair sample.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any

import numpy as np

from simlab.engine import script
from simlab.engine.block import LANES
from simlab.engine.hands import Hand, Hands
from simlab.engine.script import ANY_MOVE, DECISION, DRAW, FIRST_MOVE, MOST_EDITS, ROLL, STOP, Event
from simlab.engine.trials import Columns, Trials, new_keys, repeated
from simlab.kit.declared import declared_by
from simlab.kit.description import fault

Edit = tuple[int, int]  # an event, and another outcome for it
_FUTURES = 4  # on which a probe is played out
_RETRIES = 64  # of a probe that changes what happens next, and so passes only by luck
_MOST_PROBES = 512  # of one kind, for the events behind one look
_FEWEST_WORLDS, _USUAL_TRIES, _MOST_TRIES = 8, 2**14, 2**21


@dataclass(frozen=True)
class _Probed:
    edits: tuple[Edit, ...]
    looked: int  # how many looks were the same
    passes: bool
    matters: bool  # whether the hidden fields or the end of the game differ
    strays: tuple[int, ...]  # -1 for an event that the real game did not have
    shifts: bool  # whether the number of events differs


class Worlds:
    """For one seat in one game. `trials` are of `script.Scripted`."""

    def __init__(self, trials: Trials, seat: int) -> None:
        self._trials, self._seat, self._game = trials, seat, trials.match.game.code
        self._hands = Hands(declared_by(self._game), seat)
        self._events: Sequence[Event] = ()
        self._looks: list[tuple[int, int]] = []  # the digest, and the next event
        self._look_before: list[int] = []  # by event
        self._seen: list[int] = []  # by event
        # What is known stays known.
        self._known: set[int] = set()
        self._shown: set[int] = set()
        self._played_openly: set[int] = set()
        self._next_from_pile: dict[int, int] = {}
        self._piles: dict[tuple[int, ...], int] = {}
        self._secret_alone: set[int] = set()  # whatever the other events were
        self._by_strategies = True
        self.found = 0  # worlds in the last sample, which repeats them if they are too few

    def catch_up(self, events: Sequence[Event]) -> None:
        """The last event is the decision in hand."""
        self._read(events)
        self._write([[event.outcome] for event in events], traces=True)
        seeds = np.random.default_rng(len(self._looks))
        secret, alike = self._probe_events(seeds)
        outcomes = [
            [] if number in secret else sorted({event.outcome, *alike[number]})
            for number, event in enumerate(events)
        ]
        for hand in self._hands.hands(events, self._shown):
            self._deal_again(hand, outcomes, secret, seeds)
        self._write(outcomes, traces=False)
        self._by_strategies = True

    def try_moves(self, moves: Sequence[int], samples: int, seeds: np.random.Generator) -> Any:
        """The worth of each move in each sample. All moves get the same samples."""
        given = repeated(self._sample(samples, seeds), len(moves))
        given["_move"] = np.repeat(moves, samples) + FIRST_MOVE
        return self._trials.worth(given).reshape(len(moves), samples)

    def _read(self, events: Sequence[Event]) -> None:
        if len(events) > script.MOST_EVENTS:
            self._refuse(f"it remembers at most {script.MOST_EVENTS:,} rolls, draws and decisions")
        self._events = events
        for number, event in list(enumerate(events))[len(self._seen) :]:
            seen = script.seen_by(self._seat, event.before, self._game)
            if event.seat == self._seat:
                self._looks.append((script.with_question(seen, event.tag, event.options), number))
                self._known.add(number)
            elif [seen] != self._seen[-1:]:
                self._looks.append((seen, number))
            self._seen.append(seen)
            self._look_before.append(len(self._looks) - 1)
            if event.tag == DRAW:
                if len(event.options) > script.MOST_KINDS:
                    self._refuse(f"it deals from piles of at most {script.MOST_KINDS} kinds")
                if (last := self._piles.pop((event.stream, *event.options), None)) is not None:
                    self._next_from_pile[last] = number
                left = [count - (kind == event.outcome) for kind, count in enumerate(event.options)]
                self._piles[event.stream, *left] = number
        self._hands.follow(events)

    def _write(self, outcomes: list[list[int]], traces: bool) -> None:
        tables, events, looks = self._trials.tables, self._events, self._looks
        tables["_given"][0] = self._seat, len(looks), False, traces
        ends = [first for _, first in looks[1:]] + [len(events)]
        tables["_looks"][: len(looks)] = np.column_stack([looks, ends])
        counts = list(map(len, outcomes))
        tables["_slots"][: len(events)] = np.transpose([[event.tag for event in events], counts])
        needed = tables["_needed"]
        needed[: len(events)] = 0
        for number in reversed(range(len(events))):
            tables["_outcomes"][number, : counts[number]] = outcomes[number]
            if later := self._next_from_pile.get(number):
                needed[number] = needed[later]
                if outcomes[later]:
                    needed[number, outcomes[later][0]] += 1

    # Probes.

    def _alternatives(self, number: int, seeds: np.random.Generator) -> list[Edit]:
        event = self._events[number]
        if event.tag != ROLL:
            others: Any = np.flatnonzero(event.options).tolist()
        elif event.options <= script.MOST_OUTCOMES:
            others = range(event.options)
        else:
            near = np.clip([event.outcome - 1, event.outcome + 1], 0, event.options - 1)
            others = {*near.tolist(), *seeds.integers(event.options, size=62).tolist()}
        return [(number, other) for other in others if other != event.outcome]

    def _probe(
        self, probes: Sequence[tuple[Edit, ...]], times: int, seeds: np.random.Generator
    ) -> list[_Probed]:
        if not probes:
            return []
        probes = [()] * _FUTURES + [probe for probe in probes for _ in range(times)]
        future = np.arange(len(probes)) % _FUTURES
        given = self._start(len(probes), ANY_MOVE, seeds)
        given |= {name: keys[:, future] for name, keys in new_keys(seeds, _FUTURES).items()}
        edits = np.array([[*probe, *[(-1, 0)] * (MOST_EDITS - len(probe))] for probe in probes])
        given["_edits"] = (edits + np.array([1, 0])).transpose(1, 2, 0)
        wanted = "_looked", "_fate", "_stray_count", "_past_events", "_strays"
        looked, fates, counts, events, strays = self._trials.play(given, wanted).values()
        passes = looked == len(self._looks)
        if not passes[:_FUTURES].all():
            self._refuse("the same rolls, draws and decisions did not give the same game again")
        matters, shifts = fates != fates[future], events != events[0]
        strayed = [tuple(s[:n]) for s, n in zip((strays.T - 1).tolist(), counts, strict=True)]
        facts = looked.tolist(), passes.tolist(), matters.tolist(), strayed, shifts.tolist()
        return list(map(_Probed, probes, *facts))[_FUTURES:]

    def _probe_events(self, seeds: np.random.Generator) -> tuple[set[int], dict[int, set[int]]]:
        """The secret events, and the outcomes of others that seem to make no difference at all."""
        events = self._events
        edits = {
            n: self._alternatives(n, seeds) for n in range(len(events)) if n not in self._known
        }
        singles = self._probe([(e,) for each in edits.values() for e in each], _FUTURES, seeds)
        unlucky = (p.edits for p in singles if p.strays and events[p.edits[0][0]].tag >= DECISION)
        singles += self._probe(list(dict.fromkeys(unlucky)), _RETRIES, seeds)
        passing = {probed.edits[0] for probed in singles if probed.passes}
        secret, alike, furthest = set[int](), defaultdict(set), defaultdict[int, int](int)
        behind: dict[int, set[int]] = defaultdict(set)  # each look that they spoil
        for probed in singles:
            number, outcome = probed.edits[0]
            event, furthest[number] = events[number], max(furthest[number], probed.looked)
            is_large = event.tag == ROLL and event.options > script.MOST_OUTCOMES
            is_a_fork = event.tag >= DECISION and probed.shifts
            if not probed.passes:
                behind[probed.looked].add(number)
            elif probed.matters or event.tag == DRAW or is_large or is_a_fork:
                secret |= self._changed_by(probed)
            elif not probed.strays:
                alike[number].add(outcome)
        self._secret_alone = set(secret)
        for number in edits:
            if (look := self._look_before[number] + 1) in behind:
                behind[look].add(number)
        # Two secret dice whose sum is shown can only be changed together.
        pairs = [p for group in behind.values() for p in _together(2, _of(group, edits), seeds)]
        probes = [pair for pair in pairs if not passing.issuperset(pair)]
        loose = set(edits) - self._hands.draws
        failing = {n: [edit for edit in edits[n] if edit not in passing] for n in loose}
        for group in behind.values():
            probes += _together(3, _of(group & loose, failing), seeds)
            probes += self._exchanges(group & loose, failing, secret & loose, seeds)
        stops = {probed.edits[0]: probed.looked for probed in singles}
        grown_from: dict[tuple[Edit, ...], int] = {}  # with the look that stopped each
        while probes:
            found, probes = self._probe(probes, 1, seeds), []
            for probed in found:
                is_of_draws = all(events[n].tag == DRAW for n, _ in probed.edits[:2])
                is_exchange = is_of_draws and probed.edits[1][0] in self._secret_alone & loose
                if probed.passes and (probed.matters or is_exchange):
                    secret |= self._changed_by(probed)
            # What gets past the look that stopped its parts may lack only one more change.
            for probed in found:
                numbers = {number for number, _ in probed.edits}
                first_stop = min(stops.get(edit, math.inf) for edit in probed.edits)
                is_further = probed.looked > grown_from.get(probed.edits[:-1], first_stop)
                is_plain = not (probed.passes or probed.strays)
                if is_further and is_plain and numbers <= loose and numbers - secret:
                    grown_from[probed.edits] = probed.looked
                    more = _of(behind.get(probed.looked, set()) & (loose - numbers), failing)
                    probes += [(*probed.edits, edit) for edit in more]
            if any(len(probe) > MOST_EDITS for probe in probes):
                self._refuse(f"one secret is spread over more than {MOST_EDITS} rolls or draws")
            probes = _some(probes, seeds)
        for number, others in edits.items():
            is_seen_at_once = self._seen[number] != self._seen[number + 1]
            if others and is_seen_at_once and furthest[number] <= self._look_before[number] + 1:
                self._shown.add(number)
            if passing.issuperset(others) and (others or events[number].tag >= DECISION):
                secret |= {number} if others or not is_seen_at_once else set()
            if number not in secret and not alike[number]:
                self._known.add(number)
        return secret - self._known, alike

    def _exchanges(
        self,
        group: set[int],
        failing: dict[int, list[Edit]],
        secret: set[int],
        seeds: np.random.Generator,
    ) -> list[tuple[Edit, ...]]:
        """A card that has shown may as well have been a secret draw, and played from its place."""
        events = self._events
        draws = [number for number in sorted(group) if events[number].tag == DRAW]
        decisions = _of({number for number in group if events[number].tag >= DECISION}, failing)
        swaps = [
            (edit, (other, events[edit[0]].outcome))
            for edit, other in product(_of(set(draws), failing), sorted(secret - group))
            if events[other].tag == DRAW and events[other].stream == events[edit[0]].stream
        ]
        return _some(swaps, seeds) + _some([(*s, d) for s in swaps for d in decisions], seeds)

    def _changed_by(self, probed: _Probed) -> set[int]:
        numbers = [number for number, _ in probed.edits]
        changed = {*numbers, *probed.strays} - {-1}
        for number in numbers if probed.shifts else ():
            # Up to the next look, the place of an event in the script would give this one away.
            look = self._look_before[number] + 1
            changed.update(range(number, self._looks[look][1]))
        return changed

    def _deal_again(
        self, hand: Hand, outcomes: list[list[int]], secret: set[int], seeds: np.random.Generator
    ) -> None:
        """Cards played in the open count as the first that were drawn. The rest are free."""
        events = self._events
        swaps = [
            ((play.draw, kind), (play.decision, kind))
            for play in hand.plays
            if not play.by_position and play.decision not in self._played_openly
            for _, kind in self._alternatives(play.draw, seeds)
        ]
        face_down = {p.edits[1][0] for p in self._probe(swaps, 1, seeds) if p.passes}
        for draw in hand.draws:
            outcomes[draw] = []
        for draw, play in zip(hand.draws, hand.plays, strict=False):
            has_choice = sum(events[play.decision].options) > 1
            if play.by_position:
                is_open = play.draw not in self._secret_alone
            else:
                is_open = play.decision not in face_down | (secret if has_choice else set())
            outcomes[play.decision] = [0] if play.by_position else []
            if is_open:
                self._played_openly.add(play.decision)
                outcomes[draw] = [events[play.draw].outcome]
                outcomes[play.decision] = [0] if play.by_position else outcomes[draw]

    # Samples.

    def _start(self, games: int, move: int, seeds: np.random.Generator) -> Columns:
        zeros = np.zeros(games, np.int32)
        return {
            **dict.fromkeys(("_looked", "_past_events", "_stray_count", "_seen"), zeros),
            **new_keys(seeds, games),
            "_world": seeds.integers(2**15, size=(4, games), dtype=np.int32),
            "_edits": np.zeros((MOST_EDITS, 2, games), np.int32),
            "_move": zeros + move,
        }

    def _sample(self, wanted: int, seeds: np.random.Generator) -> Columns:
        """Secret decisions are the strategies', unless those would not have played like this."""
        kept: list[Columns] = []
        found = tries = 0
        while found < wanted and (tries < _USUAL_TRIES or found < _FEWEST_WORLDS):
            if tries >= _MOST_TRIES:
                self._refuse(
                    f"only {found} of {tries:,} guesses at what is hidden from seat "
                    f"{self._seat + 1} fit what it has seen, and it will not look at the truth. "
                    "If a card is turned face up, put it into a public field"
                )
            if self._by_strategies and tries >= _USUAL_TRIES:
                self._by_strategies, kept, found, tries = False, [], 0, 0
            self._trials.tables["_given"][0, 2] = self._by_strategies
            needed = (wanted - found) * (tries + 1) // (found + 1)
            games = min(max(needed, LANES), _USUAL_TRIES)
            given = self._start(games, STOP, seeds)
            fits = self._trials.play(given, ["_looked"])["_looked"] == len(self._looks)
            kept.append({name: column[..., fits] for name, column in given.items()})
            found, tries = found + int(fits.sum()), tries + games
        self.found, order = found, np.arange(wanted) % found
        sample = {n: np.concatenate([k[n] for k in kept], axis=-1)[..., order] for n in kept[0]}
        return sample | {"_card_key": new_keys(seeds, wanted)["_card_key"]}

    def _refuse(self, reason: str) -> None:
        raise fault(self._game, f"cannot be searched by rollout: {reason}.")


def _of(numbers: set[int], edits: dict[int, list[Edit]]) -> list[Edit]:
    return [edit for number in sorted(numbers) for edit in edits[number]]


def _some(probes: list[Any], seeds: np.random.Generator) -> list[tuple[Edit, ...]]:
    if len(probes) <= _MOST_PROBES:
        return probes
    return [probes[at] for at in seeds.choice(len(probes), _MOST_PROBES, replace=False)]


def _together(size: int, edits: list[Edit], seeds: np.random.Generator) -> list[tuple[Edit, ...]]:
    """Edits to so many different events: all, or a sample."""
    if len({number for number, _ in edits}) < size:
        return []
    chosen: Any = combinations(edits, size)
    if math.comb(len(edits), size) > 2 * _MOST_PROBES:
        picks = seeds.integers(len(edits), size=(_MOST_PROBES, size)).tolist()
        chosen = (tuple(edits[at] for at in each) for each in picks)
    return [each for each in chosen if len({number for number, _ in each}) == size]
