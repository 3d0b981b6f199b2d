"""A game's crib card, with what it won in this run."""

from collections.abc import Iterator, Mapping

from simlab.engine.match import Player
from simlab.report import words
from simlab.report.blocks import Place, Section, Table
from simlab.report.contests import Entry, entries, standings
from simlab.report.study import Study, grouped

_VERDICTS = {1: "", 0: "\nnot clearly above or below fair", -1: "\nless than fair"}
_METHOD = (
    "The strategy “crib” does exactly what the card says, and chooses at random where the card "
    "leaves a choice. It was made for the default rules."
)


def follows_the_card(player: Player) -> bool:
    exact = (p.name == "crib" and not (p.hides_built_in or p.mistakes) for p in player.parts)
    return all(exact) and not player.budget


def section(study: Study, card: Mapping[str, str]) -> Iterator[Section]:
    """`card` gives each line under its cue."""
    every = [entry for entry in entries(study) if entry.rivals and not entry.case.alike]
    own = [entry for entry in every if follows_the_card(entry.player)]
    if not own:
        return
    verdicts = dict(zip(own, standings(study, own), strict=True))
    shared, labels = words.told_apart([entry.setting[1:] for entry in own])
    rivals = {e: label or e.setting[1] for e, label in zip(own, labels, strict=True)}
    rows = [
        {"Players": f"{players}\nfair: {words.rough(1 / players)}"}
        | {words.capital(rivals[entry]): entry.figure + _VERDICTS[verdicts[entry]] for entry in row}
        for players, row in sorted(grouped(own, lambda entry: entry.case.players).items())
    ]
    yield Section(
        "crib",
        f"The crib card for {study.plan.game.title}",
        _answer(verdicts),
        Table("", [{"When": cue, "Do this": line} for cue, line in card.items()]),
        [Table(words.commas("What the card wins", shared), rows)],
        notes=[_METHOD],
        place=Place.QUESTION - 1 if len(own) == len(every) else Place.DETAIL - 1,
    )


def _answer(verdicts: Mapping[Entry, int]) -> str:
    by_rivals = grouped(verdicts, lambda entry: entry.setting[1].removeprefix("against "))
    found = {rivals: {verdicts[entry] for entry in own} for rivals, own in by_rivals.items()}
    above = [rivals for rivals, signs in found.items() if signs == {1}]
    below = [rivals for rivals, signs in found.items() if -1 in signs]
    claims = [f"wins more than a fair share against {words.listing(above)}"] * bool(above)
    if below:
        verb = "wins" if all(found[rivals] == {-1} for rivals in below) else "can win"
        claims.append(
            f"{verb} less{' than a fair share' * (not above)} against {words.listing(below)}"
        )
    more, less = (list(verdicts.values()).count(sign) for sign in (1, -1))
    tables = words.count(len(verdicts), "table")
    counted = (
        f"The crib card clearly beats a fair share at {more:,} of {tables}"
        f"{f', and falls short at {less:,}' * bool(less)}."
    )
    return words.fitting(f"The crib card {', but '.join(claims)}.", counted) if claims else counted
