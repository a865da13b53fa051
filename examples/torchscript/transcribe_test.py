import subprocess

import pytest

TRANSCRIBE = "examples/torchscript/transcribe"
TEXT = "A COLD WIND BLOWS FROM THE NORTH AND THE SEA IS ROUGH"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("decoder")
    paths = folder / "decoder.pt", folder / "input.pt"
    subprocess.run(["examples/torchscript/save_decoder", *paths], check=True)
    return paths


def run(*arguments):
    command = [TRANSCRIBE, *arguments]
    return subprocess.run(command, capture_output=True, errors="replace", env={})


def test_whole(files):
    result = run(*files)
    assert (result.returncode, result.stdout) == (0, TEXT + "\n")


@pytest.mark.parametrize("frames", ["1", "25"])
def test_chunk_by_chunk(files, frames):
    *partials, final = run(*files, frames).stdout.splitlines()
    stable = [line.split("|")[0] for line in partials]
    assert final == TEXT
    assert stable == sorted(stable, key=len)
    assert len(set(stable)) > 2
    assert all(map(TEXT.startswith, stable))


def test_links_no_python():
    libraries = subprocess.check_output(["ldd", TRANSCRIBE], text=True)
    assert "libtorch_cpu.so" in libraries
    assert not [line for line in libraries.splitlines() if "python" in line.split()[0]]


@pytest.mark.parametrize("frames", ["0", "-1", "2x", ""])
def test_bad_chunk_size(files, frames):
    assert run(*files, frames).returncode == 2


def test_bad_input(files, tmp_path):
    for path, cause in [(tmp_path / "x", "cannot open"), (files[0], "not one tensor")]:
        result = run(files[0], path)
        assert (result.returncode, result.stdout) == (1, "")
        assert cause in result.stderr
