"""What a player does about locking, and the words for it."""

from collections.abc import Iterable
from functools import lru_cache

from simlab.engine.match import Player, Tactic
from simlab.games.fashion import lock, pick, play
from simlab.games.fashion.block import LOCK, PICK, PLAY
from simlab.games.fashion.options import Rules
from simlab.report import words

_STYLES = {
    ("random", "random"): "random",
    ("loyal", "leader"): "casual",
    ("tactical", "outlook"): "tactical",
}


def fixed_month(player: Player) -> int | None:
    """The month in which it is made to lock. A search player decides for itself."""
    tactic = player.tactics[LOCK]
    is_fixed = _name(tactic) == "fixed" and not player.budget
    return int(tactic.parameters["month"]) if is_fixed else None


def margin(player: Player) -> tuple[float, int] | None:
    """The lead that it waits for, and the month in which it stops waiting."""
    tactic = player.tactics[LOCK]
    if _name(tactic) != "margin" or player.budget:
        return None
    return tactic.parameters["lead"], int(tactic.parameters["by"])


def forced_month(rules: Rules) -> int:
    return rules.months - (rules.deadline == "own_turn")


def style(player: Player) -> str:
    """All about a player but its timing. Different styles never read the same."""
    parts = _tactic(player.tactics[PLAY], PLAY), _tactic(player.tactics[PICK], PICK)
    name = _STYLES.get(parts, "/".join(parts))
    if not any(tactic.mistakes for tactic in player.tactics):
        return name
    mistakes = [words.axis_value(tactic.mistakes) for tactic in player.tactics]
    if len(set(mistakes)) == 1:
        return f"{name} (mistakes {mistakes[0]})"
    by_part = zip((play, pick, lock), mistakes, strict=True)
    return f"{name} ({', '.join(f'{p.name} mistakes {m}' for p, m in by_part if m != '0')})"


def explain_styles(players: Iterable[Player]) -> str:
    used = {style(player) for player in players}
    meanings = [
        f"{words.capital(name)} play means “play: {cards}” with “pick: {colour}”."
        for (cards, colour), name in _STYLES.items()
        if name in used
    ]
    return " ".join(meanings)


def policy(player: Player, rules: Rules) -> str:
    """How it locks: in month 6; on a lead of 2 (by month 8).

    A default month can lie past the end of a short game.
    """
    tactic = player.tactics[LOCK]
    if player.budget:
        return f"as {player.label} does"
    if month := fixed_month(player):
        return f"in month {month}" if month <= rules.months else "only when forced"
    if waits := margin(player):
        by = f" (by month {waits[1]})" * (waits[1] <= rules.months)
        return f"on a lead of {words.axis_value(waits[0])}{by}"
    return "at random" if _name(tactic) == "random" else f"as {_tactic(tactic, LOCK)} does"


def is_plain(player: Player) -> bool:
    """Whether its style and policy say more than its label."""
    at_random = _name(player.tactics[LOCK]) == "random" and style(player) != "random"
    return not player.budget and (at_random or fixed_month(player) is not None)


def months_text(months: Iterable[int], last: str = "or") -> str:
    """month 3; month 3 or 4; any of months 3 to 6; months 3 and 4."""
    distinct = set(months)
    if len(distinct) <= (2 if last == "or" else 1):
        return f"month {words.runs(distinct, last)}"
    return f"{'any of ' if last == 'or' else ''}months {words.runs(distinct)}"


def when(months: Iterable[int], rules: Rules) -> str:
    """in month 3 or 4; only when forced."""
    distinct = set(months)
    waits = min(distinct) >= forced_month(rules)
    return "only when forced" if waits else f"in {months_text(distinct)}"


def _name(tactic: Tactic) -> str:
    return f"your {tactic.name}" if tactic.hides_built_in else tactic.name


def _tactic(tactic: Tactic, part: int) -> str:
    return _spelt(part, _name(tactic), tuple(tactic.parameters.items()))


@lru_cache(maxsize=4096)
def _spelt(part: int, name: str, parameters: tuple[tuple[str, float], ...]) -> str:
    """With the parameters that are not a built-in's defaults."""
    built_in = (play, pick, lock)[part].built_in.get(name)
    defaults = {key: p.default for key, p in built_in.parameters.items()} if built_in else {}
    changed = [f"{k}={words.axis_value(v)}" for k, v in parameters if v != defaults.get(k)]
    return f"{name}({', '.join(changed)})" if changed else name
