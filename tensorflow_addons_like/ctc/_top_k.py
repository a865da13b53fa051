"""Each frame's best classes, chosen where the emissions lie."""

import math
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tensorflow_addons_like.ctc import _arrays

# As in the core's frame pass.
_SUM_TOLERANCE = 0.01
# Rounds the normaliser so that taking it from a 16-bit logit is exact. Otherwise
# hypotheses that tie under the logits would not under the TopK.
_ROUNDER = 16


class _Library(NamedTuple):
    """What is asked of an array's library. All but `convert` work on the last axis."""

    xp: Any  # Has where, isnan, exp, log, float32, float64 and int32.
    convert: Callable[[Any, Any], Any]  # To a type.
    indices: Callable[[Any], Any]
    max: Callable[[Any], Any]  # These two keep the axis.
    sum: Callable[[Any], Any]
    best: Callable[[Any, int], Any]  # Best first, and ties to the lower index.
    take: Callable[[Any, Any], Any]


def _numpy_best(values: Any, k: int) -> Any:
    """A stable sort of all the classes would take many times as long."""
    values = np.where(np.isnan(values), -np.inf, values)
    last = np.partition(values, -k)[..., -k, None]
    above, tied = values > last, values == last
    room = k - above.sum(-1, keepdims=True)
    chosen = above | tied & (tied.cumsum(-1, np.int32) <= room)
    classes = chosen.nonzero()[-1].reshape(*values.shape[:-1], k)
    order = np.argsort(-np.take_along_axis(values, classes, -1), kind="stable")
    return np.take_along_axis(classes, order, -1)


def _numpy() -> _Library:
    return _Library(
        np,
        lambda x, dtype: x.astype(dtype, copy=False),
        lambda x: np.arange(x.shape[-1]),
        lambda x: x.max(-1, keepdims=True),
        lambda x: x.sum(-1, keepdims=True),
        _numpy_best,
        lambda x, classes: np.take_along_axis(x, classes, -1),
    )


def _torch(torch: Any) -> _Library:
    def indices(x: Any) -> Any:
        return torch.arange(x.shape[-1], dtype=torch.int32, device=x.device)

    def best(x: Any, k: int) -> Any:
        # topk breaks ties in any way, so it first only finds the last value.
        last = x.topk(k).values[..., -1:]
        tier = (x > last).int() + (x >= last).int()
        classes = (tier * x.shape[-1] - indices(x)).topk(k).indices
        order = x.gather(-1, classes).argsort(dim=-1, descending=True, stable=True)
        return classes.gather(-1, order)

    return _Library(
        torch,
        lambda x, dtype: x.detach().to(dtype),
        indices,
        lambda x: x.amax(-1, keepdim=True),
        lambda x: x.sum(-1, keepdim=True),
        best,
        lambda x, classes: x.gather(-1, classes),
    )


def _tensorflow(tf: Any) -> _Library:
    return _Library(
        tf.experimental.numpy,
        tf.cast,
        lambda x: tf.range(tf.shape(x)[-1]),
        lambda x: tf.reduce_max(x, -1, keepdims=True),
        lambda x: tf.reduce_sum(x, -1, keepdims=True),
        lambda x, k: tf.math.top_k(x, k).indices,
        lambda x, classes: tf.gather(x, classes, batch_dims=len(x.shape) - 1),
    )


def _array_api(xp: Any) -> _Library:
    return _Library(
        xp,
        xp.astype,
        lambda x: xp.arange(x.shape[-1], device=getattr(x, "device", None)),
        lambda x: xp.max(x, axis=-1, keepdims=True),
        lambda x: xp.sum(x, axis=-1, keepdims=True),
        lambda x, k: xp.argsort(-x, axis=-1, stable=True)[..., :k],
        lambda x, classes: xp.take_along_axis(x, classes, axis=-1),
    )


def _with_library(emissions: Any) -> tuple[Any, _Library]:
    torch, tf = sys.modules.get("torch"), sys.modules.get("tensorflow")
    if torch and isinstance(emissions, torch.Tensor):
        return emissions, _torch(torch)
    if tf and tf.is_tensor(emissions):
        return tf.convert_to_tensor(emissions), _tensorflow(tf)
    if hasattr(emissions, "__array_namespace__") and not isinstance(
        emissions, np.ndarray
    ):
        return emissions, _array_api(emissions.__array_namespace__())
    return _arrays.as_floats(emissions, "the emissions"), _numpy()


def _any(flags: Any, library: _Library) -> bool | None:
    """None while a graph is being traced."""
    total = library.convert(flags, library.xp.float32)
    for _ in flags.shape:
        total = library.sum(total)[..., 0]
    try:
        return bool(total > 0)
    except TypeError:
        return None


def _as_logits(x: Any, input_type: str, library: _Library) -> Any:
    """Nothing is refused here, where a frame may be padding. A bad one becomes NaN."""
    xp = library.xp

    def is_outside(frames: Any) -> Any:
        return (library.max(-frames) > 0) | (library.max(frames) > 1)

    def judge(frames: Any) -> tuple[Any, Any]:
        total = library.sum(frames)
        return ~is_outside(frames) & (total > 0), abs(total - 1) <= _SUM_TOLERANCE

    if input_type == "probabilities":
        return xp.where(judge(x)[0], xp.log(x), x * math.nan)
    if input_type == "logits":
        return x
    first = x[..., :1, :]
    if _any(~is_outside(first), library) is False:
        return x

    def count(flags: Any) -> Any:
        return library.sum(library.convert(flags, xp.float32)[..., 0])[..., None]

    fits, sums_to_one = judge(x)
    fits_well = fits & sums_to_one
    never_leaves = (count(is_outside(x)) < 1) & (count(fits) > 0)
    is_probable = fits_well[..., :1, :] | never_leaves
    return xp.where(is_probable, xp.where(fits_well, xp.log(x), x * math.nan), x)


def top_k(
    emissions: Any, k: int, classes: int, blank: int, input_type: str
) -> _arrays.TopK:
    if isinstance(emissions, _arrays.TopK):
        raise TypeError("the emissions are a TopK already")
    x, library = _with_library(emissions)
    xp = library.xp
    if "complex" in str(x.dtype):
        raise TypeError(f"the emissions must be real numbers, not {x.dtype} values")
    if len(x.shape) < 2 or x.shape[-1] not in (classes, None):
        raise ValueError(
            f"the emissions must be [..., time, {classes}] for these labels, but have "
            f"shape {tuple(x.shape)}"
        )
    x = library.convert(x, xp.float64 if x.dtype == xp.float64 else xp.float32)
    with np.errstate(all="ignore"):
        is_filled = library.max(x) == -library.max(-x)
        x = _as_logits(x, input_type, library)
        best = library.best(xp.where(library.indices(x) == blank, math.inf, x), k)
        x = x - library.max(x)
        log_sum = library.convert(xp.log(library.sum(xp.exp(x))), xp.float32)
        log_sum = log_sum + _ROUNDER - _ROUNDER
        values = library.convert(library.take(x, best), xp.float32) - log_sum
        # Padding of zeros stays filled with one value, by which the core knows it.
        values = xp.where(is_filled & xp.isnan(values), -math.inf, values)
        return _arrays.TopK(values, library.convert(best, xp.int32))
