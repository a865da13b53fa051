"""CTC decoding on NumPy arrays. Importing it imports no framework."""

from tensorflow_addons_like.ctc._decoder import Decoder
from tensorflow_addons_like.ctc._language_model import LanguageModel
from tensorflow_addons_like.ctc._native import FormatError
from tensorflow_addons_like.ctc._results import Hypothesis, Span
from tensorflow_addons_like.ctc._stream import Partial, Stream

__all__ = [
    "Decoder",
    "FormatError",
    "Hypothesis",
    "LanguageModel",
    "Partial",
    "Span",
    "Stream",
]

# Pickles name a class by its module, which must outlast any rearrangement.
for _name in __all__:
    globals()[_name].__module__ = __name__
