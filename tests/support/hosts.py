"""Calls a decoder through NumPy or any framework in one way.

A framework is imported only when its host is made.
"""

import abc
import functools
import tempfile
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tensorflow_addons_like
from tensorflow_addons_like import ctc
from tensorflow_addons_like.ctc import _hosts
from tests.support import c_library

FIELDS = (
    "text",
    "score",
    "labels",
    "words",
    "word_start",
    "word_end",
    "word_confidence",
)

Module = Callable[..., Any]


class Host(abc.ABC):
    """Attributes name the exceptions for a bad value and for a lack of memory."""

    bad_value: type[Exception]
    out_of_memory: type[Exception]
    # The most that the framework itself never frees after any op fails.
    bytes_kept_per_failure = 0

    @abc.abstractmethod
    def module(self, decoder: ctc.Decoder, nbest: int | None = None) -> Module:
        """Returns a function of emissions, and optionally lengths and hotwords.

        It also takes `item_hotwords`, by name.
        """

    @abc.abstractmethod
    def tensor(self, array: NDArray[Any]) -> Any: ...

    @abc.abstractmethod
    def plain(self, output: Any) -> dict[str, Any]:
        """Returns a module's output as nested lists, under the names in FIELDS."""

    @abc.abstractmethod
    def set_threads(self, count: int) -> None:
        """Call this before anything else."""


def fields_of(hypothesis: ctc.Hypothesis | None) -> tuple[Any, ...]:
    """The values of FIELDS. None stands for the filling of an n-best list."""
    if hypothesis is None:
        return "", -np.inf, [], [], [], [], []
    words = hypothesis.words
    return (
        hypothesis.text,
        hypothesis.score,
        hypothesis.labels,
        [word.text for word in words],
        [word.start for word in words],
        [word.end for word in words],
        [word.confidence for word in words],
    )


class NumPy(Host):
    bad_value = ValueError
    out_of_memory = MemoryError
    _threads: int | None = None

    def module(self, decoder: ctc.Decoder, nbest: int | None = None) -> Module:
        def call(
            emissions: Any, lengths: Any = None, hotwords: Any = None, **options: Any
        ) -> Any:
            options |= {"hotwords": hotwords, "num_threads": self._threads}
            if nbest is None:
                return decoder.decode_batch(emissions, lengths, **options)
            lists = decoder.decode_batch_nbest(emissions, nbest, lengths, **options)
            return [[*found, *[None] * (nbest - len(found))] for found in lists]

        return call

    def tensor(self, array: NDArray[Any]) -> Any:
        return array

    def plain(self, output: Any) -> dict[str, Any]:
        items = [
            list(map(list, zip(*map(fields_of, item), strict=True)))
            if isinstance(item, list)
            else fields_of(item)
            for item in output
        ]
        return {name: [item[i] for item in items] for i, name in enumerate(FIELDS)}

    def set_threads(self, count: int) -> None:
        self._threads = count


class C(Host):
    """It has no batches, so this decodes one item after another."""

    bad_value = ValueError
    out_of_memory = MemoryError
    tensor, plain = NumPy.tensor, NumPy.plain

    def module(self, decoder: ctc.Decoder, nbest: int | None = None) -> Module:
        opened = c_library.Decoder(_hosts.file_contents(decoder))

        def call(
            emissions: Any,
            lengths: Any = None,
            hotwords: Any = None,
            item_hotwords: Any = None,
        ) -> Any:
            results = []
            for i, item in enumerate(emissions):
                own = item_hotwords[i] if item_hotwords else None
                phrases = map(_hosts.spelled_out, [*(hotwords or []), *(own or [])])
                length = None if lengths is None else lengths[i]
                found = opened.decode(item[:length], phrases, nbest)
                filling = [None] * ((nbest or 1) - len(found))
                results.append([*found, *filling] if nbest else found[0])
            return results

        return call

    def set_threads(self, count: int) -> None:
        """It starts none."""


def _with_strings(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_with_strings, value))
    return value.decode() if isinstance(value, bytes) else value


class TensorFlow(Host):
    # It keeps a failed step's rendezvous and status, for its own ops too.
    bytes_kept_per_failure = 1100

    def __init__(self) -> None:
        import tensorflow as tf

        import tensorflow_addons_like.tensorflow as tfal_tf

        self._tf, self._tfal = tf, tfal_tf
        self.bad_value = tf.errors.InvalidArgumentError
        self.out_of_memory = tf.errors.ResourceExhaustedError

    def module(self, decoder: ctc.Decoder, nbest: int | None = None) -> Module:
        return self._tfal.CTCDecoder(decoder, nbest)

    def tensor(self, array: NDArray[Any]) -> Any:
        return self._tf.constant(array)

    def plain(self, output: Any) -> dict[str, Any]:
        return {
            name: _with_strings(
                value.to_list()
                if isinstance(value, self._tf.RaggedTensor)
                else np.asarray(value).tolist()
            )
            for name, value in zip(FIELDS, output, strict=True)
        }

    def set_threads(self, count: int) -> None:
        self._tf.config.threading.set_intra_op_parallelism_threads(count)


