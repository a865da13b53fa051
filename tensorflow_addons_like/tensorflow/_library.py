"""Loads this package's op libraries."""

from typing import Any, NoReturn

from tensorflow_addons_like import _adapters, _loader, library_path


def load(name: str) -> Any:
    """Returns the module of a library's ops, or raises ImportError with the cure."""
    return _loader.load_op_library(_adapters.adapter_path(name, "tensorflow"))


def optional_op(library: str, op: str) -> Any:
    """Returns the op, or without its library a function that raises the cure."""
    try:
        return getattr(_loader.load_op_library(library_path(library)), op)
    except FileNotFoundError:
        pass

    def missing(*args: Any, **kwargs: Any) -> NoReturn:
        raise ImportError(
            f"The portable wheel has no {op}, which is built for one release of "
            f"TensorFlow. To add it: {_loader.rebuild_advice('tensorflow')}."
        )

    return missing
