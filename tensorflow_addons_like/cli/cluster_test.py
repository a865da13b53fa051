"""--scheduler, on clusters of processes that these tests start on this machine."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import time
import wave
from pathlib import Path

import dask
import distributed
import numpy as np
import pytest

from tensorflow_addons_like import huggingface
from tensorflow_addons_like.cli import _audio, _worker
from tensorflow_addons_like.ctc.io import _frame_rates
from tests.support import tiny_causal_model, tiny_speech_model

PATHS = list(map(os.path.abspath, sys.path))
WITH_PACKAGE = os.environ | {"PYTHONPATH": os.pathsep.join(PATHS)}
BARE = [x for x in PATHS if not os.path.isdir(f"{x}/tensorflow_addons_like")]
WITHOUT_PACKAGE = os.environ | {"PYTHONPATH": os.pathsep.join(BARE)}
# In each worker. It logs what is loaded, and an item's id can tell it to misbehave.
PRELOAD = """
import os, signal, time
from tensorflow_addons_like import ctc, huggingface
from tensorflow_addons_like.cli import _job

def log(what):
    with open("log", "a") as file:
        print(what, os.getpid(), file=file)

def spy(cls, name, before):
    real = getattr(cls, name)
    setattr(cls, name, lambda *args, **more: before(*args) or real(*args, **more))

def misbehave(job, item):
    id = getattr(item, "id", "")
    if id == "deadly" or (id == "unlucky" and not os.path.exists("died")):
        open("died", "w").close()
        os.kill(os.getpid(), signal.SIGKILL)
    if id == "slow":
        log("slow")
        while not os.path.exists("go"):
            time.sleep(0.05)

def dask_setup(worker):
    spy(ctc.Decoder, "__setstate__", lambda *_: log("decoder"))
    spy(huggingface.AcousticModel, "__init__", lambda *_: log("model"))
    spy(_job.Job, "__call__", misbehave)
"""
SAID = {"z": "a cat", "y": "___", "x": "a dog", "w": "the cat", "v": "no"}


def until(condition):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextlib.contextmanager
def process(arguments, folder, environment, **options):
    command = [sys.executable, "-m", *arguments]
    with subprocess.Popen(
        command, cwd=folder, env=environment, start_new_session=True, **options
    ) as child:
        try:
            yield child
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)


class Cluster(contextlib.ExitStack):
    """Its folder is not the command's, and its scheduler lacks the package."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        (folder / "preload.py").write_text(PRELOAD)

    def _start(self, kind, flags, environment):
        flags += " --host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"
        environment = environment | {
            "DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "1",
            "DASK_TEMPORARY_DIRECTORY": str(self.folder),
        }
        arguments = [f"distributed.cli.dask_{kind}", *flags.split()]
        return self.enter_context(process(arguments, self.folder, environment))

    def start(self):
        flags = "--port 0 --scheduler-file scheduler.json"
        self.scheduler = self._start("scheduler", flags, WITHOUT_PACKAGE)
        file = self.folder / "scheduler.json"
        until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def add_workers(self, flags, environment=WITH_PACKAGE):
        return self._start("worker", f"{self.address} {flags}", environment)

    def client(self):
        return distributed.Client(self.address, set_as_default=False, timeout=120)

    def wait_for(self, workers):
        with self.client() as client:
            until(lambda: len(client.nthreads()) == workers)

    def plugins(self):
        with self.client() as client:
            names = client.run_on_scheduler(
                lambda dask_scheduler: list(dask_scheduler.worker_plugins)
            )
        return [name for name in names if name.startswith("tfal")]

    def logged(self, what):
        """The processes that did it, once for each time."""
        lines = map(str.split, (self.folder / "log").read_text().splitlines())
        return [pid for name, pid in lines if name == what]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.start()
        cluster.add_workers("--nworkers 2 --nthreads 2 --preload preload.py")
        yield cluster


@pytest.fixture
def cluster(shared):
    shared.wait_for(2)
    (shared.folder / "log").write_text("")
    for name in ("died", "go"):
        (shared.folder / name).unlink(missing_ok=True)
    yield shared
    (shared.folder / "go").touch()


@pytest.fixture
def empty(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("empty")) as cluster:
        cluster.start()
        yield cluster


