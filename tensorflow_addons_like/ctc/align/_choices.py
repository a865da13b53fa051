"""Joins spellings into larger ones, in the notation of the core's script."""

from collections.abc import Iterable, Sequence

from tensorflow_addons_like.ctc._text import Spelling

_OPEN, _OR, _CLOSE = b"\xfd", b"\xfe", b"\xff"


class _Builder:
    def __init__(self) -> None:
        self.key = bytearray()
        self.optional: list[int] = []
        self.skips: list[tuple[int, int]] = []

    def add(self, part: Spelling) -> None:
        at = len(self.key)
        self.optional += [at + offset for offset in part.optional]
        self.skips += [(at + begin, at + end) for begin, end in part.skips]
        self.key += part.key

    def spelling(self, has_break: bool) -> Spelling:
        key, optional, skips = bytes(self.key), tuple(self.optional), tuple(self.skips)
        return Spelling("", key, optional, has_break, skips)


def one_of(alternatives: Iterable[Spelling]) -> Spelling:
    """A path takes any of those that have a key."""
    distinct = list({x.key: x for x in alternatives if x.key}.values())
    if len(distinct) < 2:
        return distinct[0] if distinct else Spelling("")
    built = _Builder()
    for alternative in distinct:
        built.key += _OR if built.key else _OPEN
        built.add(alternative)
    built.key += _CLOSE
    return built.spelling(all(x.has_break for x in distinct))


def in_a_row(parts: Sequence[tuple[Spelling, bool]]) -> Spelling:
    """Each part comes with whether it may be silent. A break between two may be too.

    One part is always said.
    """
    space = Spelling("", b" ", (0,))
    said = next((i for i, x in enumerate(parts) if not x[1]), len(parts) - 1)
    built = _Builder()
    for i, (part, may_be_silent) in enumerate(parts):
        begin = len(built.key)
        for piece in [part, space] if i < said else [space] * (i > said) + [part]:
            built.add(piece)
        if may_be_silent and i != said:
            built.skips.append((begin, len(built.key)))
    return built.spelling(all(part.has_break for part, _ in parts))
