"""Loads a library into its framework, and tells what it registered.

As a program, `_registering.py FRAMEWORK LIBRARY` prints `attempt`'s result as JSON, on
its last line.
"""

import collections
import ctypes
import inspect
import json
import resource
import sys
from pathlib import Path
from types import ModuleType
from typing import Any


def _torch_names() -> set[str]:
    """Ops as space::name, and classes as torch.classes.space.Name."""
    import torch

    methods = torch._C._jit_get_custom_class_schemas()  # type: ignore[attr-defined]
    owners = (str(method.arguments[0].type) for method in methods if method.arguments)
    return {
        *(owner.removeprefix("__torch__.") for owner in owners if ".classes." in owner),
        *(name.partition(".")[0] for name in torch._C._dispatch_get_all_op_names()),
    }


def _load_into_torch(path: str) -> list[str]:
    before = _torch_names()
    ctypes.CDLL(path)  # What torch.ops.load_library does, less its own message.
    return sorted(_torch_names() - before)


def _tensorflow_kernels() -> collections.Counter[tuple[str, str]]:
    from tensorflow.python.framework import kernels

    known = kernels.get_all_registered_kernels().kernel
    return collections.Counter((kernel.op, kernel.device_type) for kernel in known)


def _load_into_tensorflow(path: str) -> list[str]:
    import tensorflow as tf

    before = _tensorflow_kernels()
    members = vars(tf.load_op_library(path)).items()
    # TensorFlow passes over a second op of one name, and may then run either kernel.
    if taken := sorted({op for op, _ in (_tensorflow_kernels() - before) & before}):
        raise ValueError(f"the name {', '.join(taken)} is taken by another op")
    # Each op has a function in snake case, and a wrapper of it under its own name.
    return sorted(n for n, v in members if n[0].isupper() and inspect.isfunction(v))


def _load_alone(path: str) -> list[str]:
    ctypes.CDLL(path)
    return []


def attempt(framework: str, path: str) -> dict[str, Any]:
    """{"registered": names} or {"error": message}, in a process that may crash."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if faults := sys.modules.get("faulthandler"):
        faults.disable()
    load = {"tensorflow": _load_into_tensorflow, "torch": _load_into_torch}
    try:
        return {"registered": load.get(framework, _load_alone)(path)}
    except Exception as error:
        return {"error": str(error)}


def register(framework: str, path: str) -> ModuleType:
    """Returns a module that has the library's ops and classes."""
    if framework == "tensorflow":
        import tensorflow as tf

        module: ModuleType = tf.load_op_library(path)
    else:
        import torch

        module = ModuleType(Path(path).stem)
        for name in _load_into_torch(path):
            space, short = name.replace("::", ".").split(".")[-2:]
            group = torch.ops if "::" in name else torch.classes
            setattr(module, short, getattr(getattr(group, space), short))
    module.__file__ = path
    return module


if __name__ == "__main__":
    print("\n" + json.dumps(attempt(*sys.argv[1:])))
