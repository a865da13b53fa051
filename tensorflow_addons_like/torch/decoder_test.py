"""The modules in PyTorch's eager mode and in TorchScript.

tests/hosts checks CTCDecoder's answers and its errors.
"""

import copy
import io
import multiprocessing.reduction
import pickle
import warnings
import zipfile

import pytest
import torch

import tensorflow_addons_like.torch as tfal_torch
from tensorflow_addons_like import ctc
from tests.support import hosts, toy
from tools.hosts import soak

LOGITS, LENGTHS = map(torch.from_numpy, toy.batch(["the ?oat", "a café"]))
TEXTS = ["the boat", "a café"]
COAT = ["the coat", "a café"]

pytestmark = pytest.mark.filterwarnings("ignore:`torch.jit")


def spelled(output):
    """The texts of a CTCLabelDecoder's output, whose padding is checked."""
    texts = []
    for row, length in zip(output.labels.tolist(), output.label_lengths, strict=True):
        assert set(row[length:]) <= {-1}
        texts.append("".join(toy.LABELS[i] for i in row[:length]).replace("|", " "))
    return texts


def through_file(value, save, load):
    file = io.BytesIO()
    save(value, file)
    return load(io.BytesIO(file.getvalue()))


def scripted(module):
    if not hosts.has_torch_classes():
        pytest.skip("TorchScript needs a build from source")
    return torch.jit.script(module)


def reloaded(module):
    return through_file(scripted(module), torch.jit.save, torch.jit.load)


@pytest.fixture(scope="module", params=["eager", "loaded"])
def form(request):
    return reloaded if request.param == "loaded" else lambda module: module


@pytest.fixture(scope="module")
def module(form):
    return form(tfal_torch.CTCDecoder(toy.decoder()))


def test_keywords(module):
    assert module(emissions=LOGITS, hotwords=["coat"]).text == COAT
    assert module(LOGITS, lengths=torch.tensor([6, 2])).words == [["the"], ["a"]]


def test_python_values():
    module = tfal_torch.CTCDecoder(toy.decoder())
    assert module(LOGITS.numpy(), [16, 2], {"coat"}).text == ["the coat", "a"]
    for hotwords in ("coat", {"coat": 2.0}, [1]):
        with pytest.raises(TypeError, match="hotwords must be"):
            module(LOGITS, hotwords=hotwords)
    with pytest.raises(TypeError, match=r"must be a ctc\.Decoder, not str"):
        tfal_torch.CTCDecoder("model.ctc")


@pytest.mark.filterwarnings("error")
def test_a_warning_may_be_an_error():
    module = tfal_torch.CTCDecoder(toy.decoder())
    with pytest.raises(UserWarning, match=r"^the labels cannot spell"):
        module(LOGITS, hotwords=["港"])


def test_kinds_of_tensor(module):
    labels = tfal_torch.CTCLabelDecoder(toy.decoder())
    for emissions in (
        LOGITS.bfloat16(),
        LOGITS.half().mT.contiguous().mT,
        LOGITS.repeat_interleave(2, 2)[:, :, ::2],
        LOGITS.clone().requires_grad_().log_softmax(2),
        torch.nn.Parameter(LOGITS),
    ):
        output, tensors = module(emissions), labels(emissions)
        assert output.text == spelled(tensors) == TEXTS
        assert not output.score.requires_grad and not tensors.score.requires_grad
        assert toy.decoder().decode_batch(emissions, LENGTHS) == (
            toy.decoder().decode_batch(emissions.detach().float().numpy(), LENGTHS)
        )
    assert module(LOGITS[:1].expand(3, -1, -1)).text == ["the boat"] * 3
    with pytest.raises(RuntimeError, match="must be dense"):
        module(LOGITS.to_sparse())


@pytest.fixture(scope="module")
def lazy():
    """A device that is not the CPU. It gives the names of the ops run on it so far."""
    from torch._lazy import metrics, ts_backend

    ts_backend.init()

    def ops():
        names = " ".join(metrics.counter_names())
        metrics.reset()
        return names

    return ops


