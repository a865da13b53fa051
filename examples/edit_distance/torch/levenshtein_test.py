import functools

import pytest
import torch
from levenshtein import levenshtein


def batch(seed, rows=200, width=9):
    draw = functools.partial(torch.randint, generator=torch.manual_seed(seed))
    return draw(3, (width, rows)).t(), draw(width + 1, (rows,))


def sequences(tokens, lengths):
    return [tuple(row[:n].tolist()) for row, n in zip(tokens, lengths, strict=True)]


@functools.cache
def by_definition(a, b):
    if not a or not b:
        return len(a) + len(b)
    replaced = by_definition(a[1:], b[1:]) + (a[0] != b[0])
    return min(replaced, 1 + by_definition(a[1:], b), 1 + by_definition(a, b[1:]))


class Model(torch.nn.Module):
    def forward(self, *inputs):
        return levenshtein(*inputs)


def test_agrees_with_the_definition():
    first, second = batch(0), batch(1, width=5)
    expected = list(map(by_definition, sequences(*first), sequences(*second)))
    assert levenshtein(*first, *second).tolist() == expected


def test_bad_input():
    tokens, lengths = batch(0)
    with pytest.raises(ValueError, match="row 0 has length -1"):
        levenshtein(tokens, lengths, tokens, lengths * 0 - 1)
    with pytest.raises(RuntimeError, match="number of rows"):
        levenshtein(tokens, lengths, *batch(1, rows=3))


@pytest.mark.parametrize("rows", [0, 4])
def test_opcheck(rows):
    torch.library.opcheck(levenshtein, (*batch(0, rows), *batch(1, rows)))


def test_compile_and_export():
    inputs = *batch(0), *batch(1)
    compiled = torch.compile(Model(), backend="aot_eager", fullgraph=True)
    for model in (compiled, torch.export.export(Model(), inputs).module()):
        assert model(*inputs).tolist() == levenshtein(*inputs).tolist()
