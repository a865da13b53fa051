"""Writes emissions.npz and labels.json from the sentences in refs.tsv.

Piper speaks each sentence, and a wav2vec2 model turns the sound into emissions.
README.md lists what to install. Both models are downloaded from Hugging Face.
"""

import json
from pathlib import Path

import numpy as np
import numpy.typing as npt
import torch
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig
from scipy.signal import resample_poly
from transformers import AutoModelForCTC, AutoProcessor

_FOLDER = Path(__file__).parent
_VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
_RECOGNISER = "facebook/wav2vec2-base-960h"
_SAMPLE_RATE = 16_000


def _speak(voice: PiperVoice, text: str) -> npt.NDArray[np.float32]:
    # Without the synthesiser's random variation, every run gives the same sound.
    config = SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0)
    chunks = voice.synthesize(f"{text.capitalize()}.", config)
    sound = np.concatenate([chunk.audio_float_array for chunk in chunks])
    sound = resample_poly(sound, _SAMPLE_RATE, voice.config.sample_rate)
    return np.pad(sound, _SAMPLE_RATE // 4).astype(np.float32)


def main() -> None:
    voice = PiperVoice.load(
        hf_hub_download("rhasspy/piper-voices", _VOICE),
        hf_hub_download("rhasspy/piper-voices", f"{_VOICE}.json"),
    )
    processor = AutoProcessor.from_pretrained(_RECOGNISER)
    model = AutoModelForCTC.from_pretrained(_RECOGNISER).eval()
    emissions = {}
    for line in (_FOLDER / "refs.tsv").read_text().splitlines():
        name, text = line.split("\t")
        sound = _speak(voice, text)
        inputs = processor(sound, sampling_rate=_SAMPLE_RATE, return_tensors="pt")
        with torch.inference_mode():
            logits = model(inputs.input_values).logits[0]
        emissions[name] = logits.log_softmax(-1).half().numpy()
        print(name, processor.decode(logits.argmax(-1)), sep="\t")
    np.savez(_FOLDER / "emissions.npz", **emissions)
    vocabulary = processor.tokenizer.get_vocab()
    labels = sorted(vocabulary, key=vocabulary.get)
    (_FOLDER / "labels.json").write_text(json.dumps(labels) + "\n")


if __name__ == "__main__":
    main()
