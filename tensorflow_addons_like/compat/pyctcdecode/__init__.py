"""pyctcdecode 0.5's interface. docs/migrating.md lists where the results differ."""

import importlib.util as _util
import sys as _sys
import warnings as _warnings

from tensorflow_addons_like.compat.pyctcdecode import (
    _kenlm,
    _presence,
    alphabet,
    constants,
    decoder,
    language_model,
)
from tensorflow_addons_like.compat.pyctcdecode.alphabet import Alphabet
from tensorflow_addons_like.compat.pyctcdecode.decoder import (
    BeamSearchDecoderCTC,
    build_ctcdecoder,
)
from tensorflow_addons_like.compat.pyctcdecode.language_model import LanguageModel

__all__ = [
    "Alphabet",
    "BeamSearchDecoderCTC",
    "LanguageModel",
    "build_ctcdecoder",
    "install",
]


def install() -> None:
    """Makes `import pyctcdecode` give this package, for the rest of the process.

    Call it before importing whatever uses pyctcdecode. If `kenlm` is not installed,
    that name gets a stand-in too, since transformers wants to find it.
    """
    this = _sys.modules[__name__]
    if _sys.modules.get("pyctcdecode") not in (None, this):
        _warnings.warn(
            "the real pyctcdecode was imported before install(), and the code that "
            "imported it goes on using it",
            stacklevel=2,
        )
    _sys.modules["pyctcdecode"] = this
    for module in (alphabet, constants, decoder, language_model):
        _sys.modules["pyctcdecode" + module.__name__.removeprefix(__name__)] = module
    _presence.declare("pyctcdecode", "0.5.0")
    if _sys.modules.get("kenlm") is None and _util.find_spec("kenlm") is None:
        _sys.modules["kenlm"] = _kenlm
        _presence.declare("kenlm", "0.3.0")
