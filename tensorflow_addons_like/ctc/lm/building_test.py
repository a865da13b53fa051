"""A build's memory, threads, temporary folder and progress."""

import contextlib
import os
import pickle
import resource
import signal

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tensorflow_addons_like.ctc import _cores, _native, _progress
from tensorflow_addons_like.ctc.lm import _resources

build = ctc.LanguageModel.build
# Enough for two threads.
TEXT = np.random.default_rng(0).zipf(1.3, (7000, 20)).astype(str).tolist()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    return tmp_path / "temporary"


def files_of(model, tmp_path):
    model.save(tmp_path / "model")
    model.save_arpa(tmp_path / "arpa")
    return (tmp_path / "model").read_bytes(), (tmp_path / "arpa").read_bytes()


@pytest.mark.parametrize("prune", [None, [0, 0, 1]])
def test_memory_and_threads_change_nothing(prune, tmp_path, folder, monkeypatch):
    monkeypatch.setattr(_cores, "usable", lambda: 1)
    roomy = build(TEXT, 4, prune=prune)
    expected = files_of(roomy, tmp_path)
    monkeypatch.setattr(_cores, "usable", lambda: 2)
    cramped = build(TEXT, 4, prune=prune, memory="1M")
    assert repr(cramped) == repr(roomy)
    assert files_of(cramped, tmp_path) == expected
    # These compile it.
    assert cramped.score(TEXT[0]) == roomy.score(TEXT[0])
    assert pickle.dumps(cramped) == pickle.dumps(roomy)
    assert files_of(cramped, tmp_path) == expected
    assert not os.listdir(folder)


def test_only_what_does_not_fit_needs_the_folder(folder):
    folder.rmdir()
    assert build(TEXT, memory="100M").order == 3
    with pytest.raises(FileNotFoundError, match=r"set TMPDIR.*temporary'"):
        build(TEXT, memory="1M")


@pytest.mark.parametrize("prune", [{2: 1, 3: 1}, {0, 1}, "0 1", 1])
def test_thresholds_come_in_order(prune):
    with pytest.raises(TypeError, match="prune must be a list of counts"):
        build(["a b"], prune=prune)


def test_stages_show_their_progress(monkeypatch, tmp_path):
    shown = {}

    def bar(title, is_shown, **_):
        assert is_shown
        return contextlib.nullcontext(shown.setdefault(title, []).append)

    monkeypatch.setattr(_progress, "bar", bar)
    monkeypatch.setattr(_cores, "usable", lambda: 1)
    build(TEXT, memory="1M").save_arpa(tmp_path / "arpa")
    assert "Sorting" in shown
    assert any(title.endswith("-grams") for title in shown)
    assert all(x == sorted(x) and 0 < x[0] <= x[-1] <= 1 for x in shown.values())


@pytest.mark.parametrize("step", ["count", "save", "save_arpa"])
def test_ctrl_c_leaves_the_old_file_and_nothing_open(step, tmp_path, folder):
    path = tmp_path / "model"
    path.write_text("old")
    before = set(os.listdir("/dev/fd"))

    def alarm():
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.01)

    def sentences():
        yield [word for words in TEXT for word in words]
        if step == "count":
            alarm()

    def build_and_save():
        model = build(sentences(), 16, memory="4M")
        alarm()
        getattr(model, step)(path)

    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            build_and_save()
    finally:
        signal.signal(signal.SIGVTALRM, previous)
    assert path.read_text() == "old"
    assert set(tmp_path.rglob("*")) == {path, folder}
    assert set(os.listdir("/dev/fd")) == before


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_stops_the_counting_itself(threads, folder):
    builder = _native.KneserNeyBuilder(32, [], None, 1 << 24, bytes(folder), threads)
    builder.add([word for words in TEXT for word in words] * 5)
    finished, stages = [], {}
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.02)
        with pytest.raises(KeyboardInterrupt):
            # No bytecode, and so no signal handler, runs in or between these calls.
            finished.extend(map(builder.count, [stages.__setitem__]))
    finally:
        signal.signal(signal.SIGVTALRM, previous)
    assert not finished


@pytest.mark.parametrize(
    ("memory", "expected"),
    [
        *((x, 4 << 30) for x in ("4G", "4g", "4GB", " 4 GiB", "4096M", 2**32, 2.0**32)),
        ("1.5G", 3 << 29),
        ("2000000", 2_000_000),
        ("9T", 10 << 30),
        (None, 5 << 30),
    ],
)
def test_sizes(memory, expected, monkeypatch):
    monkeypatch.setattr(_resources, "free_memory", lambda: 10 << 30)
    assert _resources.memory_budget(memory) == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, 9 << 10),
        (
            {
                "proc/self/cgroup": "0::/jobs/mine\n",
                "sys/fs/cgroup/jobs/mine/memory.max": "max\n",
                "sys/fs/cgroup/jobs/memory.max": "5000\n",
                "sys/fs/cgroup/jobs/memory.current": "3000\n",
                "sys/fs/cgroup/jobs/memory.stat": "active_file 7\ninactive_file 500\n",
            },
            2500,
        ),
        (
            {
                "proc/self/cgroup": "5:cpu:/other\n4:memory:/docker/unseen\n",
                "sys/fs/cgroup/memory/memory.limit_in_bytes": "4000\n",
                "sys/fs/cgroup/memory/memory.usage_in_bytes": "1000\n",
            },
            3000,
        ),
        ({"proc/self/status": "VmSize:\t 98 kB\n"}, 2 << 10),
    ],
)
def test_free_memory_minds_every_limit(files, expected, tmp_path, monkeypatch):
    monkeypatch.setattr(resource, "getrlimit", lambda _: (100 << 10, -1))
    for name, text in {"proc/meminfo": "MemAvailable:   9 kB\n", **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert _resources.free_memory(str(tmp_path)) == expected
