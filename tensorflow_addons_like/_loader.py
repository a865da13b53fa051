"""Loads a library only into the release of its framework that it was built for.

`tfal new` copies this file into the packages it writes, so it stands alone.
"""

import mmap
import re
from typing import Any

# The build rules put this note into each library.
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


def compatible_versions(framework: str, version: str) -> str:
    """The versions that share this one's binary interface, as pip spells them."""
    numbers = re.findall(r"\d+", version)
    if framework == "tensorflow":
        return ".".join([*numbers[:2], "*"])
    return ".".join(numbers[:3])


def rebuild_advice(framework: str) -> str:
    """How to get a build that suits the framework that is installed."""
    return (
        f"with {TITLES[framework]} installed, run `pip install --force-reinstall "
        "--no-deps --no-cache-dir .` in the package's source folder"
    )


def check_release(path: str, framework: str, installed: str) -> None:
    """Raises ImportError if the library is for another release than `installed`."""
    stamp = built_for(path)
    if stamp is None:
        return
    needed = compatible_versions(framework, stamp[1])
    if needed != compatible_versions(framework, installed):
        title = TITLES[framework]
        raise ImportError(
            f"{path} was built for {title} {stamp[1]}, but {title} {installed} is "
            f"installed. Either install {title} {needed}, or build the package "
            f"again: {rebuild_advice(framework)}."
        )


def load_op_library(path: str) -> Any:
    """`tf.load_op_library`, after checking the release."""
    import tensorflow as tf

    check_release(path, "tensorflow", tf.__version__)
    return tf.load_op_library(path)


def load_class_library(path: str) -> None:
    """`torch.classes.load_library`, after checking the release."""
    import torch

    check_release(path, "torch", torch.__version__)
    torch.classes.load_library(path)  # type: ignore[no-untyped-call]
