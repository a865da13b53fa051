"""The pinned compilers and Pythons for each processor that a release is built for."""

import os
import subprocess
import sys
from pathlib import Path

PROCESSORS = ("x86_64", "aarch64")

_ROOT = Path(os.environ.get("BUILD_WORKSPACE_DIRECTORY") or Path(__file__).parents[2])
# For this program alone. An inner `bazel run` crashes if it meets the last two.
_SET_BY_BAZEL = ("PYTHONPATH", "BUILD_WORKING_DIRECTORY", "BUILD_WORKSPACE_DIRECTORY")
# What replaces the pins of Python itself in third_party/conda_python.txt.
_PYTHONS = {
    "3.11": ["libpython==3.11.17", "python==3.11.17"],
    "3.12": ["libpython==3.12.15", "python==3.12.15"],
    "3.13": ["libmpdec==4.0.0", "python ==3.13.16 *_cp313"],
    "3.14": ["libmpdec==4.0.0", "python ==3.14.8 *_cp314"],
}
# A build takes only their headers, so what they need to run is not pinned.
_ARM_PYTHONS = {"3.11": "3.11.15", "3.12": "3.12.13"}


def run(*command: str | Path, **variables: str) -> str:
    """Runs a command in the checkout, and returns the last line that it prints."""
    env = {k: v for k, v in os.environ.items() if k not in _SET_BY_BAZEL} | variables
    result = subprocess.run(
        command, cwd=_ROOT, env=env, stdout=subprocess.PIPE, text=True
    )
    if result.returncode != 0:
        name = " ".join(Path(word).name for word in command[:2])
        sys.exit(f"{result.stdout}{name} failed, as shown above.")
    return result.stdout.rstrip().rpartition("\n")[2]


def from_conda(name: str, *specs: str) -> Path:
    return Path(run(sys.executable, "third_party/bootstrap.py", "conda", name, *specs))


def _pins(path: str) -> list[str]:
    return [x for x in (_ROOT / path).read_text().splitlines() if x[:1] != "#"]


def _with_python(version: str) -> list[str]:
    pins = _pins("third_party/conda_python.txt")
    return [pin for pin in pins if "python==" not in pin] + _PYTHONS[version]


def python(version: str, processor: str = "x86_64") -> Path:
    """The prefix of that Python."""
    if processor == "aarch64":
        return from_conda("python", f"linux-aarch64::python=={_ARM_PYTHONS[version]}")
    return from_conda("python", *sorted(_with_python(version)))


def compilers(processor: str) -> Path:
    """Their prefix. That for x86-64 also has auditwheel and twine."""
    return Path(run(sys.executable, "third_party/bootstrap.py", "manylinux", processor))


def bazel(
    processor: str, work: Path, verb: str, *arguments: str | Path, **variables: str
) -> str:
    """Runs Bazel with the pinned compiler, against an old C library.

    Calls with one `work` folder share what they compile.
    """
    return run(
        "./bazelw",
        "--batch",
        f"--output_base={work / processor}",
        verb,
        "--experimental_convenience_symlinks=ignore",
        "--extra_toolchains=@local_manylinux//:toolchain",
        *arguments,
        TFAL_PROCESSOR=processor,
        **variables,
    )
