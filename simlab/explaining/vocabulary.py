"""Finds the terms of any game, by looking at what its view shows in some sample positions."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from simlab.engine import in_python
from simlab.engine.audit import at_random
from simlab.engine.match import Match
from simlab.explaining.terms import Term
from simlab.kit import Rival, View
from simlab.kit.declared import declared_by
from simlab.kit.description import fault
from simlab.kit.game import Answer, Game
from simlab.kit.registry import built_in_games

_SAMPLE_DEALS, _SAMPLE_POSITIONS = 40, 400  # for each line-up
_MOST_ITEMS = 12  # of a list whose items are each a term
_MANY_VALUES = 12  # a number with more is an amount, such as points or coins
_MOST_AMOUNTS = 5  # that are added to each other and taken from each other
_MOST_TERMS = 160
Seen = dict[str, list[Any]]  # by name, its value in each sample position


class Vocabulary:
    def __init__(self, matches: Sequence[Match]) -> None:
        self._game = game = matches[0].game
        self._declared = declared_by(game.code)
        self._words = _words_of(game.code)
        self._offered: list[Term] = []
        self._own: Seen = {}
        self._rivals: Seen = {}  # with a value for each rival
        covered: set[str] = set()
        for parent in built_in_games.values():
            if issubclass(game.code, parent.code) and parent.extras.terms:
                self._offered = parent.extras.terms().TERMS
                covered = {*declared_by(parent.code).fields, *dir(parent.code.View)}
                covered |= set(dir(parent.code.Rival))
        if not game.is_built_in:
            self._look(matches, covered)
        self._table = list(_about_the_table(matches, bool(self._offered)))

    def terms_for(self, decision: str) -> list[Term]:
        is_a_choice = not self._declared.decisions[decision].is_yes_or_no
        options = self._declared.options[decision] if is_a_choice else ()
        # The options of a decision that a house rule adds may be anything.
        is_inherited = any(decision in vars(each.code) for each in built_in_games.values())
        terms = [t for t in self._offered if not t.by_option or (is_a_choice and is_inherited)]
        terms += [*self._table, *self._about_options(options), *self._about_numbers()]
        for name, pile in self._declared.piles.items():
            whose = "your" if pile.per_seat else "the"
            terms.append(Term(f"len(view.{name})", f"the size of {whose} {self._noun(name)}"))
        for name, values in self._own.items():
            if isinstance(values[0], tuple):
                terms += self._about_a_list(name, values, options)
        return list({term.code: term for term in terms}.values())[:_MOST_TERMS]

    @property
    def is_offered(self) -> bool:
        """Whether the game brings terms of its own."""
        return bool(self._offered)

    def _look(self, matches: Sequence[Match], covered: set[str]) -> None:
        code, fields = self._game.code, self._declared.fields
        shown = [name for name, field in fields.items() if field.sight in ("public", "private")]
        of_rivals = [name for name in shown if fields[name].per_seat]
        own: Seen = {n: [] for n in [*shown, *_derived(code.View, View)] if n not in covered}
        rivals: Seen = {
            n: [] for n in [*of_rivals, *_derived(code.Rival, Rival)] if n not in covered
        }

        def look(view: View) -> None:
            for name, values in own.items():
                values.append(_read(view, name))
            for name, values in rivals.items():
                values += [_read(rival, name) for rival in view.rivals] or [None]

        for match in matches:
            _show_positions(match, look)
            _show_positions(at_random(match, lambda part: True), look)
        self._own, self._rivals = _usable(own), _usable(rivals)

    def _noun(self, name: str) -> str:
        word = self._words.get(name)
        return word if isinstance(word, str) else name.replace("_", " ")

    def _mine(self, name: str) -> str:
        field = self._declared.fields.get(name)
        return f"{'your' if field and field.per_seat else 'the'} {self._noun(name)}"

    def _names(self, name: str) -> tuple[str, ...]:
        return field.names if (field := self._declared.fields.get(name)) else ()

    def _term(
        self, code: str, noun: str, name: str, sample: object, by_option: bool = False
    ) -> Term:
        """A flag, a value with a name, or a number."""
        if isinstance(sample, bool):
            return Term(code, flag=(f"{noun} is no", f"{noun} is yes"), by_option=by_option)
        names = self._names(name)
        if (first := _first_of_a_count(names)) is not None:
            return Term(f"({code} + {first})" if first else code, noun, by_option=by_option)
        return Term(code, noun, names=names, ends=_ends(names), by_option=by_option)

    def _about_numbers(self) -> Iterator[Term]:
        amounts = []
        for name, values in self._own.items():
            if isinstance(values[0], tuple):
                continue
            term = self._term(f"view.{name}", self._mine(name), name, values[0])
            if isinstance(sentences := self._words.get(name), tuple | list):
                term = replace(term, flag=tuple(sentences))
            yield term
            if term.is_a_number and len(set(values)) > _MANY_VALUES:
                amounts.append(term)
        for name, values in self._rivals.items():
            each, noun = f"[rival.{name} for rival in view.rivals]", self._noun(name)
            if isinstance(values[0], bool):
                yield Term(f"sum({each})", f"the number of rivals with {noun}")
            elif not isinstance(values[0], tuple) and not self._names(name):
                yield (top := Term(f"max({each})", f"your rivals’ highest {noun}"))
                if len(values) > len(next(iter(self._own.values()), ())):
                    yield Term(f"min({each})", f"your rivals’ lowest {noun}")
                if len(set(values)) > _MANY_VALUES:
                    amounts.append(top)
        for a, b in itertools.combinations(amounts[:_MOST_AMOUNTS], 2):
            # Only for conditions, as a count adds its terms up itself.
            yield Term(f"({a.code} + {b.code})", test=f"{a.noun} + {b.noun} is {{}}")
            yield Term(f"({a.code} - {b.code})", test=f"{a.noun} − {b.noun} is {{}}")

    def _about_options(self, options: Sequence[str]) -> Iterator[Term]:
        if not options:
            return
        if (first := _first_of_a_count(options)) is not None:
            yield Term(f"(option + {first})" if first else "option", "its number", by_option=True)
        else:
            yield Term(
                "option", test="it is {}", names=tuple(options), ends=("", ""), by_option=True
            )
        yield from _parts_of_names(options)
        for name, values in self._own.items():
            is_alike = type(values[0]) is int and (self._names(name) or options) == options
            if is_alike and set(values) <= {-1, *range(len(options))} and name != "score":
                flag = f"it is not {self._mine(name)}", f"it is {self._mine(name)}"
                yield Term(f"(option == view.{name})", flag=flag, by_option=True)
        for name, values in self._rivals.items():
            if all(isinstance(v, tuple) and len(v) == len(options) for v in values):
                code = f"sum([rival.{name}[option] for rival in view.rivals])"
                yield Term(code, f"your rivals’ {self._noun(name)} of it", by_option=True)

    def _about_a_list(
        self, name: str, lists: list[tuple[float, ...]], options: Sequence[str]
    ) -> Iterator[Term]:
        code, noun, lengths = f"view.{name}", self._mine(name), {len(each) for each in lists}
        items = [item for each in lists for item in each]
        field = self._declared.fields.get(name)
        if len(lengths) > 1 or (field and field.most is not None):
            yield Term(f"len({code})", f"the length of {noun}")
            if options and all(item in range(len(options)) for item in items):
                counted = f"{code}.count(option)"
                yield Term(counted, f"the number of it in {noun}", by_option=True)
                yield from _compared_with_a_list(code, noun, options)
            return
        (length,), are_flags = lengths, isinstance(items[0], bool)
        if length == len(options):
            yield self._term(f"{code}[option]", f"{noun} for it", name, items[0], by_option=True)
        if are_flags:
            yield Term(f"sum({code})", f"the number of {noun}")
        elif not self._names(name):
            yield Term(f"sum({code})", f"the total of {noun}")
            yield Term(f"max({code})", f"the largest of {noun}")
        places = self._names(name) if are_flags and len(self._names(name)) == length else ()
        for at in range(length if length <= _MOST_ITEMS else 0):
            place = (places or (options if length == len(options) else ()) or range(1, 99))[at]
            yield self._term(f"{code}[{at}]", f"{noun} at {place}", name, items[0])
        for index, values in self._own.items():
            is_a_place = type(values[0]) is int and set(values) <= set(range(length))
            if is_a_place and (self._names(index) == places != () or max(values) == length - 1):
                yield from self._at_a_place(name, index, length, items[0])

    def _at_a_place(self, name: str, index: str, length: int, sample: object) -> Iterator[Term]:
        """What a list holds where a number points, and beside that."""

        def at(step: str = "") -> str:
            place = f"view.{index}{step}"
            return f"(view.{name}[{place}] if 0 <= {place} < {length} else 0)"

        noun, place = self._mine(name), self._mine(index)
        yield self._term(at(), f"{noun} at {place}", name, sample)
        if isinstance(sample, bool):
            yield Term(f"({at(' - 1')} + {at(' + 1')})", f"the number of {noun} next to {place}")


def _about_the_table(matches: Sequence[Match], is_offered: bool) -> Iterator[Term]:
    yield Term(
        "view.players", "the number of players", "there are {} players", ends=("fewer", "more")
    )
    game = matches[0].game
    if not is_offered:
        yield Term("view.seat", test="you sit in seat {}", ends=("earlier", "later"))
        if declared_by(game.code).round_is == "end_round":
            test = f"it is {game.round_name} {{}}"
            noun = f"the {game.round_name}’s number"
            yield Term("(len(view.history) + 1)", noun, test, ends=("earlier", "later"))
    for name in game.rules.model_fields:
        values = [getattr(match.rules, name) for match in matches]
        noun = f"the rule “{name.replace('_', ' ')}”"
        if all(isinstance(value, Real) for value in values) and len(set(values)) > 1:
            flag = (f"{noun} is off", f"{noun} is on") if isinstance(values[0], bool) else ()
            yield Term(f"view.rules.{name}", noun, flag=flag)


def _word_columns(options: Sequence[str]) -> Iterator[tuple[tuple[str, ...], tuple[int, ...]]]:
    """Names such as "9 of clubs" have parts. For each: its words, and which each option has."""
    split = [name.split() for name in options]
    if len({len(words) for words in split}) == 1:
        for column in zip(*split, strict=True):
            if 1 < len(words := tuple(dict.fromkeys(column))) < len(options):
                yield words, tuple(map(words.index, column))


def _parts_of_names(options: Sequence[str]) -> Iterator[Term]:
    for words, numbers in _word_columns(options):
        code = f"{numbers}[option]"
        yield Term(code, test="it is {}", names=words, ends=("", ""), by_option=True)
        yield Term(f"({code} + 1)", f"its place among {', '.join(words)}", by_option=True)


def _compared_with_a_list(code: str, noun: str, options: Sequence[str]) -> Iterator[Term]:
    for words, numbers in _word_columns(options):
        order = ", ".join(words)
        same = f"any([{numbers}[each] == {numbers}[option] for each in {code}])"
        flag = (f"it is {how} of {noun} as to {order}" for how in ("like none", "like one"))
        yield Term(same, flag=tuple(flag), by_option=True)
        later = f"all([{numbers}[each] < {numbers}[option] for each in {code}])"
        flag = (f"it {how} all of {noun} in the order {order}" for how in ("does not top", "tops"))
        yield Term(later, flag=tuple(flag), by_option=True)


def _ends(names: Sequence[str]) -> tuple[str, str]:
    """Named values have no order that a reader can be sure of."""
    return ("", "") if names else ("less", "more")


def _first_of_a_count(names: Sequence[str]) -> int | None:
    """3, for the names 3, 4, 5 and so on."""
    with suppress(ValueError, IndexError):
        if list(names) == [str(int(names[0]) + step) for step in range(len(names))]:
            return int(names[0])
    return None


def _derived(kind: type, base: type) -> list[str]:
    names = (name for name in dir(kind) if name[0] != "_" and not hasattr(base, name))
    return [name for name in names if isinstance(getattr(kind, name), property)]


def _read(onlooker: View | Rival, name: str) -> float | tuple[float, ...] | None:
    """A number or a tuple of numbers, or else None."""
    try:
        value = getattr(onlooker, name)
        is_a_list = isinstance(value, list | tuple | np.ndarray)
        items = [
            x.item() if isinstance(x, np.generic) else x for x in (value if is_a_list else [value])
        ]
    except Exception:  # it is private, or means nothing in this position
        return None
    if not all(isinstance(item, int | float) and math.isfinite(item) for item in items):
        return None
    return tuple(items) if is_a_list else items[0]


def _usable(seen: Seen) -> Seen:
    def is_usable(values: Sequence[object]) -> bool:
        are_lists = {isinstance(value, tuple) for value in values}
        return len(are_lists) == 1 and None not in values and any(each != () for each in values)

    return {name: values for name, values in seen.items() if is_usable(values)}


def _show_positions(match: Match, look: Callable[[View], None]) -> None:
    """Plays a few games as Python, and calls `look` with the mover's view at each decision."""
    shown = 0

    def answer(ask: Answer, game: Game, decision: str, seat: int, legal: Sequence[bool]) -> int:
        nonlocal shown
        shown += 1
        look(game.View(game, seat))
        return ask(game, decision, seat, legal)

    for deal in range(_SAMPLE_DEALS):
        if shown >= _SAMPLE_POSITIONS:
            break
        ask = partial(answer, in_python.by_strategies(match, deal % match.rotations))
        with suppress(in_python.EndlessGame):
            in_python.play_out(match, in_python.new_game(match, deal, 0, ask))


def _words_of(game: type[Game]) -> dict[str, str | Sequence[str]]:
    words = getattr(game, "term_words", {})
    known = {*declared_by(game).fields, *dir(game.View), *dir(game.Rival)}
    example = (
        'as in `term_words = {"pot": "turn’s total", "safe": ("you are at risk", "you are safe")}`'
    )
    for name, word in words.items() if isinstance(words, dict) else [("", None)]:
        texts = word if isinstance(word, tuple | list) and len(word) == 2 else [word]
        if not all(isinstance(text, str) for text in texts):
            raise fault(game, f"has term_words that are not texts by name, {example}.")
        if name not in known:
            raise fault(game, f"has term_words for {name}, which its view does not show.")
    return words
