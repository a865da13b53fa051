"""A custom TorchScript class. Importing this package registers it."""

import pathlib

import torch

from %{name} import _loader

__all__ = ["%{Name}"]

_loader.load_torch_library(str(pathlib.Path(__file__).with_name("_%{name}.so")))

%{Name} = torch.classes.%{name}.%{Name}
