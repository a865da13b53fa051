import re
import subprocess
import zipfile
from pathlib import Path

import pytest

RUN_MODULE = "examples/torchscript/run_module"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("module") / "greeter.pt"
    subprocess.run(["examples/torchscript/save_module", path], check=True)
    return path


def run(path):
    command = [RUN_MODULE, path, "foobarbaz"]
    return subprocess.run(command, capture_output=True, errors="replace", env={})


def assert_refused(path):
    result = run(path)
    assert (result.returncode, result.stdout) == (1, "")
    assert f"cannot run {path}: " in result.stderr


def test_runs_the_saved_module(saved):
    result = run(saved)
    assert (result.returncode, result.stdout) == (0, "momfoobarbaz\n")


def libraries(path):
    listing = subprocess.check_output(["ldd", path], text=True)
    found = re.findall(r"(\S+) => (.*) \(0x", listing)
    return {name: Path(file).resolve() for name, file in found}


def test_links_no_python():
    assert not [name for name in libraries(RUN_MODULE) if "python" in name]


def test_loads_the_libraries_that_pytorch_came_with():
    loaded = libraries(RUN_MODULE)
    assert libraries(loaded["libtorch_cpu.so"]).items() <= loaded.items()


def test_missing_file(tmp_path):
    assert_refused(tmp_path / "missing.pt")


@pytest.mark.parametrize("kept", [0, 10, -100])
def test_truncated_file(saved, tmp_path, kept):
    path = tmp_path / "truncated.pt"
    path.write_bytes(saved.read_bytes()[:kept])
    assert_refused(path)


def test_damaged_code(saved, tmp_path):
    with zipfile.ZipFile(saved) as archive:
        code = next(e for e in archive.infolist() if e.filename.endswith(".py"))
        following = archive.infolist()[archive.infolist().index(code) + 1]
    contents = bytearray(saved.read_bytes())
    contents[following.header_offset - code.compress_size // 2] ^= 0xFF
    path = tmp_path / "damaged.pt"
    path.write_bytes(contents)
    assert_refused(path)
