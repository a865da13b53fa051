"""Checks that a wheel keeps the promise of its manylinux tag, and PyPI takes it."""

import os
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

# The framework has loaded these before it loads an op library.
_FRAMEWORK_LIBRARIES = ("libtensorflow_*", "libtorch*")


def _run(checkers: str, name: str, *arguments: str | Path) -> None:
    env = {k: v for k, v in os.environ.items() if not k.startswith("PYTHON")}
    env |= {"PATH": f"{checkers}:{os.environ['PATH']}", "PYTHONNOUSERSITE": "1"}
    result = subprocess.run([name, *arguments], env=env, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(f"{result.stdout}{result.stderr}{name} refuses the wheel.")


def _glibc(name: str) -> int:
    return max(map(int, re.findall(r"manylinux_2_(\d+)", name)))


def check(wheel: Path, checkers: str) -> None:
    """Exits unless auditwheel gives the wheel, as it is, its tag or an older one."""
    with tempfile.TemporaryDirectory() as folder:
        _run(
            checkers,
            "auditwheel",
            "repair",
            "--plat=auto",  # It takes no tag of another processor than this one.
            *(f"--exclude={name}" for name in _FRAMEWORK_LIBRARIES),
            f"--wheel-dir={folder}",
            wheel,
        )
        (repaired,) = Path(folder).iterdir()
        with zipfile.ZipFile(repaired) as archive:
            files = [name for name in archive.namelist() if not name.endswith("/")]
    if added := [Path(name).name for name in files if ".libs/" in name]:
        sys.exit(
            f"{wheel.name} needs {', '.join(added)}, which other machines may lack. "
            "Link it statically."
        )
    # The name keeps the old tag beside the one that auditwheel found.
    if (needed := _glibc(repaired.name)) > _glibc(wheel.name):
        sys.exit(
            f"{wheel.name} needs glibc 2.{needed}. Build all its libraries from source."
        )
    _run(checkers, "twine", "check", wheel)
