"""Text files, as people's programs save them."""

import gzip
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

_Name = TypeVar("_Name", str, Path)

SAVED: dict[str, Callable[[str], bytes]] = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: f"{text}\n\n".encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def write(name: _Name, text: str) -> _Name:
    Path(name).write_text(text, "utf-8")
    return name
