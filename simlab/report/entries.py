"""Who played against whom under which rules, read from the cells rather than from axis names."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import pandas as pd

from simlab.engine.match import Player
from simlab.plan import Cell
from simlab.report import words
from simlab.report.study import Study

_MOST_SETTINGS = 4  # in a name

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Entry:
    """One player's result in one cell. Entries that differ only in `player` are alternatives."""

    cell: Cell
    role: str
    player: Player
    rivals: tuple[Player, ...]  # in playing order; in a tournament, the pool
    name: str
    against: str  # the rivals' name
    setting: str  # the rules, seed and seat, as far as they matter in the study
    share: float
    low: float
    high: float

    @property
    def players(self) -> int:
        return self.cell.players

    @property
    def rival(self) -> Player | None:
        """The rivals' strategy, if they all have the same."""
        first = self.rivals[0]
        return first if all(other.identity == first.identity for other in self.rivals) else None

    @property
    def text(self) -> str:
        return words.share(self.share, self.low, self.high)

    def row(self, **columns: Any) -> dict[str, Any]:
        """For a chart's frame."""
        interval = {"win_share": self.share, "ci_low": self.low, "ci_high": self.high}
        table = {"players": self.players, "fair": 1 / self.players}
        return {"cell": self.cell.index} | table | interval | columns


def entries(study: Study, rules: bool = True) -> list[Entry]:
    """Heroes, and all players of line-ups and tournaments. Of repeats, the most played is kept.

    Without `rules`, their settings leave the rule options out.
    """
    columns = ["cell", "role", "games", "win_share", "ci_low", "ci_high"]
    rates = {row[:2]: row[2:] for row in _rows(study.table("win_rates"), columns)}
    settings, names = conditions(study, rules), _names(study)
    kept: dict[Hashable, tuple[int, Entry]] = {}
    for cell in study.cells:
        for role, player, rivals, seat in _contestants(cell):
            if (cell.index, role) not in rates:
                continue
            games, *interval = rates[cell.index, role]
            name, against = names[player.identity], _rivals_name(cell, rivals, names)
            setting = commas(settings[cell.index], f"from seat {seat}" if seat else "")
            entry = Entry(cell, role, player, rivals, name, against, setting, *interval)
            repeat = name, against, setting, cell.players, cell.rules
            if games > kept.get(repeat, (0,))[0]:
                kept[repeat] = games, entry
    return [entry for _, entry in kept.values()]


def conditions(study: Study, rules: bool = True) -> dict[int, str]:
    """By cell, what sets it apart other than its players: die 2:2:2, seed 3."""
    options = swept_options(study) if rules else []
    matches = {cell.index: cell.fixtures[0].match for cell in study.cells}
    seeds, rotations = (
        len({getattr(m, n) for m in matches.values()}) > 1 for n in ("seed", "rotate")
    )
    texts = {key: rules_text(each, options) for key, each in _distinct_rules(study).items()}
    return {
        index: commas(
            texts[id(match.rules)],
            f"seed {match.seed}" if seeds else "",
            "seats not rotated" if rotations and not match.rotate else "",
        )
        for index, match in matches.items()
    }


def swept_options(study: Study) -> list[str]:
    rules, options = _distinct_rules(study).values(), study.plan.game.rules.model_fields
    return [option for option in options if len({getattr(each, option) for each in rules}) > 1]


def rules_text(rules: Any, options: Sequence[str]) -> str:
    """Of several options, only those that are not at their defaults."""
    text = _spelt_out(rules, options) if len(options) == 1 else departures(rules, options)
    return text or ("default rules" if options else "")


def departures(rules: Any, options: Iterable[str]) -> str:
    """Those of the options that are not at their defaults, in words."""
    fields = type(rules).model_fields
    return _spelt_out(rules, [o for o in options if getattr(rules, o) != fields[o].default])


def _spelt_out(rules: Any, options: Iterable[str]) -> str:
    return words.settings({f"rules_{option}": getattr(rules, option) for option in options})


def all_alike(cell: Cell) -> bool:
    return len({player.identity for player in cell.entrants}) == 1


def table_names(study: Study) -> dict[int, str]:
    """By cell, who played and in what setting. With the number of players, no two read the same."""
    settings, names = conditions(study), _names(study)
    texts = {c.index: commas(_table_name(c, names), settings[c.index]) for c in study.cells}
    return _numbered(study, texts)


