"""The TensorFlow ops. Importing this package registers them, as a SavedModel needs."""

from tensorflow_addons_like.tensorflow import raw_ops
from tensorflow_addons_like.tensorflow._beam_search import ctc_beam_search_decoder
from tensorflow_addons_like.tensorflow._my_add import my_add

__all__ = ["ctc_beam_search_decoder", "my_add", "raw_ops"]
