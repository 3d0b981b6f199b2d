"""Writes a card as Python."""

import hashlib
import linecache
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from simlab.compiler.reading import source
from simlab.engine.match import Part
from simlab.explaining.rules import ALWAYS, NEVER, Card, Chances, Count, Line, Lottery, Rule
from simlab.explaining.terms import Condition, Term
from simlab.kit.decisions import Decision
from simlab.kit.description import Description
from simlab.kit.registry import built_in_games, collecting
from simlab.kit.strategy import Strategy
from simlab.kit.views import View

NAME = "explained"
_CALL, _NOW = re.compile(r"(\w+)\(view\)"), r"\1_now"  # a helper's answer serves for all terms
_IMPORT = "from simlab.kit import View"


def source_of(game: Description, card: Card, texts: Mapping[str, Sequence[str]]) -> str:
    """A plug-in that needs no other file."""
    decisions: list[Decision] = [getattr(game.code, name) for name in card]
    parents = (each for each in built_in_games.values() if issubclass(game.code, each.code))
    built_in = {each.code.__name__: each.name for each in parents}
    imports, stubs = [], []
    for owner in dict.fromkeys(decision.game_name for decision in decisions):
        own = [decision for decision in decisions if decision.game_name == owner]
        if owner in built_in:
            imports.append(f"from simlab.games.{built_in[owner]} import {owner}")
        else:
            stubs.append(_stub(owner, own, game))
    makers = {_maker(d) for d in decisions if d.game_name not in built_in}
    imports.append(", ".join([_IMPORT, *sorted(makers)]))
    heading = f'"""A card, as strategies called {NAME}. `simlab explain` wrote it."""'
    blocks = ["\n".join([heading, "", *imports]), *stubs]
    blocks += helpers_of(term for rule in card.values() for ln in rule.lines for term in ln.terms)
    for decision, rule in zip(decisions, card.values(), strict=True):
        mixed = ", mixed=True" if isinstance(rule, Lottery) else ""
        comments = (part for text in texts[decision.name] for part in _comment(text))
        body = ['"""What the card says."""', *comments, *_body(rule)]
        head = f'@{decision}(name="{NAME}"{mixed})\n'
        head += f"def {NAME}_{decision.name}({_parameters(decision)}) -> float:"
        blocks.append("\n    ".join([head, *body]))
    return "\n\n\n".join(blocks) + "\n"


@lru_cache(maxsize=64)
def parts_in(text: str) -> dict[str, Part]:
    """Runs a plug-in, and returns its strategies by decision."""
    with collecting() as defined:
        run(text)
    return {each.decision.name: _part(each) for each in defined.strategies}


def _part(strategy: Strategy) -> Part:
    return Part(NAME, strategy.dependencies().fingerprint, {}, strategy=strategy)


def reader_of(terms: Sequence[Term], options: int) -> Callable[[View], list[list[float]]]:
    """A function that gives a list for each term of a view: one number, or one for each option."""
    calls = dict.fromkeys(name for term in terms for name in _CALL.findall(term.code))
    body = [*(f"{name}_now = {name}(view)" for name in calls), "found = []"]
    for term in terms:
        each = f" for option in range({options})" if term.by_option else ""
        body.append(f"found.append([{_CALL.sub(_NOW, term.code)}{each}])")
    function = "\n    ".join(["def terms(view):", *body, "return found"])
    return run("\n\n".join([_IMPORT, *helpers_of(terms), function]))["terms"]


def run(text: str) -> dict[str, Any]:
    """Runs source text, and registers it so that the compiler and tracebacks can find it."""
    file = f"<card {hashlib.sha256(text.encode()).hexdigest()[:16]}>"
    linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
    source.remember(file)
    names: dict[str, Any] = {"__name__": "simlab_card"}
    exec(compile(text, file, "exec", dont_inherit=True), names)
    return names


def expression_of(count: Count) -> str:
    """Writes a count that has no conditions as one expression."""
    return " + ".join(f"{_literal(ln.weight)} * {ln.terms[0].code}" for ln in count.summands)


def helpers_of(terms: Iterable[Term]) -> list[str]:
    return list(dict.fromkeys(text for term in terms for text in term.helpers))


def _maker(decision: Decision) -> str:
    return "yes_or_no" if decision.is_yes_or_no else "choice"


def _stub(owner: str, decisions: Sequence[Decision], game: Description) -> str:
    lines = [f"class {owner}:", '"""Stands for the game, whose decisions are matched by name."""\n']
    for each in decisions:
        options = "" if each.is_yes_or_no else len(each.option_names(game.code))
        lines.append(f"{each.name} = {_maker(each)}({options})")
    return "\n    ".join(lines)


def _parameters(decision: Decision) -> str:
    return "view: View" if decision.is_yes_or_no else "view: View, option: int"


def _comment(text: str) -> list[str]:
    """A game's own names may hold any letters, and must not become code."""
    plain = "".join(letter if letter.isprintable() else " " for letter in text)
    return textwrap.wrap(plain, 96, initial_indent="# ", subsequent_indent="#   ")


def _literal(value: float) -> str:
    return str(int(value)) if value == int(value) else repr(float(value))


def _test(conditions: Sequence[Condition]) -> str:
    def clause(each: Condition) -> str:
        if each.term.flag:
            return each.term.code if each.value else f"not {each.term.code}"
        return f"{each.term.code} {each.relation} {_literal(each.value)}"

    return " and ".join(map(clause, conditions))


def _adding(line: Line) -> Iterator[str]:
    amount = _literal(line.weight) + (f" * {line.term.code}" if line.term else "")
    addition = f"count += {amount.removeprefix('1 * ')}"
    if line.conditions:
        yield from (f"if {_test(line.conditions)}:", f"    {addition}")
    else:
        yield addition


def _body(rule: Rule) -> Iterator[str]:
    if isinstance(rule, Lottery):
        yield f"return max({rule.lines[0].terms[0].code}, 0)"
    elif isinstance(rule, Chances):
        for line in rule.lines:
            yield from (f"if {_test(line.conditions)}:", f"    return {_literal(line.weight)}")
        yield f"return {_literal(rule.otherwise)}"
    else:
        for weight, answer in (NEVER, False), (ALWAYS, True):
            for line in (line for line in rule.lines if line.weight == weight):
                yield from (f"if {_test(line.conditions)}:", f"    return {answer}")
        yield "count = 0.0"
        for line in [*rule.summands, *rule.cases]:
            yield from () if line.is_decisive else _adding(line)
        yield f"return count >= {_bar(rule.bars)}" if rule.bars else "return count"


def _bar(bars: Mapping[int, float]) -> str:
    """A player count that was not tried gets the bar of the nearest that was."""
    if len(set(bars.values())) == 1:
        return _literal(max(bars.values()))
    first, last = min(bars), max(bars)
    nearest = (min(bars, key=lambda n: abs(n - players)) for players in range(first, last + 1))
    listed = ", ".join(_literal(bars[players]) for players in nearest)
    return f"({listed})[min(max(view.players, {first}), {last}) - {first}]"
