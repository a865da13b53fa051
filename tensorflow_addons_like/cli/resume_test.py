"""--resume gives what one unbroken run gives, and repeats no finished work."""

import fcntl
import gzip
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tensorflow_addons_like.cli import _job, _stamps
from tensorflow_addons_like.ctc.io import _pretrained

SAID = {"e": "a cat", "d d": "___", "c": "a dog", "b": "the cat", "a/1": "no"}
IDS = list(SAID)
KILLED_AT = """
import os, signal, sys
from tensorflow_addons_like import cli
from tensorflow_addons_like.cli import _job

def call(job, item, real=_job.Job.__call__):
    if item.id == sys.argv[1]:
        os.kill(os.getpid(), signal.SIGKILL)
    return real(job, item)

_job.Job.__call__ = call
cli.main(sys.argv[2:] + ["--labels", "labels.json", "--threads", "1"])
"""
ENVIRONMENT = os.environ | {
    "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))
}


@pytest.fixture(autouse=True)
def files(tfal, speak):
    np.savez("x.npz", **{id: speak(text) for id, text in SAID.items()})
    write_references()


def write_references(**changed):
    texts = SAID | {"d d": "so", "c": "a dig"} | changed
    Path("refs.tsv").write_text("".join(f"{k}\t{v}\n" for k, v in texts.items() if v))


@pytest.fixture
def worked(monkeypatch):
    """Gives the ids that were worked on since it was last called."""
    ids, real = [], _job.Job.__call__
    monkeypatch.setattr(
        _job.Job, "__call__", lambda job, item: ids.append(item.id) or real(job, item)
    )

    def take():
        taken, ids[:] = sorted(ids, key=IDS.index), []
        return taken

    return take


@pytest.fixture
def attributes():
    try:
        os.setxattr("x.npz", "user.test", b"")
    except OSError:
        pytest.skip("this file system has no extended attributes")


def kill_at(id, line):
    command = [sys.executable, "-c", KILLED_AT, id, *line.split()]
    assert subprocess.run(command, env=ENVIRONMENT).returncode == -signal.SIGKILL


def contents(path):
    if not os.path.isdir(path):
        return Path(path).read_bytes()
    return {x.name: x.read_bytes() for x in Path(path).glob("[!.]*")}


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("decode x.npz --refs refs.tsv", "{}.txt"),
        ("decode x.npz --refs refs.tsv", "{}/"),
        ("decode x.npz", "{}.ctm"),
        ("decode x.npz --format srt", "{}/"),
        ("align x.npz --refs refs.tsv", "{}.jsonl"),
        ("find x.npz --phrase cat", "{}.tsv"),
    ],
)
def test_after_a_kill(tfal, worked, line, output):
    whole, out = output.format("whole"), output.format("out")
    expected = tfal(f"{line} --output {whole}")
    assert (expected.status, worked()) == (0, IDS)
    kill_at("d d", f"{line} --output {out}")
    kill_at("b", f"{line} --output {out} --resume")
    assert not os.path.isfile(out)
    status, _, err = tfal(f"{line} --output {out} --resume")
    assert (status, worked()) == (0, ["b", "a/1"])
    assert contents(out) == contents(whole)
    assert err.replace("Passed over 3 finished items.\n", "") == expected.err
    again = tfal(f"{line} --output {out} --resume")
    assert (again.status, worked()) == (0, [])
    assert contents(out) == contents(whole)
    assert again.err.replace("Passed over 5 finished items.\n", "") == expected.err


def test_a_half_written_record_is_done_again_and_nothing_is_left(tfal, worked):
    expected = tfal("decode x.npz").out
    kill_at("b", "decode x.npz --output out.txt")
    os.truncate(".out.txt.resume", os.path.getsize(".out.txt.resume") - 1)
    worked()
    assert tfal("decode x.npz --output out.txt --resume").status == 0
    assert worked() == ["c", "b", "a/1"]
    assert Path("out.txt").read_text() == expected
    assert not list(Path().glob(".*"))


