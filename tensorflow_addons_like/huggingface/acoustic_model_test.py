import io
import json
import os
import select
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import soundfile
import torch
import transformers

from tensorflow_addons_like import cli, ctc, huggingface
from tests.support import tiny_speech_model
from tests.support.sounds import noise, placed, speech


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny_speech_model.save(tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="module")
def model(folder):
    return huggingface.AcousticModel(folder)


def test_an_old_transformers_is_named(folder, monkeypatch):
    monkeypatch.setattr("transformers.__version__", "4.44.2")
    with pytest.raises(ImportError, match=r"transformers 4\.57 or later, but 4\.44"):
        huggingface.AcousticModel(folder)


@pytest.mark.parametrize("seconds", [1, 20, 20.0001, 20.04, 20.07, 37, 37.06, 70.3])
def test_without_the_detector_pieces_give_what_one_pass_gives(folder, model, seconds):
    samples = noise(seconds)
    network = transformers.AutoModelForCTC.from_pretrained(folder)
    with torch.inference_mode():
        whole = network(torch.from_numpy(samples)[None]).logits[0].log_softmax(-1)
    found, expected = model(samples, listen="all"), whole.numpy()
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_frame_rate_is_the_models(tmp_path, model):
    other = tiny_speech_model.save(tmp_path, strides=(5, 4, 4, 8))
    assert (model.sample_rate, model.frame_rate) == (16000, 50)
    assert huggingface.AcousticModel(other).frame_rate == 25


def test_a_model_of_spectrograms_with_an_adapter(tmp_path):
    config = transformers.Wav2Vec2BertConfig(
        vocab_size=10,
        hidden_size=8,
        output_hidden_size=8,
        intermediate_size=8,
        num_hidden_layers=0,
        num_attention_heads=1,
        add_adapter=True,
    )
    transformers.Wav2Vec2BertForCTC(config).save_pretrained(tmp_path)
    transformers.SeamlessM4TFeatureExtractor().save_pretrained(tmp_path)
    model = huggingface.AcousticModel(tmp_path)
    assert model.frame_rate == 25
    for listen in ("all", "speech"):
        assert [len(model(noise(x), listen=listen)) for x in (0.05, 40)] == [1, 1000]


def test_language_picks_the_adapter_and_its_labels(tfal, folder):
    shutil.copytree(folder, "mms")
    Path("mms/vocab.json").write_text(
        json.dumps({"eng": {"<pad>": 0, "a": 1}, "fra": {"<pad>": 0, "|": 1, "é": 2}})
    )
    settings = {"adapter_attn_dim": 2, "do_stable_layer_norm": True}
    for language, size in (("fra", 3), ("eng", 2)):
        config = transformers.AutoConfig.from_pretrained(folder, vocab_size=size)
        config.update({**settings, "num_hidden_layers": 1, "intermediate_size": 2})
        network = transformers.Wav2Vec2ForCTC(config)
        network.lm_head.bias.data[-1] = 1000
        weights = {name: x.detach() for name, x in network._get_adapters().items()}
        safetensors.torch.save_file(weights, f"mms/adapter.{language}.safetensors")
    network.save_pretrained("mms")
    assert tfal("decode audio/a.WAV --model mms --language fra")[:2] == (0, "a\té\n")


def test_a_model_without_adapters_takes_a_language(tfal, folder):
    plain = tfal(f"decode audio/a.WAV --model {folder}")
    assert plain[0] == 0
    assert tfal(f"decode audio/a.WAV --model {folder} --language en")[:2] == plain[:2]


def test_other_labels_get_the_models_language(tfal, folder):
    shutil.copytree(folder, "named")
    shutil.copy("named/vocab.json", "own.json")
    Path("named/README.md").write_text("---\nlanguage: en\n---\n")
    Path("refs.tsv").write_text("a\t21\n")
    decode = "decode audio/a.WAV --model named --labels own.json --refs refs.tsv"
    assert tfal(decode) == tfal(f"{decode} --language en")
    assert tfal(decode) != tfal(f"{decode} --language none")


