"""These tests start Bazel and pip as a user does, so .ci/run runs them, not Bazel."""

import functools
import os
import runpy
import shutil
import subprocess
import sys
import types
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
SAMPLE = '"$CHECKOUT/examples/sample'
DECODE = f'decode {SAMPLE}/emissions.npz" --labels {SAMPLE}/labels.json"'
SENTENCE = "ferry-01\tTHE MORNING FERRY LEAVES THE HARBOR AT SEVEN\n"

# With the checkout on the path, its sources would hide the installed package.
toolchains = types.SimpleNamespace(
    **runpy.run_path(f"{CHECKOUT}/tools/release/toolchains.py")
)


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

    def copy_tests(self):
        """Without an __init__.py beside them, they import the installed package."""
        self(f"""
            cd "$CHECKOUT"
            git ls-files -z tests tools/hosts examples '*/testdata/*' |
                xargs -0 cp --parents -t '{self.folder}'
            cd tensorflow_addons_like
            cp tensorflow/beam_search_test.py torch/graph_test.py '{self.folder}/tests'
        """)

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


@pytest.fixture(scope="session")
def release_work(tmp_path_factory):
    """TFAL_RELEASE_WORK keeps the builds from one run to the next."""
    return Path(os.environ.get("TFAL_RELEASE_WORK") or tmp_path_factory.mktemp("work"))


@pytest.fixture(scope="session")
def release(tmp_path_factory, release_work):
    """Gives the folder with a processor's portable wheels and archive."""

    @functools.cache
    def files_for(processor):
        folder = tmp_path_factory.mktemp(processor)
        flags = f"--processor={processor}", f"--work={release_work}"
        command = ["./bazelw", "run", "//:portable_wheels", "--", folder, *flags]
        subprocess.run(command, cwd=CHECKOUT, check=True)
        return folder

    return files_for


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
