"""`tfal doctor`: the facts that building an op needs, or why a library won't load."""

import argparse
import platform
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import tensorflow_addons_like
from tensorflow_addons_like import _loader
from tensorflow_addons_like._toolkit import _diagnosis, _frameworks
from tensorflow_addons_like.ctc import _native


def add_arguments(parser: argparse.ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "library",
        nargs="?",
        metavar="LIBRARY.so",
        help="load this library, which runs its code, and say whether it is "
        "portable or why it fails",
    )
    for flag, tool in (("--cflags", "compiler"), ("--ldflags", "linker")):
        choice.add_argument(
            flag,
            choices=[*_loader.TITLES, "c"],
            help=f"print only the {tool} flags for this framework, or for libtfal.so",
        )


def _show(label: str, value: object) -> None:
    print(f"{label + ':':<19}{value}")


def _compiler() -> str:
    if not shutil.which("g++"):
        return "g++ is not on PATH"
    result = subprocess.run(["g++", "--version"], capture_output=True, text=True)
    return result.stdout.partition("\n")[0]


def _adapter_status(name: str, installed: str | None) -> str:
    libraries = Path(tensorflow_addons_like.__file__).parent.rglob("*.so")
    stamps = filter(None, (_loader.built_for(str(path)) for path in libraries))
    versions = [version for framework, version in stamps if framework == name]
    # A library for one release asks more than a portable one beside it.
    built = min(versions, key=_loader.is_portable, default=None)
    if built is None:
        return "not in this build"
    if installed is None or _loader.is_compatible(name, built, installed):
        return f"built for {built}"
    if _loader.is_portable(built):
        return f"built for {built}, so it will not load. Upgrade it."
    needed = _loader.compatible_versions(name, built)
    return (
        f"built for {built}, so it will not load. Install {needed}, or, "
        f"{_loader.rebuild_advice(name)}"
    )


def _show_framework(name: str) -> None:
    print()
    try:
        framework = _frameworks.find(name)
    except ValueError as error:
        print(error)
        return
    if framework is None:
        _show(_loader.TITLES[name], "not installed")
    else:
        _show(framework.title, f"{framework.version} in {framework.root}")
        _show("  String ABI", f"_GLIBCXX_USE_CXX11_ABI={framework.string_abi}")
        _show("  Compiler flags", shlex.join(framework.compiler_flags))
        _show("  Linker flags", shlex.join(framework.linker_flags))
    _show(
        "  Our adapter", _adapter_status(name, framework.version if framework else None)
    )


def _show_environment() -> int:
    _show("tfal", tensorflow_addons_like.__version__)
    _show("Python", f"{platform.python_version()} at {sys.executable}")
    _show("System", platform.platform())
    _show("Compiler", _compiler())
    _show("Instruction set", _native.instruction_set())
    for name in _loader.TITLES:
        _show_framework(name)
    return 0


def _flags(name: str) -> tuple[list[str], list[str]]:
    """The compiler's and the linker's."""
    if name == "c":
        folder = Path(tensorflow_addons_like.library_path("libtfal")).parent
        return [f"-I{folder}/include"], [
            f"-L{folder}",
            f"-Wl,-rpath,{folder}",
            "-ltfal",
        ]
    framework = _frameworks.find(name)
    if framework is None:
        raise ValueError(
            f"{_loader.TITLES[name]} is not installed for {sys.executable}"
        )
    return framework.compiler_flags, framework.linker_flags


def _show_flags(args: argparse.Namespace) -> int:
    compiler, linker = _flags(args.cflags or args.ldflags)
    print(shlex.join(compiler if args.cflags else linker))
    return 0


def _show_library(path: str) -> int:
    diagnosis = _diagnosis.diagnose(path)
    print(diagnosis.report())
    if diagnosis.portability:
        print(diagnosis.portability)
    return 1 if diagnosis.problems else 0


def run(args: argparse.Namespace) -> int:
    if args.library is not None:
        return _show_library(args.library)
    return _show_flags(args) if args.cflags or args.ldflags else _show_environment()
