"""What a player does about locking, and the words for it."""

from collections.abc import Hashable

from simlab.engine.match import Player
from simlab.games.fashion.crib import crib_lock
from simlab.plan import Cell
from simlab.report import words
from simlab.report.contests import Entry
from simlab.report.ranking import common_sense
from simlab.report.sections.crib import is_todays

_STYLES = {
    ("random", "random"): "random",
    ("loyal", "leader"): "casual",
    ("tactical", "outlook"): "tactical",
}


def _lock(player: Player, name: str) -> dict[str, float] | None:
    """The parameters of its lock, if that is this built-in. A search player decides for itself."""
    *_, lock = player.parts
    is_it = lock.name == name and not (lock.hides_built_in or lock.never or player.budget)
    return lock.parameters if is_it else None


def fixed_month(player: Player) -> int:
    """The month in which the player is made to lock, or 0."""
    return int((_lock(player, "fixed") or {}).get("month", 0))


def margin(player: Player) -> tuple[float, int] | None:
    """The lead that it waits for, and the month in which it stops waiting."""
    found = _lock(player, "margin")
    return (found["lead"], int(found["by"])) if found else None


def locks_by_the_card(entry: Entry) -> bool:
    return is_todays(entry.player.parts[-1], crib_lock) and not entry.player.budget


def forced_month(cell: Cell) -> int:
    return cell.rules.months - (cell.rules.deadline == "own_turn")


def style(player: Player) -> Hashable:
    """All about a player but its timing and the seed of its training."""
    *cards, lock = player.parts
    settings = [[item for item in t.parameters.items() if item[0] != "seed"] for t in cards]
    named = [(t.name, t.hides_built_in, t.mistakes, t.never) for t in cards]
    return repr((named, settings, lock.mistakes, lock.never, player.budget))


def situation_of(entry: Entry) -> Hashable:
    """All that an entry's result depends on, but for its own timing."""
    return style(entry.player), entry.setting


def style_name(player: Player) -> str:
    play, pick, _ = (part.name for part in player.parts)
    name = _STYLES.get((play, pick), play if play == pick else f"{play}/{pick}")
    return f"{name} (with mistakes)" if any(part.mistakes for part in player.parts) else name


def policy(player: Player, cell: Cell) -> str:
    """How it locks: in month 6; on a lead of 2, or else in month 8."""
    if month := fixed_month(player):
        return f"in month {month}" if month < forced_month(cell) else "only when forced"
    if waits := margin(player):
        by = f", or else in month {waits[1]}" if waits[1] < forced_month(cell) else ""
        return f"on a lead of {words.axis_value(waits[0])}{by}"
    if _lock(player, "crib") is not None:
        return "by the crib card"
    return "at random" if _lock(player, "random") is not None else f"as {player.label} does"


def sense(player: Player, cell: Cell) -> float:
    """A set month is less like real play the further it is from the middle of the game."""
    usual, month = common_sense(player, cell), fixed_month(player)
    if month >= forced_month(cell):
        return -1
    return min(usual, 1.5 - abs(month / cell.rules.months - 0.5)) if month else usual
