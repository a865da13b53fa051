"""transformers, with our pyctcdecode in the place of the real one."""

import subprocess
import sys

import numpy as np
import pytest
import transformers

from tensorflow_addons_like import ctc, huggingface
from tensorflow_addons_like.compat import pyctcdecode
from tests.support import tiny_speech_model

pyctcdecode.install()

SAMPLES = np.random.default_rng(0).uniform(-0.5, 0.5, 16000 * 5).astype(np.float32)
TASK = "automatic-speech-recognition"


@pytest.fixture
def folder(tmp_path):
    return tiny_speech_model.save(tmp_path / "model")


@pytest.fixture
def decoder(tmp_path):
    ctc.LanguageModel.build(["A BED", "A DAD"]).save_arpa(tmp_path / "m.arpa")
    return pyctcdecode.build_ctcdecoder(tiny_speech_model.LABELS, tmp_path / "m.arpa")


@pytest.fixture
def processor(folder, decoder):
    return transformers.Wav2Vec2ProcessorWithLM(
        transformers.AutoFeatureExtractor.from_pretrained(folder),
        transformers.AutoTokenizer.from_pretrained(folder),
        decoder,
    )


def test_pipeline_with_chunks_and_word_times(folder, decoder):
    seen = []
    decode_beams = decoder.decode_beams
    decoder.decode_beams = lambda x, **options: (
        seen.append(x) or decode_beams(x, **options)
    )
    # Without this name, transformers 4 leaves the decoder unused.
    features = transformers.AutoFeatureExtractor.from_pretrained(folder)
    features._processor_class = "Wav2Vec2ProcessorWithLM"
    pipeline = transformers.pipeline(
        TASK, model=str(folder), feature_extractor=features, decoder=decoder
    )
    result = pipeline(SAMPLES, chunk_length_s=2, return_timestamps="word")
    (logits,) = seen
    text, _, words, _, _ = decode_beams(logits)[0]
    assert len(logits) == pytest.approx(250, abs=3) and len(words) > 1
    assert result["text"] == text
    assert [(x["text"], x["timestamp"]) for x in result["chunks"]] == [
        (word, pytest.approx((start / 50, end / 50))) for word, (start, end) in words
    ]


def test_processor(folder, processor, decoder):
    logits = huggingface.AcousticModel(folder)(SAMPLES, listen="all")
    beams = decoder.decode_beams(logits)
    one = processor.decode(logits, output_word_offsets=True)
    assert (one.text, one.logit_score, one.lm_score) == (beams[0][0], *beams[0][3:])
    assert one.word_offsets[-1]["end_offset"] == beams[0][2][-1][1][1]
    padded = np.pad(logits, ((0, 5), (0, 0)), constant_values=-100)
    batch = processor.batch_decode(padded[None], n_best=2, num_processes=1)
    assert batch.text == [[beam[0] for beam in beams[:2]]]
    assert processor.decode(logits, alpha=0.1).lm_score != one.lm_score
    assert processor.language_model.alpha == 0.1


@pytest.mark.skipif(
    not transformers.__version__.startswith("4."),
    reason="transformers 5.27 fails here with pyctcdecode itself too",
)
@pytest.mark.parametrize("first", ["", "import transformers"])
def test_a_saved_processor_is_loaded(folder, processor, first):
    processor.save_pretrained(folder)
    code = f"""{first}
from tensorflow_addons_like.compat import pyctcdecode
pyctcdecode.install()
import transformers
processor = transformers.Wav2Vec2ProcessorWithLM.from_pretrained({str(folder)!r})
assert processor.language_model.order == 3
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_pipeline_finds_the_model_that_a_processor_saved(folder, processor, decoder):
    processor.save_pretrained(folder)
    # As older releases wrote it, which is where the pipeline looks.
    (folder / "processor_config.json").unlink(missing_ok=True)
    config = folder / "preprocessor_config.json"
    config.write_text(
        '{"processor_class": "Wav2Vec2ProcessorWithLM",' + config.read_text()[1:]
    )
    pipeline = transformers.pipeline(TASK, model=str(folder))
    assert isinstance(pipeline.decoder, pyctcdecode.BeamSearchDecoderCTC)
    logits = huggingface.AcousticModel(folder)(SAMPLES, listen="all")
    assert pipeline(SAMPLES)["text"] == decoder.decode_beams(logits)[0][0]
