"""The resource that holds a module's open streams in TensorFlow's runtime."""

import uuid
from typing import Any, NamedTuple

import tensorflow as tf

from tensorflow_addons_like.tensorflow import _inputs, _resource

MAX_STREAMS = 10_000
TIMEOUT = 300.0


class CTCFeedOutput(NamedTuple):
    """A stream's result after one chunk. Each field is a scalar.

    Attributes:
        text: The best text so far.
        stable: Its words that are final. After the last chunk, all of it.
        silent_frames: int32, as in `ctc.Partial`.
    """

    text: Any
    stable: Any
    silent_frames: Any


class StreamsResource(tf.saved_model.experimental.TrackableResource):  # type: ignore[misc]
    """Its handle owns the streams. A copy or a saved model has none that are open.

    Pickles name this class.
    """

    def __init__(
        self,
        max_streams: int = MAX_STREAMS,
        timeout: float = TIMEOUT,
        flush_after: int = 0,
    ) -> None:
        super().__init__(device="CPU")
        self._max_streams = max_streams
        self._timeout = timeout
        self._flush_after = flush_after
        # Modules with equal decoders must not meet each other's ids.
        self._name = f"ctc_streams_{uuid.uuid4().hex}"
        with tf.init_scope():
            self._resource_handle = self._create_resource()

    def feed(
        self,
        decoder: _resource.DecoderResource,
        selection: _inputs.Selection | None,
        stream_id: Any,
        chunk: Any,
        last: Any,
        offset: Any,
    ) -> CTCFeedOutput:
        values, classes = _inputs.as_emissions(chunk, 2, selection)
        *fields, warning = _resource.ops.ctc_decoder_feed(
            decoder.resource_handle,
            self.resource_handle,
            _inputs.as_stream_id(stream_id),
            values,
            # The op converts a bool faster, and without the leak of TensorFlow 2.16.
            last if isinstance(last, bool) else tf.convert_to_tensor(last, tf.bool),
            _inputs.as_offset(offset),
            [] if classes is None else [classes],
        )
        _resource.show(warning)
        return CTCFeedOutput(*fields)

    def _create_resource(self) -> Any:
        with tf.device("CPU"):
            return _resource.ops.ctc_streams_handle(
                max_streams=self._max_streams,
                stream_timeout=self._timeout,
                flush_after=self._flush_after,
                # An eager kernel is cached for good, with a named resource.
                shared_name="" if tf.executing_eagerly() else self._name,
            )

    def __copy__(self) -> "StreamsResource":
        """The shallow copy that saving gives a handle of its own."""
        other = object.__new__(type(self))
        other.__dict__.update(self.__dict__)
        return other

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._max_streams, self._timeout, self._flush_after)
