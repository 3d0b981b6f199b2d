"""Counts how often each option of one decision is offered to the hero, and is chosen."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from simlab.engine.block import head_of
from simlab.engine.compiled_match import CompiledMatch
from simlab.engine.match import Match
from simlab.engine.option_names import OptionNames
from simlab.kit.declared import declared_by
from simlab.kit.game import Answer, Game
from simlab.kit.views import option_names
from simlab.run.answer_hooks import after_each_answer


class OfferCounter:
    """Counts the offers in the games of one chunk."""

    def __init__(self, match: Match, decision: str) -> None:
        self._match, self._decision = match, decision
        self._offered, self._chosen, self._forced = (Counter[str]() for _ in range(3))
        self._callbacks: list[object] = []

    def _start_again(self) -> None:
        for counter in self._offered, self._chosen, self._forced:
            counter.clear()
        self._callbacks = []

    def tap_lanes(self, table: CompiledMatch, block: np.ndarray) -> None:
        self._start_again()
        match, head, declared = self._match, head_of(block), declared_by(self._match.game.code)
        kind, names = declared.decisions[self._decision].kind, declared.options[self._decision]
        offers = OptionNames(table.game, self._decision)

        def named(options: np.ndarray, lanes: np.ndarray) -> list[str]:
            if kind == "one_of":
                rows = table.game.layout.cells["_offer_rows"].within(block)[options, :, lanes]
                return [offers.of(row) for row in rows.tolist()]
            if kind == "one_seat":
                return [f"seat {s + 1}" for s in (head["seat"][lanes] + options) % match.players]
            return [names[option] for option in options.tolist()]

        def listen() -> None:
            lanes = np.flatnonzero(head["asked"] & head["active"])
            lanes = lanes[match.roles_by_seat[head["rotation"], head["seat"][lanes]] == 0]
            options, places = np.nonzero(head["legal"][: len(names), lanes])
            self._offered.update(named(options, lanes[places]))
            self._chosen.update(named(head["choice"][lanes], lanes))
            forced = lanes[np.bincount(places, minlength=len(lanes)) == 1]
            self._forced.update(named(head["choice"][forced], forced))

        number = match.game.decisions.index(self._decision)
        self._callbacks = after_each_answer(head, match.players, number, listen)

    def tap_python(self, answer: Answer, deal: int) -> Answer:
        if self._callbacks:  # its code has turned out not to fit lanes
            self._start_again()

        def tapped(game: Game, decision: str, seat: int, legal: Sequence[bool]) -> int:
            choice = answer(game, decision, seat, legal)
            if decision == self._decision and game._role_at(seat) == 0:
                names = option_names(game, decision, seat)
                self._offered.update(names[option] for option in np.flatnonzero(legal))
                self._chosen[names[choice]] += 1
                self._forced[names[choice]] += sum(legal) == 1
            return choice

        return tapped

    def watch(self, head: np.void) -> None:
        """How the games end does not matter here."""

    def rows(self) -> np.ndarray:
        """For each option, the times that it was offered, chosen, and the only one."""
        rows = [(n, k, self._chosen[n], self._forced[n]) for n, k in self._offered.items()]
        longest = max(map(len, self._offered), default=1)
        counts = [(name, "i8") for name in ("offered", "chosen", "forced")]
        return np.array(rows, [("option", f"U{longest}"), *counts])
