"""The TorchScript classes. Importing this package registers `torch.classes.tfal`."""

from tensorflow_addons_like.torch import _library

__all__: list[str] = []

_library.load("stack")
