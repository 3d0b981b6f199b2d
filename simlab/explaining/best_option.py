"""Terms about the option that a choice would take, for the game's other decisions."""

from dataclasses import replace

import numpy as np

from simlab.explaining.plug_in import expression_of, helpers_of
from simlab.explaining.positions import Positions
from simlab.explaining.rules import Count
from simlab.explaining.terms import Term
from simlab.explaining.wording import sum_in_words, winning_end


def about_the_best(choice: str, count: Count, seen: Positions) -> list[Term]:
    """Returns terms about the option that `count` likes best; of equals, the first.

    There are none unless the view tells which options are legal.
    """
    allowed = _allowed(seen)
    if allowed is None or not count.lines:
        return []
    name, spoken = f"best_{choice}", f"your best {choice.replace('_', ' ')}"
    helper = (
        f"def {name}(view: View) -> int:\n"
        f"    counts = [{expression_of(count)} if {allowed} else -1e18 "
        f"for option in range({seen.legal.shape[1]})]\n"
        "    return counts.index(max(counts))"
    )
    total, end = sum_in_words(count), winning_end(count)
    note = f"{spoken.capitalize()} is the one for which {total} is {end}; of equals, the first."
    terms = []
    for term in (term for term in seen.values if term.by_option):
        call = f"[{term.code} for option in range({seen.legal.shape[1]})][{name}(view)]"
        helpers = (*helpers_of([*(t for line in count.lines for t in line.terms), term]), helper)
        texts = [_about(text, spoken) for text in (term.noun, term.test, *term.flag)]
        terms.append(
            replace(
                term,
                code=call,
                noun=texts[0],
                test=texts[1],
                flag=tuple(texts[2:]),
                notes=(note,),
                helpers=helpers,
                by_option=False,
            )
        )
    return terms


def _about(text: str, best: str) -> str:
    spoken = {"it": best, "its": f"{best}’s"}
    return " ".join(spoken.get(word, word) for word in text.split(" "))


def _allowed(seen: Positions) -> str | None:
    """Code that is true for the legal options."""
    if seen.legal.all():
        return "True"
    for term, values in seen.values.items():
        for test, holds in ("> 0", values > 0), ("== 0", values == 0):
            if term.by_option and np.array_equal(holds, seen.legal):
                return f"{term.code} {test}"
    return None
