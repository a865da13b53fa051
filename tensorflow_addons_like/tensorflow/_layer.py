"""The decoder as a Keras layer."""

import warnings
from typing import Any, Self

import keras
import tensorflow as tf
from keras.src.backend.common import global_state

from tensorflow_addons_like import ctc
from tensorflow_addons_like.ctc import _hosts
from tensorflow_addons_like.tensorflow import _decoder, _resource
from tensorflow_addons_like.tensorflow._decoder import CTCDecoderOutput

_ASSET_NAME = "decoder.ctc"


def _lengths_of(mask: Any) -> Any:
    mask = tf.cast(mask, tf.bool)
    is_padding_last = tf.reduce_all(mask[:, :-1] | ~mask[:, 1:])
    message = "the mask hides frames before an item's end; pad at the end only"
    with tf.control_dependencies([tf.debugging.Assert(is_padding_last, [message])]):
        return tf.reduce_sum(tf.cast(mask, tf.int32), axis=1)


@keras.saving.register_keras_serializable(package="tensorflow_addons_like")
class CTCDecoderLayer(keras.layers.Layer):  # type: ignore[misc]
    """`CTCDecoder` for Keras. A `.keras` file and an export both carry the decoder.

    Call it with `emissions`, and optionally `lengths`, `hotwords` and `item_hotwords`.
    Without `lengths`, a mask on the emissions gives them.

    Args:
        decoder: The labels, options, hotwords and model. It is copied, not kept.
        nbest: As for `CTCDecoder`.
        **kwargs: Those of any layer, such as `name`.
    """

    def __init__(
        self, decoder: ctc.Decoder, nbest: int | None = None, **kwargs: Any
    ) -> None:
        if keras.backend.backend() != "tensorflow":
            raise RuntimeError(
                "CTCDecoderLayer needs Keras's tensorflow backend, "
                f"not {keras.backend.backend()}"
            )
        # The op reads every float type, so a cast could only lose precision.
        super().__init__(**{"autocast": False, **kwargs})
        self._nbest = _hosts.checked_nbest(nbest)
        self._resource = (
            decoder
            if isinstance(decoder, _resource.DecoderResource)
            else _resource.from_contents(_hosts.file_contents(decoder))
        )
        self.supports_jit = False
        self.supports_masking = True
        # As in Keras's own text layers: lists reach `call` as they are.
        self._convert_input_args = False
        self._allow_non_tensor_positional_args = True
        self.built = True

    # Keras names the mask after the argument only if there are several tensors.
    @tf.autograph.experimental.do_not_convert  # type: ignore[untyped-decorator]
    def call(
        self,
        emissions: Any,
        lengths: Any = None,
        hotwords: Any = None,
        mask: Any = None,
        emissions_mask: Any = None,
        item_hotwords: Any = None,
    ) -> CTCDecoderOutput:
        mask = emissions_mask if mask is None else mask
        if lengths is None and mask is not None:
            lengths = _lengths_of(mask)
        return _decoder.decode(
            self._resource, self._nbest, emissions, lengths, hotwords, item_hotwords
        )

    def compute_mask(self, inputs: Any, previous_mask: Any) -> None:
        return None

    def compute_output_spec(
        self, emissions: Any, *args: Any, **kwargs: Any
    ) -> CTCDecoderOutput:
        shape = (emissions.shape[0], *([] if self._nbest is None else [self._nbest]))
        return CTCDecoderOutput(
            keras.KerasTensor(shape, "string"),
            keras.KerasTensor(shape, "float32"),
            *(
                keras.KerasTensor(
                    (*shape, None), dtype, ragged=True, ragged_rank=len(shape)
                )
                for dtype in ("int32", "string", "int32", "int32", "float32")
            ),
        )

    def get_config(self) -> dict[str, Any]:
        """Names the decoder by its digest. Its contents are an asset."""
        # Keras sets this while it writes or reads the HDF5 format, and no other.
        if global_state.get_global_attribute("use_legacy_config"):
            warnings.warn(
                f"an .h5 file cannot hold the decoder of {self.name}, so the model "
                "will not run in another process. Save it as a .keras file.",
                stacklevel=2,
            )
        config = {"decoder": self._resource.digest, "nbest": self._nbest}
        return {**super().get_config(), **config}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        """Shares a live layer's decoder, as a clone needs, or awaits `load_assets`."""
        return cls(**{**config, "decoder": _resource.from_digest(config["decoder"])})

    def save_assets(self, dir_path: str) -> None:
        with tf.io.gfile.GFile(f"{dir_path}/{_ASSET_NAME}", "wb") as file:
            file.write(self._resource.contents())

    def load_assets(self, dir_path: str | None) -> None:
        if dir_path is None:
            raise ValueError(f"the saved model lacks the decoder of {self.name}")
        with tf.io.gfile.GFile(f"{dir_path}/{_ASSET_NAME}", "rb") as file:
            self._resource = _resource.from_contents(file.read())
