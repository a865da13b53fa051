"""Decodes on the workers of a Dask cluster, beside the acoustic model."""

import uuid
from collections.abc import Callable, Sequence
from typing import Any

import distributed

from tensorflow_addons_like import ctc


class DecoderPlugin(distributed.WorkerPlugin):  # type: ignore[misc]
    """The scheduler gives it to each worker once, also to one that joins later."""

    def __init__(self, decoder: ctc.Decoder) -> None:
        self.decoder = decoder


def _transcribe_one(recording: Any, model: Callable[[Any], Any], plugin: str) -> str:
    decoder: ctc.Decoder = distributed.get_worker().plugins[plugin].decoder
    return decoder.decode(model(recording)).text


def transcribe(
    client: distributed.Client,
    decoder: ctc.Decoder,
    model: Callable[[Any], Any],
    recordings: Sequence[Any],
) -> list[str]:
    """Returns the texts in order. `model` turns a recording into its emissions."""
    name = f"decoder-{uuid.uuid4()}"
    client.register_plugin(DecoderPlugin(decoder), name=name)
    try:
        futures = client.map(_transcribe_one, recordings, model=model, plugin=name)
        return list(client.gather(futures))
    finally:
        client.unregister_worker_plugin(name)
