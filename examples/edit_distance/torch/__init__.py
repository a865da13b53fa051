"""The edit distance of each pair of rows, as a PyTorch op."""

from pathlib import Path

import torch
from levenshtein import _loader

_loader.load_torch_library(str(Path(__file__).with_name("_levenshtein.so")))

levenshtein = torch.ops.levenshtein.levenshtein


def _fake(first: torch.Tensor, *others: torch.Tensor) -> torch.Tensor:
    return first.new_empty(first.shape[:1])


torch.library.register_fake("levenshtein::levenshtein", _fake)
