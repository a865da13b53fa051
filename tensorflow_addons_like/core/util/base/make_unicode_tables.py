"""make_unicode_tables.py LIBUTF8PROC: prints the tables that unicode_data.cc includes.

They come from that pinned library, as each Python has a Unicode version of its own.
"""

import ctypes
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
# By utf8proc.h's numbers. It gives 0 to an unassigned character.
_BIDI_CLASSES = {
    0: "kLeftToRight",
    1: "kLeftToRight",
    4: "kRightToLeft",
    5: "kArabicLetter",
    9: "kDigit",
    10: "kSign",
    11: "kUnit",
    12: "kArabicDigit",
    13: "kSeparator",
    14: "kMark",
    15: "kMark",
    18: "kSpace",
}
_SPACING_CONTROLS = "\t\n\v\f\r\x1c\x1d\x1e\x1f\x85"
_ALL = "".join(map(chr, range(sys.maxunicode + 1)))
# utf8proc.h's options.
_COMPAT, _DECOMPOSE, _CASEFOLD = 1 << 2, 1 << 4, 1 << 10


class _Utf8proc:
    def __init__(self, path: str) -> None:
        self._c = ctypes.CDLL(path)
        for name in ("unicode_version", "category_string", "NFC"):
            getattr(self._c, f"utf8proc_{name}").restype = ctypes.c_char_p
        self._c.utf8proc_get_property.restype = ctypes.POINTER(ctypes.c_int16)
        self.version: str = self._c.utf8proc_unicode_version().decode()

    def category(self, character: str) -> str:
        return str(self._c.utf8proc_category_string(ord(character)), "ascii")

    def combining_class(self, character: str) -> int:
        return int(self._c.utf8proc_get_property(ord(character))[1])

    def bidi_class(self, character: str) -> str:
        number = self._c.utf8proc_get_property(ord(character))[2]
        return f"BidiClass::{_BIDI_CLASSES.get(number, 'kNeutral')}"

    def expand(self, character: str, options: int) -> str:
        codes = (ctypes.c_int32 * 32)()
        size = self._c.utf8proc_decompose_char(
            ord(character), codes, ctypes.c_ssize_t(len(codes)), options, None
        )
        return "".join(map(chr, codes[:size]))

    def nfc(self, text: str) -> str:
        return str(self._c.utf8proc_NFC(text.encode()), "utf-8")

    def lower(self, character: str) -> str:
        return chr(self._c.utf8proc_tolower(ord(character)))

    def upper(self, character: str) -> str:
        """A letter whose capital is several, as ß's is SS, stays as it is."""
        if len(self.expand(character, _CASEFOLD)) > 1:
            return character
        return chr(self._c.utf8proc_toupper(ord(character)))


def _kind(character: str, category: str) -> str:
    category = "Z" if character in _SPACING_CONTROLS else category
    return f"CharacterKind::{_KINDS.get(category) or _KINDS[category[0]]}"


def _jamo_letter(character: str) -> str:
    """utf8proc has no names, but Unicode never changes those that Python has."""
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
    data = _Utf8proc(sys.argv[1])
    print(f"// Unicode {data.version}")
    _runs("Run<CharacterKind> kKinds", lambda c: _kind(c, data.category(c)))
    _runs("Run<uint8_t> kCombiningClasses", data.combining_class)
    _runs("Run<BidiClass> kBidiClasses", data.bidi_class)
    _runs("Run<bool> kSigns", lambda c: int(data.category(c) in ("Sc", "Sm")))

    # Hangul syllables come apart by arithmetic.
    listed = [
        c
        for c in _ALL
        if data.category(c) not in ("Cn", "Co", "Cs") and not "가" <= c <= "힣"
    ]
    pool: list[str] = []
    mappings: dict[str, Callable[[str], str]] = {
        "kCanonical": lambda c: data.expand(c, _DECOMPOSE),
        "kCompatible": lambda c: data.expand(c, _DECOMPOSE | _COMPAT),
        "kFolded": lambda c: data.expand(c, _CASEFOLD),
        "kLower": data.lower,
        "kUpper": data.upper,
        "kJamoLetters": _jamo_letter,
    }
    for name, convert in mappings.items():
        rows = []
        for character in listed:
            if (text := convert(character)) != character:
                rows.append((ord(character), len(pool), len(text)))
                pool += text
        _table(f"Mapping {name}", rows)
    print(f"constexpr char32_t kPool[] = {{{', '.join(str(ord(c)) for c in pool)}}};")

    pairs = []
    for character in listed:
        parts = data.expand(character, _DECOMPOSE)
        if len(parts) > 1 and data.nfc(character) == character:
            pairs.append((ord(data.nfc(parts[:-1])), ord(parts[-1]), ord(character)))
    _table("Composition kCompositions", sorted(pairs))


if __name__ == "__main__":
    main()
