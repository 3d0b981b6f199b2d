"""Writes a card into a folder, as a page and as a plug-in."""

import itertools
import os
from pathlib import Path

from simlab._version import __version__
from simlab.errors import ResultsError
from simlab.explaining.plug_in import NAME
from simlab.explaining.sheet import Sheet
from simlab.files import write_atomically
from simlab.notices import notify
from simlab.report.page import templates


def check_folder(folder: Path) -> None:
    """Refuses a folder that cannot be written, before minutes of play are spent."""
    nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise ResultsError(
            f"cannot write to {folder}: {nearest} is not a folder that can be written."
        )


def write_card(folder: Path, sheet: Sheet, source: str) -> tuple[Path, Path]:
    """An earlier card took minutes to make, and may have been edited, so it is kept."""
    page = templates().get_template("card.html").render(sheet=sheet, version=__version__)
    paths = folder / "card.html", folder / f"{NAME}.py"
    contents = dict(zip(paths, (page.encode(), source.encode()), strict=True))
    folder.mkdir(parents=True, exist_ok=True)
    earlier = [path for path in paths if path.exists()]
    if any(not path.is_file() or path.read_bytes() != contents[path] for path in earlier):
        places = (folder / f"earlier-{number}" for number in itertools.count(1))
        (aside := next(place for place in places if not place.exists())).mkdir()
        for path in earlier:
            path.rename(aside / path.name)
        notify(f"The earlier card is kept in {aside}.")
    for path, content in contents.items():
        write_atomically(path, content)
    return paths
