"""Saves a scripted module that uses a custom class."""

import argparse
import os

import torch

import tensorflow_addons_like.torch  # noqa: F401 (registers the class)


class Greeter(torch.nn.Module):
    def forward(self, s: str) -> str:
        stack = torch.classes.tfal.Stack(["hi", "mom"])
        top: str = stack.pop()
        return top + s


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", help="where to save the module")
    os.chdir(os.environ.get("BUILD_WORKING_DIRECTORY", "."))
    file = parser.parse_args().file
    torch.jit.save(torch.jit.script(Greeter()), file)