@pytest.mark.parametrize(
    ("old", "new", "again"),
    [
        (b"a cat", b"a bat", ["e", "b", "a/1"]),
        (b'"stamp"', b'"stump"', ["e", "b", "a/1"]),
        (b'"id": "d d"', bytes(11), ["d d", "b", "a/1"]),
        (b'"resumes"', b'"resumed"', IDS),
    ],
)
def test_a_damaged_record_is_done_again(tfal, worked, old, new, again):
    expected = tfal("decode x.npz").out
    kill_at("b", "decode x.npz --output out.txt")
    journal = Path(".out.txt.resume")
    journal.write_bytes(journal.read_bytes().replace(old, new, 1))
    worked()
    assert tfal("decode x.npz --output out.txt --resume").status == 0
    assert (worked(), Path("out.txt").read_text()) == (again, expected)


@pytest.mark.parametrize("name", ["txt", "jsonl", "ctm", "txt.gz"])
def test_a_finished_file_grows_and_loses_nothing(tfal, worked, name):
    def lines(path):
        with (gzip.open if name.endswith(".gz") else open)(path, "rt") as file:
            return file.readlines()

    tfal(f"decode x.npz --output whole.{name}")
    tfal(f"decode x.npz --output out.{name} --id a/1 --id c")
    worked()
    assert tfal(f"decode x.npz --output out.{name} --resume").status == 0
    assert worked() == ["e", "d d", "b"]
    assert lines(f"out.{name}") == lines(f"whole.{name}")
    assert "also keeps" in tfal(f"decode x.npz --output out.{name} --resume --id b").err
    assert sorted(lines(f"out.{name}")) == sorted(lines(f"whole.{name}"))


def test_the_last_item_of_a_cut_file_is_done_again(tfal, worked):
    tfal("decode x.npz --output out.ctm")
    whole = contents("out.ctm")
    Path("out.ctm").write_bytes(whole[:-4])  # The second of e's two lines.
    worked()
    tfal("decode x.npz --output out.ctm --resume")
    assert (worked(), contents("out.ctm")) == (["e", "d d"], whole)


def test_a_finished_folder(tfal, worked):
    tfal("decode x.npz --output out/")
    whole = contents("out")
    assert len(os.listdir("out")) == 5
    os.remove("out/e.txt")
    Path("out/c.txt").write_text("c\ta d")
    Path("out/b.txt").write_text("b\tcorrected by hand\n")
    worked()
    assert tfal("decode x.npz --output out/ --resume").status == 0
    assert worked() == ["e", "c"]
    assert contents("out") == whole | {"b.txt": b"b\tcorrected by hand\n"}


def test_rates_that_lack_items_say_so(tfal):
    tfal("decode x.npz --output out/ --refs refs.tsv --id c")
    err = tfal("decode x.npz --output out/ --refs refs.tsv --resume").err
    assert "the error rates leave out 1 item" in err


def test_an_older_runs_files_are_not_taken_for_a_killed_runs(tfal, worked):
    tfal("decode x.npz --output out/ --nbest 2")
    kill_at("c", "decode x.npz --output out/")
    worked()
    assert tfal("decode x.npz --output out/ --resume").status == 0
    assert worked() == ["c", "b", "a/1"]


@pytest.mark.parametrize("out", ["out.txt", "out/"])
@pytest.mark.parametrize("command", ["decode", "align"])
def test_a_failed_item_is_tried_again(tfal, worked, command, out):
    line = f"{command} x.npz --refs refs.tsv --output {out}"
    write_references(c=None)
    assert tfal(line).status == 1
    worked()
    assert (tfal(f"{line} --resume").status, worked()) == (1, ["c"])
    write_references()
    assert (tfal(f"{line} --resume").status, worked()) == (0, ["c"])
    resumed = contents(out)
    assert (tfal(line).status, contents(out)) == (0, resumed)


