"""Loads this package's op libraries."""

from typing import Any

from tensorflow_addons_like import _adapters, _loader


def load(name: str) -> Any:
    """Returns the module of a library's ops, or raises ImportError with the cure."""
    return _loader.load_op_library(_adapters.adapter_path(name, "tensorflow"))
