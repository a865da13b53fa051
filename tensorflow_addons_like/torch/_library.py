"""Loads this package's class libraries."""

from tensorflow_addons_like import _adapters, _loader


def load(name: str) -> None:
    """Registers a library's classes, or raises ImportError with the cure."""
    _loader.load_class_library(_adapters.adapter_path(name, "torch"))
