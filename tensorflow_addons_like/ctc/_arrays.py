"""Turns whatever users pass as emissions into arrays that the core reads in place."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_READ_IN_PLACE = frozenset(map(np.dtype, ("float32", "float16", "float64")))


class TopK(NamedTuple):
    """Each frame's best classes and the blank. Any call takes one as its emissions.

    Both arrays are `[..., time, k]`, and a frame's classes may come in any order.
    """

    log_probabilities: Any  # Natural logs, normalised over all the classes.
    classes: Any


# As the core reads emissions.
Input = NDArray[Any] | TopK


def frame_count(matrix: Input) -> int:
    return len(matrix.classes if isinstance(matrix, TopK) else matrix)


def _to_numpy(value: Any, name: str) -> NDArray[Any]:
    if hasattr(value, "detach") and hasattr(value, "cpu"):
        # A PyTorch tensor may need a gradient, lie on a GPU, or be bfloat16.
        value = value.detach().cpu()
        if value.is_floating_point() and value.element_size() < 4:
            value = value.float()
    try:
        return np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} cannot be made into an array: {error}") from None


def as_floats(value: Any, name: str) -> NDArray[Any]:
    """Returns `value` with its last axis adjacent in memory, copied only if need be."""
    array = value if type(value) is np.ndarray else _to_numpy(value, name)
    if array.dtype not in _READ_IN_PLACE:
        # The likes of bfloat16 have the kind "V", and cast safely.
        if array.dtype.kind not in "fiub" and not np.can_cast(array.dtype, np.float32):
            given = f"{array.dtype} values" if array.ndim else type(value).__name__
            raise TypeError(f"{name} must be an array of real numbers, not {given}")
        return array.astype(
            np.float32 if array.itemsize <= 4 else np.float64, order="C"
        )
    flags = array.flags
    if flags.aligned and (flags.c_contiguous or array.strides[-1] == array.itemsize):
        return array
    return np.array(array, order="C")


def as_top_k(top: TopK) -> TopK:
    """Returns contiguous NumPy arrays, with the classes as int32."""
    values = as_floats(top.log_probabilities, "the TopK's log_probabilities")
    classes = _to_numpy(top.classes, "the TopK's classes")
    if classes.dtype.kind not in "iu" and classes.size:
        raise TypeError(
            f"the TopK's classes must be integers, not {classes.dtype} values"
        )
    if values.shape != classes.shape:
        raise ValueError(
            f"the TopK's log_probabilities have shape {values.shape}, but its classes "
            f"{classes.shape}"
        )
    if not np.can_cast(classes.dtype, np.int32):  # None may wrap into the range.
        classes = classes.astype(np.int64).clip(-(2**31), 2**31 - 1)
    return TopK(
        np.require(values, None, ["C", "A"]), np.require(classes, np.int32, ["C", "A"])
    )


def as_matrix(value: Any, classes: int, name: str = "the emissions") -> Input:
    """Returns one item's `[time, classes]`."""
    if type(value) is np.ndarray and value.ndim == 2:
        return as_floats(value, name)
    top = as_top_k(value) if isinstance(value, TopK) else None
    array = top.classes if top else as_floats(value, name)
    if array.ndim == 2:
        return top or array
    if array.shape == (0,):
        return np.empty((0, classes), np.float32)
    hint = "; for a batch use decode_batch, or take one item" if array.ndim == 3 else ""
    raise ValueError(
        f"{name} must be [time, classes], but have shape {array.shape}{hint}"
    )


def as_batch(value: Any, classes: int) -> Input | list[Input]:
    """Returns a padded `[batch, time, classes]`, or a list of `[time, classes]`."""
    is_padded = hasattr(value, "__array__") and getattr(
        value, "dtype", None
    ) != np.dtype(object)
    top = as_top_k(value) if isinstance(value, TopK) else None
    if top or is_padded:
        array = top.classes if top else as_floats(value, "the batch")
        if array.ndim == 3:
            return top or array
        if array.shape == (0,):
            return []
        raise ValueError(
            f"the batch must be [batch, time, classes], but has shape {array.shape}"
        )
    if isinstance(value, str | bytes) or not hasattr(value, "__iter__"):
        raise TypeError(
            f"the batch must be an array or a list, not {type(value).__name__}"
        )
    return [
        as_matrix(item, classes, f"the emissions of item {i}")
        for i, item in enumerate(value)
    ]


def frame_counts(batch: Input | list[Input]) -> list[int]:
    """For each item, with any padding."""
    if isinstance(batch, list):
        return list(map(frame_count, batch))
    items, frames, _ = (batch.classes if isinstance(batch, TopK) else batch).shape
    return [frames] * items


def as_lengths(value: Any) -> list[int] | None:
    if value is None:
        return None
    array = _to_numpy(value, "lengths")
    if array.dtype.kind not in "iu" and array.size:
        raise TypeError(f"lengths must be integers, not {array.dtype} values")
    if array.ndim != 1:
        raise ValueError(f"lengths must be [batch], but has shape {array.shape}")
    lengths: list[int] = array.astype(np.int64).tolist()
    return lengths
