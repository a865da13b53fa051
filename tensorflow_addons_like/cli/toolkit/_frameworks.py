"""Facts about the installed frameworks, gathered in other processes.

A framework is never imported here: a broken one may crash, and the two may clash.
"""

import dataclasses
import functools
import json
import subprocess
import sys
from pathlib import Path

from tensorflow_addons_like._loader import TITLES

# The script that the repository rules use, so that both report the same flags.
_PROBE = Path(__file__).parent / "rules/third_party/probe.py"


@dataclasses.dataclass(frozen=True)
class Framework:
    name: str
    version: str
    root: Path
    defines: list[str]
    includes: list[Path]
    libraries: list[Path]

    @property
    def title(self) -> str:
        return TITLES[self.name]

    @property
    def string_abi(self) -> int:
        return int("_GLIBCXX_USE_CXX11_ABI=0" not in self.defines)

    @property
    def compiler_flags(self) -> list[str]:
        return [
            "-std=c++17" if self.name == "tensorflow" else "-std=c++20",
            *(f"-D{define}" for define in ["NDEBUG", *self.defines]),
            *(f"-isystem{folder}" for folder in self.includes),
        ]

    @property
    def linker_flags(self) -> list[str]:
        folder = self.libraries[0].parent
        names = [f"-l:{library.name}" for library in self.libraries]
        return [f"-L{folder}", f"-Wl,-rpath,{folder}", *names]


@functools.cache
def find(name: str) -> Framework | None:
    """None if the framework is not installed; ValueError if it is broken."""
    result = subprocess.run(
        [sys.executable, "-P", _PROBE, name], capture_output=True, errors="replace"
    )
    if result.returncode != 0:
        lines = result.stderr.splitlines() or [f"exit status {result.returncode}"]
        raise ValueError(f"{TITLES[name]} cannot be imported: {lines[-1]}")
    facts = json.loads(result.stdout.splitlines()[-1])
    if "root" not in facts:
        return None
    root = Path(facts["root"])
    return Framework(
        name=name,
        version=facts["version"],
        root=root,
        defines=facts["defines"],
        includes=[root / folder for folder in facts["includes"]],
        libraries=[root / library for library in facts["libraries"]],
    )
