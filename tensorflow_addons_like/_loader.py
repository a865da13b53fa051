"""Loads a library only into the releases of its framework that it was built for.

`tfal new` copies this file into the packages it writes, so it stands alone.
"""

import importlib
import mmap
import re
from typing import Any

# The build rules put this note into each library. A portable one has ">=" and a floor.
_STAMP = re.compile(rb"tfal-built-for (tensorflow|torch) ([!-~]+)\0")

TITLES = {"tensorflow": "TensorFlow", "torch": "PyTorch"}


def built_for(path: str) -> tuple[str, str] | None:
    """The framework and version in a library's stamp, read without loading it."""
    with (
        open(path, "rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as contents,
    ):
        stamp = _STAMP.search(contents)
        return (stamp[1].decode(), stamp[2].decode()) if stamp else None


def is_portable(built: str) -> bool:
    return built.startswith(">=")


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:2]]


def compatible_versions(framework: str, version: str) -> str:
    """The versions that share this one's binary interface, as pip spells them."""
    if is_portable(version):
        return version
    numbers = re.findall(r"\d+", version)
    if framework == "tensorflow":
        return ".".join([*numbers[:2], "*"])
    return ".".join(numbers[:3])


def is_compatible(framework: str, built: str, installed: str) -> bool:
    """Whether a library built for one version loads into the other."""
    if is_portable(built):
        return _release(installed) >= _release(built)
    return len({compatible_versions(framework, v) for v in (built, installed)}) == 1


def rebuild_advice(framework: str) -> str:
    """How to get a build that suits the framework that is installed."""
    return (
        f"with {TITLES[framework]} installed, run `pip install --force-reinstall "
        "--no-deps --no-cache-dir .` in the package's source folder"
    )


def check_release(path: str, framework: str, installed: str) -> None:
    """Raises ImportError if the library is for another release than `installed`."""
    stamp = built_for(path)
    if not stamp or is_compatible(framework, stamp[1], installed):
        return
    title, needed = TITLES[framework], compatible_versions(*stamp)
    if is_portable(needed):
        raise ImportError(
            f"{path} needs {title} {needed[2:]} or later, but {title} {installed} is "
            "installed. Upgrade it."
        )
    raise ImportError(
        f"{path} was built for {title} {stamp[1]}, but {title} {installed} is "
        f"installed. Either install {title} {needed}, or build the package "
        f"again: {rebuild_advice(framework)}."
    )


def _import_for(path: str, framework: str) -> Any:
    """Imports the framework, and checks that the library suits it."""
    try:
        module = importlib.import_module(framework)
    except ModuleNotFoundError as error:
        stamp = built_for(path)
        if error.name != framework or stamp is None:
            raise
        equals = "" if is_portable(stamp[1]) else "=="
        raise ModuleNotFoundError(
            f"{TITLES[framework]} is not installed. This package was built for "
            f"{framework}{equals}{compatible_versions(*stamp)}: install that with pip.",
            name=framework,
        ) from None
    check_release(path, framework, module.__version__)
    return module


def load_op_library(path: str) -> Any:
    """`tf.load_op_library`, after checking the release."""
    return _import_for(path, "tensorflow").load_op_library(path)


def load_torch_library(path: str) -> None:
    """`torch.ops.load_library`, for ops and classes, after checking the release."""
    _import_for(path, "torch").ops.load_library(path)
