"""`record` with `decisions`: a row for each decision, with what its player saw."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from simlab.engine.block import LANES, head_of
from simlab.engine.compiled_match import CompiledMatch
from simlab.engine.in_python import setting_for
from simlab.engine.match import Match
from simlab.errors import InputError
from simlab.kit.game import Answer, Game
from simlab.learn.sight import Shown, shown_in
from simlab.plan import narrowed
from simlab.run.answer_hooks import after_each_answer
from simlab.run.card_columns import CardColumns, DecisionBatch

MOST_VALUES = 500_000_000  # rows times columns, in a run
_TAKEN = {"cell", "players", "game", "seat", "role", "player", "step", "decision", "choice"}
_TAKEN |= {"round", "legal", "score", "share", "win_share"}


def too_many(values: float) -> InputError:
    return InputError(
        f"record: the decisions table would hold about {values:,.0f} numbers, and the limit is "
        f"{MOST_VALUES:,}. Record fewer games."
    )


class DecisionRecorder:
    """Makes a row for each decision in the games of one chunk."""

    def __init__(self, match: Match) -> None:
        self._match, self._setting = match, setting_for(match)
        self._shown = shown_in(self._setting)
        self._options = max(map(len, self._setting.declared.options.values()))
        self._most = MOST_VALUES // sum(
            int(np.prod(self._setting.shapes[f.name])) for f in self._shown
        )
        self._cards = CardColumns(self._setting)
        self._pending: list[DecisionBatch] = []
        self._count = 0
        self._blocks: dict[tuple[int, int], DecisionBatch] = {}
        self._callbacks: list[object] = []  # they must outlive the code that calls them

    def _add(self, batch: DecisionBatch) -> None:
        self._count += len(batch["_lane"])
        if self._count <= self._most:
            self._pending.append(batch)

    def tap_lanes(self, table: CompiledMatch, block: np.ndarray) -> None:
        head, cells = head_of(block), table.game.layout.cells
        names = ["_seat", "_choice", "_rounds", *(field.name for field in self._shown)]
        arrays = {name: cells[name].within(block) for name in names}
        arrays |= {name: cells[name].within(block) for name in self._cards.cells}
        arrays["_legal"] = head["legal"][: self._options]
        lengths = {n: of.within(block) for n in names if (of := cells[n].lengths)}
        self._pending, self._count = [], 0
        self._cards.read_as_in(table.game)

        def listen(decision: int) -> None:
            lanes = np.flatnonzero(head["asked"] & head["active"])
            batch = {name: np.moveaxis(a[..., lanes], -1, 0) for name, a in arrays.items()}
            batch |= {name: batch[name] != 0 for name in batch if cells[name].kind is bool}
            batch |= {f"_{n} length": np.moveaxis(a[..., lanes], -1, 0) for n, a in lengths.items()}
            self._add(batch | {"_lane": lanes, "_decision": np.full(len(lanes), decision)})

        for number in range(len(self._match.game.decisions)):
            listener = partial(listen, number)
            self._callbacks += after_each_answer(head, self._match.players, number, listener)

    def tap_python(self, answer: Answer, deal: int) -> Answer:
        if self._callbacks:  # its code has turned out not to fit lanes
            self._pending, self._count, self._callbacks = [], 0, []

        def tapped(game: Game, decision: str, seat: int, legal: Sequence[bool]) -> int:
            choice = answer(game, decision, seat, legal)
            number = self._match.game.decisions.index(decision)
            batch: dict[str, object] = {
                "_lane": deal % LANES,
                "_seat": seat,
                "_choice": choice,
                "_rounds": game._rounds,
                "_decision": number,
                "_legal": [*legal, *[False] * (self._options - len(legal))],
            }
            for field in self._shown:
                batch[field.name] = value = getattr(game, field.name)
                if field.grows:
                    shape = self._setting.shapes[field.name]
                    batch[field.name], batch[f"_{field.name} length"] = _padded(value, shape)
            batch |= self._cards.values_in(game, number)
            self._add({name: np.array([value], np.int64) for name, value in batch.items()})
            return choice

        return tapped

    def watch(self, head: np.void) -> None:
        if self._count > self._most:
            raise too_many(self._count / self._most * MOST_VALUES)
        batch, self._pending = self._pending, []
        if batch:
            joined = {name: np.concatenate([each[name] for each in batch]) for name in batch[0]}
            order = np.argsort(joined["_lane"], kind="stable")
            columns = self._columns(head, {name: array[order] for name, array in joined.items()})
            self._blocks[int(head["number"]), int(head["rotation"])] = {
                name: narrowed(values) for name, values in columns
            }

    def _columns(self, head: np.void, batch: DecisionBatch) -> Iterator[tuple[str, np.ndarray]]:
        match, rotation = self._match, int(head["rotation"])
        lane, seat = batch["_lane"], batch["_seat"]
        won = head["winners"] >> np.arange(match.players)[:, None] & 1
        counts = np.array([len(each) for each in self._setting.declared.options.values()])
        yield "game", (int(head["number"]) * LANES + lane) * match.rotations + rotation
        yield "seat", seat + 1
        yield "player", np.array(match.seatings[rotation])[seat]
        yield "step", np.arange(len(lane)) - np.searchsorted(lane, lane) + 1
        yield "decision", batch["_decision"]
        yield "choice", batch["_choice"]
        yield from self._cards.options(batch)
        yield "score", head["amounts"][2 + seat, lane]
        yield "share", (won * head["each_winner"])[seat, lane]
        for option in range(self._options):
            exists = option < counts[batch["_decision"]]
            yield f"legal_{option}", (batch["_legal"][:, option] != 0) & exists
        yield "round", batch["_rounds"].astype(np.int64) + 1
        for left in range(match.players):
            for field in self._shown:
                if field.of_rivals or not left:
                    yield from self._field(field, batch, left)
        yield from self._cards.piles(batch)

    def _field(
        self, field: Shown, batch: DecisionBatch, left: int
    ) -> Iterator[tuple[str, np.ndarray]]:
        """Yields a field's columns for the player who sits `left` places to the mover's left."""
        rows, seats = np.arange(len(batch["_seat"])), (batch["_seat"] + left) % self._match.players
        own = (rows, seats) if self._setting.declared.fields[field.name].per_seat else rows
        name = "score_so_far" if field.name == "score" else field.name
        name = f"rival_{left}_{name}" if left else f"view_{name}" if name in _TAKEN else name
        arrays = {name: batch[field.name][own].astype(np.int64)}
        if field.grows:
            arrays[f"{name}_length"] = lengths = batch[f"_{field.name} length"][own]
            arrays[name][np.arange(field.shape[-1]) >= lengths[..., None]] = -1
        for stem, values in arrays.items():
            for index in np.ndindex(values.shape[1:]):
                yield "_".join([stem, *map(str, index)]), values[:, *index]

    def rows(self) -> np.ndarray:
        """Returns the rows, ordered by game and then step."""
        blocks = list(self._blocks.values()) or [{"game": np.zeros(0, np.int8)}]
        columns = {name: np.concatenate([each[name] for each in blocks]) for name in blocks[0]}
        rows = np.empty(len(columns["game"]), [(name, of.dtype) for name, of in columns.items()])
        for name, values in columns.items():
            rows[name] = values
        return rows[np.argsort(columns["game"], kind="stable")]


def _padded(value: Sequence[Any], shape: tuple[int, ...]) -> tuple[object, object]:
    """Pads lists that grow to their full size. Also returns their true lengths."""
    if len(shape) == 1:
        return [*value, *[0] * (shape[0] - len(value))], len(value)
    items, lengths = zip(*(_padded(item, shape[1:]) for item in value), strict=True)
    return items, lengths