@pytest.fixture(autouse=True)
def files(tfal, speak):
    arrays = {id: speak(text) for id, text in SAID.items()}
    np.savez("x.npz", **arrays)
    np.savez("bad.npz", first=speak("a"), narrow=np.zeros((3, 2)), words=["no"])
    Path("refs.tsv").write_text("z\ta cat\ny\tso\nx\ta 9\nw\tthe 9\nv\tno\nspare\tx\n")
    Path("own.tsv").write_text("z\tcut\t30\nnobody\tcat\n")
    Path("patterns.tsv").write_text("nobody\t.*\n")
    Path("hot.txt").write_text("dig\t30\n")


@pytest.mark.parametrize(
    "line",
    [
        "decode x.npz --refs refs.tsv --hotwords hot.txt --item-hotwords own.tsv",
        "decode bad.npz absent.npy x.npz --refs refs.tsv --nbest 2 --format jsonl",
        "decode x.npz --patterns patterns.tsv --pattern a.* --alternatives",
        "align x.npz --refs refs.tsv",
        "find x.npz --phrase cat --phrase 99 --find-pattern d.g",
    ],
)
def test_all_is_as_on_one_machine(tfal, cluster, line):
    expected = tfal(f"{line} --threads 1")
    assert expected.out and expected.err
    assert tfal(f"{line} --scheduler {cluster.address}") == expected
    assert cluster.plugins() == []


def test_a_plot_and_the_report_of_errors(tfal, cluster):
    line = "decode x.npz --refs refs.tsv --plot {0}.png --errors {0}.txt"
    tfal(line.format("here"))
    tfal(line.format("there") + f" --scheduler {cluster.address}")
    assert Path("there.txt").read_text() == Path("here.txt").read_text()
    assert Path("there.png").read_bytes() == Path("here.png").read_bytes()


@pytest.mark.parametrize("files_tell", [True, False])
def test_a_model_that_only_gives_its_rate(tfal, cluster, monkeypatch, files_tell):
    tiny_speech_model.save(Path("model"), strides=(5, 4, 4, 8))
    if files_tell:
        monkeypatch.setattr(huggingface, "AcousticModel", None)
    else:
        monkeypatch.setattr(_frame_rates, "of_transformers", lambda *settings: None)
    line = "decode x.npz --id z --format srt"
    found = tfal(f"{line} --model model --scheduler {cluster.address}")
    assert found[:2] == tfal(f"{line} --frame-rate 25")[:2] != tfal(line)[:2]


def with_item(id, speak):
    """Writes many items, with this one in the middle."""
    names = [*map(str, range(20)), id, *map(str, range(20, 40))]
    np.savez("many.npz", **{x: speak("abc"[i % 3] * i) for i, x in enumerate(names)})


def test_a_worker_is_killed_midway(tfal, cluster, speak):
    with_item("unlucky", speak)
    expected = tfal("decode many.npz").out
    status, _, _ = tfal(f"decode many.npz --output o.txt --scheduler {cluster.address}")
    assert (cluster.folder / "died").exists()
    assert (status, Path("o.txt").read_text()) == (0, expected)
    loads = cluster.logged("decoder")
    assert len(loads) == len(set(loads)) > 1


def test_an_item_that_kills_its_workers_fails_alone(tfal, cluster, speak):
    with_item("deadly", speak)
    lines = tfal("decode many.npz").out.splitlines()
    status, out, err = tfal(f"decode many.npz --scheduler {cluster.address}")
    assert (status, out.splitlines()) == (1, lines[:20] + lines[21:])
    assert "many.npz[deadly]: each worker that took it died" in err
    assert "1 of 41 items failed" in err
    loads = cluster.logged("decoder")
    assert len(loads) == len(set(loads)) > 2  # So restarted workers are among them.


@contextlib.contextmanager
def command(line):
    arguments = ["tensorflow_addons_like", *line.split(), "--labels", "labels.json"]
    with process(arguments, ".", WITH_PACKAGE, stderr=subprocess.PIPE) as child:
        yield child


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_the_command_is_stopped_and_resumed(tfal, cluster, speak, how):
    with_item("slow", speak)
    line = f"decode many.npz --output o.txt --scheduler {cluster.address} --resume"
    journal = Path(".o.txt.resume")
    with command(line) as child:
        # Also items that wait in line behind the slow one are safe.
        until(lambda: journal.exists() and '"id": "39"' in journal.read_text())
        child.send_signal(how)
        assert child.communicate()[1] == b""
    assert child.returncode == (130 if how == signal.SIGINT else -how)
    assert len(cluster.plugins()) == (how == signal.SIGKILL)
    assert not os.path.exists("o.txt")
    done = journal.read_text().count('"id"')
    (cluster.folder / "go").touch()
    assert tfal(line) == (0, "", f"Passed over {done} finished items.\n")
    assert Path("o.txt").read_text() == tfal("decode many.npz").out
    assert cluster.plugins() == []


