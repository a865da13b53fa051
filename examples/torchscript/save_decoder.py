"""Saves a decoder for the sample as a scripted module, and one input for it."""

import argparse
import os
from pathlib import Path

import numpy as np
import torch

import tensorflow_addons_like.torch as tfal_torch
from tensorflow_addons_like import ctc

_SAMPLE = Path(__file__).absolute().parents[1] / "sample"

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", help="where to save the module")
    parser.add_argument("input", help="where to save one sentence's emissions")
    os.chdir(os.environ.get("BUILD_WORKING_DIRECTORY", "."))
    arguments = parser.parse_args()

    decoder = ctc.Decoder.from_pretrained(_SAMPLE / "labels.json")
    torch.jit.script(tfal_torch.CTCDecoder(decoder)).save(arguments.module)
    with np.load(_SAMPLE / "emissions.npz") as emissions:
        torch.save(torch.from_numpy(emissions["ferry-03"]), arguments.input)
