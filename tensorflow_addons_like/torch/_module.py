"""What both modules are made of."""

from typing import Any, Self

import torch
from torch.utils import _pytree

from tensorflow_addons_like import ctc
from tensorflow_addons_like.ctc import _hosts
from tensorflow_addons_like.torch import _script_classes, _state

# A .pt2 file stores this name, and holds the example inputs as a pickle.
_pytree._register_namedtuple(
    ctc.TopK, serialized_type_name="tensorflow_addons_like.ctc.TopK"
)
torch.serialization.add_safe_globals([ctc.TopK])


class DecoderModule(torch.nn.Module):
    """Holds a decoder for the op and, once scripted, for the TorchScript class."""

    __jit_ignored_attributes__ = ("_state", "_decoder_name")

    def __init__(self, decoder: ctc.Decoder) -> None:
        super().__init__()
        # No buffer, which would enter the state_dict and follow the model to a GPU.
        self._state = _state.of_file(_hosts.file_contents(decoder), warns=False)
        self._decoder_name = _state.name_of(self._state)

    def __prepare_scriptable__(self) -> Self:
        self._decoder = torch.classes.tfal.CTCDecoder(_state.file_of(self._state))
        return self

    def __getstate__(self) -> dict[str, Any]:
        attributes: dict[str, Any] = super().__getstate__()  # type: ignore[no-untyped-call]
        attributes.pop("_decoder", None)
        del attributes["_decoder_name"]
        attributes["_file"] = _state.file_of(attributes.pop("_state"))
        return attributes

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        attributes = dict(attributes)
        if "_file" in attributes:
            file = attributes.pop("_file")
        else:  # Releases up to 0.1.0 pickled the class.
            file = _script_classes.file_of(attributes.pop("_decoder"))
        super().__setstate__(attributes)  # type: ignore[no-untyped-call]
        self._state = _state.of_file(file.cpu().numpy().data, warns=True)
        self._decoder_name = _state.name_of(self._state)


def read_aloud(name: str, hotwords: Any, item_hotwords: Any) -> tuple[Any, Any]:
    """A call's lists, with the readings of their numbers."""
    if isinstance(item_hotwords, (list, tuple)):
        item_hotwords = [_state.read_aloud(name, own) for own in item_hotwords]
    return _state.read_aloud(name, hotwords), item_hotwords


def flatten(item_hotwords: list[list[str] | None]) -> tuple[list[str], list[int]]:
    """For the class: all the phrases in a row, and each item's number of them."""
    phrases: list[str] = []
    counts: list[int] = []
    for own in item_hotwords:
        if own is None:
            counts.append(0)
        else:
            phrases.extend(own)
            counts.append(len(own))
    return phrases, counts


def flatten_optional(
    item_hotwords: list[list[str] | None] | None,
) -> tuple[list[str], list[int] | None]:
    if item_hotwords is None:
        phrases: list[str] = []
        return phrases, None
    return flatten(item_hotwords)
