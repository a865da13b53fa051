import re
import shlex
import string
import subprocess
import tarfile
from pathlib import Path

import numpy as np
import pytest

from tensorflow_addons_like import cli, ctc
from tensorflow_addons_like.c.write_archive import write_archive

EXAMPLE = Path("examples/c/transcribe.c").absolute()
PAGE = Path("docs/c.md").read_text()
DECODER = ctc.Decoder.from_pretrained("examples/sample/labels.json")
FRAMES = np.load("examples/sample/emissions.npz")["ferry-01"].astype(np.float32)


def flags_of_doctor(tmp_path, capsys):
    for flag in ("--cflags", "--ldflags"):
        assert cli.main(["doctor", flag, "c"]) == 0
    return shlex.split(capsys.readouterr().out)


def flags_of_archive(tmp_path, capsys):
    """What pkg-config would print, which not every machine has."""
    with tarfile.open(write_archive(tmp_path)) as archive:
        for member in archive:
            path = tmp_path / "moved" / member.name.partition("/")[2]
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(archive.extractfile(member).read())
    assert "Apache License" in (tmp_path / "moved/LICENSE").read_text()
    values = {"pcfiledir": tmp_path / "moved/lib/pkgconfig"}
    text = (values["pcfiledir"] / "tfal.pc").read_text()
    for name, value in re.findall(r"(?m)^(\w+)[=:] ?(.*)", text):
        values[name] = string.Template(value).substitute(values)
    return shlex.split("{Cflags} {Libs} -Wl,-rpath,{libdir}".format(**values))


@pytest.fixture(params=[flags_of_doctor, flags_of_archive])
def run(request, tmp_path, capsys):
    flags = request.param(tmp_path, capsys)
    DECODER.save(tmp_path / "decoder.ctc")
    FRAMES.tofile(tmp_path / "frames.f32")

    def run(source, *arguments):
        strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
        subprocess.run(["gcc", *strict, source, *flags], cwd=tmp_path, check=True)
        return subprocess.run(
            ["./a.out", *arguments], cwd=tmp_path, capture_output=True, text=True
        )

    return run


def test_it_prints_what_python_finds(run):
    hotwords = {"MOURNING": 40.0}
    lines = [
        f"{x.score:.2f} {x.text}"
        for x in DECODER.decode_nbest(FRAMES, 2, hotwords=hotwords)
    ] + [
        f"{x.text} {x.start} {x.end} {x.confidence:.2f}"
        for x in DECODER.decode(FRAMES, hotwords=hotwords).words
    ]
    result = run(EXAMPLE, "decoder.ctc", "frames.f32", "MOURNING\t40")
    assert result.stdout.splitlines() == lines and len(lines) > 5


def test_it_says_what_is_wrong(run):
    result = run(EXAMPLE, "frames.f32", "frames.f32")
    assert result.returncode == 1 and result.stderr.startswith("frames.f32")


def test_it_shows_a_warning(run):
    result = run(EXAMPLE, "decoder.ctc", "frames.f32", "日本")
    assert result.returncode == 0 and "cannot spell" in result.stderr


def test_the_manuals_program(run, tmp_path, monkeypatch):
    python, c = (re.search(f"(?s)```{x}\n(.*?)```", PAGE)[1] for x in ("python", "c"))
    (tmp_path / "hello.c").write_text(c)
    monkeypatch.chdir(tmp_path)
    exec(python)
    assert run("hello.c").stdout == re.search(r"// Prints: (.*\n)", c)[1]