def tied(seed, dtype=torch.float32):
    """Logits in steps of a half, so that many tie for the last place selected."""
    noise = torch.randn(LOGITS.shape, generator=torch.Generator().manual_seed(seed))
    return ((LOGITS / 2 + 4 * noise).round() / 2).to(dtype)


def assert_same(found, expected):
    assert found.labels == expected.labels
    torch.testing.assert_close(found.score.cpu(), expected.score, atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    "scale", [lambda x: x, lambda x: x.double().softmax(-1).float()]
)
@pytest.mark.filterwarnings("ignore:the language model lacks")
def test_off_the_cpu_the_best_classes_are_chosen_there(module, lazy, scale):
    for seed in range(3):
        emissions = scale(tied(seed) + seed * torch.rand(LOGITS.shape))
        emissions[1, LENGTHS[1] :] = torch.nan
        lazy()
        assert_same(module(emissions.to("lazy"), LENGTHS), module(emissions, LENGTHS))
        assert "topk" in lazy()
        stream = module.stream()
        for chunk in emissions[0].split(8):
            stream.feed(chunk.to("lazy"))
        assert "topk" in lazy()
        expected = module(emissions[:1]).score.item()
        assert stream.finish().score == pytest.approx(expected, abs=1e-4)


def test_off_the_cpu_doubtful_input_is_copied_whole(lazy):
    module = tfal_torch.CTCDecoder(toy.decoder())
    with pytest.raises(RuntimeError, match="set input_type"):
        module((LOGITS.softmax(-1) / 2).to("lazy"))
    mixed = torch.stack([LOGITS[0], LOGITS[1].softmax(-1)])
    assert module(mixed.to("lazy")).text == TEXTS
    closed = tfal_torch.CTCDecoder(toy.decoder(vocabulary=["zoo"]))
    assert_same(closed(LOGITS.to("lazy")), closed(LOGITS))

    bad = LOGITS.clone()
    bad[1, 3, 20] = torch.nan
    with pytest.raises(RuntimeError, match="item 1, frame 3: class 20 is NaN"):
        module(bad.to("lazy"))
    stream = module.stream()
    stream.feed(LOGITS[0, :6].softmax(-1).to("lazy"))
    for chunk in (LOGITS[0, 6:], LOGITS[0, 6:].softmax(-1) / 2):
        with pytest.raises(RuntimeError, match="frame 6: the input is read as prob"):
            stream.feed(chunk.to("lazy"))
    assert stream.feed(LOGITS[0, 6:].softmax(-1).to("lazy")).text == "the boat"


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float64])
def test_top_k_runs_in_pytorch_and_equals_numpys(module, dtype):
    decoder, emissions = toy.decoder(), tied(0, dtype).requires_grad_()
    top = decoder.top_k(emissions)
    expected = decoder.top_k(emissions.detach().float().numpy())
    torch.testing.assert_close(tuple(top), tuple(map(torch.from_numpy, expected)))
    assert_same(module(top, LENGTHS), module(emissions, LENGTHS))
    assert decoder.decode_batch(top)[0].text == module(emissions).text[0]


def test_every_call_takes_a_top_k(module, form):
    top = toy.decoder().top_k(LOGITS)
    assert module(top, None, None, [["coat"], None]).text == COAT
    stream = module.stream()
    assert stream.feed(ctc.TopK(top[0][0], top[1][0].long())).text == "the boat"
    nbest = tfal_torch.CTCDecoder(toy.decoder(), nbest=2)
    assert form(nbest)(top).text == nbest(LOGITS).text
    assert spelled(form(tfal_torch.CTCLabelDecoder(toy.decoder()))(top)) == TEXTS
    for classes, message in [
        (top[1][:, :3], r"but its classes \(2, 3, 9\)"),
        (top[1].long() + 2**32, "out of range"),
        (top[1].float(), "must be integers"),
    ]:
        with pytest.raises((RuntimeError, TypeError), match=message):
            module(ctc.TopK(top[0], classes))
    with pytest.raises(RuntimeError, match=r"a tensor, or a TopK|have shape"):
        stream.feed(3)


