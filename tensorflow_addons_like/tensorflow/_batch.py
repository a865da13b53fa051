"""A call on a batch, as the module and the Keras layer make it, and its results."""

from typing import Any, NamedTuple

import tensorflow as tf

from tensorflow_addons_like.tensorflow import _inputs, _resource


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


class CTCPaddedOutput(NamedTuple):
    """`CTCDecoderOutput` with no ragged field. Each is padded to its longest row.

    Attributes:
        text: string `[batch]`.
        score: float32 `[batch]`.
        labels: Padded with -1, as are `word_start` and `word_end`.
        words: Padded with "".
        word_confidence: Padded with 0.
        label_count: int32 `[batch]`.
        word_count: int32 `[batch]`.
    """

    text: Any
    score: Any
    labels: Any
    words: Any
    word_start: Any
    word_end: Any
    word_confidence: Any
    label_count: Any
    word_count: Any


_PADDING = (-1, "", -1, -1, 0.0)


def _ragged(
    nbest: int | None, text: Any, score: Any, fields: list[Any]
) -> CTCDecoderOutput:
    if nbest is not None:
        lists = tf.RaggedTensor.from_uniform_row_length(
            fields[0], nbest, validate=False
        )
        fields = [lists, *map(lists.with_values, fields[1:])]
    return CTCDecoderOutput(text, score, *fields)


def _padded(
    nbest: int | None, text: Any, score: Any, fields: list[Any]
) -> CTCPaddedOutput:
    dense = [field.to_tensor(pad) for field, pad in zip(fields, _PADDING, strict=True)]
    dense += [tf.cast(field.row_lengths(), tf.int32) for field in fields[:2]]
    if nbest is not None:
        shape = tf.shape(text)
        dense = [tf.reshape(x, tf.concat([shape, tf.shape(x)[1:]], 0)) for x in dense]
    # A signature states these shapes.
    for x, axes in zip(dense, [[None]] * len(fields) + [[]] * 2, strict=True):
        x.set_shape(text.shape.concatenate(axes))
    return CTCPaddedOutput(text, score, *dense)


def _check_ranks(lengths: list[Any], phrases: list[Any]) -> None:
    """In the kernel's words. The op's shape function cannot tell its lists apart."""
    for tensors, rank, expectation in [
        (lengths, 1, "lengths must be [batch]"),
        (phrases[:1], 1, "hotwords must be a list of strings"),
        (phrases[1:], 2, "item_hotwords must be [batch, phrases]"),
    ]:
        if tensors and (shape := tensors[0].shape).rank not in (None, rank):
            raise ValueError(f"{expectation}, but has shape {tuple(shape)}")


def _set_shapes(
    emissions: Any, nbest: int | None, results: list[Any], splits: list[Any]
) -> None:
    """The op's shape function cannot read `nbest`."""
    batch = emissions.shape.with_rank(3)[0]
    for tensor in results:
        tensor.set_shape([batch] if nbest is None else [batch, nbest])
    for tensor in splits:
        tensor.set_shape([None if batch is None else batch * (nbest or 1) + 1])


def decode(
    resource: _resource.DecoderResource,
    emissions: Any,
    lengths: Any,
    hotwords: Any,
    item_hotwords: Any,
    *,
    nbest: int | None,
    padded: bool,
    selection: _inputs.Selection | None,
) -> Any:
    """Runs the op, and wraps its flat outputs with as few steps as can be."""
    hotwords = resource.read_aloud(hotwords)
    if isinstance(item_hotwords, list | tuple):
        item_hotwords = list(map(resource.read_aloud, item_hotwords))
    phrases = [] if hotwords is None else [_inputs.as_hotwords(hotwords)]
    if item_hotwords is not None:
        phrases = phrases or [_inputs.as_hotwords([])]
        phrases.append(_inputs.as_item_hotwords(item_hotwords))
    values, classes = _inputs.as_emissions(emissions, 3, selection)
    lengths = [] if lengths is None else [_inputs.as_lengths(lengths)]
    inputs = (resource.resource_handle, values, lengths, phrases)
    text, score, labels, label_splits, words, *word_fields, word_splits, warning = (
        _resource.ops.ctc_decoder_decode(*inputs, nbest=nbest or 0)
        if classes is None
        else _resource.ops.ctc_decoder_decode_top_k(*inputs, classes, nbest=nbest or 0)
    )
    _resource.show(warning)
    if not tf.executing_eagerly():
        _check_ranks(lengths, phrases)
        _set_shapes(values, nbest, [text, score], [label_splits, word_splits])
    labels = tf.RaggedTensor.from_row_splits(labels, label_splits, validate=False)
    words = tf.RaggedTensor.from_row_splits(words, word_splits, validate=False)
    fields = [labels, words, *map(words.with_values, word_fields)]
    return (_padded if padded else _ragged)(nbest, text, score, fields)
