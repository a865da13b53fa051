"""The TensorFlow ops. Importing this package registers them, as a SavedModel needs."""

# First, since it explains a TensorFlow that is missing or of another release.
from tensorflow_addons_like.tensorflow import raw_ops
from tensorflow_addons_like.tensorflow._batch import CTCDecoderOutput, CTCPaddedOutput
from tensorflow_addons_like.tensorflow._beam_search import ctc_beam_search_decoder
from tensorflow_addons_like.tensorflow._decoder import CTCDecoder
from tensorflow_addons_like.tensorflow._keras_decode import ctc_decode
from tensorflow_addons_like.tensorflow._layer import CTCDecoderLayer
from tensorflow_addons_like.tensorflow._my_add import my_add
from tensorflow_addons_like.tensorflow._streams import CTCFeedOutput

__all__ = [
    "CTCDecoder",
    "CTCDecoderLayer",
    "CTCDecoderOutput",
    "CTCFeedOutput",
    "CTCPaddedOutput",
    "ctc_beam_search_decoder",
    "ctc_decode",
    "my_add",
    "raw_ops",
]

# Pickles and .keras files name a class by its module, which must outlast any
# rearrangement.
for _class in (
    CTCDecoder,
    CTCDecoderLayer,
    CTCDecoderOutput,
    CTCFeedOutput,
    CTCPaddedOutput,
):
    _class.__module__ = __name__
