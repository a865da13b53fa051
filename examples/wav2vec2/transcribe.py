"""Prints what is said in sound files, with the module that export.py saved."""

import argparse

import soundfile
import soxr
import torch

import tensorflow_addons_like.torch  # noqa: F401 (registers the decoder's class)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module")
    parser.add_argument("sounds", nargs="+", help="WAV, FLAC, Ogg or MP3 files")
    parser.add_argument("--hotword", action="append", help="a phrase to favour")
    arguments = parser.parse_args()
    recogniser = torch.jit.load(arguments.module)
    for path in arguments.sounds:
        try:
            channels, rate = soundfile.read(path, dtype="float32", always_2d=True)
        except soundfile.SoundFileError as error:
            raise SystemExit(error) from None
        waveform = soxr.resample(channels.mean(axis=1), rate, recogniser.sample_rate)
        with torch.inference_mode():
            output = recogniser(torch.from_numpy(waveform)[None], arguments.hotword)
        print(path, output.text[0], sep="\t")


if __name__ == "__main__":
    main()
