"""Writes a card in words."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

import numpy as np

from simlab.explaining.positions import Positions
from simlab.explaining.rules import ALWAYS, NEVER, Card, Chances, Count, Line, Lottery, Rule
from simlab.explaining.terms import Term, numeral
from simlab.report import words

_TIMES = {1: "", 2: "twice ", 1 / 2: "half of ", 1 / 4: "a quarter of ", 1 / 8: "an eighth of "}
_SPELT = "no one two three four five six seven eight nine ten".split()  # noqa: SIM905
_MOST_OPTIONS_SHOWN = 5


def texts_of(card: Card) -> dict[str, list[str]]:
    """Returns each decision's lines. A term's note follows the first line that needs it."""
    texts, noted = dict[str, list[str]](), set[str]()
    for decision, rule in card.items():
        texts[decision] = []
        for text, lines in _lines_of(rule, decision.replace("_", " ")):
            notes = dict.fromkeys(n for line in lines for term in line.terms for n in term.notes)
            texts[decision].append(" ".join([text, *(n for n in notes if n not in noted)]))
            noted |= set(notes)
    return texts


def _lines_of(rule: Rule, verb: str) -> Iterator[tuple[str, Sequence[Line]]]:
    if isinstance(rule, Lottery):
        yield f"Choose at random, in proportion to {rule.lines[0].terms[0].noun}.", rule.lines
    elif isinstance(rule, Chances):
        yield from _list_lines(rule, verb)
    else:
        sign = _sign_of(rule)
        opening = _bar_line(rule, verb) if rule.bars else _choice_line(rule)
        if rule.guard:
            opening = (
                f"Never {verb} if {_when(rule.guard)}. Otherwise, {opening[0].lower()}{opening[1:]}"
            )
        yield opening, [*filter(None, [rule.guard]), *rule.summands]
        for line in rule.cases:
            yield _case(line, verb, sign), [line]


def _list_lines(rule: Chances, verb: str) -> Iterator[tuple[str, Sequence[Line]]]:
    if not rule.lines:
        yield words.capital(f"{_how_often(verb, rule.otherwise)}."), ()
    if [line.weight for line in rule.lines] == [1 - rule.otherwise] and rule.otherwise in (0, 1):
        word = "unless" if rule.otherwise else "if"
        yield f"{words.capital(verb)} {word} {_when(rule.lines[0])}.", rule.lines
        return
    for number, line in enumerate(rule.lines, 1):
        text = f"{'If' if number == 1 else 'Or else, if'} {_when(line)}, "
        text += f"{_how_often(verb, line.weight)}."
        if number == len(rule.lines):
            text += f" Otherwise, {_how_often(verb, rule.otherwise)}."
        yield text, [line]


def _how_often(verb: str, chance: float) -> str:
    if chance in (0, 1):
        return f"{'always' if chance else 'never'} {verb}"
    ratio = Fraction(chance).limit_denominator(100)
    times, out_of = (_SPELT[n] if n < len(_SPELT) else n for n in ratio.as_integer_ratio())
    return f"{verb} {times} {'times' if ratio.numerator > 1 else 'time'} in {out_of}"


def _sign_of(count: Count) -> int:
    """A count that only subtracts reads better turned round: the lowest, or so much or less."""
    return -1 if count.summands and all(line.weight < 0 for line in count.summands) else 1


def sum_in_words(count: Count) -> str:
    sign, text = _sign_of(count), ""
    for line in sorted(count.summands, key=lambda line: sign * line.weight < 0):
        text += (" + " if sign * line.weight > 0 else " − ") + _amount(line)
    return text.removeprefix(" + ")


def winning_end(count: Count) -> str:
    return "highest" if _sign_of(count) > 0 else "lowest"


def _amount(line: Line) -> str:
    size = abs(line.weight)
    if line.term is None:
        return numeral(size)
    part = f"1/{1 / size:.0f} of " if size < 1 else f"{numeral(size)} times "
    return _TIMES.get(size, part) + line.term.noun


def _choice_line(count: Count) -> str:
    if not count.lines:
        return "Choose at random."
    start = f"Count for each: {sum_in_words(count)}." if count.summands else "Count 0 for each."
    when = " after the lines below" if count.cases else ""
    return f"{start} Choose the {winning_end(count)}{when}."


def _bar_line(count: Count, verb: str) -> str:
    sign, by_bar = _sign_of(count), dict[float, list[int]]()
    for players, bar in sorted(count.bars.items()):
        by_bar.setdefault(sign * bar, []).append(players)
    bars = f"{numeral(next(iter(by_bar)))} or {'more' if sign > 0 else 'less'}"
    if len(by_bar) > 1:
        each = (f"{numeral(bar)} with {words.runs(at, 'or')}" for bar, at in by_bar.items())
        first, *others = each
        bars = (
            f"at {'least' if sign > 0 else 'most'} {words.listing([f'{first} players', *others])}"
        )
    if any(not line.is_decisive for line in count.cases):
        start = f"Count {sum_in_words(count) or 0}."
        return f"{start} {words.capital(verb)} if, after the lines below, the count is {bars}."
    if not count.summands and len(by_bar) == 1:
        return words.capital(f"{verb if max(count.bars.values()) <= 0 else f'do not {verb}'}.")
    return f"{words.capital(verb)} if {sum_in_words(count) or 0} is {bars}."


def _case(line: Line, verb: str, sign: int) -> str:
    if line.weight == NEVER:
        return f"Whatever the other lines say, never {verb} if {_when(line)}."
    if line.weight == ALWAYS:
        return f"Whatever the count, {verb} if {_when(line)}."
    return f"If {_when(line)}, {'add' if sign * line.weight > 0 else 'subtract'} {_amount(line)}."


def _when(line: Line) -> str:
    """Two limits on one term are read as a range."""
    clauses: dict[Term, str] = {}
    for each in line.conditions:
        ends = sorted(other.value for other in line.conditions if other.term == each.term)
        span = " to ".join(dict.fromkeys(map(numeral, ends)))
        clauses[each.term] = each.term.stating(span) if ends[1:] else str(each)
    return words.listing(clauses.values())


def example_of(rule: Rule, seen: Positions, verb: str, options: Sequence[str]) -> str:
    """A position that came up, worked through. A list of chances needs none."""
    if not isinstance(rule, Count) or not rule.lines:
        return ""
    counts = np.broadcast_to(rule.counts(seen), seen.legal.shape)
    used = sum((line.amounts(seen) * seen.legal).any(1) for line in rule.lines)
    is_clear = (rule.chances(seen).max(1) == 1) & (abs(counts).max(1) < ALWAYS / 2)
    is_right = (rule.chances(seen) * seen.costs).sum(1) == 0
    row = int(np.argmax(is_clear * (100 + 20 * is_right + 4 * used - seen.legal.sum(1))))
    terms = list(dict.fromkeys(term for line in rule.lines for term in line.terms))
    sign, chosen = _sign_of(rule), int(rule.chances(seen)[row].argmax())

    def facts(about: Iterable[Term], option: int = 0) -> str:
        return words.listing((t.stated(seen.values[t][row, option]) for t in about), most=99)

    shared = facts(term for term in terms if not term.by_option)
    if rule.bars:
        table = f"With {seen.players[row]} players, " if len(set(rule.bars.values())) > 1 else ""
        answer = ("" if chosen else "do not ") + verb.replace("_", " ")
        count = numeral(sign * counts[row, 0])
        return words.capital(f"{table}{shared}. The count is {count}, so {answer}.")
    legal = np.flatnonzero(seen.legal[row])
    shown = legal[np.argsort(-counts[row, legal], kind="stable")][:_MOST_OPTIONS_SHOWN]
    sentences = [words.capital(f"{shared}.")] if shared else []
    sentences += [
        f"Option {options[option]} counts {numeral(sign * counts[row, option])}: "
        f"{facts((term for term in terms if term.by_option), option)}."
        for option in sorted(shown)
    ]
    return " ".join([*sentences, f"So choose {options[chosen]}."])
