"""Whether a library calls only what every release of its framework has."""

import dataclasses
import re

from tensorflow_addons_like._toolkit import RULES, _elf
from tensorflow_addons_like._toolkit._frameworks import MARKS, Framework

# A framework has its own copy of parts of the C++ library, to which a linker may bind.
_STANDARD_LIBRARY = re.compile(r"_Z(T[VIS])?N?K?(S[tsaiod]|9__gnu_cxx)")
# PyTorch's headers declare each later function between two such lines.
_RELEASE_BLOCK = re.compile(
    r"^#if TORCH_FEATURE_VERSION >= TORCH_VERSION_(\d+)_(\d+)_\d+$"
    r"(.*?)^#endif *// *TORCH_FEATURE_VERSION",
    re.MULTILINE | re.DOTALL,
)


@dataclasses.dataclass
class Portability:
    """The library loads from release `floor` on, unless there are `obstacles`.

    Both lists hold mangled names. `newer` are those that raise the floor.
    """

    floor: str
    obstacles: list[str]
    newer: list[str]


def _first_releases(
    name: str, framework: Framework | None
) -> dict[str, tuple[int, int]]:
    """For each stable function, the first release that is known to have it."""
    folder = RULES / "third_party" / name
    major, minor = re.findall(
        r'floor = "(\d+)\.(\d+)"', (folder / "BUILD").read_text()
    )[0]
    releases = {}
    headers = framework.root.glob("include/torch/csrc/**/*shim*.h") if framework else ()
    for header in headers:
        for *release, block in _RELEASE_BLOCK.findall(header.read_text()):
            for function in re.findall(r"\b((?:aoti_)?torch_\w+)\(", block):
                releases[function] = (int(release[0]), int(release[1]))
    for path in folder.glob("*_symbols.txt"):
        functions = re.findall(r"^\w+$", path.read_text(), re.MULTILINE)
        releases |= dict.fromkeys(functions, (int(major), int(minor)))
    return releases


def examine(
    library: _elf.Library, name: str, framework: Framework | None
) -> Portability:
    """`framework` is the installed release of the framework `name`, if there is one."""
    releases = _first_releases(name, framework)
    oldest = min(releases.values())
    others = library.undefined - library.from_system - releases.keys()
    obstacles = {
        s for s in others if MARKS[name].search(s) or _STANDARD_LIBRARY.match(s)
    }
    for path in framework.libraries if framework else ():
        obstacles |= _elf.defined_among(path, others)
    newer = [s for s in library.undefined if releases.get(s, oldest) > oldest]
    floor = max((releases[symbol] for symbol in newer), default=oldest)
    return Portability(f"{floor[0]}.{floor[1]}", sorted(obstacles), sorted(newer))
