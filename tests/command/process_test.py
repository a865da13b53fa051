"""`tfal` as a process, started as `./bazelw run //:tfal` starts it."""

import contextlib
import os
import pty
import re
import signal
import subprocess
import termios
from pathlib import Path

import numpy as np

TFAL = Path("tensorflow_addons_like/cli/tfal").absolute()
ENV = {**os.environ, "BUILD_WORKING_DIRECTORY": os.getcwd()}
DECODE = ["decode", "examples/sample/emissions.npz"]
DECODE += ["--labels", "examples/sample/labels.json"]


def run(arguments, env=ENV, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    return subprocess.run([TFAL, *arguments], cwd="/", env=env, text=True, **streams)


def test_the_documented_command_mends_errors_and_imports_nothing_heavy():
    page = Path("examples/sample/README.md").read_text().replace("\\\n", "")
    arguments = re.search(r"\./bazelw run //:tfal -- (.*)", page)[1].split()
    result = run(arguments, ENV | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert result.returncode == 0, result.stderr
    plain = run(DECODE).stdout
    for wrong, right in (("CORMERINT", "CORMORANT"), ("SCOMER", "SKOMER")):
        assert wrong in plain and right in result.stdout
    greedy, decoder = map(int, re.findall(r"\((\d+)/150\)", result.stderr))
    assert decoder < greedy
    imported = set(re.findall(r"\| +(\w+)", result.stderr))
    assert "numpy" in imported
    assert not imported & {"tensorflow", "torch", "matplotlib", "tqdm"}


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    result = run(DECODE, stdout=writer)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, "")


def test_ctrl_c_does_not_wait_for_other_threads(tmp_path):
    # The first item fails at once, which shows that the others have begun. Each of
    # those would take an hour.
    (tmp_path / "labels").write_text("abcdefghijklmnopqrstuvwxyz")
    slow = np.random.default_rng(0).normal(size=(100_000, 27)).astype(np.float16)
    np.savez(tmp_path / "x.npz", bad=slow[:1, :9], a=slow, b=slow, c=slow, d=slow)
    flags = "--add-blank first --threads 2 --beam-width 60000 --beam-margin -1"
    command = [TFAL, "decode", tmp_path / "x.npz", "--labels", tmp_path / "labels"]
    with subprocess.Popen(
        [*command, *flags.split()],
        env=ENV,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert b"[bad]" in process.stderr.readline()
            process.send_signal(signal.SIGINT)
            assert (process.wait(30), process.stderr.read()) == (130, b"")
        finally:
            process.kill()


def test_a_full_disk_gets_one_error():
    with open("/dev/full", "w") as full:
        result = run(DECODE, stdout=full)
    assert result.returncode == 1
    assert re.fullmatch("tfal: error: .*No space left on device\n", result.stderr)


def test_a_terminal_gets_a_bar_that_stays_out_of_the_results():
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    result = run(DECODE, ENV | {"TQDM_MININTERVAL": "0"}, stderr=terminal)
    os.close(terminal)
    shown = b""
    with open(screen, "rb", buffering=0) as file, contextlib.suppress(OSError):
        while chunk := file.read(4096):
            shown += chunk
    assert b"Decoding:  50%" in shown
    assert [line[:6] for line in result.stdout.splitlines()] == ["ferry-"] * 16
