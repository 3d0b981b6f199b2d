"""A report's figures, for use outside it."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

from simlab.errors import ResultsError
from simlab.files import write_atomically
from simlab.report import drawing
from simlab.report.outline import Outline


def figures_of(outline: Outline) -> dict[str, Figure]:
    colours = drawing.colours_of(outline.charts)
    figures = {chart.name: drawing.draw(chart, colours) for chart in outline.charts}
    for figure in figures.values():
        # Jupyter knows how to show a figure only once pyplot has been used.
        vars(figure)["_repr_png_"] = partial(drawing.saved, figure, "png")
    return figures


def write_figures(figures: Mapping[str, Figure], folder: Path, format: str) -> None:
    """Write a file for each figure. A file that simlab did not make is never replaced."""
    paths = {folder / f"{name}.{format}": figure for name, figure in figures.items()}
    for path in paths:
        if path.exists() and not (path.is_file() and drawing.MAKER.encode() in path.read_bytes()):
            raise ResultsError(
                f"{path} was not written by simlab, and would be overwritten. Move it."
            )
    folder.mkdir(exist_ok=True)
    for path, figure in paths.items():
        write_atomically(path, drawing.saved(figure, format))
