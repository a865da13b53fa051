"""Finds the libraries of the framework adapters, which a build may leave out."""

from tensorflow_addons_like import _loader, library_path


def adapter_path(name: str, framework: str) -> str:
    """`library_path(name)`, or an ImportError that says how to get the library."""
    try:
        return library_path(name)
    except FileNotFoundError:
        raise ImportError(
            f"This tensorflow_addons_like was built without {_loader.TITLES[framework]}"
            f", so it has no {name}. Adapters are built from source, each for one "
            f"release of its framework. To add it: {_loader.rebuild_advice(framework)}."
        ) from None
