"""Adds the op of ctc_op.cc to a model."""

import warnings

import numpy as np
import onnx
from onnx import TensorProto, helper

from tensorflow_addons_like import ctc
from tensorflow_addons_like.ctc import _hosts
from tensorflow_addons_like.onnx import _choice
from tensorflow_addons_like.onnx._graph import Editor, Value

_DOMAIN = "tfal"
_MOST_FILE_BYTES = 2**31 - 1  # Protobuf's limit.
# Each with its type and rank, in the op's order.
_INPUTS = {
    "lengths": (TensorProto.INT32, 1),
    "hotwords": (TensorProto.STRING, 1),
    "item_hotwords": (TensorProto.STRING, 2),
}
_OUTPUTS = {
    "text": (TensorProto.STRING, 1),
    "score": (TensorProto.FLOAT, 1),
    "labels": (TensorProto.INT32, 2),
    "words": (TensorProto.STRING, 2),
    "word_start": (TensorProto.INT32, 2),
    "word_end": (TensorProto.INT32, 2),
    "word_confidence": (TensorProto.FLOAT, 2),
    "label_count": (TensorProto.INT32, 1),
    "word_count": (TensorProto.INT32, 1),
}


def _check_type(editor: Editor, value: Value) -> None:
    if editor.producer(value.name) in ("QuantizeLinear", "DynamicQuantizeLinear"):
        raise TypeError(f"{value} is quantised. Name the floats that it is made from")
    if value.type not in (0, *_choice.FLOATS) and not _choice.is_integer(value):
        raise TypeError(
            f"the batch must be an array of real numbers, not {value.type_name} values"
        )


def _check_axes(value: Value, axes: str, decoder: ctc.Decoder) -> None:
    if not isinstance(axes, str) or sorted(axes) not in (list("bct"), list("ct")):
        raise ValueError(
            f"axes is {axes!r}, but must order b for the batch, t for time and c for "
            "the classes, as in 'tbc'. One item may have no b"
        )
    if value.shape is None:
        return
    if len(value.shape) != len(axes):
        raise ValueError(f"axes is {axes!r}, which does not fit {value}")
    if isinstance(classes := value.shape[axes.index("c")], int):
        try:
            decoder.decode_batch(np.empty((0, 0, classes), np.float32))
        except ValueError as error:
            raise ValueError(f"{value}: {error}") from None


def _as_batch(editor: Editor, value: Value, axes: str) -> str:
    """Returns the name of the emissions as floats, `[batch, time, classes]`."""
    name, opset = value.name, editor.opset("", otherwise=13)
    if _choice.is_integer(value):
        name = editor.add_op("Cast", name, to=TensorProto.DOUBLE)
    if "b" not in axes:
        axes = "b" + axes
        if opset < 13:
            name = editor.add_op("Unsqueeze", name, axes=[0])
        else:
            first = editor.add_constant("axis", TensorProto.INT64, 1, bytes(8))
            name = editor.add_op("Unsqueeze", name, first)
    if axes != "btc":
        name = editor.add_op("Transpose", name, perm=list(map(axes.index, "btc")))
    return name


def _lengths_value(editor: Editor, lengths: str | bool | None) -> Value | None:
    if isinstance(lengths, bool):
        return None
    if lengths is None:
        return _choice.lengths(editor)
    value = _choice.named(editor, "lengths", lengths)
    if value.type and not _choice.is_integer(value):
        raise TypeError(f"lengths must be integers, not {value.type_name} values")
    return value


def _claim(editor: Editor, names: list[str]) -> dict[str, str]:
    """Frees the names for new inputs and outputs. Returns how values were renamed."""
    for info in (*editor.graph.input, *editor.graph.output):
        if info.name in names:
            raise ValueError(
                f"the model already has an input or output named {info.name!r}. "
                "Set the decoder's names apart with a prefix, as in prefix='ctc_'"
            )
    return {name: editor.set_free(name) for name in names}


