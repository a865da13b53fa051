"""Works out which of a model's values to decode, and refuses to guess."""

import re
from collections.abc import Iterable

from onnx import TensorProto

from tensorflow_addons_like.onnx._graph import Editor, Value, value_of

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


def _batch_axis(editor: Editor, value: Value, candidates: list[int]) -> int | None:
    """Takes the first sign that tells the two axes apart."""
    assert value.shape is not None
    sizes = [value.shape[axis] for axis in candidates]
    for is_batch in (
        lambda size: bool(_BATCH_NAME.search(str(size))),
        lambda size: not _TIME_NAME.search(str(size)),
        lambda size: size == 1,
    ):
        if is_batch(sizes[0]) != is_batch(sizes[1]):
            return candidates[is_batch(sizes[1])]
    if editor.is_input(value.name):  # No network gives it, so it is fed as the op asks.
        return candidates[0]
    source = next((value_of(info).shape for info in editor.graph.input), None)
    if not source:
        return None
    if source[0] is not None and sizes[0] != sizes[1] == source[0]:
        return candidates[1]
    # Images and sound start with the batch, but a sequence of vectors may not.
    if len(source) == 3 and not _BATCH_NAME.search(str(source[0])):
        return None
    if source[0] is not None and sizes[1] != sizes[0] == source[0]:
        return candidates[0]
    traced = editor.inferred(value.name, leading="tfal_batch").shape or ()
    return 0 if traced[:1] == ("tfal_batch",) else None


def axes(editor: Editor, value: Value, classes: int) -> str:
    """The order of batch, time and classes, if the model's shapes show it."""
    if value.shape is None:
        if editor.is_input(value.name):
            return "btc"
        value = value._replace(shape=editor.inferred(value.name).shape)
    if (sizes := value.shape) is not None:
        if len(sizes) not in (2, 3):
            raise ValueError(
                f"{value} must have the axes batch, time and classes, or the last two"
            )
        order = ["t"] * len(sizes)
        # A fixed batch may have as many items as there are classes.
        order[-2 if sizes[-1] != classes and sizes[-2] == classes else -1] = "c"
        if len(sizes) == 2:
            return "".join(order)
        candidates = [axis for axis, role in enumerate(order) if role == "t"]
        if (batch := _batch_axis(editor, value, candidates)) is not None:
            order[batch] = "b"
            return "".join(order)
    raise ValueError(
        f"the model does not show which axis of {value} is the batch, and which is "
        "time. Give their order, as axes='btc' for the batch first or axes='tbc' for "
        "time first"
    )
