"""Finds out why a library does not load into its framework."""

import dataclasses
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from tensorflow_addons_like import _loader
from tensorflow_addons_like._toolkit import _elf, _frameworks, _portability
from tensorflow_addons_like._toolkit._frameworks import MARKS, Framework

# Types that the standard library has only from C++20 on.
_CXX20_TYPES = re.compile(r"St15source_location|St\d+(strong|weak|partial)_ordering")
_LOAD_TIMEOUT_SECONDS = 300


@dataclasses.dataclass
class Problem:
    cause: str
    cure: str


@dataclasses.dataclass
class Diagnosis:
    """The library loads if there are no problems."""

    path: str
    framework: Framework | None = None
    portability: str = ""
    registered: list[str] = dataclasses.field(default_factory=list)
    error: str = ""
    problems: list[Problem] = dataclasses.field(default_factory=list)

    def report(self) -> str:
        host = self.framework
        into = f" into {host.title} {host.version}" if host else ""
        verb = "does not load" if self.problems else "loads"
        lines = [f"{self.path} {verb}{into}."]
        if self.error:
            lines.append(f"Error: {self.error}")
        lines += [f"Cause: {one.cause}\nCure:  {one.cure}" for one in self.problems]
        if self.registered:
            lines.append(f"It registers {', '.join(self.registered)}.")
        elif not self.problems:
            lines.append(
                "It registers no op or class. If it should, their names may be taken, "
                "or the linker may have dropped them: use alwayslink in Bazel, or "
                "-Wl,--whole-archive."
            )
        return "\n".join(lines)


def _framework_name(library: _elf.Library) -> str | None:
    for names in (library.needed, library.undefined):
        # PyTorch first, since its libraries may use Abseil too.
        for framework in ("torch", "tensorflow"):
            if any(map(MARKS[framework].search, names)):
                return framework
    return None


