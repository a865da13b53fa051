"""Hugging Face's models, run by transformers. It is imported when one is loaded."""

from tensorflow_addons_like.huggingface._acoustic_model import AcousticModel
from tensorflow_addons_like.huggingface._causal_lm import CausalLM

__all__ = ["AcousticModel", "CausalLM"]

# Pickles name a class by its module, which must outlast any rearrangement.
for _name in __all__:
    globals()[_name].__module__ = __name__
