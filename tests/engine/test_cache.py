"""Compiled code is kept on disk, and an edit always takes effect."""

import ctypes
import json
import os
import shutil
import subprocess
import sys

import pytest

import simlab
from simlab import disk_cache
from simlab.compiler.emitting import machine_code

STRATEGY = """
import numpy as np

import taste
from simlab.games import miss_magix
from taste import imported

CONSTANT = 0
TABLE = np.array([0, 0])


def helper(extra=0):
    return 0 + extra


def enclosing(captured):
    return lambda: captured


closure = enclosing(0)


@miss_magix.strategy
def mine(view, colour, parameter=0):
    body = 0
    own = body + parameter + CONSTANT + TABLE[1] + helper() + closure()
    return colour == own + taste.OFFSET + taste.called() + imported()


@miss_magix.strategy
def shy(view, colour):
    return colour == 2
"""
TASTE = """
OFFSET = 0
DEEP = 0


def called():
    return 0 + DEEP


def imported():
    return 0 * 1
"""
# With one pink card and a rival that never takes it, the hero wins only by choosing colour 1.
SCENARIO = """
game: miss_magix
players: 2
games: 2
rules: {deck: [0, 1, 0]}
plugins: [strategy.py]
hero: mine
field: shy
"""
RUN = """
import json, sys, simlab
stages = []
results = simlab.sweep("scenario.yaml", progress=lambda progress: stages.append(progress.stage))
facts = {"compiled": "compiling" in stages, "numba": "numba" in sys.modules}
print(json.dumps({"score": float(results.win_rates.mean_score[0])} | facts))
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "strategy.py").write_text(STRATEGY)
    (tmp_path / "taste.py").write_text(TASTE)
    (tmp_path / "scenario.yaml").write_text(SCENARIO)
    return tmp_path


def score_here(project):
    return simlab.sweep(project / "scenario.yaml", workers=1).win_rates.mean_score[0]


def edit(path, old, new):
    """As quickly as a script would: the size and the time stamp stay the same."""
    before, text = path.stat(), path.read_text()
    assert text.count(old) == 1 and len(old) == len(new)
    path.write_text(text.replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("strategy.py", "body = 0", "body = 1"),
        ("strategy.py", "parameter=0", "parameter=1"),
        ("strategy.py", "CONSTANT = 0", "CONSTANT = 1"),
        ("strategy.py", "[0, 0]", "[0, 1]"),
        ("strategy.py", "return 0 + extra", "return 1 + extra"),
        ("strategy.py", "extra=0", "extra=1"),
        ("strategy.py", "enclosing(0)", "enclosing(1)"),
        ("taste.py", "OFFSET = 0", "OFFSET = 1"),
        ("taste.py", "DEEP = 0", "DEEP = 1"),
        ("taste.py", "return 0 + DEEP", "return 1 + DEEP"),
        ("taste.py", "return 0 * 1", "return 1 * 1"),
    ],
)
def test_an_edit_takes_effect_in_the_same_process(project, file, old, new):
    assert score_here(project) == 0
    edit(project / file, old, new)
    assert score_here(project) == 1
    edit(project / file, new, old)
    assert score_here(project) == 0


@pytest.mark.slow
def test_a_new_process_compiles_only_what_is_new_or_damaged(project):
    score_here(project)
    cache = project / "cache"
    shutil.copytree(disk_cache.folder(), cache, ignore=_all_but_code)

    def run():
        environment = os.environ | {"SIMLAB_CACHE": str(cache)}
        command = [sys.executable, "-c", RUN]
        return json.loads(subprocess.check_output(command, cwd=project, env=environment))

    run()  # other tests write to the cache too, so its game may be laid out unlike the one here
    assert run() == {"score": 0, "compiled": False, "numba": False}

    before = set(cache.glob("*.code"))
    edit(project / "taste.py", "return 0 + DEEP", "return DEEP + 1")
    assert run() == {"score": 1, "compiled": True, "numba": False}
    new = sorted(set(cache.glob("*.code")) - before, key=lambda path: path.stat().st_size)
    _note_of_the_audit, entry = new

    whole = entry.read_bytes()
    entry.write_bytes(whole[:-100] + bytes([whole[-100] ^ 1]) + whole[-99:])
    assert run() == {"score": 1, "compiled": True, "numba": False}
    assert run() == {"score": 1, "compiled": False, "numba": False}


TOGETHER = """
import sys, time, simlab
from simlab.compiler.emitting import machine_code

