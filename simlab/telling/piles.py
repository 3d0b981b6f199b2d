"""What is done to piles, in words."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from simlab.engine.seat_record import sees
from simlab.engine.witnesses import Action
from simlab.kit import pile_memory
from simlab.kit.cards import Placed, card_name
from simlab.kit.game import Game
from simlab.report.words import capital, count


def cards_in_words(cards: Iterable[object], in_order: bool = True) -> str:
    """Such as "3 × copper, estate"."""
    names = list(map(card_name, cards))
    runs = groupby(names if in_order else sorted(names, key=names.index))
    sizes = ((name, len(list(run))) for name, run in runs)
    return ", ".join(f"{size} × {name}" if size > 1 else name for name, size in sizes)


@dataclass
class Transfer:
    """Cards that go from one pile to another. Those that nobody names are only counted."""

    source: str
    target: str
    cards: list[object]
    unseen: int

    def joins(self, later: "Transfer") -> bool | None:
        """Takes the later cards in, if it can. None if an earlier transfer might."""
        if later.source != self.source:
            return False
        if later.target != self.target:
            return None
        self.cards, self.unseen = self.cards + later.cards, self.unseen + later.unseen
        return True

    def __str__(self) -> str:
        cards = cards_in_words(self.cards) or count(self.unseen, "card")
        return f"From {self.source} to {self.target}: {cards}."


def action_in_words(
    game: Game, seat: int | None, action: Action, kinds: list[int]
) -> Transfer | str:
    """Tells an action as this seat sees it. With no seat, nothing is secret."""
    piles = game._setting.cards.piles
    source, target = (_title(piles[number], seat) for number in action[1:3])
    cards, seers = list(map(game._piles.card_of, kinds)), action.how
    if action.action == pile_memory.SHUFFLE:
        return f"{capital(source)} is shuffled."
    if action.action == pile_memory.SWAP:
        return f"{capital(source)} is swapped with {target}."
    if action.action == pile_memory.GLANCE or not cards:
        return ""
    is_seen = seat is None or sees(game, seat, action)
    if action.action in (pile_memory.SHOW, pile_memory.SHOW_ONE):
        who = "everybody" if seers & (seers - 1) else f"seat {seers.bit_length()}"
        who = "you" if seat is not None and seers == 1 << seat else who
        what = capital(source) if action.action == pile_memory.SHOW else f"A card of {source}"
        return f"{what} is shown to {who}{f': {cards_in_words(cards)}' if is_seen else ''}."
    if seat is not None and action.action == pile_memory.MOVE_ALL:
        is_seen = bool((piles[action.source].seers | piles[action.target].seers) >> seat & 1)
    if action.action == pile_memory.MOVE and action.how:
        target = f"the bottom of {target}"
    return Transfer(source, target, cards if is_seen else [], 0 if is_seen else len(cards))


def _title(pile: Placed, seat: int | None) -> str:
    name = pile.name.replace("_", " ")
    if pile.owner is None:
        return f"the {name}"
    return f"your {name}" if pile.owner == seat else f"seat {pile.owner + 1}'s {name}"
