"""These tests start Bazel and pip as a user does, so .ci/run runs them, not Bazel."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]


class Shell:
    """Runs commands in a folder, with a new virtual environment active."""

    def __init__(self, folder):
        self.folder = folder
        self.venv = folder / "env"
        subprocess.run([sys.executable, "-m", "venv", self.venv], check=True)
        self.env = {
            **os.environ,
            "CHECKOUT": str(CHECKOUT),
            "PATH": f"{self.venv}/bin:{os.environ['PATH']}",
            "PINNED_PYTHON": sys.executable,
            "PIP_NO_COMPILE": "0",  # pip inverts this one: 0 means no bytecode.
        }

    def __call__(self, script, fails=False):
        """Standard output; or standard error too, if the script is to fail."""
        result = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script],
            cwd=self.folder,
            env=self.env,
            capture_output=True,
            text=True,
        )
        assert (result.returncode != 0) == fails, result.stdout + result.stderr
        return result.stdout + result.stderr if fails else result.stdout

    def remove(self):
        for launcher in self.folder.glob("*/bazelw"):
            if (launcher.parent / "bazel-out").is_symlink():
                self(f"cd '{launcher.parent}'; ./bazelw clean --expunge")
        shutil.rmtree(self.folder)


@pytest.fixture
def shell(tmp_path):
    shell = Shell(tmp_path)
    yield shell
    shell.remove()


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    command = [
        "./bazelw",
        "run",
        "//:build_wheel",
        "--",
        tmp_path_factory.mktemp("dist"),
    ]
    return Path(subprocess.check_output(command, cwd=CHECKOUT, text=True).strip())
