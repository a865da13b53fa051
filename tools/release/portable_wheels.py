"""Writes checked manylinux_2_28 wheels and the C interface's archives.

There are two wheels for each processor: one for Python 3.11, and one for all later
ones. They share an output tree, so only what depends on Python is compiled again.
"""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tools.release import toolchains

_TAGS = {"3.11": "cp311-cp311", "3.12": "cp312-abi3"}


def _build(version: str, processor: str, work: Path, scratch: Path) -> Path:
    headers = toolchains.python(version, processor) / f"include/python{version}"
    wheel = toolchains.bazel(
        processor,
        work,
        "run",
        *["--define=abi3=true"] * _TAGS[version].endswith("abi3"),
        "//:build_portable_wheel",
        "--",
        scratch,
        f"--python-tag={_TAGS[version]}",
        TFAL_PYTHON_HEADERS=str(headers),
    )
    twine = toolchains.compilers("x86_64") / "bin/twine"
    toolchains.run(twine, "check", "--strict", wheel)
    return Path(wheel)


def _files(args: argparse.Namespace, scratch: Path) -> Iterator[Path]:
    work = Path(os.environ["BUILD_WORKING_DIRECTORY"], args.work or scratch)
    for processor in dict.fromkeys(args.processor or toolchains.PROCESSORS):
        for version in dict.fromkeys(args.python or _TAGS):
            yield _build(version, processor, work, scratch)
        archive = "//tensorflow_addons_like/c:write_archive"
        yield Path(toolchains.bazel(processor, work, "run", archive, "--", scratch))


def main() -> None:
    parser = argparse.ArgumentParser(prog="portable_wheels", description=__doc__)
    parser.add_argument("folder", metavar="DIR", help="where to write the files")
    parser.add_argument(
        "--python",
        action="append",
        # Each later one takes the wheel of 3.12.
        type=lambda version: "3.12" if version in ("3.13", "3.14") else version,
        choices=_TAGS,
        help="default: both",
    )
    parser.add_argument(
        "--processor",
        action="append",
        choices=toolchains.PROCESSORS,
        help="default: both",
    )
    parser.add_argument(
        "--work", metavar="DIR", help="keep the build here, to use it again"
    )
    args = parser.parse_args()
    folder = Path(os.environ["BUILD_WORKING_DIRECTORY"], args.folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        sys.exit(f"portable_wheels: {error}")
    with tempfile.TemporaryDirectory(prefix="tfal-build-") as scratch:
        for file in _files(args, Path(scratch)):
            print(shutil.move(file, folder / file.name), flush=True)


if __name__ == "__main__":
    main()
