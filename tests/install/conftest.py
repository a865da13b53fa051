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

    def __init__(self, folder, python=sys.executable):
        self.folder = folder
        subprocess.run([python, "-m", "venv", folder / "env"], check=True)
        self.env = {
            **os.environ,
            "CHECKOUT": str(CHECKOUT),
            "PATH": f"{folder}/env/bin:{os.environ['PATH']}",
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
        print(f"$ {script}\n{result.stderr}{result.stdout}")
        assert (result.returncode != 0) == fails
        return result.stdout + result.stderr if fails else result.stdout

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        # Bazel's output, and its server, would outlive the workspace.
        for launcher in self.folder.glob("*/bazelw"):
            if (launcher.parent / "bazel-out").is_symlink():
                self(f"cd '{launcher.parent}'; ./bazelw clean --expunge")
        shutil.rmtree(self.folder)


@pytest.fixture
def shell(tmp_path):
    with Shell(tmp_path) as shell:
        yield shell


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    command = ["./bazelw", "run", "//:build_wheel", "--", folder]
    return Path(subprocess.check_output(command, cwd=CHECKOUT, text=True).strip())


# Filling an environment is slow, so tests that need the same one share it.
@pytest.fixture(scope="session")
def with_wheel(tmp_path_factory, wheel):
    with Shell(tmp_path_factory.mktemp("wheel")) as shell:
        shell(f"pip install -c \"$CHECKOUT/third_party/constraints.txt\" '{wheel}'")
        yield shell


@pytest.fixture(scope="session")
def with_extras(tmp_path_factory, wheel):
    with Shell(tmp_path_factory.mktemp("extras")) as shell:
        shell(f"pip install '{wheel}[tensorflow,torch]'")
        yield shell
