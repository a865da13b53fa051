"""The resource that holds a decoder in TensorFlow's runtime."""

import functools
import hashlib
import shutil
import tempfile
import threading
import warnings
import weakref
from pathlib import Path
from typing import Any

import tensorflow as tf

from tensorflow_addons_like.ctc import _hosts
from tensorflow_addons_like.tensorflow import _library

ops = _library.load("ctc_ops")


def show(warning: Any) -> None:
    """Passes on an op's output of that name. A graph has only the log."""
    if tf.executing_eagerly() and warning.numpy():
        warnings.warn(warning.numpy().decode(), stacklevel=1)


class DecoderResource(tf.saved_model.experimental.TrackableResource):  # type: ignore[misc]
    """A decoder's file in memory, named by its digest.

    Its handle owns the memory, so there is nothing to destroy. It is on disk only
    while it loads, and as an asset from the time that a model is saved.
    """

    def __init__(self, digest: str) -> None:
        super().__init__(device="CPU")
        self.digest = digest
        self._is_loaded = self._has_language = False
        self._file: Path | None = None
        self._asset: Any = None
        self._resource_handle = self._create_resource()

    def load(self, contents: bytes) -> None:
        if self._is_loaded:
            return
        with tf.init_scope():
            self._write_asset(contents)
            initializer = self._initialize()
            if tf.executing_eagerly():
                self._asset = self._file = None
            else:
                keys = tf.compat.v1.GraphKeys
                tf.compat.v1.add_to_collection(keys.TABLE_INITIALIZERS, initializer)
                tf.compat.v1.add_to_collection(
                    keys.ASSET_FILEPATHS, self._asset.asset_path
                )
        self._is_loaded, self._has_language = True, _hosts.has_language(contents)

    def contents(self) -> bytes:
        with tf.init_scope():
            if self._file is not None and not tf.executing_eagerly():
                return self._file.read_bytes()
            return bytes(ops.ctc_decoder_serialize(self.resource_handle).numpy())

    @functools.cached_property
    def _reader(self) -> _hosts.Reader:
        return _hosts.Reader(self.contents())

    def read_aloud(self, hotwords: Any) -> Any:
        """Adds the readings of numbers to a Python list. A tensor passes."""
        if not self._has_language or not _hosts.is_listed(hotwords):
            return hotwords
        with _hosts.READER_LOCK:
            reader = self._reader
        return reader.read_aloud(hotwords)

    def _write_asset(self, contents: bytes) -> None:
        folder = tempfile.mkdtemp(prefix="tfal-")
        file = Path(folder, f"decoder-{self.digest}.ctc")
        asset = tf.saved_model.Asset(str(file))
        # A graph's initializer may run when the module is gone.
        owner = asset if tf.executing_eagerly() else tf.compat.v1.get_default_graph()
        weakref.finalize(owner, shutil.rmtree, folder, ignore_errors=True)
        file.write_bytes(contents)
        self._file, self._asset = file, asset

    def _create_resource(self) -> Any:
        # An eager kernel is cached for good, and would keep a named resource alive.
        name = "" if tf.executing_eagerly() else f"ctc_decoder_{self.digest}"
        with tf.device("CPU"):
            return ops.ctc_decoder_handle(shared_name=name)

    def _initialize(self) -> Any:
        with tf.device("CPU"):
            return ops.ctc_decoder_load(self.resource_handle, self._asset)

    def _trackable_children(
        self, save_type: str = "checkpoint", **kwargs: Any
    ) -> dict[str, Any]:
        children: dict[str, Any] = super()._trackable_children(save_type, **kwargs)
        if save_type == "savedmodel":
            # Since the last save, a cleaner may have emptied the temporary folder.
            if self._file is None or not self._file.exists():
                self._write_asset(self.contents())
            children["asset"] = self._asset
        return children

    def __copy__(self) -> "DecoderResource":
        """The shallow copy that saving gives a handle of its own."""
        other = object.__new__(type(self))
        other.__dict__.update(self.__dict__)
        return other

    def __deepcopy__(self, memo: object) -> "DecoderResource":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return from_contents, (self.contents(),)


_lock = threading.Lock()
_live: weakref.WeakValueDictionary[str, DecoderResource] = weakref.WeakValueDictionary()


def from_digest(digest: str) -> DecoderResource:
    """Returns the live resource with this digest, or else one that is not loaded."""
    with tf.init_scope():
        if not tf.executing_eagerly():  # Then it belongs to one graph.
            return DecoderResource(digest)
        with _lock:
            resource = _live.get(digest)
            if resource is None:
                resource = _live[digest] = DecoderResource(digest)
        return resource


def from_contents(contents: bytes) -> DecoderResource:
    """Returns a resource for a decoder's file. Pickles name this function."""
    resource = from_digest(hashlib.sha256(contents).hexdigest()[:32])
    resource.load(contents)
    return resource
