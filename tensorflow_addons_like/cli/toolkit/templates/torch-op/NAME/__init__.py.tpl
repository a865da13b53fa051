"""A custom PyTorch op. Importing this package registers it."""

import pathlib
import typing

import torch

from %{name} import _loader

__all__ = ["%{name}"]

_loader.load_torch_library(str(pathlib.Path(__file__).with_name("_%{name}.so")))


def %{name}(x: torch.Tensor, factor: float = 2.0) -> torch.Tensor:
    """Multiplies a float32 tensor by `factor`."""
    return torch.ops.%{name}.%{name}(x, factor)


# torch.compile and torch.export run this in place of the kernel, on tensors with no
# data. Its result must have the shape, type and strides of the kernel's.
@torch.library.register_fake("%{name}::%{name}")
def _fake(x: torch.Tensor, factor: float = 2.0) -> torch.Tensor:
    torch._check(x.dtype == torch.float32, lambda: "x must be float32")
    return x.new_empty(x.shape)


def _remember(ctx: typing.Any, inputs: tuple, output: torch.Tensor) -> None:
    _, ctx.factor = inputs


def _backward(ctx: typing.Any, upstream: torch.Tensor) -> tuple[torch.Tensor, None]:
    """One gradient for each argument."""
    return ctx.factor * upstream, None


torch.library.register_autograd("%{name}::%{name}", _backward, setup_context=_remember)