def test_a_stream_is_flushed_by_hand_or_by_silence(module):
    speech, silence = LOGITS[0], LOGITS[0, -1:].expand(4, -1)
    stream = module.stream()
    assert stream.feed(speech).silent_frames == 1
    partial = stream.feed(silence)
    assert partial.silent_frames == 5 and partial.stable != "the boat"
    assert stream.flush().stable == "the boat"
    stream = module.stream(flush_after=5)
    assert stream.feed(speech).stable != "the boat"
    assert stream.feed(silence).stable == "the boat"
    with pytest.raises(RuntimeError, match="flush_after is 0"):
        module.stream(None, 0)


@pytest.mark.usefixtures("lazy")
def test_another_device():
    inputs = LOGITS.to("lazy"), LENGTHS.to("lazy")
    module = tfal_torch.CTCDecoder(toy.decoder())
    output = module(*inputs)
    assert (output.text, output.score.device.type) == (TEXTS, "lazy")
    assert module.stream().feed(inputs[0][0]).text == "the boat"
    tensors = tfal_torch.CTCLabelDecoder(toy.decoder())(*inputs)
    assert (spelled(tensors), tensors.labels.device.type) == (TEXTS, "lazy")


@pytest.mark.parametrize("load", [reloaded, lambda x: pickle.loads(pickle.dumps(x))])
def test_loading_repeats_the_decoders_warnings(capfd, load):
    with pytest.warns(UserWarning) as made:
        module = tfal_torch.CTCDecoder(toy.decoder(hotwords=["港"]))
    with warnings.catch_warnings(record=True, action="always") as caught:
        load(module)
    shown = capfd.readouterr().err + "".join(str(w.message) for w in caught)
    assert str(made[0].message) in shown


@pytest.mark.parametrize(
    "kind, read",
    [(tfal_torch.CTCDecoder, lambda o: o.text), (tfal_torch.CTCLabelDecoder, spelled)],
)
def test_copies_and_conversions(kind, read, form):
    module = kind(toy.decoder(hotwords=["coat"]))
    others = [
        copy.deepcopy(form(module)),
        pickle.loads(pickle.dumps(module)),
        through_file(module, torch.save, lambda f: torch.load(f, weights_only=False)),
        form(form(module)),
        module.to("cpu", torch.float16).train(),
    ]
    if form is reloaded:
        others.append(torch.jit.freeze(scripted(module.eval())))
    for other in others:
        with torch.inference_mode(), torch.autocast("cpu"):
            assert read(other(LOGITS)) == COAT
    assert not module.state_dict()


def test_a_stream_survives_sending_its_module_to_a_process():
    module = tfal_torch.CTCDecoder(toy.decoder(beam_width=9))
    stream = module.stream()
    # This moves the storages that it meets into shared memory.
    sent = multiprocessing.reduction.ForkingPickler.dumps(module)
    assert not module._state.is_shared()
    assert stream.feed(LOGITS[0]).text == "the boat"
    assert pickle.loads(sent)(LOGITS).text == TEXTS
    with pytest.raises(TypeError, match="cannot be saved"):
        pickle.dumps(stream)


def test_a_damaged_pickle_is_refused():
    module = tfal_torch.CTCDecoder(toy.decoder())
    damaged = pickle.dumps(module).replace(b"lm.shape", b"lm.shaPe")
    with pytest.raises(RuntimeError, match="checksum"):
        pickle.loads(damaged)


