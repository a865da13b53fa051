"""The drop-in replacement for `tf.nn.ctc_beam_search_decoder`."""

from typing import Any

import tensorflow as tf

from tensorflow_addons_like.tensorflow import raw_ops

tf.no_gradient("CTCBeamSearchDecoderWithParam")

_MAX_BEAM_WIDTH = 65_536


def ctc_beam_search_decoder(
    inputs: Any,
    sequence_length: Any,
    beam_width: int = 100,
    top_paths: int = 1,
    merge_repeated: bool = False,
    label_selection_size: int = 0,
    label_selection_margin: float = -1.0,
    blank_index: int = -1,
) -> tuple[list[tf.SparseTensor], tf.Tensor]:
    """Runs TensorFlow's CTC beam search, faster and with its pruning exposed.

    Args:
        inputs: Logits, `[time, batch, classes]`, of any float type.
        sequence_length: int32, `[batch]`. Frames past an item's length are never read.
        beam_width: How many prefixes to keep after each frame.
        top_paths: How many paths to return, at most `beam_width`.
        merge_repeated: Whether to drop adjacent equal labels from the finished paths.
        label_selection_size: Only this many of a frame's best labels start new
            prefixes. 0 is off.
        label_selection_margin: A label whose logit is more than this under the
            frame's best starts no new prefix. Negative is off.
        blank_index: The blank's class; negative counts from the end.

    Returns:
        `top_paths` sparse int64 tensors of shape `[batch, longest path]`, best first,
        and their natural-log probabilities, `[batch, top_paths]`: float64 for float64
        inputs, otherwise float32. Where fewer paths exist, the rest are empty, at -inf.

    Raises:
        tf.errors.InvalidArgumentError: An argument is out of range, or a frame holds
            NaN, +inf or only -inf.
    """
    # TensorFlow makes room for every output before the kernel can refuse their number.
    if top_paths > _MAX_BEAM_WIDTH:
        message = (
            f"top_paths is {top_paths}, but must be between 1 and beam_width, "
            f"whose limit is {_MAX_BEAM_WIDTH}"
        )
        raise tf.errors.InvalidArgumentError(None, None, message)
    inputs = tf.convert_to_tensor(inputs, name="inputs")
    indices, values, shapes, log_probability = (
        raw_ops.ctc_beam_search_decoder_with_param(
            inputs,
            sequence_length,
            beam_width=beam_width,
            top_paths=top_paths,
            merge_repeated=merge_repeated,
            label_selection_size=label_selection_size,
            label_selection_margin=label_selection_margin,
            blank_index=blank_index,
        )
    )
    if inputs.dtype == tf.float64:
        log_probability = tf.cast(log_probability, tf.float64)
    return list(map(tf.SparseTensor, indices, values, shapes)), log_probability