def assemble(text, entry, real=machine_code.assemble):
    print("compiled", flush=True)
    time.sleep(1)
    return real(text, entry)

machine_code.assemble = assemble
print("ready", flush=True)
sys.stdin.readline()
simlab.sweep("scenario.yaml", workers=1)
"""


@pytest.mark.slow
def test_two_processes_do_not_compile_the_same_thing(project):
    subprocess.run([sys.executable, "-c", RUN], cwd=project, check=True, capture_output=True)
    edit(project / "taste.py", "return 0 + DEEP", "return 7 * DEEP")
    cache = project / "cache"
    shutil.copytree(disk_cache.folder(), cache, ignore=_all_but_code)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment, command = (
        os.environ | {"SIMLAB_CACHE": str(cache)},
        [sys.executable, "-c", TOGETHER],
    )
    both = [subprocess.Popen(command, cwd=project, env=environment, **pipes) for _ in range(2)]
    assert [each.stdout.readline() for each in both] == ["ready\n"] * 2
    for each in both:
        each.stdin.close()
    assert sorted(each.stdout.read() for each in both) == ["", "compiled\n"]
    assert [each.wait() for each in both] == [0, 0] and not list(cache.glob("*.lock"))


def _all_but_code(folder, names):
    return [name for name in names if not name.endswith(".code")]


@pytest.mark.parametrize("damage", [lambda whole: b"", lambda whole: whole[:-1], bytes.upper])
def test_a_damaged_entry_counts_as_missing(damage, tmp_path, monkeypatch):
    monkeypatch.setenv("SIMLAB_CACHE", str(tmp_path))
    disk_cache.write("entry", b"content")
    assert disk_cache.read("entry") == b"content"
    (tmp_path / "entry").write_bytes(damage((tmp_path / "entry").read_bytes()))
    assert disk_cache.read("entry") is None


def test_a_cache_that_cannot_be_written_costs_only_time(project, monkeypatch):
    score_here(project)
    monkeypatch.setenv("SIMLAB_CACHE", str(project / "taste.py" / "below a file"))
    edit(project / "taste.py", "return 0 * 1", "return 3 - 2")
    assert score_here(project) == 1


def test_the_cache_drops_what_was_used_longest_ago_and_only_its_own(tmp_path, monkeypatch):
    monkeypatch.setenv("SIMLAB_CACHE", str(tmp_path))
    monkeypatch.setattr(disk_cache, "MOST_BYTES", 100_000)
    (tmp_path / "notes.txt").write_bytes(bytes(200_000))
    names = [f"{number:040x}.code" for number in range(30)]
    for number, name in enumerate(names):
        disk_cache.write(name, bytes(10_000))
        os.utime(tmp_path / name, (number, number))
        assert disk_cache.read(names[0]) is not None
        assert sum(path.stat().st_size for path in tmp_path.glob("*.code")) <= 100_000
    kept = {path.name for path in tmp_path.iterdir()}
    assert len(kept) >= 9
    assert kept == {"notes.txt", names[0], *names[2 - len(kept) :]}


def test_a_missing_symbol_is_named():
    text = "declare void @absent()\ndefine void @run() {\ncall void @absent()\nret void\n}"
    with pytest.raises(simlab.SimlabError, match="absent"):
        machine_code.link(machine_code.assemble(text, "run"))


@pytest.mark.parametrize("name", ["exp", "log", "pow", "atan2", "round", "trunc"])
def test_maths_comes_from_pythons_library_also_once_numba_has_run(name):
    import numba

    assert numba.njit(lambda x: x**0.5)(4.0) == 2
    text = f"declare void @{name}()\ndefine ptr @run() {{\nret ptr @{name}\n}}"
    linked = ctypes.CFUNCTYPE(ctypes.c_void_p)(
        machine_code.link(machine_code.assemble(text, "run"))
    )()
    assert linked == ctypes.cast(getattr(ctypes.CDLL(None), name), ctypes.c_void_p).value