class TfFunction(TensorFlow):
    """A graph for each type of input, of any shape."""

    def module(self, decoder: ctc.Decoder, nbest: int | None = None) -> Module:
        tf = self._tf
        function = tf.function(super().module(decoder, nbest), autograph=False)
        graphs: dict[tuple[Any, ...], Any] = {}

        def call(
            emissions: Any,
            lengths: Any = None,
            hotwords: Any = None,
            item_hotwords: Any = None,
        ) -> Any:
            phrases = None if hotwords is None else tf.constant(hotwords, tf.string)
            if item_hotwords is not None:
                lists = [own or [] for own in item_hotwords]
                item_hotwords = tf.ragged.constant(lists, tf.string, 1).to_tensor()
            inputs = (emissions, lengths, phrases, item_hotwords)
            dtypes = tuple(getattr(tensor, "dtype", None) for tensor in inputs)
            if dtypes not in graphs:
                specs = (dtype and tf.TensorSpec(None, dtype) for dtype in dtypes)
                graphs[dtypes] = function.get_concrete_function(*specs)
            return graphs[dtypes](*inputs)

        return call


def has_torch_classes() -> bool:
    """Whether this is a build from source, and so can use TorchScript."""
    try:
        return bool(tensorflow_addons_like.library_path("ctc_classes"))
    except FileNotFoundError:
        return False


class PyTorch(Host):
    bad_value = out_of_memory = RuntimeError

    def __init__(self) -> None:
        import torch

        import tensorflow_addons_like.torch as tfal_torch

        self._torch, self._tfal = torch, tfal_torch

    def module(self, decoder: ctc.Decoder, nbest: int | None = None) -> Module:
        return self._tfal.CTCDecoder(decoder, nbest)

    def tensor(self, array: NDArray[Any]) -> Any:
        return self._torch.from_numpy(array)

    def plain(self, output: Any) -> dict[str, Any]:
        return dict(zip(FIELDS, output, strict=True), score=output.score.tolist())

    def set_threads(self, count: int) -> None:
        self._torch.set_num_threads(count)


class TorchOp(PyTorch):
    """The op that graphs hold, and its padded results, without the time to trace."""

    def module(self, decoder: ctc.Decoder, nbest: int | None = None) -> Module:
        from tensorflow_addons_like.torch import _op

        module = self._tfal.CTCDecoder(decoder, nbest)

        def call(
            emissions: Any,
            lengths: Any = None,
            hotwords: Any = None,
            item_hotwords: Any = None,
        ) -> Any:
            inputs = (emissions, lengths, hotwords, item_hotwords)
            return _op.decode(module._state, inputs, nbest, FIELDS)[0]

        return call

    def plain(self, output: Any) -> dict[str, Any]:
        return {
            name: (x if name == "score" else self._tfal.PaddedList(name, x)).tolist()
            for name, x in zip(FIELDS, output, strict=True)
        }


class TorchScript(PyTorch):
    def module(self, decoder: ctc.Decoder, nbest: int | None = None) -> Module:
        scripted: Module = self._torch.jit.script(super().module(decoder, nbest))
        return scripted


class Onnx(Host):
    """A session for each set of inputs and their types, of any shape."""

    _threads = 0

    def __init__(self) -> None:
        from tests.support.onnx_models import errors

        self.bad_value, self.out_of_memory = errors.InvalidArgument, errors.Fail

    def module(self, decoder: ctc.Decoder, nbest: int | None = None) -> Module:
        import onnx

        from tensorflow_addons_like.onnx import append_decoder
        from tests.support import onnx_models

        # Through files, so that only the sessions take up memory.
        folder = tempfile.TemporaryDirectory()
        decoder.save(f"{folder.name}/decoder.ctc")

        @functools.cache
        def session(**dtypes: np.dtype[Any]) -> Any:
            numbers = {n: (t, None) for n, t in dtypes.items() if "hotwords" not in n}
            model = append_decoder(
                onnx_models.of_inputs(**numbers),
                ctc.Decoder.load(f"{folder.name}/decoder.ctc"),
                nbest,
                emissions="emissions",
                lengths="lengths" in dtypes and "lengths",
                hotwords="hotwords" in dtypes,
                item_hotwords="item_hotwords" in dtypes,
            )
            with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
                onnx.save(model, file.name)
                # It would log each error that it raises.
                return onnx_models.session(
                    file.name, intra_op_num_threads=self._threads, log_severity_level=4
                )

        def call(
            emissions: Any,
            lengths: Any = None,
            hotwords: Any = None,
            item_hotwords: Any = None,
        ) -> Any:
            feed = {"emissions": emissions}
            if lengths is not None:
                feed["lengths"] = lengths
            if hotwords is not None:
                feed["hotwords"] = np.array(hotwords, object)
            if item_hotwords is not None:
                rows = [own or [] for own in item_hotwords]
                width = max(map(len, rows))
                padded = [own + [""] * (width - len(own)) for own in rows]
                feed["item_hotwords"] = np.array(padded, object)
            return session(**{n: v.dtype for n, v in feed.items()}).run(None, feed)

        session(emissions=np.dtype("float32"), lengths=np.dtype("int32"))
        return call

    def tensor(self, array: NDArray[Any]) -> Any:
        return array

    def plain(self, output: Any) -> dict[str, Any]:
        def cut(rows: list[Any], counts: Any) -> list[Any]:
            if isinstance(counts, int):
                return rows[:counts]
            return list(map(cut, rows, counts))

        text, score, labels, *words, label_count, word_count = (
            array.tolist() for array in output
        )
        lists = [cut(labels, label_count), *(cut(one, word_count) for one in words)]
        return dict(zip(FIELDS, [text, score, *lists], strict=True))

    def set_threads(self, count: int) -> None:
        self._threads = count


HOSTS: dict[str, Callable[[], Host]] = {
    "c": C,
    "numpy": NumPy,
    "onnx": Onnx,
    "tensorflow": TensorFlow,
    "tf.function": TfFunction,
    "torch": PyTorch,
    "torch.op": TorchOp,
    "torchscript": TorchScript,
}
