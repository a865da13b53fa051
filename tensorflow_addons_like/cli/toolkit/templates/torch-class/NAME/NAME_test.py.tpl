import torch

from %{name} import %{Name}


class ModuleWith%{Name}(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.counter = %{Name}(10)

    def forward(self, amount: int) -> int:
        return self.counter.add(amount)


def test_methods():
    counter = %{Name}(1)
    assert counter.add(2) == 3
    assert counter.total() == 3


def test_state_is_saved_with_a_scripted_module(tmp_path):
    module = torch.jit.script(ModuleWith%{Name}())
    module(5)
    module.save(str(tmp_path / "module.pt"))
    assert torch.jit.load(tmp_path / "module.pt")(1) == 16
