"""The names of a `one_of`'s options, which compiled code writes as rows of numbers."""

import math
import re
from collections.abc import Collection, Sequence
from itertools import product

from simlab.compiler.refusal import Refusal
from simlab.engine.compiled_code import GameCode
from simlab.kit.cards import card_name
from simlab.kit.offers import MOST_PARTS

_MOST_OPTIONS_TO_LIST = 200_000


class OptionNames:
    def __init__(self, game: GameCode, decision: str) -> None:
        self._words = game.setting.words
        forms = game.how_it_asks(decision).get("forms", {})
        self._forms = {int(head): parts for head, parts in forms.items()}
        self._known: dict[tuple[int, ...], str] = {}

    def of(self, row: Sequence[int]) -> str:
        if (key := tuple(row)) not in self._known:
            members = [part["words"] for part in self._forms[row[0]]]
            self._known[key] = card_name(self._words.value_of(row, members))
        return self._known[key]

    def rows_called(self, names: Collection[str]) -> list[list[int]]:
        """The rows of the options with these names, among all that the game could offer."""
        named_numbers = {int(n) for name in names for n in re.findall(r"-?[0-9]+", name)}
        rows = []
        for head, parts in self._forms.items():
            # A class of tuples may name itself as it likes. Any other name shows its numbers.
            shows_numbers = self._words.class_in(head) is tuple
            codes = [self._codes(part, named_numbers if shows_numbers else None) for part in parts]
            if math.prod(map(len, codes)) > _MOST_OPTIONS_TO_LIST:
                raise Refusal("it has too many possible options to find those of `never`")
            every = ([head, *own, *[0] * (MOST_PARTS - len(own))] for own in product(*codes))
            rows += [row for row in every if self.of(row) in names]
        return rows

    def _codes(self, part: dict[str, list[int]], only: set[int] | None) -> list[int]:
        low, high = part["numbers"] or (0, -1)
        numbers = range(low, high + 1) if only is None else [n for n in only if low <= n <= high]
        values = [*(self._words.all[word] for word in part["words"]), *numbers]
        return sorted(set(map(self._words.code_of, values)))
