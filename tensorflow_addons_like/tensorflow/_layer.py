"""The decoder as a Keras layer."""

import dataclasses
import functools
import warnings
from typing import Any, Self

import keras
import tensorflow as tf

from tensorflow_addons_like import ctc
from tensorflow_addons_like.ctc import _hosts
from tensorflow_addons_like.tensorflow import _batch, _inputs, _resource

_ASSET_NAME = "decoder.ctc"


def _lengths_of(mask: Any) -> Any:
    mask = tf.cast(mask, tf.bool)
    is_padding_last = tf.reduce_all(mask[:, :-1] | ~mask[:, 1:])
    message = "the mask hides frames before an item's end; pad at the end only"
    with tf.control_dependencies([tf.debugging.Assert(is_padding_last, [message])]):
        return tf.reduce_sum(tf.cast(mask, tf.int32), axis=1)


@functools.cache
def _plain_model() -> Any:
    return keras.Sequential([keras.layers.Identity(name="plain")], name="plain_model")


def _is_saving_h5() -> bool:
    """Keras leaves the module out of any layer's config then, and at no other time."""
    return "module" not in _plain_model().get_config()["layers"][0]


@keras.saving.register_keras_serializable(package="tensorflow_addons_like")
class CTCDecoderLayer(keras.layers.Layer):  # type: ignore[misc]
    """`CTCDecoder` for Keras. A `.keras` file and an export both carry the decoder.

    Call it with `emissions`, and optionally `lengths`, `hotwords` and `item_hotwords`.
    Without `lengths`, a mask on the emissions gives them.

    Args:
        decoder: The labels, options, hotwords and model. It is copied, not kept.
        nbest: As for `CTCDecoder`.
        padded: As for `CTCDecoder`.
        top_k: As for `CTCDecoder`.
        **kwargs: Those of any layer, such as `name`.
    """

    def __init__(
        self,
        decoder: ctc.Decoder,
        nbest: int | None = None,
        *,
        padded: bool = False,
        top_k: bool | int = False,
        **kwargs: Any,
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
        self._padded = bool(padded)
        self._selection = _inputs.selection(decoder, top_k)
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
    ) -> Any:
        mask = emissions_mask if mask is None else mask
        if isinstance(mask, ctc.TopK):
            mask = mask.log_probabilities
        if lengths is None and mask is not None:
            lengths = _lengths_of(mask)
        return _batch.decode(
            self._resource,
            emissions,
            lengths,
            hotwords,
            item_hotwords,
            nbest=self._nbest,
            padded=self._padded,
            selection=self._selection,
        )

    def compute_mask(self, inputs: Any, previous_mask: Any) -> None:
        return None

    def compute_output_spec(self, emissions: Any, *args: Any, **kwargs: Any) -> Any:
        values = emissions[0] if isinstance(emissions, ctc.TopK) else emissions
        shape = (values.shape[0], *([] if self._nbest is None else [self._nbest]))
        ragged = {} if self._padded else {"ragged": True, "ragged_rank": len(shape)}
        fields = [keras.KerasTensor(shape, dtype) for dtype in ("string", "float32")]
        fields += [
            keras.KerasTensor((*shape, None), dtype, **ragged)
            for dtype in ("int32", "string", "int32", "int32", "float32")
        ]
        if not self._padded:
            return _batch.CTCDecoderOutput(*fields)
        fields += [keras.KerasTensor(shape, "int32") for _ in range(2)]
        return _batch.CTCPaddedOutput(*fields)

    def get_config(self) -> dict[str, Any]:
        """Names the decoder by its digest. Its contents are an asset."""
        if _is_saving_h5():
            warnings.warn(
                f"an .h5 file cannot hold the decoder of {self.name}, so the model "
                "will not run in another process. Save it as a .keras file.",
                stacklevel=2,
            )
        return {
            **super().get_config(),
            "decoder": self._resource.digest,
            "nbest": self._nbest,
            "padded": self._padded,
            "selection": self._selection and dataclasses.asdict(self._selection),
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        """Shares a live layer's decoder, as a clone needs, or awaits `load_assets`."""
        config = {**config, "decoder": _resource.from_digest(config["decoder"])}
        selection = config.pop("selection", None)
        layer = cls(**config)
        if selection is not None:
            layer._selection = _inputs.Selection(**selection)
        return layer

    def save_assets(self, dir_path: str) -> None:
        with tf.io.gfile.GFile(f"{dir_path}/{_ASSET_NAME}", "wb") as file:
            file.write(self._resource.contents())

    def load_assets(self, dir_path: str | None) -> None:
        if dir_path is None:
            raise ValueError(f"the saved model lacks the decoder of {self.name}")
        with tf.io.gfile.GFile(f"{dir_path}/{_ASSET_NAME}", "rb") as file:
            self._resource = _resource.from_contents(file.read())
