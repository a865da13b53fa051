"""Turns the arguments of a call into the tensors that the ops take."""

import dataclasses
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_addons_like import ctc
from tensorflow_addons_like.ctc import _hosts, _hotword, _top_k

FLOATS = (tf.float32, tf.float16, tf.bfloat16, tf.float64)
_INTEGERS = (tf.int32, tf.int64)


@dataclasses.dataclass(frozen=True)
class Selection:
    """What `Decoder.top_k` needs of its decoder. Pickles name this class."""

    k: int
    classes: int
    blank: int
    input_type: str


def selection(decoder: ctc.Decoder, top_k: bool | int) -> Selection | None:
    """Reads the option of that name."""
    if top_k is False:
        return None
    classes, options = len(decoder.labels), decoder.options
    top = decoder.top_k(np.empty((0, classes)), None if top_k is True else top_k)
    blank = options["blank"] % classes
    return Selection(top.classes.shape[-1], classes, blank, options["input_type"])


def _as_tensor(value: Any, hint: Any = None) -> Any:
    if isinstance(value, tf.Tensor):
        return value
    return tf.convert_to_tensor(value, dtype_hint=hint)


def _as_floats(value: Any) -> Any:
    emissions = _as_tensor(value)
    dtype = emissions.dtype
    if dtype in FLOATS:
        return emissions
    if not (dtype.is_floating or dtype.is_integer or dtype.is_bool):
        raise TypeError(
            f"the batch must be an array of real numbers, not {dtype.name} values"
        )
    return tf.cast(emissions, tf.float32 if dtype.size <= 4 else tf.float64)


def _as_classes(value: Any) -> Any:
    classes = _as_tensor(value)
    if classes.dtype == tf.int32:
        return classes
    if not classes.dtype.is_integer:
        raise TypeError(
            f"the TopK's classes must be integers, not {classes.dtype.name} values"
        )
    return tf.saturate_cast(classes, tf.int32)  # None may wrap into the range.


def as_emissions(
    value: Any, rank: int, selection: Selection | None
) -> tuple[Any, Any | None]:
    """Returns the values, and their classes if they are a TopK."""
    if isinstance(value, ctc.TopK):
        return _as_floats(value.log_probabilities), _as_classes(value.classes)
    emissions = _as_floats(value)
    if selection is None:
        return emissions, None
    # The op sees only the best classes, and so cannot tell how many there were.
    emissions = tf.ensure_shape(emissions, [*[None] * (rank - 1), selection.classes])
    return _top_k.top_k(emissions, **dataclasses.asdict(selection))


def as_lengths(value: Any) -> Any:
    lengths = _as_tensor(value)
    if lengths.dtype in _INTEGERS:
        return lengths
    if not lengths.dtype.is_integer and lengths.shape.num_elements() != 0:
        raise TypeError(f"lengths must be integers, not {lengths.dtype.name} values")
    return tf.cast(lengths, tf.int64)


def as_hotwords(value: Any) -> Any:
    if isinstance(value, list | tuple | set | frozenset):
        value = list(map(_hosts.spelled_out, value))
    elif isinstance(value, str | bytes | dict):
        raise TypeError(
            f"hotwords must be a list of strings, not {type(value).__name__}"
        )
    hotwords = _as_tensor(value, tf.string)
    if hotwords.dtype == tf.string:
        return hotwords
    # Outside this function, TensorFlow takes an empty list for floats.
    if hotwords.shape.num_elements() == 0:
        return tf.zeros(hotwords.shape, tf.string)
    raise TypeError(
        f"hotwords must be a list of strings, not {hotwords.dtype.name} values"
    )


def as_item_hotwords(value: Any) -> Any:
    """Returns `[batch, phrases]`, padded with empty strings."""
    if isinstance(value, tf.RaggedTensor):
        return as_hotwords(value.to_tensor())
    if tf.is_tensor(value):
        return as_hotwords(value)
    lists = _hotword.item_hotword_lists(value)
    rows = [as_hotwords([] if own is None else own) for own in lists]
    if not rows:
        return tf.zeros([0, 0], tf.string)
    sizes = tf.stack(list(map(tf.size, rows)))
    phrases = tf.concat(rows, 0)
    return tf.RaggedTensor.from_row_lengths(phrases, sizes, validate=False).to_tensor()


def as_stream_id(value: Any) -> Any:
    stream_id = _as_tensor(value)
    if stream_id.dtype == tf.string:
        return stream_id
    if not stream_id.dtype.is_integer:
        raise TypeError(
            f"stream_id must be a string or an integer, not {stream_id.dtype.name}"
        )
    return tf.as_string(stream_id)


def as_offset(value: Any) -> Any:
    if value is None:
        return -1
    offset = _as_tensor(value)
    if not offset.dtype.is_integer:
        raise TypeError(f"offset must be an integer, not {offset.dtype.name}")
    return tf.cast(offset, tf.int64)
