"""The ops as they are registered, with no Python around them."""

from tensorflow_addons_like.tensorflow import _library

__all__ = ["my_add"]

my_add = _library.load("my_add_ops").my_add
