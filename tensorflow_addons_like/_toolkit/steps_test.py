"""A step that copies one file stands in for a compiler."""

import fcntl
import os
import sys
from pathlib import Path

import pytest

from tensorflow_addons_like._toolkit import _steps

COPY = """
import sys, time, pathlib
source, output, runs = map(pathlib.Path, sys.argv[1:])
text = source.read_text()
runs.write_text(runs.read_text() + "x")
if text == "bad":
    sys.exit("first line\\nlast line")
if text == "saved again meanwhile":
    time.sleep(0.05)
    source.write_text("newer")
output.write_text(text)
"""


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("runs").touch()
    command = [sys.executable, "-S", "-c", COPY, "source", "output", "runs"]
    step = _steps.Step(command, Path("output"), lambda _: ["source"])

    def output_and_runs(text=None):
        if text is not None:
            Path("source").write_text(text)
        with _steps.locked(tmp_path) as lock:
            step.update(lock)
        return Path("output").read_text(), len(Path("runs").read_text())

    return output_and_runs


def test_contents_decide_and_dates_do_not(build):
    assert build("one") == build() == build("one") == ("one", 1)
    before = os.stat("source")
    Path("source").write_text("two")
    os.utime("source", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert build() == ("two", 2)


def test_a_file_that_is_saved_during_the_build_is_read_again(build):
    assert build("saved again meanwhile") == build() == ("newer", 2)


def test_a_failure_comes_back_whole_and_is_not_remembered(build):
    build("one")
    with pytest.raises(RuntimeError, match="first line\nlast line"):
        build("bad")
    assert build("one") == ("one", 3)


def test_a_process_that_inherited_the_lock_does_not_keep_it(tmp_path):
    with _steps.locked(tmp_path) as lock:
        inherited = os.dup(lock)
    with open(inherited), open(tmp_path / "lock") as other:
        fcntl.flock(other, fcntl.LOCK_EX | fcntl.LOCK_NB)  # It raises if it is held.


@pytest.mark.parametrize("name", ["output", "output.json"])
def test_a_damaged_cache_is_built_again(build, name):
    build("one")
    Path(name).write_text("")
    assert build() == ("one", 2)
    Path(name).unlink()
    assert build() == ("one", 3)
