"""CTC decoding on NumPy arrays. Importing it imports no framework."""

import importlib
from typing import TYPE_CHECKING

from tensorflow_addons_like.ctc._arrays import TopK
from tensorflow_addons_like.ctc._decoder import Decoder
from tensorflow_addons_like.ctc._hotword import Hotword
from tensorflow_addons_like.ctc._native import FormatError
from tensorflow_addons_like.ctc._results import Hypothesis, Span
from tensorflow_addons_like.ctc._stream import Partial, Stream
from tensorflow_addons_like.ctc.lattice._lattice import Lattice
from tensorflow_addons_like.ctc.lm._language_model import LanguageModel
from tensorflow_addons_like.ctc.tuning._edits import Errors
from tensorflow_addons_like.ctc.tuning._error_rates import ErrorRates, error_rates
from tensorflow_addons_like.ctc.tuning._tuning import Tuning, tune

__all__ = [
    "Decoder",
    "ErrorRates",
    "Errors",
    "FormatError",
    "Hotword",
    "Hypothesis",
    "LanguageModel",
    "Lattice",
    "Partial",
    "Span",
    "Stream",
    "TopK",
    "Tuning",
    "error_rates",
    "tune",
]

# Pickles name a class by its module, which must outlast any rearrangement.
for _name in __all__:
    globals()[_name].__module__ = __name__

# `ctc.io` loads on first use, so that importing `ctc` stays quick.
if TYPE_CHECKING:
    from tensorflow_addons_like.ctc import io as io
else:

    def __getattr__(name: str) -> object:
        if name == "io":
            return importlib.import_module(f"{__name__}.io")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