def record(path, seed):
    with wave.open(path, "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(np.random.default_rng(seed).bytes(16000))


def test_recordings(tfal, cluster, monkeypatch):
    tiny_speech_model.save(Path("model"))
    os.mkdir("calls")
    for number, name in enumerate([*"abcdefg", "unlucky", *"vwxyz"]):
        record(f"calls/{name}.wav", number)
    os.truncate("calls/c.wav", 9000)
    Path("calls/d.wav").write_text("no sound")
    line = "decode calls --model model --labels model --keep-silence --format jsonl"
    tfal("decode x.npz")  # Takes what saving the model has printed.
    expected = tfal(f"{line} --save-emissions here/")
    assert "calls/c.wav" in expected.err and "calls/d.wav" in expected.err

    monkeypatch.setattr(_audio, "model", None)  # This process is to load none.
    line += f" --scheduler {cluster.address}"
    assert tfal(f"{line} --save-emissions there/") == expected
    assert (cluster.folder / "died").exists()
    loads = cluster.logged("model")
    assert len(loads) == len(set(loads)) > 1
    assert len(os.listdir("here")) == 12
    for file in Path("here").iterdir():
        np.testing.assert_allclose(
            np.load(f"there/{file.name}"), np.load(file), 0, 1e-4
        )

    # As if the workers had another disk.
    elsewhere = _worker.Place("/no/such/file", 1, 1)
    monkeypatch.setattr(_worker.Place, "of", lambda path: elsewhere)
    line += " --output out.jsonl"
    assert tfal(f"{line} --save-emissions there/").err == expected.err
    assert Path("out.jsonl").read_text() == expected.out
    assert not list(cluster.folder.rglob("*.wav"))

    os.remove("there/a.npy")
    assert "Passed over 11 " in tfal(f"{line} --save-emissions there/ --resume").err
    assert sorted(os.listdir("there")) == sorted(os.listdir("here"))
    assert Path("out.jsonl").read_text() == expected.out

    os.remove("model/model.safetensors")
    status, _, err = tfal(line)
    assert status == 1 and "on the worker tcp://127.0.0.1" in err


def test_rescoring(tfal, cluster, monkeypatch):
    tiny_causal_model.save(Path("causal"))
    line = "decode x.npz --rescore causal --format jsonl"
    expected = tfal(line).out
    assert expected != tfal("decode x.npz --format jsonl").out
    monkeypatch.delattr(huggingface, "CausalLM")  # This process is to load none.
    assert tfal(f"{line} --scheduler {cluster.address}") == (0, expected, "")


@pytest.mark.parametrize(
    ("source", "message"),
    [(None, "cannot import the package"), ("__version__ = '0.0.1'", " 0.0.1, but")],
)
def test_a_worker_with_the_wrong_package(tfal, empty, source, message):
    if source:
        (empty.folder / "tensorflow_addons_like.py").write_text(source)
    line = f"decode x.npz --scheduler {empty.address}"
    with command(line) as child:
        assert b"no workers yet" in child.stderr.readline()
        paths = {"PYTHONPATH": os.pathsep.join([str(empty.folder), *BARE])}
        empty.add_workers("--no-nanny --nthreads 1", os.environ | paths)
        assert message in child.stderr.read().decode()
        assert child.wait() == 1
    status, out, err = tfal(line)
    assert (status, out) == (1, "") and message in err


def test_the_scheduler_dies(empty):
    with command(f"decode x.npz --scheduler {empty.address}") as child:
        assert b"no workers yet" in child.stderr.readline()
        empty.scheduler.kill()
        err = child.stderr.read().decode()
        assert child.wait() == 1
    assert f"scheduler {empty.address} was lost" in err and "Traceback" not in err


def test_a_scheduler_that_cannot_be_reached(tfal):
    brief = dask.config.set({"distributed.comm.timeouts.connect": "0.2s"})
    with brief, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        status, _, err = tfal(f"decode x.npz --scheduler {address}")
    assert status == 1 and f"cannot reach the scheduler {address}" in err


def test_without_the_extra(tfal, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    status, _, err = tfal("decode x.npz --scheduler nowhere")
    assert status == 1 and "extra named cluster: pip install distributed" in err
