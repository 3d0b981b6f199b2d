"""Draws one player's view of any game."""

import math
import re
from typing import Any

from simlab.kit.declared import declared_by
from simlab.kit.fields import Field
from simlab.kit.game import Game
from simlab.kit.piles import SeenPile
from simlab.kit.views import View
from simlab.report.words import capital, count
from simlab.telling.indices import value_in_words
from simlab.telling.names import built_in_board, named_fields
from simlab.telling.piles import cards_in_words
from simlab.terminal.conversation import Paragraph

_WIDEST_CELL, _LONGEST_IN_ORDER = 20, 13


def draw(view: View, code: type[Game]) -> list[Paragraph]:
    own, parent = built_in_board(code)
    declared, shared = declared_by(code), list[Paragraph]()
    drawn = set(declared_by(parent).fields if parent else ())
    if own and code is not parent:
        drawn -= set(own.ONLY_TOLD)
    seats = sorted([view, *view.rivals], key=lambda player: player.seat)
    table = [[""], *(["You" if each is view else f"Seat {each.seat}"] for each in seats)]
    for name, field in named_fields(code).items():
        if name in drawn or field.sight not in ("public", "private"):
            continue
        title, options = capital(name.replace("_", " ")), list(declared.options.values())
        if field.sight == "public" and field.per_seat:
            cells = [_in_words(getattr(each, name), field, options) for each in seats]
            for row, cell in zip(table, [title, *cells], strict=True):
                row.append(cell)
            continue
        title, value = f"Your {title.lower()}" if field.per_seat else title, getattr(view, name)
        if grid := _grid(value, field, options) if field.most is None else None:
            shared += [f"  {title}:", grid]
        else:
            shared.append(f"  {title}: {_in_words(value, field, options)}")
    for name, pile in declared.piles.items():
        title = capital(name.replace("_", " "))
        owners = zip(seats, table[1:], strict=True) if pile.per_seat else [(view, [""])]
        texts = [(row, _pile_in_words(getattr(each, name))) for each, row in owners]
        if pile.per_seat and max(len(text) for _, text in texts) <= _WIDEST_CELL:
            table[0].append(title)
            for row, text in texts:
                row.append(text)
            continue
        for (who, *_), text in texts:
            owner = {"": "", "You": "Your "}.get(who, f"{who}'s ")
            shared.append(f"  {owner}{title.lower() if owner else title}: {text}")
    if len(table[0]) > 1:
        shared.insert(0, table)
    return own.board(view) + shared if own else shared


def _pile_in_words(pile: SeenPile) -> str:
    if pile._is_seen:
        return cards_in_words(pile, in_order=len(pile) <= _LONGEST_IN_ORDER) or "-"
    known = (
        f", with {cards_in_words(pile.known)}" if 0 < len(pile.known) <= _LONGEST_IN_ORDER else ""
    )
    return count(len(pile), "card") + known if pile else "-"


def _names_for(value: tuple[object, ...], options: list[tuple[str, ...]]) -> tuple[str, ...] | None:
    """A list that is as long as a decision has named options has a number for each of them."""
    fitting = {n for n in options if len(n) == len(value) and n[0] not in ("0", "no")}
    return fitting.pop() if len(fitting) == 1 else None


def _in_words(value: Any, field: Field, options: list[tuple[str, ...]]) -> str:
    if isinstance(value, tuple) and value and isinstance(value[0], tuple):
        return " | ".join(_in_words(each, field, options) for each in value)
    if not isinstance(value, tuple) or field.most is not None:
        return value_in_words(value, field) or "-"
    names = None if field.names else _names_for(value, options)
    if all(isinstance(each, bool) for each in value):
        places = [at for at, is_on in enumerate(value) if is_on]
        return ", ".join(names[at] if names else value_in_words(at, field) for at in places) or "-"
    if names:
        return ", ".join(f"{name} {n}" for name, n in zip(names, value, strict=True) if n) or "-"
    return value_in_words(value, field)


def _grid(value: object, field: Field, options: list[tuple[str, ...]]) -> list[list[str]] | None:
    """Draws lists of lists, and squares that are named like a1. Returns None for all else."""
    if not isinstance(value, tuple):
        return None
    if isinstance(value[0], tuple):
        return [[" ", *(value_in_words(item, field) for item in row)] for row in value]
    names = _names_for(value, options) or ()
    if not names or not all(re.fullmatch(r"[a-z]\d+", name) for name in names):
        return None
    files, ranks = (list(dict.fromkeys(n[part] for n in names)) for part in (0, slice(1, None)))
    if math.prod(map(len, (files, ranks))) != len(set(names)):
        return None
    marks = {
        name: value_in_words(int(mark), field) if mark or field.names else "."
        for name, mark in zip(names, value, strict=True)
    }
    return [[" ", " ", *files], *([" ", r, *(marks[f + r] for f in files)] for r in ranks)]
