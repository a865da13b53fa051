"""Decodes in a pool of processes, beside the acoustic model."""

import concurrent.futures
import functools
import multiprocessing
from collections.abc import Callable, Sequence
from typing import Any

from tensorflow_addons_like import ctc

_decoder: ctc.Decoder


def _keep(decoder: ctc.Decoder) -> None:
    global _decoder
    _decoder = decoder


def _transcribe_one(model: Callable[[Any], Any], recording: Any) -> str:
    return _decoder.decode(model(recording)).text


def transcribe(
    decoder: ctc.Decoder,
    model: Callable[[Any], Any],
    recordings: Sequence[Any],
    processes: int | None = None,
    start_method: str | None = None,
) -> list[str]:
    """Returns the texts in order. `model` turns a recording into its emissions."""
    context = multiprocessing.get_context(start_method)
    with concurrent.futures.ProcessPoolExecutor(
        processes, context, initializer=_keep, initargs=(decoder,)
    ) as pool:
        return list(pool.map(functools.partial(_transcribe_one, model), recordings))
