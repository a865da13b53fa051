"""The op toolkit's sample op."""

from typing import Any

import tensorflow as tf

from tensorflow_addons_like.tensorflow import raw_ops

tf.no_gradient("MyAdd")


def my_add(x: Any, y: Any, name: str | None = None) -> tf.Tensor:
    """Adds two int32 tensors of one shape, and sets the sum's first element to 0.

    `my_add([5, 4, 3], [1, 2, 3])` is `[0, 6, 6]`. The sum wraps on overflow.

    Raises:
        ImportError: The package is a portable wheel, which lacks this op.
        ValueError: The shapes are known to differ when a graph is built.
        tf.errors.InvalidArgumentError: The shapes differ when the op runs.
    """
    return raw_ops.my_add(x, y, name=name)
