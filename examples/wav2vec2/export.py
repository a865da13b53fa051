"""Saves wav2vec2 and a decoder as one TorchScript file, from waveform to text."""

import argparse

import torch
from transformers import AutoModelForCTC, AutoTokenizer

import tensorflow_addons_like.torch as tfal_torch
from tensorflow_addons_like import ctc

_MODEL = "facebook/wav2vec2-base-960h"
_SAMPLE_RATE = 16_000


class AcousticModel(torch.nn.Module):
    """From `[batch, samples]` to logits."""

    def __init__(self) -> None:
        super().__init__()
        self.network = AutoModelForCTC.from_pretrained(_MODEL)

    def forward(self, waveform: torch.Tensor) -> torch.Tensor:
        variance, mean = torch.var_mean(waveform, 1, correction=0, keepdim=True)
        logits: torch.Tensor = self.network(
            (waveform - mean) / (variance + 1e-7).sqrt()
        ).logits
        return logits


class Recogniser(torch.nn.Module):
    def __init__(self, decoder: ctc.Decoder) -> None:
        super().__init__()
        self.sample_rate = _SAMPLE_RATE
        # The network does not script, so it is traced. The decoder is scripted.
        self.acoustic_model = torch.jit.trace(
            AcousticModel().eval(), torch.randn(1, _SAMPLE_RATE), check_trace=False
        )
        self.decoder = tfal_torch.CTCDecoder(decoder)

    def forward(
        self, waveform: torch.Tensor, hotwords: list[str] | None = None
    ) -> tfal_torch.CTCDecoderOutput:
        output: tfal_torch.CTCDecoderOutput = self.decoder(
            self.acoustic_model(waveform), None, hotwords
        )
        return output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", help="where to save the module")
    parser.add_argument("--lm", help="an English word model: ARPA or compiled")
    arguments = parser.parse_args()
    decoder = ctc.Decoder(
        AutoTokenizer.from_pretrained(_MODEL).get_vocab(),
        lm=ctc.LanguageModel.load(arguments.lm) if arguments.lm else None,
    )
    torch.jit.script(Recogniser(decoder)).save(arguments.file)


if __name__ == "__main__":
    main()
