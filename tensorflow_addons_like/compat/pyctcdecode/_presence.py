"""Makes a stand-in count as installed, for those who ask and do not just import."""

import importlib.metadata
import sys
from collections.abc import Iterator
from typing import Any


class _Record(importlib.metadata.Distribution):
    """A package's metadata, and the entry of `sys.meta_path` that finds it."""

    def __init__(self, name: str, version: str) -> None:
        self._name = name
        self._text = f"Name: {name}\nVersion: {version}\n"

    def read_text(self, filename: str) -> str | None:
        return self._text if filename == "METADATA" else None

    def locate_file(self, path: Any) -> Any:
        raise FileNotFoundError(path)

    def find_spec(self, *arguments: object) -> None:
        return None

    def find_distributions(self, context: Any) -> Iterator["_Record"]:
        if context.name == self._name:
            yield self


def declare(name: str, version: str) -> None:
    if not any(importlib.metadata.distributions(name=name)):
        sys.meta_path.append(_Record(name, version))
    # transformers 4 asks once, when it is imported.
    answers = sys.modules.get("transformers.utils.import_utils")
    if answers is not None and (flag := f"_{name}_available") in vars(answers):
        setattr(answers, flag, True)
