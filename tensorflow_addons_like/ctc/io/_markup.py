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
# The tags that both formats have.
_STYLE = re.compile(r"[<{](/?[biu])(?:[ .][^<>]*)?[>}]", re.IGNORECASE)
_WORD_JOINER = "\u2060"


def is_clock(text: str) -> bool:
    return bool(re.fullmatch(CLOCK, text))


def clock(time: int, point: str) -> str:
    """`time` is in milliseconds."""
    minutes, rest = divmod(time, 60_000)
    return (
        f"{minutes // 60:02}:{minutes % 60:02}:{rest // 1000:02}{point}{rest % 1000:03}"
    )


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


def one_line(text: str) -> str:
    """Leaves nothing that would end a line or a field, or steer a terminal."""
    return re.sub(r"[\0-\x1f\x7f-\x9f]", "\ufffd", " ".join(text.split()))


def _escaped(text: str, markup: str) -> str:
    if markup == "vtt":
        return html.escape(text, quote=False)
    # SRT has no escapes, so an invisible character keeps text from being markup.
    return re.sub(r"[<{\\]|--(?=>)|&(?=#?\w+;)", rf"\g<0>{_WORD_JOINER}", text)


def convert(text: str, source: str, target: str) -> str:
    """Rewrites a cue's text for another format. With no `source`, it has no tags."""
    parts = []
    for piece, plain, is_tag in pieces(text, source):
        style = _STYLE.fullmatch(piece) if is_tag else None
        parts.append(f"<{style[1].lower()}>" if style else _escaped(plain, target))
    lines = map(one_line, "".join(parts).split("\n"))
    return "\n".join(filter(None, lines))
