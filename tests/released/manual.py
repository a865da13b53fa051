"""Cuts a surface down to what the user's manual shows.

As a program, it prints the listing of one part, such as "numpy".
"""

import re
import sys
from pathlib import Path

from tests.released import surface

_NOT_FOR_USERS = ("architecture", "benchmarks", "development")
# A call of the object itself.
_CALLS = ("__call__", "call", "forward")
# Saved models and compiled programs call these by name.
_STORED = ("op ", "schema ", "c ")
# What the manual shows without naming it.
_OPERATORS = ("Hypothesis.__eq__", "LanguageModel.__contains__", "ErrorRates.__add__")
# What it does not show, though it has the same word for something else.
_NAMESAKES = re.compile(
    r"pyctcdecode\.(Alphabet|LanguageModel)|raw_ops\.my_add"
    r"|(__: (other|token)|rescore: progress|AcousticModel\.__call__: audio)$"
    r"|(library_path|my_add|tensorflow\.CTCDecoder\.__init__): name$"
    r"|(Span|Item): tuple of"
)


def read_pages(root: Path) -> list[str]:
    """The code on each page, whether in a block or in a line."""
    paths = [root / "README.md", *(root / "docs").glob("*.md")]
    texts = (x.read_text("utf-8") for x in paths if x.stem not in _NOT_FOR_USERS)
    return ["\n".join(re.findall(r"```.*?```|`[^`]+`", x, re.S)) for x in texts]


def _showing(word: str, pages: list[str], then: str = r"(?![\w-])") -> list[str]:
    return [x for x in pages if re.search(rf"(?<![\w-]){re.escape(word)}{then}", x)]


def _pages_of(name: str, pages: list[str]) -> list[str]:
    *owners, word = re.split(r"[. ]", name)
    if name.endswith(_OPERATORS):
        return pages
    if word == "__init__":
        return _showing(owners[-1], pages, then=r"\(")
    return _showing(owners[-1] if word in _CALLS else word, pages)


def _members(name: str, members: surface.Members, pages: list[str]) -> surface.Members:
    kept = {}
    for member, traits in members.items():
        is_shown = not re.fullmatch(r"[\w-]+", member) or _showing(member, pages)
        if is_shown and not _NAMESAKES.search(f"{name}: {member}"):
            kept[member] = traits
        elif surface.REQUIRED in traits:  # Only its position is shown.
            kept[surface.by_position(traits)] = [surface.REQUIRED]
    return kept


def shown(whole: surface.Surface, pages: list[str]) -> surface.Surface:
    """An argument counts if a page shows both it and its function."""
    kept = {}
    for name, members in whole.items():
        if name.startswith(_STORED):
            kept[name] = members
        elif (own := _pages_of(name, pages)) and not _NAMESAKES.search(name):
            kept[name] = _members(name, members, own)
    return kept


if __name__ == "__main__":
    listing = shown(surface.current(sys.argv[1]), read_pages(Path()))
    print(surface.to_text(listing), end="")
