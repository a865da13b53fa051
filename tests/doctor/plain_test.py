from pathlib import Path

import pytest

from tests.doctor.clinic import assert_diagnosis, doctor

LIBRARY = Path("tests/doctor/incomplete.so").read_bytes()


def test_code_left_out():
    assert_diagnosis("incomplete.so", "LeftOutOfTheBuild", "Add the source file")


def test_crash():
    assert "crashed (Aborted)" in doctor("tests/doctor/crashing.so", status=1)


def test_missing_dependency(tmp_path):
    path = tmp_path / "needy.so"
    path.write_bytes(LIBRARY.replace(b"libc.so.6", b"libq.so.6"))
    assert_diagnosis(path, "needs libq.so.6", "LD_LIBRARY_PATH")


def test_newer_c_library(tmp_path):
    path = tmp_path / "modern.so"
    path.write_bytes(LIBRARY.replace(b"GLIBC_2.", b"GLIBC_9."))
    assert_diagnosis(path, "needs GLIBC_9.", "on this system")


def test_other_processor(tmp_path):
    path = tmp_path / "sparc.so"
    path.write_bytes(LIBRARY[:18] + b"\x2b\0" + LIBRARY[20:])
    assert_diagnosis(path, "another kind of processor", "on this machine")


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"", "not a shared library"),
        (b"int main() {}", "not a shared library"),
        (LIBRARY[:30], "cut short"),
        (LIBRARY[:-100], "cut short"),
    ],
    ids=["empty", "text", "header", "truncated"],
)
def test_no_library(tmp_path, contents, message):
    path = tmp_path / "bad.so"
    path.write_bytes(contents)
    assert message in doctor(path, status=1)


def test_missing_file():
    assert "missing.so: No such file" in doctor("missing.so", status=1)