def append_decoder(
    model: onnx.ModelProto,
    decoder: ctc.Decoder,
    nbest: int | None = None,
    *,
    emissions: str | None = None,
    axes: str | None = None,
    lengths: str | bool | None = None,
    hotwords: bool = False,
    item_hotwords: bool = False,
    prefix: str = "",
) -> onnx.ModelProto:
    """Returns a copy of `model` that holds the decoder, and also gives its results.

    The outputs `text`, `score`, `labels`, `words`, `word_start`, `word_end`,
    `word_confidence`, `label_count` and `word_count` follow the model's own.

    Args:
        model: A network that gives logits, log probabilities or probabilities.
        decoder: The labels, options, hotwords and language model.
        nbest: How many texts to give for each item, on an axis after the batch. None
            gives the best, with no axis for it.
        emissions: The name of the value to decode. None takes the output that fits.
        axes: The order of its batch, time and classes, such as "btc", "tbc", or "tc"
            for one item. None reads it from the model's shapes, and never guesses.
        lengths: The name of the value that counts each item's frames. None takes an
            output named like `lengths`, if there is one. True adds the input
            `lengths`, int32 `[batch]`. False gives the decoder none.
        hotwords: Whether to add the input `hotwords`, string `[phrases]`.
        item_hotwords: Whether to add the input `item_hotwords`, string
            `[batch, phrases]`, padded with "".
        prefix: Goes before the names of the new inputs and outputs.
    """
    if not isinstance(model, onnx.ModelProto):
        raise TypeError(
            f"model must be what onnx.load returns, not {type(model).__name__}"
        )
    if not isinstance(hotwords, bool) or not isinstance(item_hotwords, bool):
        raise TypeError(
            "hotwords and item_hotwords say whether to add those inputs, and must be "
            "True or False. Phrases that never change belong in the decoder"
        )
    contents, nbest = _hosts.file_contents(decoder), _hosts.checked_nbest(nbest)
    editor, classes = Editor(model), len(decoder.labels)
    if emissions is None:
        scores = _choice.emissions(editor, classes)
    else:
        scores = _choice.named(editor, "emissions", emissions)
    _check_type(editor, scores)
    axes = _choice.axes(editor, scores, classes) if axes is None else axes
    _check_axes(scores, axes, decoder)
    counts = _lengths_value(editor, lengths)

    is_wanted = (lengths is True, hotwords, item_hotwords)
    fed = {
        n: prefix + n for n, wanted in zip(_INPUTS, is_wanted, strict=True) if wanted
    }
    outputs = [prefix + name for name in _OUTPUTS]
    renamed = _claim(editor, [*fed.values(), *outputs])
    for role, name in fed.items():
        kind, rank = _INPUTS[role]
        editor.graph.input.append(
            helper.make_tensor_value_info(name, kind, [None] * rank)
        )
    for name, (kind, rank) in zip(outputs, _OUTPUTS.values(), strict=True):
        shape = [None, *([nbest] if nbest else []), *[None] * (rank - 1)]
        editor.graph.output.append(helper.make_tensor_value_info(name, kind, shape))

    if counts:
        fed["lengths"] = renamed.get(counts.name, counts.name)
    if "lengths" in fed:
        fed["lengths"] = editor.add_op("Cast", fed["lengths"], to=TensorProto.INT64)
    scores = scores._replace(name=renamed.get(scores.name, scores.name))
    inputs = [
        _as_batch(editor, scores, axes),
        editor.add_constant("decoder", TensorProto.UINT8, len(contents), contents),
        *(fed.get(role, "") for role in _INPUTS),
    ]
    editor.opset(_DOMAIN, otherwise=1)
    name = editor.new_name("CTCDecoder")
    editor.graph.node.append(
        helper.make_node(
            "CTCDecoder", inputs, outputs, name, None, _DOMAIN, nbest=nbest
        )
    )
    if (size := editor.constant_bytes()) > _MOST_FILE_BYTES:
        # onnx.save would only say that it failed to serialize.
        warnings.warn(
            f"with the decoder the model has {size:,} bytes, more than a .onnx file "
            "holds. Save it with onnx.save(..., save_as_external_data=True)",
            stacklevel=2,
        )
    return editor.model
