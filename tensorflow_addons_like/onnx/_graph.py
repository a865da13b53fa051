"""Reads and extends an ONNX graph. It knows nothing of decoders."""

import contextlib
import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import onnx
from onnx import helper, version_converter

# A fixed size, the name of one that varies, or nothing.
Size = int | str | None


class Value(NamedTuple):
    """What a model declares about a tensor. Type 0 and shape None are unknown."""

    name: str
    type: int = 0
    shape: tuple[Size, ...] | None = None

    @property
    def type_name(self) -> str:
        return helper.tensor_dtype_to_np_dtype(self.type).name if self.type else "?"

    def __str__(self) -> str:
        sizes = ", ".join(str(size or "?") for size in self.shape or ())
        shape = "" if self.shape is None else f" [{sizes}]"
        return f"{self.name!r} ({self.type_name}{shape})"


def value_of(info: onnx.ValueInfoProto) -> Value:
    tensor = info.type.tensor_type
    # Some exporters write -1 or 0 for a size that varies.
    sizes = tuple(
        size.dim_value if size.dim_value > 0 else size.dim_param or None
        for size in tensor.shape.dim
    )
    return Value(
        info.name, tensor.elem_type, sizes if tensor.HasField("shape") else None
    )


def _graphs(graph: onnx.GraphProto) -> Iterator[onnx.GraphProto]:
    """The graph, and the bodies of its loops and branches, which see its names."""
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            for body in [attribute.g] if attribute.HasField("g") else attribute.graphs:
                yield from _graphs(body)


def _named(graph: onnx.GraphProto) -> Iterator[Any]:
    yield from (*graph.input, *graph.output, *graph.value_info, *graph.initializer)
    yield from (sparse.values for sparse in graph.sparse_initializer)


class Editor:
    """Changes a copy of a model, and keeps its names distinct."""

    def __init__(self, model: onnx.ModelProto) -> None:
        self.model = onnx.ModelProto()
        self.model.CopyFrom(model)
        self.graph = self.model.graph
        self._taken: set[str] = set()
        for graph in _graphs(self.graph):
            self._taken.update(part.name for part in _named(graph))
            self._taken.update(n for op in graph.node for n in (op.name, *op.output))

    def find(self, name: str) -> Value | None:
        for info in (*self.graph.output, *self.graph.input, *self.graph.value_info):
            if info.name == name:
                return value_of(info)
        return Value(name) if self.producer(name) else None

    def producer(self, name: str) -> str | None:
        """The type of the node that computes a value."""
        return next((n.op_type for n in self.graph.node if name in n.output), None)

    def is_input(self, name: str) -> bool:
        return any(info.name == name for info in self.graph.input)

    def inferred(self, name: str, leading: str | None = None) -> Value:
        """A value's shape as it follows from the inputs', by ONNX's own inference.

        `leading` renames the first input's first axis, to see where that goes.
        """
        model = onnx.ModelProto(
            ir_version=self.model.ir_version,
            opset_import=self.model.opset_import,
            functions=self.model.functions,
        )
        graph = model.graph
        graph.node.extend(self.graph.node)
        graph.input.extend(self.graph.input)
        for x in self.graph.initializer:
            # Only small constants are shapes, and weights may not fit in one message.
            if math.prod(x.dims) <= 64 and x.data_location != x.EXTERNAL:
                graph.initializer.append(x)
            elif not self.is_input(x.name):
                info = helper.make_tensor_value_info(x.name, x.data_type, x.dims)
                graph.input.append(info)
        if leading:
            graph.input[0].type.tensor_type.shape.dim[0].dim_param = leading
        # The graph's own reckoning of sizes is followed only from opset 15 on.
        if any(not x.domain and x.version < 15 for x in model.opset_import):
            with contextlib.suppress(RuntimeError, version_converter.ConvertError):
                model = version_converter.convert_version(model, 15)
        try:
            graph = onnx.shape_inference.infer_shapes(model, data_prop=True).graph
        except onnx.shape_inference.InferenceError:
            return Value(name)
        found = (value_of(info) for info in graph.value_info if info.name == name)
        return next(found, Value(name))

    def opset(self, domain: str, otherwise: int) -> int:
        """The version of a domain that the model imports, or does from now on."""
        for entry in self.model.opset_import:
            if (entry.domain or "ai.onnx") == (domain or "ai.onnx"):
                return int(entry.version)
        self.model.opset_import.add(domain=domain, version=otherwise)
        return otherwise

    def new_name(self, stem: str) -> str:
        names = (f"tfal/{stem}_{number}" for number in itertools.count())
        self._taken.add(name := next(n for n in names if n not in self._taken))
        return name

    def set_free(self, name: str) -> str:
        """Renames any inner value that has this name. Returns what it is now called."""
        if name not in self._taken:
            return name
        new = self.new_name(name)
        for graph in _graphs(self.graph):
            for part in _named(graph):
                if part.name == name:
                    part.name = new
            for node in graph.node:
                for names in (node.input, node.output):
                    if name in names:
                        names[:] = [new if old == name else old for old in names]
        return new

    def add_constant(self, stem: str, kind: int, count: int, data: bytes) -> str:
        name = self.new_name(stem)
        self.graph.initializer.add(
            name=name, data_type=kind, dims=[count], raw_data=data
        )
        if self.model.ir_version < 4:  # Until then, each had to be listed as an input.
            self.graph.input.append(helper.make_tensor_value_info(name, kind, [count]))
        return name

    def constant_bytes(self) -> int:
        """About what the initializers would take in the model's own file."""
        return sum(
            math.prod(x.dims) * helper.tensor_dtype_to_np_dtype(x.data_type).itemsize
            for x in self.graph.initializer
            if x.data_location != onnx.TensorProto.EXTERNAL
        )

    def add_op(self, op: str, *inputs: str, **attributes: Any) -> str:
        """Appends a standard op, and returns the name of its output."""
        name = self.new_name(op)
        self.graph.node.append(helper.make_node(op, inputs, [name], name, **attributes))
        return name
