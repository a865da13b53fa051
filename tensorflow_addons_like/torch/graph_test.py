"""The modules in compiled and exported graphs. It needs no TorchScript class."""

import copy
import gc
import hashlib
import io
import shutil
import subprocess
import sys

import pytest
import torch

import tensorflow_addons_like.torch as tfal_torch
from tensorflow_addons_like import ctc
from tests.support import toy
from tools.hosts import soak

LOGITS, LENGTHS = map(torch.from_numpy, toy.batch(["the ?oat", "a café"]))
TEXTS = ["the boat", "a café"]
COAT = ["the coat", "a café"]
# Of another size in both axes.
OTHER = tuple(map(torch.from_numpy, toy.batch(["is", "", "the ?oat sails"])))

needs_compiler = pytest.mark.skipif(not shutil.which("g++"), reason="no compiler")


@pytest.fixture(autouse=True)
def new_caches(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.getbasetemp() / "inductor"
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(folder))
    torch.compiler.reset()


class Model(torch.nn.Module):
    def __init__(self, **options):
        super().__init__()
        decoder = toy.decoder(**options)
        self.scale = torch.nn.Parameter(torch.ones(()))
        self.best = tfal_torch.CTCDecoder(decoder)
        self.nbest = tfal_torch.CTCDecoder(decoder, 2)
        self.labels = tfal_torch.CTCLabelDecoder(decoder)

    def forward(self, x, lengths=None):
        x = self.scale * x
        return self.best(x, lengths), self.nbest(x, lengths), self.labels(x, lengths)


def plain(outputs):
    return [
        (type(output), [x.tolist() if torch.is_tensor(x) else x for x in output])
        for output in outputs
    ]


def exported(module, *inputs, **options):
    file = io.BytesIO()
    torch.export.save(torch.export.export(module, inputs, **options), file)
    return torch.export.load(io.BytesIO(file.getvalue())).module()


def of_any_size(model, strict=True):
    batch, time = torch.export.dims("batch", "time")
    shapes = ({0: batch, 1: time}, {0: batch})
    return torch.export.export(
        model, (LOGITS, LENGTHS), dynamic_shapes=shapes, strict=strict
    )


def state_of(decoder):
    file = decoder.__getstate__()
    state = bytearray(file + hashlib.sha256(file).digest())
    return torch.frombuffer(state, dtype=torch.uint8)


def op(state, *fields, emissions=LOGITS):
    return torch.ops.tfal.ctc_decode(state, emissions, *[None] * 5, ",".join(fields))


def texts(padded):
    return [bytes(row).decode(errors="ignore") for row in padded.tolist()]


def test_the_schema_never_changes():
    assert str(torch.ops.tfal.ctc_decode.default._schema) == (
        "tfal::ctc_decode(Tensor decoder, Tensor emissions, Tensor? classes, "
        "Tensor? lengths, Tensor? hotwords, Tensor? item_hotwords, int? nbest, "
        "str fields) -> Tensor[]"
    )


def test_the_fields_never_change():
    decoder = ctc.Decoder(["", " ", "a", "é"])
    emissions = torch.eye(4)[torch.tensor([[2, 3, 1, 2, 0], [0, 0, 3, 3, 0]])]
    expected = {
        "text": (torch.uint8, [[97, 195, 169, 32, 97], [195, 169, 255, 255, 255]]),
        "score": (torch.float32, [0, 0]),
        "labels": (torch.int64, [[2, 3, 1, 2], [3, -1, -1, -1]]),
        "wide_labels": (torch.int64, [[2, 3, 1, 2, -1], [3, -1, -1, -1, -1]]),
        "label_lengths": (torch.int64, [4, 1]),
        "words": (torch.uint8, [[97, 195, 169, 255, 97, 255], [195, 169, *[255] * 4]]),
        "word_start": (torch.int64, [[0, 3], [2, -1]]),
        "word_end": (torch.int64, [[2, 4], [4, -1]]),
        "word_confidence": (torch.float32, [[1, 1], [1, -1]]),
    }
    found = op(state_of(decoder), *expected, emissions=emissions)
    assert [(x.dtype, x.tolist()) for x in found] == list(expected.values())
    with pytest.raises(RuntimeError, match='no field "txt"'):
        op(state_of(decoder), "txt", emissions=emissions)


def test_the_fake_kernel_agrees():
    fields = ["text", "score", "labels", "wide_labels", "label_lengths", "words"]
    fields += ["word_start", "word_end", "word_confidence"]
    inputs = (
        state_of(toy.decoder()),
        LOGITS,
        None,
        LENGTHS,
        None,
        None,
        2,
        ",".join(fields),
    )
    checks = ("test_schema", "test_faketensor")
    torch.library.opcheck(torch.ops.tfal.ctc_decode, inputs, test_utils=checks)


