"""tests/install builds the workspaces; this checks what is quick to check."""

import ast
import os
import tomllib
from pathlib import Path

import pytest

from tensorflow_addons_like import cli


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "kind", ["tf-op", "tf-op --portable", "torch-op", "torch-class"]
)
def test_writes_a_whole_workspace(kind):
    assert cli.main(["new", *kind.split(), "top_2d"]) == 0
    root = Path("top_2d")
    assert os.access(root / "bazelw", os.X_OK)
    assert "needs Bazel 7" in (root / "MODULE.bazel").read_text()
    assert not [path for path in root.rglob("*") if path.is_symlink()]
    settings = tomllib.loads((root / "pyproject.toml").read_text())
    assert settings["project"]["name"] == "top_2d"
    assert (root / settings["build-system"]["backend-path"][0]).is_dir()
    assert "Top2d" in (root / "top_2d/top_2d.cc").read_text()
    for name in ("__init__.py", "top_2d_test.py"):
        ast.parse((root / "top_2d" / name).read_text())
    is_portable = "portable = True" in (root / "BUILD").read_text()
    assert is_portable == (kind in ("tf-op --portable", "torch-op"))
    assert "--repository_disable_download" in (root / ".bazelrc").read_text()


def test_a_class_cannot_be_portable(capsys):
    assert cli.main(["new", "torch-class", "--portable", "tally"]) == 1
    assert "Write a torch-op" in capsys.readouterr().err
    assert not os.listdir()


@pytest.mark.parametrize(
    "name",
    [
        *("", "ZeroOut", "zero-out", "2d", "_op", "op_", "a__b", "é", "op\n", "a/b"),
        *("..", "x" * 65, "class", "none", "json", "torch", "third_party"),
    ],
)
def test_refuses_a_bad_name(name, capsys):
    assert cli.main(["new", "tf-op", name]) == 1
    assert "name" in capsys.readouterr().err
    assert not os.listdir()


@pytest.mark.parametrize(
    "create", [Path.mkdir, Path.touch, lambda path: path.symlink_to("nowhere")]
)
def test_never_overwrites(create, capsys):
    create(Path("zero_out"))
    assert cli.main(["new", "tf-op", "zero_out"]) == 1
    assert "exists" in capsys.readouterr().err
    assert list(Path().rglob("*")) == [Path("zero_out")]


def test_warns_inside_another_workspace(capsys):
    Path("WORKSPACE").touch()
    assert cli.main(["new", "tf-op", "zero_out"]) == 0
    assert f"{Path.cwd()} is a Bazel workspace too" in capsys.readouterr().err


def test_leaves_nothing_after_a_failure(monkeypatch, capsys):
    def fail(*args, **kwargs):
        raise OSError("the disk is full")

    monkeypatch.setattr(Path, "write_text", fail)
    assert cli.main(["new", "tf-op", "zero_out"]) == 1
    assert capsys.readouterr().err == "tfal: error: the disk is full\n"
    assert not os.listdir()
