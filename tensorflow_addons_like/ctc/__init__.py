"""CTC decoding on NumPy arrays. Importing it imports no framework."""

from tensorflow_addons_like.ctc._language_model import LanguageModel
from tensorflow_addons_like.ctc._native import FormatError

__all__ = ["FormatError", "LanguageModel"]

# Pickles name a class by its module, which must outlast any rearrangement.
LanguageModel.__module__ = __name__
