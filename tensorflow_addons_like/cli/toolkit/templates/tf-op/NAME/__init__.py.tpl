"""A custom TensorFlow op. Importing this package registers it."""

from pathlib import Path

import tensorflow as tf

from %{name} import _loader

__all__ = ["%{name}"]

_ops = _loader.load_op_library(str(Path(__file__).with_name("_%{name}.so")))


@tf.RegisterGradient("Custom>%{Name}")
def _gradient(op: tf.Operation, upstream: tf.Tensor) -> tf.Tensor:
    return 2 * upstream


def %{name}(x: tf.types.experimental.TensorLike, name: str | None = None) -> tf.Tensor:
    """Doubles each element of a float32 tensor."""
    return _ops.Custom_%{Name}(x=x, name=name)