def _try_loading(path: str, framework: str | None) -> tuple[list[str], str]:
    """What the library registers, or else the error."""
    script = Path(__file__).with_name("_registering.py")
    try:
        result = subprocess.run(
            [sys.executable, "-P", script, framework or "none", os.path.abspath(path)],
            capture_output=True,
            errors="replace",
            timeout=_LOAD_TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return [], f"loading did not end in {_LOAD_TIMEOUT_SECONDS} seconds"
    last_line = result.stdout.rstrip().rpartition("\n")[2]
    if result.returncode == 0 and last_line.startswith("{"):
        outcome = json.loads(last_line)
        return outcome.get("registered", []), outcome.get("error", "")
    status = result.returncode
    how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    said = re.search(r"(what\(\):|^F\d{4} ).*", result.stderr, re.MULTILINE)
    return [], f"the process crashed ({how})" + (f": {said[0]}" if said else "")


def _demangle(*symbols: str) -> list[str]:
    if not shutil.which("c++filt"):
        return list(symbols)
    names = subprocess.check_output(["c++filt"], input="\n".join(symbols), text=True)
    return names.splitlines()


def _string_abi(library: _elf.Library) -> int | None:
    symbols = library.undefined | library.defined
    if any("St7__cxx11" in symbol for symbol in symbols):
        return 1
    return 0 if any(s.startswith(("_ZNSs", "_ZNKSs")) for s in symbols) else None


def _abseil_releases(symbols: Iterable[str]) -> set[str]:
    return set(re.findall(r"4absl12(lts_\d{8})", " ".join(symbols)))


def _rebuild(framework: Framework) -> str:
    return (
        f"Compile it again for {framework.title} {framework.version}, with the flags "
        f"of `tfal doctor --cflags {framework.name}`"
    )


def _symbol_problems(
    library: _elf.Library, framework: Framework, missing: str
) -> Iterator[Problem]:
    """Why the loader could not find the symbol `missing`. There may be several."""
    title = framework.title
    offers = {
        path.name: _elf.defined_among(path, library.undefined | {missing})
        for path in framework.libraries
    }
    offered = set().union(*offers.values())
    # The loader stops at the first symbol, which need not be the telling one.
    absent = set(filter(MARKS[framework.name].search, library.undefined)) - offered

    unlinked = [
        name
        for name, symbols in offers.items()
        if name not in library.needed
        and any(map(MARKS[framework.name].search, symbols & library.undefined))
    ]
    if len(unlinked) == len(offers) or any(missing in offers[n] for n in unlinked):
        yield Problem(
            f"It is not linked against {title}: it does not name "
            f"{' or '.join(unlinked)} among the libraries that it needs.",
            f"Link with the flags of `tfal doctor --ldflags {framework.name}`, after "
            "the sources and object files.",
        )
    if not absent:
        return
    if _string_abi(library) == 1 - framework.string_abi:
        yield Problem(
            "It was compiled with the other C++ string ABI, "
            f"_GLIBCXX_USE_CXX11_ABI={1 - framework.string_abi}.",
            "Compile it, and the C++ libraries that it links, with "
            f"-D_GLIBCXX_USE_CXX11_ABI={framework.string_abi}, as {title} is.",
        )
    if framework.name == "tensorflow" and any(map(_CXX20_TYPES.search, absent)):
        yield Problem(
            "It was compiled as C++20 or later. TensorFlow is C++17, and Abseil's "
            "functions have other signatures there.",
            "Compile it with -std=c++17, and with no later -std flag after that.",
        )
    theirs = _abseil_releases(absent)
    ours = _abseil_releases(map(_elf.symbol_names, framework.libraries))
    if ours and theirs - ours:
        yield Problem(
            f"It was built for another release of {title}: it uses Abseil "
            f"{max(theirs - ours)}, and {title} {framework.version} has {max(ours)}.",
            f"{_rebuild(framework)}, or install the release it was built for.",
        )


def _unexplained_symbol(framework: Framework | None, missing: str) -> Problem:
    (symbol,) = _demangle(missing)
    if framework and MARKS[framework.name].search(missing):
        for path in sorted(framework.libraries[0].parent.glob("lib*.so*")):
            if _elf.defined_among(path, {missing}):
                return Problem(
                    f"It uses {symbol}, but is not linked against {path.name}.",
                    f"Add -l:{path.name} to the linker flags.",
                )
        if re.match(r"(aoti_)?torch_\w*cuda", missing):
            return Problem(
                f"It uses {symbol}, which only a CUDA build of PyTorch has.",
                f"Install one, or add `#pragma weak {symbol}` to the source.",
            )
        return Problem(
            f"{framework.title} {framework.version} has no {symbol}. Most likely the "
            "library was built for another release.",
            f"{_rebuild(framework)}, or install the release it was built for.",
        )
    return Problem(
        f"It uses {symbol}, which nothing defines.",
        "Add the source file or library that defines it to the build.",
    )


def _explain(
    library: _elf.Library, framework: Framework | None, error: str
) -> list[Problem]:
    if match := re.search(r"undefined symbol: ([^\s,]+)", error):
        found = (
            list(_symbol_problems(library, framework, match[1])) if framework else []
        )
        return found or [_unexplained_symbol(framework, match[1])]
    if match := re.search(r"([^\s:]+): cannot open shared object file", error):
        cause = f"It needs {match[1]}, which the loader cannot find."
        cure = "Install it, and add its folder to LD_LIBRARY_PATH or with -Wl,-rpath."
    elif match := re.search(r"version `((GLIBC|CXXABI)[^']*)' not found", error):
        cause = f"It needs {match[1]}, which this system's libraries are too old for."
        cure = "Build it on this system, with the system's own compiler."
    elif "is taken by another op" in error:
        cause = "It registers an op under a name that TensorFlow has already."
        cure = 'Give the op a prefix, as in "Custom>Name".'
    else:
        cause = "It fails while it registers its ops or classes; see the error."
        cure = (
            f"{_rebuild(framework)}, and check its registration code."
            if framework
            else "Check the code that runs in its static initialisers."
        )
    return [Problem(cause, cure)]


def _mismatch(
    path: str, name: str | None, built: str, framework: Framework | None
) -> Problem | None:
    """What rules loading out, so that there is no need to try."""
    if _elf.machine(path) != _elf.machine("/proc/self/exe"):
        return Problem(
            "It was built for another kind of processor.", "Build it on this machine."
        )
    if name is None:
        return None
    title = _loader.TITLES[name]
    wanted = f"{title} {_loader.compatible_versions(name, built)}" if built else title
    if framework is None:
        return Problem(
            f"It is for {title}, which {sys.executable} does not have.",
            f"Install {wanted}.",
        )
    if built and not _loader.is_compatible(name, built, framework.version):
        return Problem(
            f"It was built for another release: {title} {built}, while "
            f"{framework.version} is installed.",
            f"Install {wanted}, or build it again with TFAL_PYTHON={sys.executable} "
            "or with `pip install .`",
        )
    return None


def _portability_text(
    library: _elf.Library, name: str, framework: Framework | None
) -> str:
    found, title = _portability.examine(library, name, framework), _loader.TITLES[name]
    if found.obstacles:
        symbols = found.obstacles
        text = (
            f"It is not portable: it fits only the release of {title} that it was "
            f"built for. These symbols are not in the stable interface of "
            f"{found.floor} and later:"
        )
    else:
        symbols = found.newer
        text = f"It is portable: it loads into {title} {found.floor} and later."
        text += " These symbols rule out earlier releases:" * bool(symbols)
    return "\n  ".join([text, *sorted(_demangle(*symbols))])


def diagnose(path: str) -> Diagnosis:
    """Loads the library in another process, which runs its code."""
    library = _elf.read(path)
    name, built = _loader.built_for(path) or (_framework_name(library), "")
    framework = _frameworks.find(name) if name else None
    diagnosis = Diagnosis(path, framework)
    if name:
        diagnosis.portability = _portability_text(library, name, framework)
    if mismatch := _mismatch(path, name, built, framework):
        diagnosis.problems = [mismatch]
        return diagnosis
    diagnosis.registered, diagnosis.error = _try_loading(path, name)
    if diagnosis.error:
        diagnosis.problems = _explain(library, framework, diagnosis.error)
    return diagnosis
