"""From the op's padded tensors back to strings and lists."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch._subclasses.fake_tensor import is_fake
from torch.utils import _pytree

# Pads text, and stands between words and phrases. UTF-8 never has it.
NO_TEXT = b"\xff"


def _unpadded(field: str, array: np.ndarray[Any, Any]) -> Any:
    if array.ndim > 1:
        return [_unpadded(field, inner) for inner in array]
    if array.dtype != np.uint8:
        return array[array >= 0].tolist()
    text = array.tobytes().rstrip(NO_TEXT)
    if field == "text":
        return text.decode()
    return [word.decode() for word in text.split(NO_TEXT)] if text else []


class PaddedList(Sequence[Any]):
    """A field of `CTCDecoder`'s result in a graph, which can hold only tensors.

    Outside the graph it reads and compares as the list of an eager call.

    Attributes:
        field: Its name, such as "text".
        tensor: The padded values, on the CPU.
    """

    _cached: list[Any] | None = None

    def __init__(self, field: str, tensor: torch.Tensor) -> None:
        self.field = field
        self.tensor = tensor

    def tolist(self) -> list[Any]:
        """Returns what an eager call gives: for `text`, a list of strings."""
        if torch.compiler.is_dynamo_compiling() or is_fake(self.tensor):
            raise RuntimeError(
                f"a graph cannot read `{self.field}` as a list. Return it and read it "
                f"outside, or use `{self.field}.tensor`"
            )
        return list(_unpadded(self.field, self.tensor.cpu().numpy()))

    @property  # Dynamo would stop at the lock of a cached_property.
    def _list(self) -> list[Any]:
        if self._cached is None:
            self._cached = self.tolist()
        return self._cached

    def __len__(self) -> int:
        return self.tensor.shape[0]

    def __getitem__(self, index: Any) -> Any:
        return self._list[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._list)

    def __eq__(self, other: object) -> bool:
        return self._list == other

    def __repr__(self) -> str:
        if type(self.tensor) is torch.Tensor:
            return repr(self._list)
        return f"PaddedList({self.field!r}, {self.tensor!r})"  # It has no values.


_pytree.register_pytree_node(
    PaddedList,
    lambda padded: ([padded.tensor], padded.field),
    lambda tensors, field: PaddedList(field, *tensors),
    flatten_with_keys_fn=lambda padded: (
        [(_pytree.GetAttrKey("tensor"), padded.tensor)],
        padded.field,
    ),
    # A .pt2 file stores this name.
    serialized_type_name="tensorflow_addons_like.torch.PaddedList",
)