def test_a_bad_state_is_refused():
    state = state_of(toy.decoder())
    flipped = state.clone()
    flipped[200] ^= 1
    assert texts(*op(state, "text")) == TEXTS
    for damaged, cause in [
        (flipped, "checksum"),
        (state[:99], "cut"),
        (state[:0], "SHA-256"),
        (state[::2], "contiguous"),
        (state.int(), "uint8"),
    ]:
        with pytest.raises(RuntimeError, match=cause):
            op(damaged, "text")


def test_memory_that_is_reused_gives_the_new_decoder():
    states = [state_of(toy.decoder(hotwords=[word])) for word in ("boat", "coat")]
    memory = states[0].clone()
    for _ in range(2):
        for state, expected in zip(states, (TEXTS, COAT), strict=True):
            assert texts(*op(memory.copy_(state), "text")) == expected
            assert texts(*op(state.clone(), "text")) == expected


def warning_decoder():
    """It warns whenever it is read."""
    with pytest.warns(UserWarning, match="cannot spell"):
        return toy.decoder(hotwords=["港"])


def test_each_of_many_decoders_is_read_once():
    state = state_of(warning_decoder())
    states = [state.clone() for _ in range(100)]
    with pytest.warns(UserWarning, match="cannot spell") as reads:
        for one in states * 3:
            op(one, "text")
    assert len(reads) == 100


def test_a_dropped_program_frees_its_decoder():
    words = [
        str(i).translate({48 + d: 97 + d for d in range(10)}) for i in range(99999)
    ]
    file = io.BytesIO()
    module = tfal_torch.CTCDecoder(toy.decoder(hotwords=words))
    torch.export.save(torch.export.export(module, (LOGITS,)), file)
    program = torch.export.load(io.BytesIO(file.getvalue())).module()
    loaded = soak.bytes_in_use()
    program(LOGITS)
    assert soak.bytes_in_use() - loaded > 4e6
    del program
    gc.collect()
    assert soak.bytes_in_use() < loaded


def test_the_decoder_is_no_part_of_the_weights():
    model = Model().to("meta")
    assert list(model.state_dict()) == ["scale"]
    assert not list(model.buffers())
    assert model.best(LOGITS).text == TEXTS
    assert list(of_any_size(Model()).state_dict) == ["scale"]
    with torch.device("meta"):
        module = tfal_torch.CTCDecoder(toy.decoder(beam_width=7))
        assert module(LOGITS, hotwords=["coat"]).text == COAT


def test_fullgraph():
    for model, best in [(Model(), TEXTS), (Model(hotwords=["coat"]), COAT)]:
        compiled = torch.compile(
            model, fullgraph=True, dynamic=True, backend="aot_eager"
        )
        assert compiled(LOGITS, LENGTHS)[0].text == best
        assert plain(compiled(*OTHER)) == plain(model(*OTHER))
    with pytest.raises(RuntimeError, match="item 0 is 17"):
        compiled(LOGITS, LENGTHS + 1)


def test_where_the_graph_may_break_the_fields_are_lists():
    module = tfal_torch.CTCDecoder(toy.decoder())

    def model(x):
        stream = module.stream()
        return module(2 * x).text, stream.feed(x[0]).text, stream.finish().text

    found = torch.compile(model, backend="eager")(LOGITS)
    assert found == (TEXTS, "the boat", "the boat")
    assert type(found[0]) is list


@needs_compiler
def test_inductor():
    for word, expected in [("boat", TEXTS), ("coat", COAT)]:
        decoder = toy.decoder(hotwords=[word])
        best = torch.compile(tfal_torch.CTCDecoder(decoder), fullgraph=True)
        assert best(LOGITS).text == expected
        labels = tfal_torch.CTCLabelDecoder(decoder)
        compiled = torch.compile(labels, fullgraph=True)
        assert plain([compiled(LOGITS)]) == plain([labels(LOGITS)])


@pytest.mark.parametrize("strict", [True, False])
def test_export(strict):
    model = Model()
    program = of_any_size(model, strict)
    for form in (program, copy.deepcopy(program.run_decompositions())):
        assert plain(form.module()(*OTHER)) == plain(model(*OTHER))


@pytest.mark.filterwarnings("ignore:`torch.jit", "ignore::torch.jit.TracerWarning")
def test_jit_trace():
    module = tfal_torch.CTCLabelDecoder(toy.decoder())
    traced = torch.jit.trace(module, (LOGITS, LENGTHS))
    torch.testing.assert_close(tuple(traced(*OTHER)), tuple(module(*OTHER)))


@pytest.mark.filterwarnings("ignore:`torch.jit", "ignore::torch.jit.TracerWarning")
def test_a_trace_holds_no_private_op():
    module = tfal_torch.CTCDecoder(toy.decoder())
    traced = torch.jit.trace(lambda *x: module(*x).score, (LOGITS, LENGTHS))
    assert "_tfal::" not in str(traced.graph)
    torch.testing.assert_close(traced(*OTHER), module(*OTHER).score)


