"""PyTorch aborts the process if another thread is in it while Python shuts down."""

import json
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

from tensorflow_addons_like import cli
from tests.support import oracle, tiny_causal_model

COMMAND = ["-m", "tensorflow_addons_like"]
PROGRAM = ["-c", "from tensorflow_addons_like import cli; exit(cli.main())"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    tiny_causal_model.save(folder / "lm")
    (folder / "labels.json").write_text(json.dumps(oracle.LETTERS))
    word = oracle.speak(["c", {"a": 0.5, "o": 0.5}, "t", " "])
    np.savez(folder / "short.npz", a=word, b=word, c=word)
    # The first item's error shows that the others have begun.
    long = dict.fromkeys("abcdefgh", np.tile(word, (1000, 1)))
    np.savez(folder / "long.npz", bad=word[:, :3], **long)
    return folder


def arguments(folder, emissions):
    flags = ["--labels", folder / "labels.json", "--rescore", folder / "lm"]
    return ["decode", str(folder / emissions), "--threads", "2", *map(str, flags)]


def test_no_thread_outlives_a_whole_run(folder, monkeypatch):
    started, resume = [], threading.Event()

    def run_and_linger(thread, run=threading.Thread.run):
        started.append(thread)
        run(thread)
        resume.wait(1)

    monkeypatch.setattr(threading.Thread, "run", run_and_linger)
    assert cli.main(arguments(folder, "short.npz")) == 0
    alive = [x for x in started if x.is_alive() and x.name.startswith("tfal")]
    resume.set()
    assert any(x.name.startswith("tfal") for x in started) and not alive


@pytest.mark.parametrize("caller", [COMMAND, PROGRAM], ids=["command", "program"])
def test_ctrl_c_while_a_model_runs_is_quiet(folder, caller):
    with subprocess.Popen(
        [sys.executable, *caller, *arguments(folder, "long.npz")],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert b"[bad]" in process.stderr.readline()
            process.send_signal(signal.SIGINT)
            assert (process.communicate(timeout=120)[1], process.wait()) == (b"", 130)
        finally:
            process.kill()
