"""Works out which of a model's values to decode, and refuses to guess."""

import re
from collections.abc import Iterable

from onnx import TensorProto

from tensorflow_addons_like.onnx._graph import Editor, Size, Value, value_of

FLOATS = (
    TensorProto.FLOAT,
    TensorProto.FLOAT16,
    TensorProto.BFLOAT16,
    TensorProto.DOUBLE,
)
_BATCH_NAME = re.compile(r"batch|^(b|bs|n)$", re.IGNORECASE)
_TIME_NAME = re.compile(r"time|seq|frame|len|step|width|^t$", re.IGNORECASE)


def is_integer(value: Value) -> bool:
    return "int" in value.type_name


def _listed(values: Iterable[Value]) -> str:
    return ", ".join(map(str, values)) or "none"


def _outputs(editor: Editor) -> list[Value]:
    """The network's own, without those of a decoder that was added before."""
    values = map(value_of, editor.graph.output)
    return [v for v in values if editor.producer(v.name) != "CTCDecoder"]


def named(editor: Editor, argument: str, name: str) -> Value:
    if not isinstance(name, str):
        raise TypeError(f"{argument} must be a name, not {type(name).__name__}")
    if not name or not (value := editor.find(name)):
        raise ValueError(
            f"{argument} is {name!r}, but the model has no such value. "
            f"Its outputs are {_listed(_outputs(editor))}"
        )
    return value


def emissions(editor: Editor, classes: int) -> Value:
    outputs = _outputs(editor)
    found = [
        value
        for value in outputs
        if value.type in FLOATS and (value.shape is None or len(value.shape) > 1)
    ]
    if len(found) > 1:
        found = [v for v in found if classes in (v.shape or ())] or found
    if len(found) != 1:
        raise ValueError(
            f"name the value that holds the scores of the {classes} classes, with "
            f"emissions=. The model's outputs are {_listed(outputs)}"
        )
    return found[0]


def lengths(editor: Editor) -> Value | None:
    """The output that counts each item's frames. To miss it would decode padding."""
    integers = [
        value
        for value in _outputs(editor)
        if is_integer(value) and (value.shape is None or len(value.shape) == 1)
    ]
    likely = [v for v in _outputs(editor) if re.search("len(s|gths?)?$", v.name, re.I)]
    if len(likely) == 1 and likely[0] in integers:
        return likely[0]
    if integers or likely:
        raise ValueError(
            f"one of {_listed(dict.fromkeys(integers + likely))} may count each "
            "item's frames. Name it with lengths=, or pass lengths=False"
        )
    return None


def _is_time_major(editor: Editor, first: Size, second: Size) -> bool:
    """Takes the first sign that tells the two axes apart."""
    leading = (value_of(info).shape or (None,) for info in editor.graph.input[:1])
    batch = next(leading, (None,))[0]
    for is_batch in (
        lambda size: bool(_BATCH_NAME.search(str(size))),
        lambda size: not _TIME_NAME.search(str(size)),
        lambda size: size == 1,
        lambda size: size is not None and size == batch,
    ):
        if is_batch(first) != is_batch(second):
            return is_batch(second)
    return False


def axes(editor: Editor, value: Value, classes: int) -> str:
    """The order of batch, time and classes, as far as the declared shapes show it."""
    if value.shape is None:
        return "btc"
    sizes = list(value.shape)
    if len(sizes) not in (2, 3):
        raise ValueError(
            f"{value} must have the axes batch, time and classes, or the last two"
        )
    # A fixed batch may have as many items as there are classes.
    if sizes[-1] != classes and sizes[-2] == classes:
        class_axis = len(sizes) - 2
    else:
        class_axis = len(sizes) - 1
    del sizes[class_axis]
    order = "t"
    if len(sizes) == 2:
        order = "tb" if _is_time_major(editor, *sizes) else "bt"
    return f"{order[:class_axis]}c{order[class_axis:]}"
