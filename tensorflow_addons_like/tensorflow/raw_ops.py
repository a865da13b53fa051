"""The ops as they are registered, with no Python around them."""

from tensorflow_addons_like.tensorflow import _library

__all__ = ["ctc_beam_search_decoder_with_param", "my_add"]

ctc_beam_search_decoder_with_param = _library.load(
    "ctc_ops"
).ctc_beam_search_decoder_with_param
my_add = _library.optional_op("my_add_ops", "my_add")