@pytest.mark.parametrize("strict", [False, True])
def test_reading_text_inside_a_graph_is_explained(strict):
    class Length(tfal_torch.CTCDecoder):
        def forward(self, x):
            return x * len(super().forward(x).text[0])

    with pytest.raises(RuntimeError, match="a graph cannot read `text` as a list"):
        torch.export.export(Length(toy.decoder()), (LOGITS,), strict=strict)


def test_a_padded_list_reads_as_a_list():
    class Text(tfal_torch.CTCDecoder):
        def forward(self, x):
            return super().forward(x).text

    text = exported(Text(toy.decoder()), LOGITS, strict=True)(LOGITS)
    assert isinstance(text, tfal_torch.PaddedList)
    assert text.tolist() == list(text) == text[:] == texts(text.tensor) == TEXTS
    assert (len(text), text[1], repr(text)) == (2, "a café", repr(TEXTS))
    assert text != COAT


def test_a_program_runs_in_a_new_process(tmp_path):
    torch.export.save(of_any_size(Model(hotwords=["coat"])), tmp_path / "m.pt2")
    torch.save(OTHER, tmp_path / "x.pt")
    script = """
import sys, torch, tensorflow_addons_like.torch
assert "torch._dynamo" not in sys.modules, "that can crash beside TensorFlow"
print(torch.export.load("m.pt2").module()(*torch.load("x.pt"))[0].text)
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)
    assert output.decode().strip() == "['is', '', 'the coat sails']"


@pytest.mark.parametrize("kind", [tfal_torch.CTCDecoder, tfal_torch.CTCLabelDecoder])
@pytest.mark.parametrize(
    "inputs",
    [
        (LOGITS, None, ["café", "coat"]),
        (LOGITS, None, [], [["is", "coat"], None]),
        (toy.decoder().top_k(LOGITS), LENGTHS, ["coat"]),
    ],
    ids=["hotwords", "item_hotwords", "top_k"],
)
def test_every_argument_reaches_a_graph(kind, inputs):
    module = kind(toy.decoder())
    expected = module(*inputs)
    assert expected.labels[0][4] == toy.LABELS.index("c")
    for form in (
        torch.compile(module, fullgraph=True, backend="aot_eager"),
        exported(module, *inputs, strict=True),
        exported(module, *inputs, strict=False),
    ):
        assert plain([form(*inputs)]) == plain([expected])


def test_other_hotwords_compile_again():
    module = tfal_torch.CTCDecoder(toy.decoder())
    compiled = torch.compile(module, fullgraph=True, backend="eager")
    for word, expected in [("coat", COAT), ("boat", TEXTS)]:
        assert compiled(LOGITS, None, [word]).text == expected


def test_a_list_of_hotwords_is_read_aloud():
    module = copy.deepcopy(tfal_torch.CTCDecoder(toy.decoder(language="en")))
    logits = torch.from_numpy(toy.batch(["two boats"])[0])
    compiled = torch.compile(module, fullgraph=True, backend="eager")
    for call in module, compiled:
        for phrase, text in ("2", "2 boats"), ("3", "two boats"), ("2\t4", "2 boats"):
            assert call(logits, None, [phrase]).text == [text]
            assert call(logits, None, None, [[phrase]]).text == [text]
    program = exported(module, logits, None, ["2"])
    assert program(logits, None, ["2"]).text == ["2 boats"]
    stream = module.stream(["2"])
    stream.feed(logits[0])
    assert stream.finish().text == "2 boats"


def test_hotwords_copy_no_decoder_that_has_no_language(monkeypatch):
    monkeypatch.delattr("tensorflow_addons_like.ctc._hosts.Reader")
    module = tfal_torch.CTCDecoder(toy.decoder(beam_width=7))
    logits = torch.from_numpy(toy.batch(["two boats"])[0])
    assert module(logits, None, ["boats"]).text == ["two boats"]


def test_hotwords_in_a_tensor_change_with_each_call():
    def phrases(text):
        return torch.tensor(list(text), dtype=torch.uint8)

    module = tfal_torch.CTCDecoder(toy.decoder())
    shapes = (None, None, {0: torch.export.Dim("bytes")})
    program = exported(module, LOGITS, None, phrases(b"is"), dynamic_shapes=shapes)
    for text, expected in [(b"is\xffcoat", COAT), (b"", TEXTS), (b"co\xff", TEXTS)]:
        assert program(LOGITS, None, phrases(text)).text == expected
    by_item = phrases(b"coat\xff\xff\xff\xff").view(2, 4)
    assert module(LOGITS, item_hotwords=by_item).text == COAT
    assert module(LOGITS, item_hotwords=by_item.flip(0)).text == TEXTS
    with pytest.raises(RuntimeError, match=r"must be uint8 \[bytes\]"):
        module(LOGITS, hotwords=by_item)
    with pytest.raises(RuntimeError, match=r"must be uint8 \[batch, bytes\]"):
        module(LOGITS, item_hotwords=by_item.long())
