"""The decoder as a tf.Module."""

import itertools
import warnings
from typing import Any, NamedTuple

import tensorflow as tf

from tensorflow_addons_like import ctc
from tensorflow_addons_like.ctc import _hosts, _options
from tensorflow_addons_like.tensorflow import _resource

_FLOATS = (tf.float32, tf.float16, tf.bfloat16, tf.float64)
_INTEGERS = (tf.int32, tf.int64)


class CTCDecoderOutput(NamedTuple):
    """A batch's results. With `nbest`, each field gains an axis after the batch.

    Attributes:
        text: string `[batch]`.
        score: float32 `[batch]`, in natural logs.
        labels: int32 class indices. This and the rest are ragged `[batch, None]`.
        words: string.
        word_start: int32 frames.
        word_end: int32 frames, exclusive.
        word_confidence: float32 in [0, 1].
    """

    text: Any
    score: Any
    labels: Any
    words: Any
    word_start: Any
    word_end: Any
    word_confidence: Any


def _as_tensor(value: Any, hint: Any = None) -> Any:
    if isinstance(value, tf.Tensor):
        return value
    return tf.convert_to_tensor(value, dtype_hint=hint)


def _as_emissions(value: Any) -> Any:
    emissions = _as_tensor(value)
    dtype = emissions.dtype
    if dtype in _FLOATS:
        return emissions
    if not (dtype.is_floating or dtype.is_integer or dtype.is_bool):
        raise TypeError(
            f"the batch must be an array of real numbers, not {dtype.name} values"
        )
    return tf.cast(emissions, tf.float32 if dtype.size <= 4 else tf.float64)


def _as_lengths(value: Any) -> Any:
    lengths = _as_tensor(value)
    if lengths.dtype in _INTEGERS:
        return lengths
    if not lengths.dtype.is_integer and lengths.shape.num_elements() != 0:
        raise TypeError(f"lengths must be integers, not {lengths.dtype.name} values")
    return tf.cast(lengths, tf.int64)


def _as_hotwords(value: Any) -> Any:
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


def _as_item_hotwords(value: Any) -> Any:
    """Returns `[batch, phrases]`, padded with empty strings."""
    if isinstance(value, tf.RaggedTensor):
        return _as_hotwords(value.to_tensor())
    if tf.is_tensor(value):
        return _as_hotwords(value)
    lists = _options.item_hotword_lists(value)
    rows = [_as_hotwords([] if own is None else own) for own in lists]
    if not rows:
        return tf.zeros([0, 0], tf.string)
    sizes = tf.stack(list(map(tf.size, rows)))
    phrases = tf.concat(rows, 0)
    return tf.RaggedTensor.from_row_lengths(phrases, sizes, validate=False).to_tensor()


def decode(
    resource: _resource.DecoderResource,
    nbest: int | None,
    emissions: Any,
    lengths: Any,
    hotwords: Any,
    item_hotwords: Any = None,
) -> CTCDecoderOutput:
    """Runs the op, and wraps its flat outputs with as few steps as can be."""
    phrases = [] if hotwords is None else [_as_hotwords(hotwords)]
    if item_hotwords is not None:
        phrases = [*(phrases or [_as_hotwords([])]), _as_item_hotwords(item_hotwords)]
    text, score, labels, label_splits, words, *word_fields, word_splits, warning = (
        _resource.ops.ctc_decoder_decode(
            resource.resource_handle,
            _as_emissions(emissions),
            [] if lengths is None else [_as_lengths(lengths)],
            phrases,
            nbest=nbest or 0,
        )
    )
    if tf.executing_eagerly() and warning.numpy():
        warnings.warn(warning.numpy().decode(), stacklevel=1)
    labels = tf.RaggedTensor.from_row_splits(labels, label_splits, validate=False)
    words = tf.RaggedTensor.from_row_splits(words, word_splits, validate=False)
    ragged = [labels, words, *map(words.with_values, word_fields)]
    if nbest is not None:
        lists = tf.RaggedTensor.from_uniform_row_length(labels, nbest, validate=False)
        ragged = [lists, *map(lists.with_values, ragged[1:])]
    return CTCDecoderOutput(text, score, *ragged)


class CTCDecoder(tf.Module):  # type: ignore[misc]
    """A `ctc.Decoder` as TensorFlow ops. A SavedModel carries it as an asset.

    Args:
        decoder: The labels, options, hotwords and model. It is copied, not kept.
        nbest: How many texts to give for each item, best first and filled up with
            empty ones at -inf. None gives the best, with no axis for it.
        name: The module's name.
    """

    def __init__(
        self, decoder: ctc.Decoder, nbest: int | None = None, *, name: str | None = None
    ) -> None:
        super().__init__(name=name)
        self._nbest = _hosts.checked_nbest(nbest)
        self._resource = _resource.from_contents(_hosts.file_contents(decoder))

    @tf.autograph.experimental.do_not_convert  # type: ignore[untyped-decorator]
    def __call__(
        self,
        emissions: Any,
        lengths: Any = None,
        hotwords: Any = None,
        item_hotwords: Any = None,
    ) -> CTCDecoderOutput:
        """Decodes a batch, on the CPU's intra-op threads.

        Args:
            emissions: `[batch, time, classes]`, of any float type.
            lengths: int32 or int64 `[batch]`. Frames past an item's length are never
                read. None reads them all.
            hotwords: string `[phrases]`, for all items. They add to the decoder's.
            item_hotwords: Each item's own, on top of those: a list of lists, or string
                `[batch, phrases]` that is ragged or padded with "".
        """
        return decode(
            self._resource, self._nbest, emissions, lengths, hotwords, item_hotwords
        )

    def _trackable_children(
        self, save_type: str = "checkpoint", **kwargs: Any
    ) -> dict[str, Any]:
        """Adds traces, so that the module can be called, and served, once loaded."""
        children: dict[str, Any] = super()._trackable_children(save_type, **kwargs)
        if save_type != "savedmodel":
            return children

        def call(
            emissions: Any,
            lengths: Any = None,
            hotwords: Any = None,
            item_hotwords: Any = None,
        ) -> Any:
            return decode(
                self._resource, self._nbest, emissions, lengths, hotwords, item_hotwords
            )

        # Unknown ranks leave it to the op to say what is wrong with a shape.
        function = tf.function(call, autograph=False)
        for dtypes in itertools.product(_FLOATS, (None, *_INTEGERS), (None, tf.string)):
            function.get_concrete_function(
                *(dtype and tf.TensorSpec(None, dtype) for dtype in dtypes)
            )
        # Each trace takes time to save, so these are for float32 alone.
        for lengths, hotwords, item_hotwords in itertools.product(
            (None, *(tf.TensorSpec(None, dtype) for dtype in _INTEGERS)),
            (None, tf.TensorSpec(None, tf.string)),
            (
                tf.TensorSpec(None, tf.string),
                tf.RaggedTensorSpec([None, None], tf.string),
            ),
        ):
            function.get_concrete_function(
                tf.TensorSpec(None, tf.float32), lengths, hotwords, item_hotwords
            )
        signature = tf.function(call, autograph=False).get_concrete_function(
            tf.TensorSpec([None, None, None], tf.float32),
            tf.TensorSpec([None], tf.int32),
        )
        return children | {"__call__": function, "_default_save_signature": signature}
