"""_trial_load.py FRAMEWORK LIBRARY: loads it, in a process that is free to crash.

The last line of output is JSON: {"registered": [names]} or {"error": message}.
"""

import ctypes
import inspect
import json
import resource
import sys


def _load_ops(path: str) -> set[str]:
    import tensorflow as tf

    # Each op has a function in snake case, and a wrapper of it under its own name.
    members = vars(tf.load_op_library(path)).items()
    return {n for n, value in members if n[0].isupper() and inspect.isfunction(value)}


def _load_classes(path: str) -> set[str]:
    import torch

    def registered() -> set[str]:
        methods = torch._C._jit_get_custom_class_schemas()  # type: ignore[attr-defined]
        return {
            *(
                str(m.arguments[0].type).removeprefix("__torch__.")
                for m in methods
                if m.arguments
            ),
            *(schema.name for schema in torch._C._jit_get_all_schemas()),
        }

    before = registered()
    ctypes.CDLL(path)  # What torch.classes.load_library does, less its own message.
    return registered() - before


def _load_alone(path: str) -> set[str]:
    ctypes.CDLL(path)
    return set()


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    load = {"tensorflow": _load_ops, "torch": _load_classes, "none": _load_alone}
    try:
        print("\n" + json.dumps({"registered": sorted(load[sys.argv[1]](sys.argv[2]))}))
    except Exception as error:
        print("\n" + json.dumps({"error": str(error)}))
