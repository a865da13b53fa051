"""The decoder as a tf.Module."""

import functools
from typing import Any

import tensorflow as tf

from tensorflow_addons_like import ctc
from tensorflow_addons_like.ctc import _checks, _hosts
from tensorflow_addons_like.tensorflow import (
    _batch,
    _export,
    _inputs,
    _resource,
    _streams,
)


class CTCDecoder(tf.Module):  # type: ignore[misc]
    """A `ctc.Decoder` as TensorFlow ops. A SavedModel carries it as an asset.

    Args:
        decoder: The labels, options, hotwords and model. It is copied, not kept.
        nbest: How many texts to give for each item, best first and filled up with
            empty ones at -inf. None gives the best, with no axis for it.
        padded: Whether a call gives a `CTCPaddedOutput`, and not a `CTCDecoderOutput`.
        top_k: Runs `decoder.top_k` where the emissions lie, so that only k values a
            frame reach the CPU. True takes that method's default k.
        flush_after: For `feed`, as for `decoder.stream`.
        max_streams: How many streams may be open at once.
        stream_timeout: The seconds without a chunk after which a stream expires.
        name: The module's name.
    """

    def __init__(
        self,
        decoder: ctc.Decoder,
        nbest: int | None = None,
        *,
        padded: bool = False,
        top_k: bool | int = False,
        flush_after: int | None = None,
        max_streams: int = _streams.MAX_STREAMS,
        stream_timeout: float = _streams.TIMEOUT,
        name: str | None = None,
    ) -> None:
        super().__init__(name=name)
        self._nbest = _hosts.checked_nbest(nbest)
        self._resource = _resource.from_contents(_hosts.file_contents(decoder))
        self._padded = bool(padded)
        self._selection = _inputs.selection(decoder, top_k)
        if flush_after is not None:
            decoder.stream(flush_after=flush_after)  # Refuses a bad one now.
        self._streams = _streams.StreamsResource(
            _checks.integer("max_streams", max_streams),
            stream_timeout,
            _checks.integer("flush_after", flush_after or 0),
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update({"_padded": False, "_selection": None} | state)
        if "_streams" not in state:  # The first release had none of these three.
            self._streams = _streams.StreamsResource()

    @tf.autograph.experimental.do_not_convert  # type: ignore[untyped-decorator]
    def __call__(
        self,
        emissions: Any,
        lengths: Any = None,
        hotwords: Any = None,
        item_hotwords: Any = None,
    ) -> Any:
        """Decodes a batch, on the CPU's intra-op threads.

        Args:
            emissions: `[batch, time, classes]`, of any float type, or a `ctc.TopK`.
            lengths: int32 or int64 `[batch]`. Frames past an item's length are never
                read. None reads them all.
            hotwords: string `[phrases]`, for all items. They add to the decoder's.
            item_hotwords: Each item's own, on top of those: a list of lists, or string
                `[batch, phrases]` that is ragged or padded with "".
        """
        return self._decode(self._padded, emissions, lengths, hotwords, item_hotwords)

    def _decode(self, padded: bool, *inputs: Any) -> Any:
        return _batch.decode(
            self._resource,
            *inputs,
            nbest=self._nbest,
            padded=padded,
            selection=self._selection,
        )

    @tf.autograph.experimental.do_not_convert  # type: ignore[untyped-decorator]
    def feed(
        self, stream_id: Any, chunk: Any, last: Any = False, offset: Any = None
    ) -> _streams.CTCFeedOutput:
        """Adds a chunk to a stream, which starts if the id has none.

        Args:
            stream_id: A string or an integer. Each module has its own streams.
            chunk: `[time, classes]`, of any float type, or a `ctc.TopK`.
            last: Ends the stream, and frees its id.
            offset: How many frames the stream has had. With it, a chunk that is
                missed, repeated or sent to another copy of the model is an error.
        """
        return self._streams.feed(
            self._resource, self._selection, stream_id, chunk, last, offset
        )

    def _trackable_children(
        self, save_type: str = "checkpoint", **kwargs: Any
    ) -> dict[str, Any]:
        """Adds traces, so that the module can be called, and served, once loaded."""
        children: dict[str, Any] = super()._trackable_children(save_type, **kwargs)
        if save_type != "savedmodel":
            return children
        # A subclass may have a `feed` of its own, with other arguments.
        feed = functools.partial(CTCDecoder.feed, self)
        traces = _export.traces(self._decode, feed, self._padded, self._selection)
        return {"feed": traces.pop("feed")} | children | traces