def test_an_item_whose_input_changed_is_done_again(tfal, worked, speak):
    line = "align x.npz --refs refs.tsv --output out.ctm"
    kill_at("a/1", line)
    write_references(c="a dog")
    np.savez("x.npz", **{k: speak(v) for k, v in (SAID | {"e": "a cut"}).items()})
    assert (tfal(f"{line} --resume").status, worked()) == (0, ["e", "c", "a/1"])


def test_other_settings_are_refused_and_nothing_is_lost(tfal, worked):
    Path("hot.txt").write_text("cat\n")
    line = "decode x.npz --output out.txt --hotwords hot.txt"
    kill_at("b", line)
    status, _, err = tfal(f"{line} --resume --beam-width 3")
    assert status == 1 and "other settings (--beam-width)" in err
    Path("hot.txt").write_text("dog\n")
    assert "other settings (--hotwords)" in tfal(f"{line} --resume").err
    Path("hot.txt").write_text("cat\n")
    kill_at("d d", line)  # Forgetting the flag does no harm either.
    assert (tfal(f"{line} --resume --threads 2").status, worked()) == (0, ["b", "a/1"])


def test_a_model_that_was_saved_again_is_another_setting(tfal, attributes):
    os.mkdir("m")
    labels = json.loads(Path("labels.json").read_text())
    Path("m/vocab.json").write_text(json.dumps({x: i for i, x in enumerate(labels)}))
    Path("m/model.safetensors").write_text("first")
    line = "decode x.npz --labels m --output m/out.txt --resume"
    assert tfal(f"{line} --id b").status == tfal(f"{line} --id c").status == 0
    Path("m/model.safetensors").write_text("later")
    status, _, err = tfal(line)
    assert status == 1 and "other settings" in err


def test_every_file_that_a_folders_labels_may_come_from_counts(tmp_path):
    names = _pretrained._LABEL_FILES + _pretrained._SETTINGS_FILES
    for name in (*names, *_pretrained._CONFIG_FILES, _pretrained._ARCHIVES):
        before = _stamps._of_file(str(tmp_path))
        (tmp_path / name.replace("*", "x")).write_text(name)
        assert _stamps._of_file(str(tmp_path)) != before, name


@pytest.mark.parametrize("out", ["out.txt", "out/"])
def test_a_finished_output_remembers_its_settings(tfal, attributes, out):
    tfal(f"decode x.npz --output {out}")
    whole = contents(out)
    status, _, err = tfal(f"decode x.npz --output {out} --resume --nbest 2")
    assert status == 1 and "written with other settings" in err
    assert contents(out) == whole


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "needs --output"),
        ("--output -", "needs --output"),
        ("--output /dev/null", "needs --output"),
        ("--output o/ --model m --save-emissions e.npz", "--save-emissions FOLDER/"),
        ("--output notes.txt", "notes.txt:1: this is no line of the format text"),
    ],
)
def test_what_cannot_be_resumed(tfal, flags, message):
    Path("notes.txt").write_text("Buy milk\n")
    status, out, err = tfal(f"decode x.npz --resume {flags}")
    assert (status, out) == (1, "") and message in err
    assert Path("notes.txt").read_text() == "Buy milk\n"
    assert not list(Path().glob(".*"))


def test_two_runs_at_once(tfal):
    os.mkdir("out")
    with open("out/.txt.resume", "w") as journal:
        fcntl.flock(journal, fcntl.LOCK_EX)
        assert (
            "another run is writing" in tfal("decode x.npz --output out --resume").err
        )
        assert tfal("decode x.npz --output out --id c") == (0, "", "")


def test_a_file_that_another_command_replaced_is_not_taken(tfal, attributes):
    kill_at("b", "decode x.npz --output out/")
    with open("out/.txt.resume") as journal:
        fcntl.flock(journal, fcntl.LOCK_EX)  # As if the first were still running.
        assert tfal("decode x.npz --output out/ --id c --nbest 2").status == 0
    status, _, err = tfal("decode x.npz --output out/ --resume")
    assert status == 1 and "c.txt was written with other settings" in err
