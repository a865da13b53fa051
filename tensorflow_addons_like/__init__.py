"""A fast CTC decoder for NumPy, TensorFlow, PyTorch and ONNX Runtime.

The interfaces are `.ctc`, `.tensorflow`, `.torch` and `.onnx`. Importing this package,
or `.ctc`, imports no framework.
"""

from collections.abc import Iterable as _Iterable
from os import PathLike as _PathLike
from pathlib import Path as _Path
from types import ModuleType as _ModuleType

try:
    from tensorflow_addons_like._version import VERSION as _VERSION
except ModuleNotFoundError:  # The build writes it.
    raise ImportError(
        f"{_Path(__file__).parent} is the source folder, which has no compiled "
        "libraries. To import the installed package, start `python -P` or work in "
        "another folder. `pip install .` in the clone installs it."
    ) from None

__all__ = ["__version__", "library_path", "load"]

__version__ = _VERSION


def _short_name(name: str) -> str:
    return name.removeprefix("_").removesuffix(".so")


def library_path(name: str) -> str:
    """Returns the path of a shipped shared library.

    The path is what `tf.load_op_library`, `torch.classes.load_library` and ONNX
    Runtime's `register_custom_ops_library` take.

    Args:
        name: The library's name, such as "my_add_ops", or its file's name.

    Raises:
        FileNotFoundError: This installation has no such library.
    """
    libraries = {
        _short_name(path.name): path for path in _Path(__file__).parent.rglob("*.so")
    }
    if _short_name(name) not in libraries:
        raise FileNotFoundError(
            f"tensorflow_addons_like has no library named {name!r}. "
            f"This installation has: {', '.join(sorted(libraries)) or 'none'}."
        )
    return str(libraries[_short_name(name)].absolute())


def load(
    name: str,
    sources: _Iterable[str | _PathLike[str]],
    framework: str,
    *,
    extra_cflags: _Iterable[str] = (),
    extra_ldflags: _Iterable[str] = (),
    extra_include_paths: _Iterable[str | _PathLike[str]] = (),
    verbose: bool = False,
) -> _ModuleType:
    """Compiles ops or classes against the installed framework, and loads them.

    The library is cached. It is built again after a change of a source, an included
    header, a flag, the compiler or the framework.

    Args:
        name: A name for the library.
        sources: C++, C and CUDA files.
        framework: "tensorflow" or "torch".
        extra_cflags: More flags for the compiler, which is `CXX` or else g++.
        extra_ldflags: More flags for the linker.
        extra_include_paths: More folders with headers.
        verbose: Whether to print each command that is run.

    Returns:
        A module with what the library registered. Its `__file__` is the library.

    Raises:
        FileNotFoundError: A source or the compiler is missing.
        ImportError: The library does not load. The message has the cause and the cure.
        RuntimeError: The build failed, or the op has changed since it was loaded.
    """
    from tensorflow_addons_like._toolkit import _load

    extras = extra_cflags, extra_ldflags, extra_include_paths
    return _load.load(name, sources, framework, *extras, verbose)
