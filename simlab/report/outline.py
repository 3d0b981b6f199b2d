"""Which sections a report has, and in what order."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec

from simlab.report.blocks import Place, Section
from simlab.report.study import Study

Source = Callable[[Study], Iterable[Section]]


def outline(study: Study) -> list[Section]:
    """Of sections with one key the first is kept, and a game's own come first."""
    sections: dict[str, Section] = {}
    for source in _sources(study) if study.cells else ():
        for section in source(study):
            sections.setdefault(section.key, section)
    ordered = sorted(sections.values(), key=lambda section: section.place)
    if not any(section.findings for section in ordered if section.place < Place.SHARES):
        return ordered
    return [
        replace(s, findings=(), body=[*s.findings, *s.body]) if s.routine else s for s in ordered
    ]


def _sources(study: Study) -> Iterator[Source]:
    game = f"simlab.games.{study.plan.game.name}"
    modules = [f"{game}.sections", *[f"{game}.exact"] * ("exact" in study.tables)]
    general = "tournament", "assumptions", "balance", "shares", "fairness"
    for module in modules + [f"simlab.report.{name}" for name in general]:
        if find_spec(module):
            yield import_module(module).sections
