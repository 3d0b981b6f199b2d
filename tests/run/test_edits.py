"""An edit takes effect, however the game reaches what was edited."""

import shutil
import textwrap

import pytest

import simlab
from simlab.kit.registry import collecting
from tests.run.edits import IN_A_FILE, IN_A_MODULE, IN_CODE, LOADER, edit, mean, project
from tests.run.support import command, games_played, store

pytestmark = pytest.mark.filterwarnings("ignore::simlab.SimlabWarning")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("parts", "change"),
    [
        pytest.param(parts, change, id=name)
        for cases, change in (
            (IN_CODE, ("prize.py", "* 1", "* 5")),
            (IN_A_MODULE, ("cfg.py", "* 1", "* 5")),
            (IN_A_FILE, ("prizes.csv", "1", "5")),
        )
        for name, parts in cases.items()
    ],
)
def test_the_next_sweep_has_the_new_mean(tmp_path, parts, change):
    scenario, (file, old, new) = project(tmp_path, *parts), change
    before = mean(store(scenario, tmp_path / "out"))
    assert games_played(scenario, tmp_path / "out")[1] == 0
    edit(tmp_path / file, old, new)
    assert mean(store(scenario, tmp_path / "out")) == pytest.approx(before + 4)
    assert mean(simlab.sweep(scenario)) == pytest.approx(before + 4)


def test_a_cached_loader_keeps_the_game_in_lanes(tmp_path, recwarn):
    pure = "@functools.cache\ndef twice(n):\n    return 2 * n\n"
    simlab.sweep(project(tmp_path, LOADER + pure, "", "load() + twice(self.roll(3))"))
    assert not [each for each in recwarn if "Python" in str(each.message)]


@pytest.mark.slow
def test_a_file_that_is_read_in_a_rare_game_counts_in_a_new_process(tmp_path):
    rare = "(load(str(self.roll(2))) if self.roll(60) == 1 else 0)"
    project(tmp_path, LOADER, "", rare)
    (tmp_path / "s.yaml").write_text("game: prize\nplugins: [prize.py]\ngames: 500\n")

    def run(*words):
        process = command(*words, cwd=tmp_path)
        return process.communicate()[1], process.returncode

    assert run("sweep", "s.yaml", "--no-report")[1] == 0
    before = mean(simlab.load(tmp_path / "reports" / "s"))
    edit(tmp_path / "prizes.csv", "1", "5")
    assert "prizes.csv has changed" in run("replay", "reports/s")[0]
    assert "prizes.csv has changed" in run("sweep", "s.yaml", "--no-report")[0]
    assert mean(simlab.load(tmp_path / "reports" / "s")) > before


@pytest.mark.parametrize("way", ["worked out", "cached loader"])
def test_a_notebook_that_does_not_run_its_cell_again_sees_the_edit(tmp_path, way):
    project(tmp_path, *IN_A_FILE[way])
    file = tmp_path / "prize.py"
    file.write_text(file.read_text().replace("import cfg", ""))
    with collecting():
        exec(compile(file.read_text(), file, "exec"), cell := {"__file__": file, "__name__": "nb"})
    scenario = {"game": cell["Prize"], "games": 200}
    before = mean(store(scenario, tmp_path / "out"))
    edit(tmp_path / "prizes.csv", "1", "5")
    assert mean(store(scenario, tmp_path / "out")) == pytest.approx(before + 4)


DOORS = """
import functools
from pathlib import Path
from simlab.kit import *

@functools.cache
def load():
    return tuple(map(int, Path(__file__).with_name("prizes.csv").read_text().split(",")))

class Doors(Game):
    players = 1
    face = public(0)
    door = choice(2)
    {member}

    def run(self):
        self.face = self.roll(2)
        self.score[0] = {prizes}[self.door(0)] + self.face
"""


@pytest.mark.parametrize(
    ("member", "prizes"),
    [("prizes = worked_out(lambda game: load())", "self.prizes"), ("", "load()")],
    ids=["worked out", "cached loader"],
)
@pytest.mark.slow
def test_an_expert_learns_the_new_prizes(tmp_path, member, prizes):
    def score(folder, **options):
        hero = {"name": "expert", "training": 20_000}
        scenario = {"game": "doors", "plugins": [str(folder / "doors.py")], "hero": hero}
        return mean(store(scenario | {"games": 500}, folder / "out", **options))

    (first := tmp_path / "first").mkdir()
    (first / "doors.py").write_text(DOORS.format(member=member, prizes=prizes))
    (first / "prizes.csv").write_text("9,0")
    assert score(first) > 10
    copy = shutil.copytree(first, tmp_path / "copy")
    edit(copy / "prizes.csv", "9,0", "0,9")
    assert score(copy) > 10
    edit(first / "prizes.csv", "9,0", "0,8")
    assert score(first, fresh=True) > 9


@pytest.mark.parametrize(
    ("above", "member", "value"),
    [
        ("from scipy import stats", "", "(stats.poisson.rvs(10) if self.roll(20) == 1 else 0)"),
        ("import random", "x = worked_out(lambda game: random.randrange(1000))", "self.x"),
    ],
    ids=["in a rare branch", "worked out"],
)
def test_chance_from_outside_is_refused(tmp_path, above, member, value):
    with pytest.raises(simlab.GameError, match=r"prize\.py, line \d+.*draws random numbers"):
        simlab.sweep(project(tmp_path, above, member, value))


@pytest.mark.slow
def test_chance_that_cannot_be_recognised_is_not_remembered(tmp_path):
    above = textwrap.dedent("""
        import itertools
        COUNT = itertools.cycle([0, 20]).__next__
    """)
    scenario = project(tmp_path, above, "", "(COUNT() if self.roll(500) == 1 else 0)")
    games = simlab.sweep(scenario | {"games": 20_000, "record": 20_000}).games
    assert 5 <= (games.score > 20).sum() <= 40  # half of one in 500; not none, and not all
