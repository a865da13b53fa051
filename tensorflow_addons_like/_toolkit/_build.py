"""Compiles sources against an installed framework, into the user's cache folder."""

import concurrent.futures
import dataclasses
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from tensorflow_addons_like._toolkit import _steps
from tensorflow_addons_like._toolkit._frameworks import Framework

_HEADERS = (".h", ".hh", ".hpp", ".cuh", ".inc")
_CUDA = (".cu", ".cu.cc")
_SOURCES = (".cc", ".cpp", ".cxx", ".c++", ".c", ".cu")
_CUDA_DEFINES = {"tensorflow": "-DGOOGLE_CUDA=1", "torch": "-DUSE_CUDA=1"}
# What a library may call. It is linked against empty files of these names, since a
# linker takes seconds to read the real ones and the loader makes the same check.
_SONAMES = {
    "tensorflow": ("libtensorflow_framework.so.2", "libtensorflow_cc.so.2"),
    "torch": ("libtorch.so", "libtorch_cpu.so", "libc10.so"),
}
# The loader would give a library the inline functions' statics of one loaded earlier.
_HOST_FLAGS = ("-fPIC", "-fvisibility=hidden")
_PREPROCESSOR_FLAGS = ("-D", "-U", "-I", "-iquote", "-isystem", "-include")
_COMPILER_VARIABLES = (
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "LIBRARY_PATH",
    "NVCC_APPEND_FLAGS",
    "NVCC_PREPEND_FLAGS",
)


def _cache() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tfal"
    return Path(os.environ.get("TFAL_CACHE") or default).absolute() / "ops"


def _compiler() -> list[str]:
    name, *arguments = shlex.split(os.environ.get("CXX", "")) or ["g++"]
    if not (path := shutil.which(name)):
        raise FileNotFoundError(
            f"There is no C++ compiler: {name} is not on PATH. Install one, e.g. apt "
            "install g++, or name yours in CXX."
        )
    return [os.path.abspath(path), *arguments]


def _nvcc() -> str:
    home = os.environ.get("CUDA_HOME")
    if not (path := shutil.which(f"{home}/bin/nvcc" if home else "nvcc")):
        raise FileNotFoundError(
            "CUDA sources need nvcc. Put it on PATH, or set CUDA_HOME to the CUDA "
            "toolkit."
        )
    return path


def _cuda_runtime(nvcc: str) -> list[str]:
    # nvcc may be a link or a wrapper, so ask it where its libraries are.
    report = subprocess.run([nvcc, "--dryrun", "-c", "empty.cu"], capture_output=True)
    folders = re.findall(r'"(-L[^"]+)"', os.fsdecode(report.stderr))
    return [*folders, "-lcudart_static", "-ldl", "-lrt"]


def _gpu_architectures() -> list[str]:
    numbers = re.findall(r"\w+", os.environ.get("TFAL_CUDA_ARCHITECTURES") or "75")
    return [f"-gencode=arch=compute_{n},code=[sm_{n},compute_{n}]" for n in numbers]


def _for_nvcc(flags: list[str]) -> Iterator[str]:
    """The preprocessor's flags among those of the host's compiler."""
    rest = iter(flags)
    for flag in rest:
        if option := next(filter(flag.startswith, _PREPROCESSOR_FLAGS), None):
            yield {"-iquote": "-I", "-isystem": "-I"}.get(option, option)
            yield flag.removeprefix(option) or next(rest, "")


def _compiled(sources: list[Path]) -> list[Path]:
    """Headers may be listed too, as in a BUILD file."""
    for path in sources:
        if not path.is_file():
            raise FileNotFoundError(f"There is no source file {path}.")
        if not path.name.endswith(_SOURCES + _HEADERS):
            raise ValueError(f"{path} is no source file. Use {', '.join(_SOURCES)}.")
    if compiled := [path for path in sources if path.name.endswith(_SOURCES)]:
        return list(dict.fromkeys(compiled))
    raise ValueError("sources names no file to compile.")


def _workspace_roots(sources: list[Path]) -> list[str]:
    """In a Bazel workspace, a source names its headers from the root."""
    roots = (
        next((str(p) for p in path.parents if (p / "WORKSPACE").is_file()), "")
        for path in sources
    )
    return sorted(set(roots) - {""})


def _prerequisites(rule: Path) -> list[str]:
    """The files in the rule for make that a compiler wrote."""
    text = os.fsdecode(rule.read_bytes()).replace("\\\n", " ").partition(":")[2]
    names = re.findall(r"(?:\\ |\S)+", text)
    return [re.sub(r"\\([ #])|\$(\$)", r"\1\2", name) for name in names]


