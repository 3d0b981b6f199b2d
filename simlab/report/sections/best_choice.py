"""Whether the best way to play under the base rules stays so under the others."""

from collections.abc import Iterator

from simlab.report import words
from simlab.report.blocks import Place, Section, TextTable
from simlab.report.contests import METHOD, Contest, contests, entries
from simlab.report.study import Study, grouped


def section(study: Study) -> Iterator[Section]:
    settings = grouped(entries(study), lambda entry: entry.setting)
    groups = []
    for setting, others in settings.items():
        base = settings.get(setting._replace(rules=study.base_rules), [])
        names = {entry.name for entry in base} & {entry.name for entry in others}
        if base is not others and len(names) > 1:
            groups += [[e for e in side if e.name in names] for side in (base, others)]
    if not groups:
        return
    found = contests(study, groups)
    pairs = list(zip(found[::2], found[1::2], strict=True))
    upsets = [(old, new) for old, new in pairs if _loss(old, new, len(pairs))]
    answer = "No change of rules tried clearly changes the best way to play."
    if changing := dict.fromkeys(f"“{new.leader.case.rules}”" for _, new in upsets):
        claim = "The best way to play changes under"
        answer = words.fitting(f"{claim} {words.listing(changing)}.", f"{claim} the rules below.")
    yield Section(
        "assumptions",
        "Do the rules change how to play?",
        answer,
        TextTable(f"Compared with {study.base_rules}", [_upset(*pair) for pair in upsets or pairs]),
        notes=["The best choice changes when all that were best before are ruled out.", METHOD],
        place=Place.QUESTION - 1 if len(study.swept_options) > 1 else Place.DETAIL + 1,
    )


def _loss(old: Contest, new: Contest, among: int = 1) -> float:
    """What keeping to the old advice costs under the new rules, if it is shown to cost."""
    names = {entry.name for entry in old.best}
    if names & {entry.name for entry in new.unbeaten(among)}:
        return 0
    return new.leader.value - max(entry.value for entry in new.entries if entry.name in names)


def _upset(old: Contest, new: Contest) -> dict[str, str]:
    write = words.number if new.leader.scored else words.points
    return {
        "Table": words.commas(*new.leader.setting),
        "Best before": old.names,
        "Best now": f"{new.names}\nless than fair" if new.leader.falls_short else new.names,
        "Not switching costs": write(loss) if (loss := _loss(old, new)) else "",
    }
