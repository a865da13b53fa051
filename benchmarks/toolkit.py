"""Measures `load` beside torch.utils.cpp_extension.load, and a workspace's first test.

Both frameworks must be installed, and PyTorch's loader needs `ninja` on PATH.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import measure
from tensorflow_addons_like import cli

_KINDS = {
    "portable": "tf-op --portable",
    "stable": "torch-op",
    "tied": "tf-op",
    "tally": "torch-class",
}
_SET_BY_BAZEL = ("PYTHON", "BUILD_WORK", "TFAL_")
# Each prints its seconds, without those that importing the framework takes.
_OURS = """
import sys, time, {framework}
start = time.perf_counter()
import tensorflow_addons_like
tensorflow_addons_like.load("op", sys.argv[1:], "{framework}")
print(time.perf_counter() - start)
"""
_PEER = """
import sys, time, torch
start = time.perf_counter()
from torch.utils import cpp_extension
cpp_extension.load("op", sys.argv[1:], extra_cflags={flags}, is_python_module=False)
print(time.perf_counter() - start)
"""


def _first_and_cached(code: str, sources: list[str]) -> list[float]:
    with tempfile.TemporaryDirectory() as cache:
        env = os.environ | {"TFAL_CACHE": cache, "TORCH_EXTENSIONS_DIR": cache}
        env["PYTHONPATH"] = os.pathsep.join(sys.path)
        command = [sys.executable, "-c", code, *sources]
        return [float(subprocess.check_output(command, env=env)) for _ in range(2)]


def _loading(checkout: Path, rounds: int) -> None:
    core = checkout / "tensorflow_addons_like/core"
    my_add = [f"{core}/ops/my_add_ops.cc", f"{core}/kernels/my_add_op.cc"]
    in_torch, in_tensorflow = (
        _OURS.format(framework=x) for x in ("torch", "tensorflow")
    )
    stable = ["stable/stable/stable.cc"]
    cases = {
        "tf-op --portable": (in_tensorflow, ["portable/portable/portable.cc"]),
        "torch-op": (in_torch, stable),
        "MyAdd": (in_tensorflow, my_add),
        "torch-op, by PyTorch's loader": (_PEER.format(flags=[]), stable),
        "The same at -O2, as ours is": (_PEER.format(flags=["-O2"]), stable),
    }
    runs = [
        [_first_and_cached(*case) for case in cases.values()] for _ in range(rounds)
    ]
    measure.print_table(
        "load, in seconds",
        ["Op", "First", "From the cache"],
        (
            [name, *(f"{statistics.median(x):.2f}" for x in zip(*pairs, strict=True))]
            for name, pairs in zip(cases, zip(*runs, strict=True), strict=True)
        ),
    )


def _first_test(workspace: str) -> list[str]:
    with tempfile.TemporaryDirectory() as cache:
        env = {k: v for k, v in os.environ.items() if not k.startswith(_SET_BY_BAZEL)}
        env |= {"TFAL_CACHE": cache, "PIP_NO_CACHE_DIR": "1"}
        start = time.perf_counter()
        subprocess.run(
            ["./bazelw", "test", "//..."], cwd=workspace, env=env, check=True
        )
        seconds = time.perf_counter() - start
        megabytes = int(subprocess.check_output(["du", "-sm", cache]).split()[0])
        subprocess.run(["./bazelw", "clean", "--expunge"], cwd=workspace, env=env)
    return [_KINDS[workspace], f"{seconds:.0f}", f"{megabytes:,}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["load", "workspace"])
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, kind in _KINDS.items():
            cli.main(["new", *kind.split(), name])
        if args.part == "load":
            _loading(Path(os.environ["BUILD_WORKSPACE_DIRECTORY"]), args.rounds)
        else:
            measure.print_table(
                "The first test, with an empty cache",
                ["Template", "Seconds", "The cache, MB"],
                list(map(_first_test, _KINDS)),
            )


if __name__ == "__main__":
    main()
