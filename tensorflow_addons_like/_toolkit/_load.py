"""`tensorflow_addons_like.load`: from sources to ops in this process."""

import dataclasses
import json
import os
import re
import select
import shlex
import signal
import threading
import warnings
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

from tensorflow_addons_like import _loader
from tensorflow_addons_like._toolkit import _build, _frameworks, _registering, _steps

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

# A copy of a process lacks its threads, and might wait for ever for one's lock.
_TRIAL_SECONDS = 30


@dataclasses.dataclass
class _Loaded:
    module: ModuleType
    folder: Path
    inputs: _steps.Digests


_loaded: dict[tuple[str, str], _Loaded] = {}
_lock = threading.Lock()


def _paths(paths: Paths) -> list[Path]:
    several = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [Path(path).expanduser().absolute() for path in several]


def _flags(flags: str | Iterable[str]) -> list[str]:
    return shlex.split(flags) if isinstance(flags, str) else list(map(str, flags))


def _error_in_a_copy(framework: str, library: Path) -> str:
    """Loads the library in a copy of this process, where a crash does no harm."""
    reading, writing = os.pipe()
    with open(reading, "rb") as pipe:
        with warnings.catch_warnings(action="ignore"):  # That there are threads.
            child = os.fork()
        if child == 0:
            try:
                for stream in (1, 2):
                    os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
                outcome = _registering.attempt(framework, str(library))
                os.write(writing, json.dumps(outcome.get("error", "")).encode() + b"\n")
            finally:
                os._exit(0)
        os.close(writing)
        try:
            answer = select.poll()  # select() fails in a process with many open files.
            answer.register(pipe, select.POLLIN)
            if not answer.poll(_TRIAL_SECONDS * 1000):
                return ""
            return str(json.loads(pipe.readline() or '"loading it ends the process"'))
        finally:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)


def _explained(library: Path, error: str) -> Exception:
    from tensorflow_addons_like._toolkit import _diagnosis  # It is slow to import.

    diagnosis = _diagnosis.diagnose(str(library))
    if diagnosis.problems:
        return ImportError(diagnosis.report(), path=str(library))
    return RuntimeError(
        f"{library.stem} loads into a new process, but not into this one: {error}. It "
        f"registers {', '.join(diagnosis.registered) or 'nothing'}. If that is loaded "
        "already, restart Python, since a framework cannot replace an op or a class."
    )


def load(
    name: str,
    sources: Paths,
    framework: str,
    cflags: str | Iterable[str],
    ldflags: str | Iterable[str],
    include_paths: Paths,
    verbose: bool,
) -> ModuleType:
    if not re.fullmatch(r"\w[\w.-]{0,99}", name):
        raise ValueError(f"name is {name!r}, but must be a short word, such as my_op.")
    if framework not in _loader.TITLES:
        raise ValueError(f"framework is {framework!r}, not 'tensorflow' or 'torch'.")
    build = _build.plan(
        name,
        _paths(sources),
        _frameworks.imported(framework),
        _flags(cflags),
        _flags(ldflags),
        _paths(include_paths),
    )
    with _lock:
        if earlier := _loaded.get((framework, name)):
            other = "a source's path, a flag or the compiler"
            same = earlier.folder == build.folder
            if changed := _steps.changed_file(earlier.inputs) if same else other:
                raise RuntimeError(
                    f"{name} is loaded already, and {changed} has changed since. "
                    f"Restart Python: {_loader.TITLES[framework]} cannot replace an op "
                    "or a class that it has loaded."
                )
            return earlier.module
        with _steps.locked(build.folder) as lock:
            inputs = build.update(lock, verbose)
            if error := _error_in_a_copy(framework, build.library):
                raise _explained(build.library, error)
            module = _registering.register(framework, str(build.library))
        inputs = {os.path.abspath(path): digest for path, digest in inputs.items()}
        _loaded[framework, name] = _Loaded(module, build.folder, inputs)
        return module
