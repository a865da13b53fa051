"""Puts a decoder inside an ONNX model.

To run the model, ONNX Runtime needs only `library_path("ctc_onnx")`, not this package.
"""

from importlib.util import find_spec as _find_spec

if not _find_spec("onnx"):
    raise ModuleNotFoundError(
        "Adding a decoder to a model needs the package onnx: pip install onnx",
        name="onnx",
    )

from tensorflow_addons_like.onnx._append import append_decoder

__all__ = ["append_decoder"]