def test_arrays_as_libraries_give_them(tmp_path, model):
    stereo = (np.stack([noise(1), noise(1) / 2], 1) * 32768).astype(np.int16)
    soundfile.write(tmp_path / "a.wav", stereo, 8000)
    expected = model(tmp_path / "a.wav", listen="all")
    assert len(expected) == 99
    floats = stereo / 32768
    for samples in (stereo, floats, torch.tensor(floats.T), floats.mean(1).tolist()):
        np.testing.assert_allclose(
            model(samples, 8000, listen="all"), expected, atol=1e-3
        )


@pytest.mark.parametrize(("samples", "frames"), [(1, 0), (720, 2)])
def test_a_very_short_sound(model, samples, frames):
    assert model(noise(1)[:samples], listen="all").shape == (frames, 10)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([],), "no sound"),
        (([0.0, np.nan],), "NaN"),
        ((np.zeros((2, 2, 2)),), "shape"),
        (([0.0], 0), "sample_rate"),
        (("a.wav", 8000), "states its own"),
    ],
)
def test_bad_samples(model, arguments, message):
    with pytest.raises(ValueError, match=message):
        model(*arguments)


@pytest.mark.parametrize("listen", ["speech", "all"])
def test_memory_holds_only_a_minute_of_sound_and_the_result(tmp_path, model, listen):
    samples = np.tile(placed(4, (0, speech())), 75)
    soundfile.write(tmp_path / "long.wav", samples, 16000)
    model(samples[:16000])  # It loads the detector.
    tracemalloc.start()
    model(tmp_path / "long.wav", listen=listen)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < samples.nbytes / 2


def test_a_revision_is_asked_of_the_hub(folder, monkeypatch):
    asked = []
    for kind in ("AutoModelForCTC", "AutoFeatureExtractor", "AutoTokenizer"):
        real = getattr(transformers, kind).from_pretrained

        def load(name, *, revision, real=real, **options):
            asked.append((name, revision))
            return real(folder, **options)

        monkeypatch.setattr(getattr(transformers, kind), "from_pretrained", load)
    huggingface.AcousticModel("some/model", "v2")
    assert asked == [("some/model", "v2")] * 3


def test_a_model_without_a_trained_head_is_refused(tmp_path):
    tiny_speech_model.save(tmp_path, kind="Wav2Vec2Model")
    with pytest.raises(ValueError, match=r"no weights for lm_head.*not fine-tuned"):
        huggingface.AcousticModel(tmp_path)


@pytest.fixture
def tfal(tmp_path, folder, monkeypatch, capfd):
    """Runs a command line beside a folder of two recordings."""
    monkeypatch.chdir(tmp_path)
    Path("model").symlink_to(folder)
    Path("audio/more").mkdir(parents=True)
    soundfile.write("audio/a.WAV", speech("ferry"), 16000)
    soundfile.write("audio/more/b.flac", speech("gull"), 16000)
    Path("audio/metadata.csv").write_text("a,1\nb,2\n")
    capfd.readouterr()
    return lambda line: (cli.main(line.split()), *capfd.readouterr())


@pytest.mark.parametrize("saved", ["kept.npz", "kept/", "kept"])
def test_decodes_recordings_and_keeps_the_arrays(tfal, model, saved):
    decoder = ctc.Decoder(tiny_speech_model.LABELS)
    a, b = (decoder.decode(model(f"audio/{x}")).text for x in ("a.WAV", "more/b.flac"))
    expected = (0, f"a\t{a}\nmore/b\t{b}\n", "")
    assert a != b
    assert tfal(f"decode audio --model model --save-emissions {saved}") == expected
    assert tfal(f"decode {saved} --labels model") == expected
    assert tfal(f"decode {saved} --model model") == expected


def test_times_come_from_the_model(tfal):
    tiny_speech_model.save(Path("slow"), strides=(5, 4, 4, 8))
    Path("text").write_text("A bed")
    line = "align audio/a.WAV --model slow --text text --format jsonl"
    words = json.loads(tfal(line)[1])["words"]
    assert [word["text"] for word in words] == ["A", "bed"]
    assert words[1]["end"] == pytest.approx(words[1]["end_frame"] / 25)
    assert tfal("decode audio --model slow --format srt --output s/")[0] == 0
    assert "-->" in Path("s/a.srt").read_text()


