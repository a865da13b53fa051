"""Loads the TorchScript classes. Without them, whatever needs one gets the cure.

Each fits one release of PyTorch, so only a build from source has them.
"""

import dataclasses
import functools
import types
import weakref
from collections.abc import Callable
from typing import Any, Self

import torch
from torch._library.fake_class_registry import register_fake_class

from tensorflow_addons_like import _loader, library_path
from tensorflow_addons_like.torch import _op

_PREFIX = "__torch__.torch.classes.tfal."
_CLASSES = ("CTCDecoder", "CTCHypothesis", "CTCPartial", "CTCStream", "Stack")
# What torch.jit.load and torch.export.load read a class with.
_READERS = ("import_ir_module", "import_ir_module_from_buffer", "_pickle_load_obj")
# The files of the decoders that were unpickled without their class, by id.
_unpickled: dict[int, torch.Tensor] = {}


def file_of(script_object: Any) -> torch.Tensor:
    """The decoder's file in a torch.classes.tfal.CTCDecoder from a pickle."""
    if id(script_object) in _unpickled:
        return _unpickled[id(script_object)]
    file: torch.Tensor = script_object.__getstate__()[0]
    return file


@dataclasses.dataclass
class _FakeDecoder:
    """Stands in for the class in the .pt2 files of releases up to 0.1.0."""

    checksum: int

    @classmethod
    def __obj_unflatten__(cls, fields: Any) -> Self:
        return cls(**dict(fields))


def _fake_labels(_: Any, emissions: torch.Tensor, *rest: Any) -> tuple[Any, ...]:
    fields = ("wide_labels", "label_lengths", "score")
    return tuple(_op.fake_fields(emissions, None, fields, emissions.device))


def _register_fakes() -> None:
    register_fake_class("tfal::CTCDecoder", _FakeDecoder)  # type: ignore[arg-type, unused-ignore]
    for kind in ("labels", "item_labels", "top_k_labels"):
        torch.library.register_fake(f"tfal::ctc_decode_{kind}", _fake_labels)


def _explain_absence(cause: str) -> None:
    """PyTorch has no hook for a missing class, so this wraps what looks for one."""

    def missing(what: str) -> ImportError:
        return ImportError(f"{what} needs this package's TorchScript classes. {cause}")

    namespace = torch.classes.tfal

    def get_class(name: str) -> Any:
        try:
            return getattr(namespace, name)
        except RuntimeError:
            if name not in _CLASSES:
                raise AttributeError(f"torch.classes.tfal has no {name!r}") from None
            raise missing(f"TorchScript's torch.classes.tfal.{name}") from None

    def explained(read: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(read)
        def call(*arguments: Any, **named: Any) -> Any:
            try:
                return read(*arguments, **named)
            except RuntimeError as error:
                if _PREFIX not in str(error):
                    raise
                raise missing("This file") from None

        return call

    script_class: Any = torch.ScriptObject
    set_state = explained(script_class.__setstate__)

    def unpickle(script_object: Any, state: tuple[Any, str]) -> None:
        if state[1] != _PREFIX + "CTCDecoder":
            set_state(script_object, state)
            return
        # The object stays empty, and its module takes the file.
        _unpickled[id(script_object)] = state[0]
        weakref.finalize(script_object, _unpickled.pop, id(script_object))

    stand_in = types.ModuleType(namespace.__name__)
    vars(stand_in)["__getattr__"] = get_class
    vars(torch.classes)["tfal"] = stand_in
    script_class.__setstate__ = unpickle
    for name in _READERS:
        if hasattr(torch._C, name):
            setattr(torch._C, name, explained(getattr(torch._C, name)))


try:
    for _name in ("ctc_classes", "stack"):
        _loader.load_torch_library(library_path(_name))
except FileNotFoundError:
    _explain_absence(
        "Only a build from source has them, as each fits one release of PyTorch. To "
        f"add them: {_loader.rebuild_advice('torch')}. Eager modules, torch.compile "
        "and torch.export work without."
    )
except ImportError as error:  # They are for another release.
    _explain_absence(str(error))
else:
    _register_fakes()
