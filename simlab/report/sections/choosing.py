"""Which of a run's tables an answer about the game itself comes from."""

from simlab.report import words
from simlab.report.study import Case, Sense, Study, grouped


def ranked(study: Study, cases: list[Case], sense: Sense) -> tuple[float, int, list[Case]]:
    """The cases, led by those that an answer may come from; their sense, and their number."""
    ranks = study.by_sense(cases, sense)
    level, first = ranks[0]
    first = [case for case in first if case.rules == study.base_rules] or first
    if not first[0].alike:
        by_size = grouped(first, lambda case: (case.players, case.rules)).values()
        first = [min(own, key=study.lopsidedness.__getitem__) for own in by_size]
    return level, len(first), list(dict.fromkeys([*first, *(c for _, g in ranks for c in g)]))


def scoped(study: Study, first: Case, answer: str) -> str:
    """Where rules are swept, an answer says which it is about."""
    if not first.rules or first.rules != study.base_rules:
        return answer
    return words.fitting(f"Under the base rules, {answer[0].lower()}{answer[1:]}", answer)


def labelled(cases: list[Case]) -> tuple[str, list[str]]:
    return words.told_apart([case.parts for case in cases])