class Recogniser(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.best = tfal_torch.CTCDecoder(toy.decoder())
        self.nbest = tfal_torch.CTCDecoder(toy.decoder(hotwords=["coat"]), nbest=2)

    def forward(self, x):
        stream = self.best.stream()
        so_far = stream.feed(x[0, :6]).text
        stream.feed(x[0, 6:])
        return self.best(x).text, self.nbest(x).text[0][0], so_far, stream.finish().text


def test_inside_a_scripted_model():
    output = reloaded(Recogniser())(LOGITS)
    assert output == (TEXTS, "the coat", "the", "the boat")


@pytest.mark.skipif(not hosts.has_torch_classes(), reason="it needs the class")
def test_a_damaged_state_is_refused():
    contents = toy.decoder().__getstate__()
    state = torch.tensor(list(contents), dtype=torch.uint8)
    state[200] ^= 1
    for damaged, cause in [
        (state, "checksum"),
        (state[:99], "cut"),
        (state[:0], "empty"),
    ]:
        with pytest.raises(RuntimeError, match=cause):
            torch.classes.tfal.CTCDecoder(damaged)


def test_the_saved_file_holds_the_decoders_bytes(tmp_path):
    decoder = toy.decoder()
    scripted(tfal_torch.CTCDecoder(decoder)).save(tmp_path / "m.pt")
    with zipfile.ZipFile(tmp_path / "m.pt") as archive:
        assert archive.read("m/data/0") == decoder.__getstate__()


def test_copies_share_memory_and_free_it():
    words = [
        str(i).translate({48 + d: 97 + d for d in range(10)}) for i in range(99999)
    ]
    decoder = toy.decoder(hotwords=words)
    before = soak.bytes_in_use()
    modules = [tfal_torch.CTCDecoder(decoder)]
    one = soak.bytes_in_use() - before
    modules += [copy.deepcopy(modules[0]), tfal_torch.CTCLabelDecoder(decoder)]
    assert one > 5e6
    assert soak.bytes_in_use() - before < 1.1 * one
    modules.clear()
    assert soak.bytes_in_use() - before < 0.1 * one


@pytest.mark.parametrize("size", [1, 5, 100])
def test_stream_agrees_with_numpy(module, size):
    emissions = toy.speak("the ?oat sails")
    ours, theirs = module.stream(["coat"]), toy.decoder().stream(hotwords=["coat"])
    for chunk in torch.from_numpy(emissions).split(size):
        partial, expected = ours.feed(chunk), theirs.feed(chunk)
        assert (partial.text, partial.stable) == (expected.text, expected.stable)
        assert partial.new_words == [word[:4] for word in expected.new_words]
    best = ours.finish()
    whole = module(torch.from_numpy(emissions)[None], None, ["coat"])
    assert best.text == "the coat sails"
    assert best.score == theirs.finish().score
    for field in set(whole._fields) - {"score"}:
        assert getattr(best, field) == getattr(whole, field)[0]


def test_a_stream_survives_bad_chunks_and_its_module():
    stream = tfal_torch.CTCDecoder(toy.decoder(beam_width=3)).stream()
    stream.feed(LOGITS[0, :7])
    for chunk, cause in [
        (LOGITS, r"must be \[time, classes\]"),
        (LOGITS[0] * torch.nan, "NaN"),
        (LOGITS[0, :, 1:], "28 classes"),
    ]:
        with pytest.raises(RuntimeError, match=cause):
            stream.feed(chunk)
    stream.feed(LOGITS[0, :0])
    stream.feed(LOGITS[0, 7:].bfloat16())
    assert stream.finish().text == "the boat"
    with pytest.raises(RuntimeError, match="finished"):
        stream.feed(LOGITS[0])


def test_labels_agree_with_text(module, form):
    labels = form(tfal_torch.CTCLabelDecoder(toy.decoder()))
    for inputs in (
        [LOGITS, LENGTHS, ["coat"]],
        [LOGITS, None, None, [["is", "coat"], None]],
        [LOGITS[:0]],
        [LOGITS[:, :0]],
    ):
        output, expected = labels(*inputs), module(*inputs)
        assert output.labels.shape == inputs[0].shape[:2]
        assert spelled(output) == expected.text
        assert torch.equal(output.score, expected.score)
