"""A custom TensorFlow op. Importing this package registers it."""

from pathlib import Path

import tensorflow as tf

from %{name} import _loader

__all__ = ["%{name}"]

_ops = _loader.load_op_library(str(Path(__file__).with_name("_%{name}.so")))


@tf.RegisterGradient("Custom>%{Name}")
def _gradient(op: tf.Operation, upstream: tf.Tensor) -> tf.Tensor:
    return op.get_attr("factor") * upstream


def %{name}(
    x: tf.types.experimental.TensorLike, factor: float = 2.0, name: str | None = None
) -> tf.Tensor:
    """Multiplies a float32 tensor, which must hold no NaN, by `factor`."""
    return _ops.Custom_%{Name}(x=x, factor=factor, name=name)
