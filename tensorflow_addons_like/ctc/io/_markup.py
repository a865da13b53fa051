"""What stands in SRT and WebVTT besides words: clocks, tags and escapes."""

import html
import re
from collections.abc import Iterator

CLOCK = r"-?(?:\d{1,4}:\d\d?:\d\d?(?:[,.:]\d{1,9})?|\d{1,4}:\d\d?[,.]\d{1,9})"
# SRT has no escapes, so whatever players do not take for a tag is text.
_TAGS = {
    "srt": re.compile(
        r"(</?(?:[bisuv]|br|c|font|span)(?:[ ./][^<>]*)?>|\{\\[^{}]*\}|\{/?[biu]\}"
        r"|\\[Nh])",
        re.IGNORECASE,
    ),
    # A ruby's text repeats the word that it stands over.
    "vtt": re.compile(
        rf"(<rt>[^<>]*(?:</rt>)?|</?[A-Za-z][^<>]*>|<{CLOCK}>|\{{\\[^{{}}]*\}})"
    ),
}
_SPACES = {"\\N": "\n", "\\h": " ", "<br>": "\n", "<br/>": "\n", "<br />": "\n"}
_WORD_JOINER = "\u2060"


def milliseconds(clock: str) -> int:
    fields = re.split("[:,.]", clock.removeprefix("-"))
    if len(fields) == 3:
        fields = [*fields, "0"] if clock.count(":") == 2 else ["0", *fields]
    hours, minutes, seconds = map(int, fields[:3])
    size = ((hours * 60 + minutes) * 60 + seconds) * 1000 + int(f"{fields[3]}00"[:3])
    return -size if clock.startswith("-") else size


def pieces(text: str, markup: str) -> Iterator[tuple[str, str, bool]]:
    """Cuts a cue's text up: each piece, what it reads as, and whether it is a tag."""
    if not markup:
        yield text, text, False
        return
    for i, piece in enumerate(_TAGS[markup].split(text)):
        if i % 2:
            yield piece, _SPACES.get(piece, _SPACES.get(piece.lower(), "")), True
        elif piece:
            plain = re.sub(r"&#?\w{1,32};", lambda x: html.unescape(x[0]), piece)
            yield piece, plain.replace(_WORD_JOINER, ""), False


def spoken(text: str, markup: str) -> str:
    return "".join(plain for _, plain, _ in pieces(text, markup))
