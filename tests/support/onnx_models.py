"""Small ONNX models to put a decoder on, and sessions that can run one."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import DTypeLike
from onnx import helper

from tensorflow_addons_like import library_path

# Or it reports over the network, and its queue of reports hides whether memory is flat.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

errors = onnxruntime.capi.onnxruntime_pybind11_state

Signature = tuple[DTypeLike, Sequence[int | str | None] | None]


def value(name: str, signature: Signature) -> onnx.ValueInfoProto:
    dtype, shape = signature
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    return helper.make_tensor_value_info(name, kind, shape)


def of_inputs(**inputs: Signature) -> onnx.ModelProto:
    """A model that computes nothing, in versions that old runtimes read too."""
    values = [value(*entry) for entry in inputs.items()]
    return helper.make_model(
        helper.make_graph([], "inputs", values, []),
        ir_version=8,
        opset_imports=[helper.make_opsetid("", 13)],
    )


def session(model: onnx.ModelProto | os.PathLike[str] | str, **settings: Any) -> Any:
    """`settings` are attributes of SessionOptions."""
    options = onnxruntime.SessionOptions()
    for name, setting in settings.items():
        setattr(options, name, setting)
    options.register_custom_ops_library(library_path("ctc_onnx"))
    source = model.SerializeToString() if isinstance(model, onnx.ModelProto) else model
    return onnxruntime.InferenceSession(source, options)
