"""A game's crib card, with what it won in this run."""

from collections.abc import Iterator, Mapping, Sequence

from simlab.engine.match import Part, Player
from simlab.kit.strategy import Strategy
from simlab.report import words
from simlab.report.blocks import Place, Section, TextTable
from simlab.report.contests import Entry, entries, standings
from simlab.report.study import Study, grouped

_VERDICTS = {1: "", 0: "\nnot clearly above or below fair", -1: "\nless than fair"}
METHOD = (
    "The strategy “crib” does exactly what the card says, and chooses at random between equal "
    "counts. The card was derived from the expert, under the default rules."
)


def is_todays(part: Part, strategy: Strategy) -> bool:
    """Whether a part follows today's card. Stored results of an earlier one have its docstring."""
    is_plain = not (part.hides_built_in or part.mistakes or part.never)
    return is_plain and (part.name, part.summary) == (strategy.name, strategy.summary)


def follows(player: Player, strategies: Sequence[Strategy]) -> bool:
    return all(map(is_todays, player.parts, strategies)) and not player.budget


def section(
    study: Study,
    strategies: Sequence[Strategy],
    lines: Sequence[str],
    example: str,
    place: int = Place.DETAIL - 1,
) -> Iterator[Section]:
    """`strategies` has one for each decision. With no other hero, the card opens the report."""
    every = [entry for entry in entries(study) if entry.rivals and not entry.case.alike]
    own = [entry for entry in every if follows(entry.player, strategies)]
    if not own:
        return
    verdicts = dict(zip(own, standings(study, own), strict=True))
    shared, labels = words.told_apart([entry.setting[1:] for entry in own])
    rivals = {e: label or e.setting.who for e, label in zip(own, labels, strict=True)}
    rows = [
        {"Players": f"{players}\nfair: {words.rough(1 / players)}"}
        | {words.capital(rivals[entry]): entry.figure + _VERDICTS[verdicts[entry]] for entry in row}
        for players, row in sorted(grouped(own, lambda entry: entry.case.players).items())
    ]
    yield Section(
        "crib",
        f"How should I play {study.plan.game.title}?",
        _answer(verdicts),
        TextTable(words.commas("What the card wins", shared), rows),
        notes=[METHOD],
        place=Place.QUESTION - 1 if len(own) == len(every) else place,
        steps=lines,
        remark=f"Example: {example}",
    )


def _answer(verdicts: Mapping[Entry, int]) -> str:
    by_rivals = grouped(verdicts, lambda entry: entry.rival_names)
    found = {rivals: {verdicts[entry] for entry in own} for rivals, own in by_rivals.items()}
    above = [rivals for rivals, signs in found.items() if signs == {1}]
    below = [rivals for rivals, signs in found.items() if -1 in signs]
    claims = [f"wins more than a fair share against {words.listing(above)}"] if above else []
    if below:
        verb = "wins" if all(found[rivals] == {-1} for rivals in below) else "can win"
        less = "less" if above else "less than a fair share"
        claims.append(f"{verb} {less} against {words.listing(below)}")
    plain = f"The crib card wins {words.span(entry.value for entry in verdicts)} of these games."
    return words.fitting(f"The crib card {', but '.join(claims)}.", plain) if claims else plain
