"""A decoder as the op takes it: a uint8 tensor of its file, and that file's SHA-256.

The op reads the tensor in place, and keeps what it built until the tensor is freed.
"""

import functools
import hashlib
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from tensorflow_addons_like.ctc import _hosts
from tensorflow_addons_like.torch import _op

_DIGEST_BYTES = 32
_CACHE_LINE = 64
_by_digest: weakref.WeakValueDictionary[bytes, torch.Tensor] = (
    weakref.WeakValueDictionary()
)


def _allocate(size: int) -> NDArray[np.uint8]:
    """Unlike PyTorch, NumPy asks for huge pages, in which a model is faster."""
    memory = np.empty(size + _CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % _CACHE_LINE :][:size]


def of_file(file: bytes | memoryview, warns: bool) -> torch.Tensor:
    """Equal files share a tensor.

    Args:
        file: It is copied and checked.
        warns: Whether to repeat what the decoder said when it was made.
    """
    digest = hashlib.sha256(file).digest()
    state = _by_digest.get(digest)
    if state is None:
        parts = [np.frombuffer(part, np.uint8) for part in (file, digest)]
        memory = np.concatenate(parts, out=_allocate(len(file) + _DIGEST_BYTES))
        with torch.inference_mode(False):
            state = torch.from_numpy(memory)
    _op.run(torch.ops._tfal.open, state, warns)
    return _by_digest.setdefault(digest, state)


def file_of(state: torch.Tensor) -> torch.Tensor:
    """A view with a storage of its own, which torch.multiprocessing may replace."""
    return torch.from_numpy(state.numpy()[:-_DIGEST_BYTES])


def name_of(state: torch.Tensor) -> str:
    """Unlike the tensor, it is a constant to a trace."""
    return state.numpy()[-_DIGEST_BYTES:].tobytes().hex()


@functools.lru_cache(maxsize=16)
def _reader(name: str) -> _hosts.Reader | None:
    file = file_of(_by_digest[bytes.fromhex(name)]).numpy().data
    return _hosts.Reader(bytes(file)) if _hosts.has_language(file) else None


def _read_aloud(name: str, hotwords: Any) -> Any:
    with _hosts.READER_LOCK:
        reader = _reader(name)
    return reader.read_aloud(hotwords) if reader else hotwords


# As torch.compiler.assume_constant_result does. That imports Dynamo, which can crash
# beside TensorFlow.
vars(_read_aloud)["_dynamo_marked_constant"] = True


def read_aloud(name: str, hotwords: Any) -> Any:
    """Adds the readings of numbers to a Python list. A tensor passes."""
    return _read_aloud(name, hotwords) if _hosts.is_listed(hotwords) else hotwords


def kernel(name: str) -> Callable[[int], None]:
    """A private op that frees something.

    That may happen in the middle of a trace, so the call goes past the dispatcher.
    """
    call = torch.library.get_kernel(f"_tfal::{name}", "CPU").call_boxed
    return functools.partial(call, torch.DispatchKeySet(torch.DispatchKey.CPU))


def _watch(state: torch.Tensor, ticket: int) -> bool:
    weakref.finalize(state.untyped_storage(), _forget, ticket).atexit = False
    return True


_forget = kernel("forget")
torch.library.impl("_tfal::watch", "cpu", _watch)
