"""Facts about the installed frameworks."""

import dataclasses
import functools
import importlib
import json
import re
import runpy
import subprocess
import sys
from pathlib import Path
from typing import Any

from tensorflow_addons_like._loader import TITLES
from tensorflow_addons_like._toolkit import RULES

# The script that the repository rules use, so that both report the same flags.
_PROBE = RULES / "third_party/probe.py"

# What shows a framework in the name of a library or of a mangled symbol.
MARKS = {
    "tensorflow": re.compile(
        r"^libtensorflow|^TFE?_|^_Z[A-Z]*(10tensorflow|3tsl|4absl)"
    ),
    "torch": re.compile(
        r"^libtorch|^libc10|^(aoti_)?torch_|^_Z[A-Z]*(5torch|3c10|2at|6caffe2)"
    ),
}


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
            *[f"-isystem{RULES}/tools/include"] * (self.name == "tensorflow"),
        ]

    @property
    def linker_flags(self) -> list[str]:
        folder = self.libraries[0].parent
        names = [f"-l:{library.name}" for library in self.libraries]
        return [f"-L{folder}", f"-Wl,-rpath,{folder}", *names]


def _from_facts(name: str, facts: dict[str, Any]) -> Framework:
    root = Path(facts["root"])
    return Framework(
        name=name,
        version=facts["version"],
        root=root,
        defines=facts["defines"],
        includes=[root / folder for folder in facts["includes"]],
        libraries=[root / library for library in facts["libraries"]],
    )


def imported(name: str) -> Framework:
    """The framework of this process, which it imports."""
    root = Path(str(importlib.import_module(name).__file__)).parent
    describe = runpy.run_path(str(_PROBE))["DESCRIBE"][name]
    return _from_facts(name, {"root": root, **describe(root)})


@functools.cache
def find(name: str) -> Framework | None:
    """None if the framework is not installed; ValueError if it is broken.

    Another process imports it: a broken one may crash, and the two may clash.
    """
    result = subprocess.run(
        [sys.executable, "-P", _PROBE, name], capture_output=True, errors="replace"
    )
    if result.returncode != 0:
        lines = result.stderr.splitlines() or [f"exit status {result.returncode}"]
        raise ValueError(f"{TITLES[name]} cannot be imported: {lines[-1]}")
    facts = json.loads(result.stdout.splitlines()[-1])
    return _from_facts(name, facts) if "root" in facts else None
