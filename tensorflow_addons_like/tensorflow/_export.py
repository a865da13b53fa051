"""The traces and signatures with which a module is saved."""

import itertools
from collections.abc import Callable, ItemsView, Mapping
from typing import Any

import tensorflow as tf

from tensorflow_addons_like import ctc
from tensorflow_addons_like.tensorflow import _inputs


def _spec(dtype: Any) -> Any:
    """An unknown rank leaves it to the op to say what is wrong with a shape."""
    return dtype and tf.TensorSpec(None, dtype)


def _traced(function: Callable[..., Any], *tables: list[list[Any]]) -> Any:
    """Each table lists every argument's types, and is traced in all combinations."""
    traced = tf.function(function, autograph=False)
    for table in tables:
        for specs in itertools.product(*table):
            traced.get_concrete_function(*specs)
    return traced


def _signature(function: Callable[..., Any], *specs: Any) -> Any:
    return tf.function(function, autograph=False).get_concrete_function(*specs)


@Mapping.register
class _Signatures(type(tf.function(lambda: None))):  # type: ignore[misc]
    """Several default signatures, where TensorFlow provides for one.

    `tf.saved_model.save` takes only a function for its default `signatures`, but then
    reads that as it reads the argument, which may be a mapping. A loaded model has
    only the function, which is its one signature if it is saved again.
    """

    def __init__(self, default: Callable[..., Any], specs: Any, **others: Any) -> None:
        super().__init__(default, "signatures", input_signature=specs, autograph=False)
        self._signatures = {"serving_default": self.get_concrete_function(), **others}

    def items(self) -> ItemsView[str, Any]:
        return self._signatures.items()


def traces(
    decode: Callable[..., Any],
    feed_stream: Callable[..., Any],
    is_padded: bool,
    selection: _inputs.Selection | None,
) -> dict[str, Any]:
    """Returns the children of a saved module. `decode` first takes `padded`."""
    # It has many ops, so the traces share it.
    select = tf.function(
        lambda x, rank: _inputs.as_emissions(x, rank, selection), autograph=False
    )

    def selected(emissions: Any, rank: int) -> Any:
        if selection is None or isinstance(emissions, ctc.TopK):
            return emissions
        return ctc.TopK(*select(emissions, rank))

    def call(
        emissions: Any,
        lengths: Any = None,
        hotwords: Any = None,
        item_hotwords: Any = None,
    ) -> Any:
        return decode(
            is_padded, selected(emissions, 3), lengths, hotwords, item_hotwords
        )

    def padded(emissions: Any, lengths: Any) -> Any:
        return decode(True, selected(emissions, 3), lengths, None, None)

    # A loaded function turns a Python value into the tensor that a trace takes.
    def feed(stream_id: Any, chunk: Any, last: Any = False, offset: Any = -1) -> Any:
        return feed_stream(stream_id, selected(chunk, 2), last, offset)

    # The first trace that fits is taken. TensorFlow would wrap a large integer to fit
    # int32, and pack a TopK into one tensor, so int64 and TopK come first.
    floats = list(map(_spec, _inputs.FLOATS))
    integers = [_spec(tf.int64), _spec(tf.int32)]
    float32, strings, flags = floats[:1], [_spec(tf.string)], [_spec(tf.bool)]
    top_k = [ctc.TopK(_spec(tf.float32), _spec(tf.int32))]
    lengths, hotwords = [None, *integers], [None, *strings]
    item_hotwords = [*strings, tf.RaggedTensorSpec([None, None], tf.string)]
    batch = tf.TensorSpec([None, None, None]), tf.TensorSpec([None], tf.int32)
    # Each trace takes time to save, so the rarer forms of a call are for float32 alone.
    return {
        "__call__": _traced(
            call,
            [top_k + floats, lengths, hotwords],
            [float32, lengths, hotwords, item_hotwords],
        ),
        "feed": _traced(
            feed,
            [strings + integers, top_k + floats, flags, integers[:1]],
            [strings + integers, float32, flags, integers[1:]],
        ),
        "_default_save_signature": _Signatures(
            lambda emissions, lengths: call(emissions, lengths),
            batch,
            padded=_signature(padded, *batch),
            feed=_signature(
                feed,
                tf.TensorSpec([], tf.string),
                tf.TensorSpec([None, None]),
                tf.TensorSpec([], tf.bool),
                tf.TensorSpec([], tf.int64),
            ),
        ),
    }
