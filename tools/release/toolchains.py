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


def release_tools() -> Path:
    """The prefix that has the compiler for x86-64, auditwheel and twine."""
    pins = _pins("tools/release/conda_tools.txt") + _with_python("3.11")
    return from_conda("release-tools", *pins)


def compilers(processor: str) -> Path:
    if processor == "aarch64":
        return from_conda("arm-tools", *_pins("tools/release/conda_arm_tools.txt"))
    return release_tools()


def bazel(
    processor: str, work: Path, verb: str, *arguments: str | Path, **variables: str
) -> str:
    """Runs Bazel with the pinned compiler, against an old C library.

    Calls with one `work` folder share what they compile.
    """
    folder = work / processor
    folder.mkdir(parents=True, exist_ok=True)
    compiler = compilers(processor) / f"bin/{processor}-conda-linux-gnu-gcc"
    # Its built-in settings, since conda's would put this folder in each run path.
    (folder / "specs").write_bytes(subprocess.check_output([compiler, "-dumpspecs"]))
    # Bazel points the compiler at /usr/bin for a linker, but this name goes first.
    (folder / "real-ld").unlink(missing_ok=True)
    (folder / "real-ld").symlink_to(
        compiler.with_name(f"{processor}-conda-linux-gnu-ld")
    )
    return run(
        "./bazelw",
        "--batch",
        f"--output_base={folder}/bazel",
        verb,
        "--experimental_convenience_symlinks=ignore",
        "--features=-supports_start_end_lib",  # For the compiler's own linker.
        "--output_filter=^$",  # This compiler has false warnings about its own library.
        *arguments,
        CC=str(compiler),
        # The C++ library is newer than the platform's, so it is linked in. The
        # unwinder stays shared: Python ends a thread through the system's own.
        BAZEL_LINKLIBS="-l%:libstdc++.a:-lm:-pthread",
        BAZEL_LINKOPTS=f"-shared-libgcc:-fuse-ld=bfd:-B{folder}:-specs={folder}/specs",
        **variables,
    )
