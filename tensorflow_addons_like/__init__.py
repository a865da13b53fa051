"""A fast CTC decoder for NumPy, TensorFlow, PyTorch and ONNX Runtime.

The interfaces are `.ctc`, `.tensorflow`, `.torch` and `.onnx`. Importing this package,
or `.ctc`, imports no framework.
"""

from pathlib import Path as _Path

try:
    from tensorflow_addons_like._version import VERSION as _VERSION
except ModuleNotFoundError:  # The build writes it.
    raise ImportError(
        f"{_Path(__file__).parent} is the source folder, which has no compiled "
        "libraries. To import the installed package, start `python -P` or work in "
        "another folder. `pip install .` in the clone installs it."
    ) from None

__all__ = ["__version__", "library_path"]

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
