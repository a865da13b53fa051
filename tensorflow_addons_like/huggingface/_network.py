"""A CTC network of transformers, as a function from pieces of sound to frames."""

import contextlib
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tensorflow_addons_like.huggingface import _loading
from tensorflow_addons_like.huggingface._sound import Samples

Emissions = NDArray[np.float32]

# Less than this may not fill a model's first convolutions.
_LEAST_SECONDS = 0.25
# Two lengths whose difference is a multiple of every usual number of samples a frame.
_PROBE_SAMPLES = (8000, 8000 + 2**11 * 15)
# A batch reads the weights once for many short pieces, but computes its padding too.
_BATCH_SECONDS = 20
_MOST_PADDING_SECONDS = 1.5
# What transformers' two families call the number of frames for a length of input.
_LENGTH_METHODS = ("_get_subsampling_output_length", "_get_feat_extract_output_lengths")


class Network:
    """`stride` is in samples a frame, and `separator` the class between words."""

    def __init__(
        self, name: str, revision: str | None, language: str | None, device: Any
    ) -> None:
        source = {"revision": revision, "trust_remote_code": False}
        with _loading.loading(name, "a CTC model") as transformers:
            config = language and transformers.AutoConfig.from_pretrained(
                name, **source
            )
            has_adapters = getattr(config, "adapter_attn_dim", None) is not None
            own = {"target_lang": language} if has_adapters else {}
            network, report = transformers.AutoModelForCTC.from_pretrained(
                name,
                dtype="float32",
                output_loading_info=True,
                ignore_mismatched_sizes=has_adapters,
                **source,
                **own,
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
                name, **source
            )
            self.separator: int | None = None
            # A model may have no tokenizer, and one of pieces has no separator.
            with contextlib.suppress(Exception):
                labels = transformers.AutoTokenizer.from_pretrained(
                    name, **source, **own
                )
                self.separator = labels.get_vocab()[str(labels.word_delimiter_token)]
        self._network = network.eval().to(device or _loading.best_device())
        methods = (getattr(network, x, None) for x in _LENGTH_METHODS)
        self._lengths: Any = next(filter(None, methods), None)
        self.sample_rate = int(self._features.sampling_rate)
        self._least = int(_LEAST_SECONDS * self.sample_rate)
        # Without a mask, a model would hear a batch's padding.
        self._takes_batches = self._lengths and "attention_mask" in self._prepare(
            [np.zeros(self._least, np.float32)]
        )
        # Measured, since a config does not count adapters or spectrograms alike.
        with warnings.catch_warnings(
            action="ignore"
        ):  # PyTorch remarks on some layers.
            few, more = (
                self._run([np.zeros(n, np.float32)])[0] for n in _PROBE_SAMPLES
            )
        added = _PROBE_SAMPLES[1] - _PROBE_SAMPLES[0]
        if len(more) <= len(few) or added % (len(more) - len(few)):
            raise ValueError(f"{name}: cannot tell how many samples its frames have")
        self.stride = added // (len(more) - len(few))
        self.classes = few.shape[1]
        self.blank: int = network.config.pad_token_id or 0

    def _prepare(self, sounds: Sequence[Samples], **options: Any) -> Any:
        padded = [np.pad(x, (0, max(self._least - len(x), 0))) for x in sounds]
        return self._features(
            padded,
            sampling_rate=self.sample_rate,
            padding=True,
            return_tensors="pt",
            **options,
        )

    def _run(self, sounds: Sequence[Samples]) -> list[Emissions]:
        import torch

        inputs = self._prepare(sounds).to(self._network.device)
        with torch.inference_mode():
            batch = self._network(**inputs).logits.log_softmax(-1).cpu().numpy()
        if not self._takes_batches:
            return list(batch)
        # Even alone, Parakeet's last frame may lie outside its mask.
        lengths = self._lengths(inputs["attention_mask"].sum(-1)).tolist()
        return [x[:n] for x, n in zip(batch, lengths, strict=True)]

    def count_frames(self, samples: int) -> int:
        """As many as one pass over so many samples would give."""
        frames = self._least // self.stride + 1
        like = [np.zeros(frames * self.stride + samples % self.stride, np.float32)]
        if self._lengths:
            mask = self._prepare(like, return_attention_mask=True)["attention_mask"]
            count = int(self._lengths(mask.sum(-1))[0])
        else:
            count = len(self._run(like)[0])
        return max(count + samples // self.stride - frames, 0)

    def _batches(self, sizes: list[int]) -> Iterator[list[int]]:
        batch: list[int] = []
        for index in sorted(range(len(sizes)), key=sizes.__getitem__):
            seconds = (len(batch) + 1) * sizes[index] / self.sample_rate
            padding = sum(sizes[index] - sizes[x] for x in batch) / self.sample_rate
            fits = seconds <= _BATCH_SECONDS and padding <= _MOST_PADDING_SECONDS
            if batch and not (fits and self._takes_batches):
                yield batch
                batch = []
            batch.append(index)
        if batch:
            yield batch

    def __call__(self, sounds: Sequence[Samples]) -> list[Emissions]:
        """Each sound's natural-log probabilities, as if it were run alone."""
        found: dict[int, Emissions] = {}
        for batch in self._batches([len(x) for x in sounds]):
            found.update(zip(batch, self._run([sounds[x] for x in batch]), strict=True))
        return [
            found[i][: self.count_frames(len(x))] if len(x) < self._least else found[i]
            for i, x in enumerate(sounds)
        ]
