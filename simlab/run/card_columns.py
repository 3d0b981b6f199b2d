"""The columns of the `decisions` table for piles, and for options that have names of their own."""

from collections.abc import Iterator, Sequence

import numpy as np

from simlab.engine.compiled_code import GameCode
from simlab.engine.option_names import OptionNames
from simlab.inputs.names import normalise
from simlab.kit.cards import card_name
from simlab.kit.game import Game
from simlab.kit.offers import ROW
from simlab.kit.pile_memory import MOST_OFFERED
from simlab.kit.setting import Setting

DecisionBatch = dict[str, np.ndarray]  # arrays with a row for each decision
_NamedColumns = Iterator[tuple[str, np.ndarray]]


class CardColumns:
    def __init__(self, setting: Setting) -> None:
        self._setting, declared = setting, setting.declared
        self.cells: list[str] = []  # the engine's fields that these columns need
        if declared.piles:
            self.cells += ["_pile_sizes", "_pile_counts"]
        if declared.has_offers:
            self.cells += ["_offer_count", "_offer_rows"]
        self._names: dict[tuple[int, ...], str] = {}  # by decision and row
        self._game: GameCode | None = None

    def read_as_in(self, game: GameCode) -> None:
        """Names options as this code does, which knows the numbers that stand for an IntEnum."""
        self._game = game

    def values_in(self, game: Game, decision: int) -> dict[str, object]:
        """Reads the same fields from a game that runs as Python."""
        piles, rows = range(len(self._setting.cards.piles)), game._offered_rows
        for row, value in zip(rows, game._offered, strict=True):
            self._names[decision, *row] = card_name(value)
        values = {
            "_pile_sizes": [game._piles.size(pile) for pile in piles],
            "_pile_counts": [game._piles.by_kind("counts", pile) for pile in piles],
            "_offer_count": len(rows),
            "_offer_rows": rows + [[0] * ROW] * (MOST_OFFERED - len(rows)),
        }
        return {name: values[name] for name in self.cells}

    def options(self, batch: DecisionBatch) -> _NamedColumns:
        """The chosen `option` by name, and all legal `options`."""
        declared, players = self._setting.declared, self._setting.players
        if not any(each.kind in ("one_of", "one_seat") for each in declared.decisions.values()):
            return
        chosen, offered = [], []
        for at, decision in enumerate(batch["_decision"].tolist()):
            name = list(declared.decisions)[decision]
            names: Sequence[str] = declared.options[name]
            if declared.decisions[name].kind == "one_seat":
                names = [
                    f"seat {(batch['_seat'][at] + left) % players + 1}" for left in range(players)
                ]
            elif declared.decisions[name].kind == "one_of":
                rows = batch["_offer_rows"][at, : batch["_offer_count"][at]].tolist()
                names = [self._name_of(decision, row) for row in rows]
            chosen.append(names[batch["_choice"][at]].encode())
            legal = zip(names, batch["_legal"][at].tolist(), strict=False)
            offered.append(", ".join(each for each, is_legal in legal if is_legal).encode())
        yield "option", np.array(chosen, bytes)
        yield "options", np.array(offered, bytes)

    def _name_of(self, decision: int, row: list[int]) -> str:
        if (key := (decision, *row)) not in self._names:
            assert self._game
            name = list(self._setting.declared.decisions)[decision]
            self._names[key] = OptionNames(self._game, name).of(row)
        return self._names[key]

    def piles(self, batch: DecisionBatch) -> _NamedColumns:
        """Yields each pile's size and, if the player sees the pile, its count of each card."""
        setting, rows = self._setting, np.arange(len(batch["_seat"]))
        cards = [normalise(card_name(card)) for card in setting.cards.kinds]
        cards = [
            f"{name}_{at}" if [*cards, "size"].count(name) > 1 else name
            for at, name in enumerate(cards)
        ]
        for name, field in setting.declared.piles.items():
            for left in range(setting.players if field.per_seat else 1):
                owners = (batch["_seat"].astype(int) + left) % setting.players
                numbers = setting.cards.first[name] + (owners if field.per_seat else 0)
                stem = f"rival_{left}_{name}" if left else name
                yield f"{stem}_size", batch["_pile_sizes"][rows, numbers]
                if field.seers(left, setting.players) & 1:
                    for kind, card in enumerate(cards):
                        yield f"{stem}_{card}", batch["_pile_counts"][rows, numbers, kind]
