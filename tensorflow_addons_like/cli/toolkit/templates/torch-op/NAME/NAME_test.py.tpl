import pytest
import torch

from %{name} import %{name} as op


class Model(torch.nn.Module):
    def forward(self, x):
        return op(x + 1, factor=3)


def sample(*shape):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(0))


def test_values():
    assert op(torch.tensor([[1.0, -2.5]])).tolist() == [[2.0, -5.0]]


def test_strides():
    x = sample(3, 4).t()[::2]
    torch.testing.assert_close(op(x, factor=3), 3 * x)


def test_input_check():
    with pytest.raises(RuntimeError, match="x must be float32"):
        op(torch.tensor([1, 2]))


def test_gradient():
    x = sample(5).requires_grad_()
    # The step and the tolerance suit float32.
    assert torch.autograd.gradcheck(lambda x: op(x, -3), x, eps=1e-2, atol=1e-3)


@pytest.mark.parametrize("x", [sample(2, 3), sample(2, 3).t(), sample(0, 3)])
def test_schema_fake_kernel_and_autograd_agree(x):
    torch.library.opcheck(torch.ops.%{name}.%{name}, (x.requires_grad_(), 3.0))


def test_compile():
    # This backend traces as the default one does, but needs no C++ compiler.
    compiled = torch.compile(Model(), backend="aot_eager", fullgraph=True)
    x = sample(2, 3).requires_grad_()
    y = compiled(x)
    torch.testing.assert_close(y, 3 * (x + 1))
    y.sum().backward()
    assert x.grad.unique().tolist() == [3.0]


def test_export(tmp_path):
    shapes = {"x": {0: torch.export.Dim("batch")}}
    program = torch.export.export(Model(), (sample(2, 3),), dynamic_shapes=shapes)
    torch.export.save(program, tmp_path / "model.pt2")
    loaded = torch.export.load(tmp_path / "model.pt2").module()
    torch.testing.assert_close(loaded(sample(5, 3)), 3 * (sample(5, 3) + 1))


def test_gpu():
    has_kernel = torch._C._dispatch_has_kernel_for_dispatch_key("%{name}::%{name}", "CUDA")
    if not (has_kernel and torch.cuda.is_available()):
        pytest.skip("It needs a GPU, and a build with --config=cuda.")
    x = sample(1000, 3).cuda().t()
    torch.testing.assert_close(op(x, factor=3), 3 * x)
