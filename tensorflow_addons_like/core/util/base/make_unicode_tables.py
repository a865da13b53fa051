"""Prints the tables that unicode_data.cc includes, from Python's Unicode data."""

import itertools
import sys
import unicodedata
from collections.abc import Callable, Iterable

# Private and unassigned characters count as letters: a model that has one writes it.
_KINDS = {
    "L": "kLetter",
    "M": "kMark",
    "N": "kDigit",
    "P": "kPunctuation",
    "S": "kSymbol",
    "Z": "kSpace",
    "Cc": "kOther",
    "Cf": "kOther",
    "C": "kLetter",
}
_ALL = "".join(map(chr, range(sys.maxunicode + 1)))
# Hangul syllables come apart by arithmetic.
_LISTED = [
    c
    for c in _ALL
    if unicodedata.category(c) not in ("Cn", "Co", "Cs") and not "가" <= c <= "힣"
]


def _kind(character: str) -> str:
    category = "Z" if character.isspace() else unicodedata.category(character)
    return _KINDS.get(category) or _KINDS[category[0]]


def _jamo_letter(character: str) -> str:
    match unicodedata.name(character, "").split():
        case ["HANGUL", "CHOSEONG" | "JUNGSEONG" | "JONGSEONG", sound]:
            try:
                return unicodedata.lookup(f"HANGUL LETTER {sound}")
            except KeyError:
                pass
    return character


def _table(declaration: str, rows: Iterable[tuple[object, ...]]) -> None:
    print(f"constexpr {declaration}[] = {{")
    for row in rows:
        print(f"    {{{', '.join(map(str, row))}}},")
    print("};")


def _runs(declaration: str, value_of: Callable[[str], object]) -> None:
    runs = itertools.groupby(_ALL, value_of)
    _table(declaration, ((ord(next(run)), value) for value, run in runs))


def main() -> None:
    print(f"// Unicode {unicodedata.unidata_version}")
    _runs("Run<CharacterKind> kKinds", lambda c: f"CharacterKind::{_kind(c)}")
    _runs("Run<uint8_t> kCombiningClasses", unicodedata.combining)
    _runs("Run<bool> kSigns", lambda c: int(unicodedata.category(c) in ("Sc", "Sm")))

    pool: list[str] = []
    mappings: dict[str, Callable[[str], str]] = {
        "kCanonical": lambda c: unicodedata.normalize("NFD", c),
        "kCompatible": lambda c: unicodedata.normalize("NFKD", c),
        "kFolded": str.casefold,
        "kLower": lambda c: c.lower()[0],
        "kUpper": lambda c: c.upper() if len(c.upper()) == 1 else c,
        "kJamoLetters": _jamo_letter,
    }
    for name, convert in mappings.items():
        rows = []
        for character in _LISTED:
            if (text := convert(character)) != character:
                rows.append((ord(character), len(pool), len(text)))
                pool += text
        _table(f"Mapping {name}", rows)
    print(f"constexpr char32_t kPool[] = {{{', '.join(str(ord(c)) for c in pool)}}};")

    pairs = []
    for character in _LISTED:
        parts = unicodedata.decomposition(character).split()
        is_pair = len(parts) == 2 and not parts[0].startswith("<")
        if is_pair and unicodedata.is_normalized("NFC", character):
            pairs.append((int(parts[0], 16), int(parts[1], 16), ord(character)))
    _table("Composition kCompositions", sorted(pairs))


if __name__ == "__main__":
    main()
