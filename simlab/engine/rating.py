"""Runs a strategy, compiled or as Python, and explains in a few lines why it failed."""

import dis
import math
import numbers
import re
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from simlab.engine import native
from simlab.engine.choosing import LARGEST_WEIGHT
from simlab.engine.match import Tactic
from simlab.engine.reach import fingerprint, is_library_file, is_simlab_file
from simlab.engine.strategy import Strategy
from simlab.errors import SimlabError, StrategyError

_FRAME = re.compile(r'File "(.+?)", line (\d+)')
_STYLE = re.compile(r"\x1b\[[0-9;]*m")
_PLAIN_WORDS = {
    r"\((lane|block)\d+\)|#\d+|<iv=[^>]*>|<locals>\.": "",
    r"Function\(<(?:built-in function|function|class) '?([\w.]+)[^)]*\)": r"\1",
    r"UniTuple\((\w+) x \d+\)": r"tuple of \1",
    r"Literal\[(\w+)\]\([^)]*\)": r"\1",
    r"\b(int|float)64": r"\1",
    r"The use of yield in a closure is unsupported": "it has a generator; put [ ] around it",
    r"type Module\(<module '([\w.]+)'.*": r"\1",
    r"Cannot capture the non-constant value.*": "a lambda uses a variable from outside it",
    r"Untyped global name '(\w+)'.*": r"it reads \1, which is no number, tuple, array or function",
    r"Type of variable '\$.*": "numba cannot follow it; look for := inside a condition",
    r"<OverloadSelector.*": "a value is of a kind that compiled code cannot hold",
}
PYTHON_INSTEAD = "To run it as ordinary Python, which is slower, decorate it with compiled=False."


def version_of(strategy: Strategy) -> str:
    """Changes with the function and with the helpers and constants that it reaches."""
    kinds = [(name, parameter.kind.__name__) for name, parameter in strategy.parameters.items()]
    return fingerprint(strategy.py_func, strategy.mixed, kinds, strategy.part.name)


def compiled_code(tactic: Tactic, game: str, compiling: Callable[[str], None]) -> native.Loaded:
    strategy = tactic.runnable

    def build() -> native.MachineCode:
        compiling(strategy.name)
        from simlab.engine.compiler import compile_strategy

        try:
            return compile_strategy(strategy)
        except Exception as error:
            raise _compile_fault(strategy, error) from None

    code = native.load(f"{game} {tactic.version}", build)
    for name in code.whole:
        if tactic.parameters[name] % 1:
            problem = f"needs a whole number for {name}, not {tactic.parameters[name]}"
            raise strategy.fault(f"{problem}. To tune it, annotate it as `{name}: int`")
    return code


def _users_place(places: list[tuple[str, int]]) -> tuple[str, int] | None:
    return next((p for p in places if not is_library_file(p[0]) and not is_simlab_file(p[0])), None)


def _compile_fault(strategy: Strategy, error: Exception) -> StrategyError:
    text = _STYLE.sub("", str(error))
    lines = [line.strip() for line in text.splitlines()]
    reason = next((s for s in lines if s and not s.startswith("Failed in nopython")), repr(error))
    if call := next((line for line in lines if line.startswith(">>>")), None):
        reason = f"compiled code has no {call[4:]}"
    for pattern, words in _PLAIN_WORDS.items():
        reason = re.sub(pattern, words, reason)
    found = _FRAME.findall(text) + re.findall(r" at (.+?) \((\d+)\)", text)
    own = strategy.py_func.__code__.co_filename
    # numba gives paths relative to the working folder.
    places = [(str(Path(file).resolve()), int(line)) for file, line in found if int(line)]
    places = [(own if file == str(Path(own).resolve()) else file, line) for file, line in places]
    problem = f"does not compile: {reason[:300].rstrip('.')}.\n{PYTHON_INSTEAD}".replace("?.", "?")
    return strategy.fault(problem, _users_place(places))


def rate_in_python(tactic: Tactic, view: Any, option: int, describe: Callable[[Any], str]) -> float:
    strategy, place = tactic.runnable, None
    leading = (view,) if strategy.part.yes_or_no else (view, option)
    try:
        rating = strategy.py_func(*leading, **strategy.arguments(tactic.parameters))
        problem = _objection(strategy, rating)
        if problem is None:
            return float(rating)
        place = _only_return(strategy)
    except SimlabError:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)[::-1]
        place = _users_place([(frame.filename, frame.lineno or 0) for frame in frames])
        problem = f"raised {type(error).__name__}: {error}"
    if not strategy.part.yes_or_no:
        problem += f", when rating {strategy.part.option_names[option]}"
    raise strategy.fault(f"{problem}.\nPosition: {describe(view)}", place)


def _objection(strategy: Strategy, rating: Any) -> str | None:
    if not isinstance(rating, numbers.Real | np.bool_):
        return f"returned {rating!r:.60}, not a number"
    number = float(rating)
    if math.isnan(number):
        return "returned NaN"
    if strategy.part.yes_or_no and not 0 <= number <= 1:
        return f"returned {number:g}, not True, False or a probability"
    if strategy.mixed and not 0 <= number <= LARGEST_WEIGHT:
        return f"returned {'a negative' if number < 0 else 'an infinite'} weight, {number:g}"
    return None


def _only_return(strategy: Strategy) -> tuple[str, int] | None:
    code = strategy.py_func.__code__
    steps = [step for step in dis.get_instructions(code) if step.opname.startswith("RETURN")]
    lines = {step.positions.lineno for step in steps if step.positions}
    return (code.co_filename, lines.pop() or 0) if len(lines) == 1 else None
