"""From sound to emissions."""

import os
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tensorflow_addons_like.huggingface import _loading, _sound

Emissions = NDArray[np.float32]

# These models learn from utterances of up to about 20 s, and do worse on longer ones.
_WINDOW_SECONDS = 20
_OVERLAP_SECONDS = 8
# Less than this may not fill a model's first convolution.
_LEAST_SECONDS = 0.1
# Two lengths whose difference is a multiple of every usual number of samples a frame.
_PROBE_SAMPLES = (8000, 8000 + 2**11 * 15)


def _seam(earlier: Emissions, later: Emissions) -> int:
    """Where two windows' frames for the same sound agree best, away from the edges.

    One window may put a label a frame later than the other. A cut just there would
    drop or double it.
    """
    difference = np.abs(np.exp(earlier) - np.exp(later)).sum(axis=1)
    nearby = np.convolve(difference, np.ones(5), "same")
    edge = len(earlier) // 4
    return edge + int(nearby[edge : len(earlier) - edge].argmin())


class AcousticModel:
    """A CTC speech model, such as wav2vec2. Calling it on sound gives its emissions.

    `ctc.Decoder.from_pretrained(name)` gives the decoder for them.

    Args:
        name: A name on the Hugging Face hub, or a folder.
        language: The adapter to load, for a model such as MMS.
        device: PyTorch's. By default a GPU, if there is one.

    Attributes:
        sample_rate: The samples a second that the model takes.
        frame_rate: The frames a second that it gives.

    Raises:
        ImportError: The extra `audio` is not installed.
        OSError: The model cannot be found or read.
        ValueError: It is no CTC model.
    """

    def __init__(
        self,
        name: str | os.PathLike[str],
        *,
        language: str | None = None,
        device: Any = None,
    ) -> None:
        packages = ("torch", "transformers", "soundfile", "soxr")
        _loading.require("running a model on audio", "audio", *packages)
        name = os.fspath(name)
        adapter = {"target_lang": language, "ignore_mismatched_sizes": True}
        with _loading.loading(name, "a CTC model") as transformers:
            network, report = transformers.AutoModelForCTC.from_pretrained(
                name,
                dtype="float32",
                trust_remote_code=False,
                output_loading_info=True,
                **(adapter if language else {}),
            )
            # Those weights would be random. The one left out serves only training.
            missing = [
                x for x in report["missing_keys"] if "masked_spec_embed" not in x
            ]
            if missing:
                raise ValueError(
                    f"it has no weights for {min(missing)}, so it is probably not "
                    "fine-tuned for CTC"
                )
            self._features = transformers.AutoFeatureExtractor.from_pretrained(
                name, trust_remote_code=False
            )
        self._network = network.eval().to(device or _loading.best_device())
        self.sample_rate = int(self._features.sampling_rate)
        # Measured, since a config does not count adapters or spectrograms alike.
        few, more = (len(self._run(np.zeros(n, np.float32))) for n in _PROBE_SAMPLES)
        added = _PROBE_SAMPLES[1] - _PROBE_SAMPLES[0]
        if more <= few or added % (more - few):
            raise ValueError(f"{name}: cannot tell how many samples its frames have")
        self._stride = added // (more - few)
        self.frame_rate = self.sample_rate / self._stride

    def _run(self, samples: _sound.Samples) -> Emissions:
        import torch

        lacking = max(int(_LEAST_SECONDS * self.sample_rate) - len(samples), 0)
        inputs = self._features(
            np.pad(samples, (0, lacking)),
            sampling_rate=self.sample_rate,
            return_tensors="pt",
        )
        with torch.inference_mode():
            logits = self._network(**inputs.to(self._network.device)).logits[0]
            emissions: Emissions = logits.log_softmax(-1).cpu().numpy()
        return emissions[: len(samples) // self._stride] if lacking else emissions

    def _run_windows(self, sound: _sound.Sound, title: str | None) -> Emissions:
        import tqdm

        # Whole frames, so that every window's frames fall on the same times.
        size = round(_WINDOW_SECONDS * self.frame_rate)
        hop = size - round(_OVERLAP_SECONDS * self.frame_rate)
        samples = _sound.mono(sound, self.sample_rate)
        pieces: list[Emissions] = []
        tail = None  # The last window's frames that the next one has too.
        with tqdm.tqdm(
            desc=title,
            total=round(sound.seconds),
            unit="s",
            delay=1,
            leave=False,
            disable=None if title and sys.stderr else True,
        ) as bar:
            for window in _sound.windows(
                samples, size * self._stride, hop * self._stride
            ):
                frames = self._run(window)
                if tail is not None:
                    cut = _seam(tail, frames[: len(tail)])
                    frames[:cut] = tail[:cut]
                pieces.append(frames[:hop].copy())
                tail = frames[hop:]
                done = min(len(pieces) * hop / self.frame_rate, sound.seconds)
                bar.update(round(done) - bar.n)
        return np.concatenate([*pieces, tail])

    def __call__(
        self, audio: Any, sample_rate: float | None = None, *, progress: bool = True
    ) -> Emissions:
        """Returns `[time, classes]` natural-log probabilities.

        Args:
            audio: The path of a WAV, FLAC, MP3 or Ogg file, or an array of samples,
                which may have an axis for channels. Channels are averaged.
            sample_rate: An array's, if it is not the model's. A file has its own.
            progress: Whether a long recording shows a bar on a terminal.

        Raises:
            OSError: The file cannot be read.
            ValueError: It is damaged, empty or of another kind.
        """
        if not isinstance(audio, str | bytes | os.PathLike):
            rate = self.sample_rate if sample_rate is None else sample_rate
            sound = _sound.from_array(audio, rate)
            return self._run_windows(sound, "Listening" if progress else None)
        if sample_rate is not None:
            raise ValueError("sample_rate is for an array; a file states its own")
        path = os.fsdecode(audio)
        with _sound.from_file(path) as sound:
            title = os.path.basename(path) if progress else None
            return self._run_windows(sound, title)