def test_tunes_on_recordings(tfal):
    for number in range(8):
        soundfile.write(f"audio/{number}.wav", noise(0.2, seed=number), 16000)
    ids = [*range(8), "a", "more/b"]
    Path("refs.tsv").write_text("".join(f"{id}\tA BED\n" for id in ids))
    ctc.LanguageModel.build(["A BED"]).save("m.lm")
    line = "tune audio --model model --lm m.lm --refs refs.tsv --output d.ctc"
    assert tfal(f"{line} --keep-silence")[0] == 0
    assert tfal("decode audio --model model --decoder d.ctc --id a")[1][:2] == "a\t"


def test_bad_files_are_reported_and_the_others_go_on(tfal):
    Path("audio/0.m4a").write_bytes(b"\0\0\0 ftypM4A " * 9)
    Path("audio/1.flac").write_bytes(Path("audio/more/b.flac").read_bytes()[:60])
    soundfile.write("audio/2.wav", [], 16000)
    status, out, err = tfal("decode audio gone.wav --model model")
    assert status == 1
    assert [line.split("\t")[0] for line in out.splitlines()] == ["a", "more/b"]
    assert "0.m4a: " in err
    assert "1.flac: this is no recording that FFmpeg reads, or it is cut short" in err
    assert "2.wav: there is no sound" in err
    assert "gone.wav: No such file" in err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("audio/a.WAV --labels model", "pass --model NAME"),
        ("audio/more --labels model", "pass --model NAME"),
        ("audio --labels model --save-emissions e.npz", "what --model makes"),
        ("audio --model model --save-emissions e.npy", "FILE.npz or FOLDER/"),
        ("audio --model audio --labels model", "audio: cannot load it as a CTC model"),
    ],
)
def test_mistakes_are_named(tfal, line, message):
    status, out, err = tfal(f"decode {line}")
    assert (status, out) == (1, "") and message in err


def test_missing_packages_get_the_install_line(tfal, monkeypatch):
    monkeypatch.setitem(sys.modules, "soxr", None)
    assert "`audio`: pip install soxr\n" in tfal("decode audio --model model")[2]
    for package in ("huggingface_hub", "transformers"):
        monkeypatch.setitem(sys.modules, package, None)
    status, _, err = tfal("decode audio --model someone/model")
    assert status == 1 and "`audio`: pip install transformers soxr\n" in err


@pytest.mark.parametrize("form", ["text", "jsonl"])
def test_live_prints_words_before_the_pipe_ends(folder, model, form):
    sound = placed(9, (0.5, speech("ferry")), (6, speech("gull")))
    soundfile.write(file := io.BytesIO(), sound, 16000, format="wav")
    first, rest = file.getvalue()[:144000], file.getvalue()[144000:]
    command = [sys.executable, "-m", "tensorflow_addons_like", "decode", "-", "--live"]
    with subprocess.Popen(
        [*command, "--model", folder, "--format", form],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        bufsize=0,
    ) as process:
        process.stdin.write(first)
        assert select.select([process.stdout], [], [], 200)[0]
        lines = [process.stdout.readline(), *process.communicate(rest)[0].splitlines()]
    assert process.returncode == 0
    whole = ctc.Decoder(tiny_speech_model.LABELS).decode(model(sound))
    if form == "text":
        assert len(lines) == 2
        assert b" ".join(lines).decode().split() == whole.text.split()
    else:
        words = [(x["text"], x["start_frame"]) for x in map(json.loads, lines)]
        assert words == [word[:2] for word in whole.words]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("- --labels model", "needs --model"),
        ("- --model model --nbest 2", "does not go with --nbest"),
        ("- --model model --format srt", "text or jsonl"),
        ("gone.wav --model model", "No such file"),
    ],
)
def test_live_refuses_what_it_cannot_do(tfal, line, message):
    status, out, err = tfal(f"decode --live {line}")
    assert (status, out) == (1, "") and message in err
