"""Writes a checked manylinux_2_28 wheel for each Python, and prints their paths.

It builds //:build_wheel with a pinned compiler against an old C library. The builds
share one output tree, so only what depends on Python is compiled again.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

_PLATFORM = "manylinux_2_28_x86_64"
_COMPILER = "x86_64-conda-linux-gnu-gcc"
# For this program alone. An inner `bazel run` crashes if it meets the last two.
_SET_BY_BAZEL = ("PYTHONPATH", "BUILD_WORKING_DIRECTORY", "BUILD_WORKSPACE_DIRECTORY")
# What replaces the pins of Python itself in third_party/conda_python.txt.
_PYTHONS = {
    "3.11": ["libpython==3.11.17", "python==3.11.17"],
    "3.12": ["libpython==3.12.15", "python==3.12.15"],
    "3.13": ["libmpdec==4.0.0", "python ==3.13.16 *_cp313"],
}


def _run(*command: str | Path, **variables: str) -> str:
    """Returns the last line that the command prints."""
    env = {k: v for k, v in os.environ.items() if k not in _SET_BY_BAZEL} | variables
    result = subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True)
    if result.returncode != 0:
        name = " ".join(Path(word).name for word in command[:2])
        sys.exit(f"{result.stdout}portable_wheels: {name} failed, as shown above.")
    return result.stdout.rstrip().rpartition("\n")[2]


def _set_up(*arguments: str) -> Path:
    return Path(_run(sys.executable, "third_party/bootstrap.py", *arguments))


def _pins(path: str) -> list[str]:
    return [line for line in Path(path).read_text().splitlines() if line[:1] != "#"]


def _with_python(version: str) -> list[str]:
    pins = _pins("third_party/conda_python.txt")
    return [pin for pin in pins if "python==" not in pin] + _PYTHONS[version]


def interpreter(version: str) -> Path:
    return _set_up("conda", "python", *sorted(_with_python(version))) / "bin/python3"


def _build(version: str, tools: Path, scratch: Path) -> Path:
    compiler, specs = tools / "bin" / _COMPILER, scratch / "specs"
    # Its built-in settings, since conda's would put this folder in each run path.
    specs.write_bytes(subprocess.check_output([compiler, "-dumpspecs"]))
    wheel = _run(
        "./bazelw",
        "--batch",
        f"--output_base={scratch}/bazel",
        "run",
        "--experimental_convenience_symlinks=ignore",
        "--features=-supports_start_end_lib",  # For the compiler's own linker.
        "--output_filter=^$",  # This compiler has false warnings about its own library.
        "//:build_wheel",
        "--",
        scratch,
        CC=str(compiler),
        # The C++ library is newer than the platform's, so it is linked in. The
        # unwinder stays shared: Python ends a thread through the system's own.
        BAZEL_LINKLIBS="-l%:libstdc++.a:-lm",
        BAZEL_LINKOPTS=f"-shared-libgcc:-fuse-ld=bfd:-specs={specs}",
        TFAL_PYTHON=str(interpreter(version)),
        TFAL_BUILD_PATH=str(_set_up("wheel-tools", "nanobind")),
        # An adapter shares C++ objects with its framework, and fits one release.
        TFAL_FRAMEWORKS="none",
    )
    return Path(wheel)


def _tag_and_check(wheel: Path, tools: Path, folder: Path) -> Path:
    """auditwheel gives the tag only to a wheel that needs nothing newer."""
    path = f"{tools}/bin:{os.environ['PATH']}"
    repair = ("repair", "--plat", _PLATFORM, "--only-plat", "--wheel-dir", folder)
    _run(
        tools / "bin/auditwheel",
        *repair,
        wheel,
        PATH=path,
        SOURCE_DATE_EPOCH="315532800",
    )
    (tagged,) = folder.iterdir()
    _run(tools / "bin/twine", "check", "--strict", tagged)
    return tagged


def main() -> None:
    parser = argparse.ArgumentParser(prog="portable_wheels", description=__doc__)
    parser.add_argument("folder", metavar="DIR", help="where to write the wheels")
    parser.add_argument(
        "--python", action="append", choices=_PYTHONS, help="default: all of them"
    )
    args = parser.parse_args()
    folder = Path(os.environ["BUILD_WORKING_DIRECTORY"], args.folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        sys.exit(f"portable_wheels: {error}")
    os.chdir(os.environ["BUILD_WORKSPACE_DIRECTORY"])
    pins = _pins("tools/release/conda_tools.txt") + _with_python("3.11")
    tools = _set_up("conda", "release-tools", *pins)
    with tempfile.TemporaryDirectory(prefix="tfal-build-") as name:
        scratch = Path(name)
        for version in dict.fromkeys(args.python or _PYTHONS):
            wheel = _build(version, tools, scratch)
            wheel = _tag_and_check(wheel, tools, scratch / version)
            print(shutil.move(wheel, folder / wheel.name), flush=True)


if __name__ == "__main__":
    main()