def cell_names(study: Study) -> dict[int, str]:
    """By cell, the number of players and the values of the other axes."""
    texts = {cell.index: study.describe(cell.index, ["players"]) for cell in study.cells}
    numbered = _numbered(study, texts)
    return {c.index: commas(f"{c.players} players", numbered[c.index]) for c in study.cells}


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def varying(frame: pd.DataFrame, *columns: str) -> list[str]:
    """Those of the columns that need a panel for each value."""
    return [column for column in columns if frame[column].nunique(dropna=False) > 1]


def player_counts(counts: Iterable[int], last: str = "or") -> str:
    return f"{words.runs(counts, last)} players"


def commas(*texts: str) -> str:
    return ", ".join(text for text in texts if text)


def _numbered(study: Study, texts: dict[int, str]) -> dict[int, str]:
    """Cells that would read the same get their numbers."""
    alike = grouped(study.cells, lambda cell: (cell.players, texts[cell.index])).values()
    return {
        cell.index: commas(texts[cell.index], f"cell {cell.index}" if len(cells) > 1 else "")
        for cells in alike
        for cell in cells
    }


def _table_name(cell: Cell, names: dict[str, str]) -> str:
    labels = [names[player.identity] for player in cell.entrants]
    if all_alike(cell):
        return f"all {labels[0]}"
    if cell.seating == "tournament":
        return _rivals_name(cell, cell.entrants, names)
    return (" against " if cell.seating == "hero" else " + ").join(labels)


def _distinct_rules(study: Study) -> dict[int, Any]:
    return {id(cell.fixtures[0].match.rules): cell.rules for cell in study.cells}


def _rows(frame: pd.DataFrame, columns: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    return zip(*(frame[column].tolist() for column in columns), strict=True)


def _contestants(cell: Cell) -> Iterator[tuple[str, Player, tuple[Player, ...], int]]:
    """Each role with its player, its rivals, and its seat if that is fixed (otherwise 0)."""
    if cell.seating == "tournament":
        yield from ((player.label, player, cell.entrants, 0) for player in cell.entrants)
        return
    fixture = cell.fixtures[0]
    lineup, roles, rotate = fixture.match.lineup, fixture.match.roles, fixture.match.rotate
    for index in range(1 if cell.seating == "hero" else len(lineup)):
        # A role of several seats has their mean, which is each one's share only by symmetry.
        if roles.count(roles[index]) == 1 or (rotate and len(set(roles)) == 1):
            rivals = lineup[index + 1 :] + lineup[:index]
            yield (
                fixture.role_names[roles[index]],
                lineup[index],
                rivals,
                0 if rotate else index + 1,
            )


def _rivals_name(cell: Cell, rivals: tuple[Player, ...], names: dict[str, str]) -> str:
    labels = [names[rival.identity] for rival in rivals]
    if cell.seating == "tournament":
        return f"a pool of {words.listing(labels, most=len(labels))}"
    return labels[0] if len(set(labels)) == 1 else " + ".join(labels)


def _names(study: Study) -> dict[str, str]:
    """By identity, a strategy's shortest label. No two strategies get the same."""
    players = (player for cell in study.cells for player in cell.entrants)
    distinct = (
        min(alike, key=lambda player: len(player.label))
        for alike in grouped(players, lambda player: player.identity).values()
    )
    names: dict[str, str] = {}
    for label, sharing in grouped(distinct, lambda player: player.label).items():
        marks = _told_apart(study, sharing) if len(sharing) > 1 else [""]
        names |= {p.identity: label + mark for p, mark in zip(sharing, marks, strict=True)}
    return names


def _told_apart(study: Study, players: list[Player]) -> list[str]:
    """By the settings in which they differ, or failing that by numbers."""
    settings = [_settings_of(study, player) for player in players]
    keys = dict.fromkeys(key for each in settings for key in each)
    differing = [key for key in keys if len({each.get(key) for each in settings}) > 1]
    texts = [words.settings({key: each.get(key) for key in differing}) for each in settings]
    if len(set(texts)) < len(texts) or not all(texts) or len(differing) > _MOST_SETTINGS:
        return [f" #{number}" for number in range(1, len(players) + 1)]
    return [f" ({text})" for text in texts]


def _settings_of(study: Study, player: Player) -> dict[str, Any]:
    parts, settings = study.plan.game.kernel.parts, dict[str, Any](budget=player.budget or None)
    for part, tactic in zip(parts, player.tactics, strict=True):
        owner = f"{part.name} " * (len(parts) > 1)
        own = tactic.parameters | {"mistakes": tactic.mistakes}
        settings |= {part.name: tactic.name} | {owner + key: value for key, value in own.items()}
    return settings