def _linked_in(trace: str) -> list[str]:
    """The objects and archives in a linker's trace. Shared libraries stay apart."""
    names = (re.sub(r"\([^()]*\.o\)$", "", line) for line in trace.splitlines())
    return [n for n in names if n.endswith((".o", ".a")) and os.path.isfile(n)]


@dataclasses.dataclass(frozen=True)
class Build:
    """`folder` is named after all that goes into the library but files' contents."""

    folder: Path
    compile_steps: list[_steps.Step]
    link_step: _steps.Step
    stubs: dict[Path, list[str]]

    @property
    def library(self) -> Path:
        return self.link_step.output

    def update(self, lock: int, verbose: bool) -> _steps.Digests:
        """Returns the digests of every file that the library was made from."""
        pool = concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0)))
        try:
            runs = [pool.submit(s.update, lock, verbose) for s in self.compile_steps]
            for stub, command in self.stubs.items():
                _steps.Step(command, stub, lambda _: []).update(lock)
            inputs = {path: one for run in runs for path, one in run.result().items()}
        finally:
            pool.shutdown(cancel_futures=True)  # After an error or Ctrl-C.
        inputs |= self.link_step.update(lock, verbose)
        return {k: v for k, v in inputs.items() if Path(k).parent != self.folder}


def plan(
    name: str,
    sources: list[Path],
    framework: Framework,
    cflags: list[str],
    ldflags: list[str],
    include_paths: list[Path],
) -> Build:
    sources = _compiled(sources)
    compiler = _compiler()
    standard, *flags = framework.compiler_flags
    flags += [f"-I{folder}" for folder in include_paths]
    flags.append(f"-isystem{sysconfig.get_path('include')}")  # For torch/extension.h.
    host = [*compiler, "-O2", "-pthread", *_HOST_FLAGS, *flags]
    host += [f"-iquote{root}" for root in _workspace_roots(sources)]
    device: list[str] = []
    if any(path.name.endswith(_CUDA) for path in sources):
        nvcc = _nvcc()
        host.append(_CUDA_DEFINES[framework.name])
        device = [nvcc, f"-ccbin={compiler[0]}", "-x", "cu", standard, "-O2"]
        device += [
            "--expt-relaxed-constexpr",
            f"-Xcompiler={','.join(_HOST_FLAGS)}",
            *_gpu_architectures(),
            *_for_nvcc(host + cflags),
        ]
        runtime = _cuda_runtime(nvcc)
        host += [f"-isystem{flag[2:]}/../include" for flag in runtime if "-L" in flag]
        ldflags = ldflags + runtime

    def command(source: Path) -> list[str]:
        if source.name.endswith(_CUDA):
            return device
        return [*host, *(["-xc"] if source.suffix == ".c" else [standard]), *cflags]

    programs = [compiler[0], *device[:1], str(framework.libraries[0])]
    settings = (
        [(str(path), command(path)) for path in sources],
        ldflags,
        framework.version,
        [(one.st_size, one.st_mtime_ns) for one in map(os.stat, programs)],
        [os.environ.get(variable) for variable in _COMPILER_VARIABLES],
    )
    folder = (
        _cache() / f"{name}-{hashlib.sha256(repr(settings).encode()).hexdigest()[:16]}"
    )

    def compile_step(index: int, source: Path) -> _steps.Step:
        output, rule = folder / f"{index}.o", folder / f"{index}.d"
        files = ["-MD", "-MT", "o", "-MF", rule, "-c", source, "-o", output]
        return _steps.Step(
            [*command(source), *map(str, files)], output, lambda _: _prerequisites(rule)
        )

    compile_steps = [compile_step(*one) for one in enumerate(sources)]
    empty = [*compiler, "-shared", "-nostdlib", "-xc", os.devnull]
    stubs = {
        folder / soname: [*empty, f"-Wl,-soname,{soname}", "-o", str(folder / soname)]
        for soname in _SONAMES[framework.name]
    }
    library = folder / f"{name}.so"
    link = [*compiler, "-shared", "-pthread", "-Wl,--trace", "-o", str(library)]
    link += [str(step.output) for step in compile_steps]
    link += ["-Wl,--no-as-needed,-z,now", *map(str, stubs)]
    link += [f"-L{framework.libraries[0].parent}", *ldflags]
    return Build(folder, compile_steps, _steps.Step(link, library, _linked_in), stubs)
