"""The drop-in replacement for `keras.ops.ctc_decode`."""

from typing import Any

import keras
import tensorflow as tf

from tensorflow_addons_like.tensorflow._beam_search import ctc_beam_search_decoder


def _dense_beam_search(
    inputs: Any, sequence_lengths: Any, **search: Any
) -> tuple[tf.Tensor, tf.Tensor]:
    inputs = tf.convert_to_tensor(inputs)
    inputs = tf.cast(inputs, keras.backend.result_type(inputs.dtype, "float32"))
    paths, scores = ctc_beam_search_decoder(
        tf.transpose(inputs, (1, 0, 2)), tf.cast(sequence_lengths, tf.int32), **search
    )
    shape = tf.shape(inputs, tf.int64)[:2]
    dense = [
        tf.sparse.to_dense(tf.SparseTensor(path.indices, path.values, shape), -1)
        for path in paths
    ]
    return tf.cast(tf.stack(dense), tf.int32), scores


@keras.saving.register_keras_serializable(package="tensorflow_addons_like")
class CTCBeamSearch(keras.layers.Layer):  # type: ignore[misc]
    """The search as a step of a functional model. `.keras` files name this class."""

    def __init__(self, search: dict[str, int], **kwargs: Any) -> None:
        super().__init__(**{"autocast": False, **kwargs})
        self._search = search
        self.supports_jit = False

    def call(self, inputs: Any, sequence_lengths: Any) -> tuple[tf.Tensor, tf.Tensor]:
        return _dense_beam_search(inputs, sequence_lengths, **self._search)

    def compute_output_spec(self, inputs: Any, sequence_lengths: Any) -> Any:
        paths, (batch, time) = self._search["top_paths"], inputs.shape[:2]
        dtype = keras.backend.result_type(inputs.dtype, "float32")
        return (
            keras.KerasTensor((paths, batch, time), "int32"),
            keras.KerasTensor((batch, paths), dtype),
        )

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "search": dict(self._search)}


def ctc_decode(
    inputs: Any,
    sequence_lengths: Any,
    strategy: str = "greedy",
    beam_width: int = 100,
    top_paths: int = 1,
    merge_repeated: bool = True,
    mask_index: int | None = 0,
) -> Any:
    """Returns what `keras.ops.ctc_decode` returns, with a faster beam search.

    Args:
        inputs: Logits, `[batch, time, classes]`.
        sequence_lengths: `[batch]`.
        strategy: "greedy" or "beam_search".
        beam_width: How many prefixes the beam search keeps.
        top_paths: How many paths it returns.
        merge_repeated: As in Keras, only the greedy strategy reads this.
        mask_index: The blank's class. Negative counts from the end; None is the last.

    Returns:
        int32 labels `[paths, batch, time]`, padded with -1, and scores
        `[batch, paths]`: log probabilities, or for "greedy" the negated sum of the
        path's logits.
    """
    if strategy != "beam_search":  # Keras's greedy search is one pass already.
        options = {"merge_repeated": merge_repeated, "mask_index": mask_index}
        return keras.ops.ctc_decode(inputs, sequence_lengths, strategy, **options)
    blank = -1 if mask_index is None else mask_index
    search = {"beam_width": beam_width, "top_paths": top_paths, "blank_index": blank}
    if any(map(keras.backend.is_keras_tensor, (inputs, sequence_lengths))):
        return CTCBeamSearch(search)(inputs, sequence_lengths=sequence_lengths)
    return _dense_beam_search(inputs, sequence_lengths, **search)
