"""What the hosts share when they take a decoder."""

import threading
from typing import Any

from tensorflow_addons_like.ctc import _checks, _hotword, _native
from tensorflow_addons_like.ctc._decoder import Decoder
from tensorflow_addons_like.ctc._hotword import Hotword
from tensorflow_addons_like.ctc.spoken import _for_labels

# Making a Reader copies a decoder's file, so a server's threads must not all do it.
READER_LOCK = threading.Lock()


def file_contents(decoder: Decoder) -> bytes:
    """The bytes of the file that `decoder.save` writes."""
    if not isinstance(decoder, Decoder):
        raise TypeError(f"decoder must be a ctc.Decoder, not {type(decoder).__name__}")
    return decoder.__getstate__()


def checked_nbest(nbest: int | None) -> int | None:
    """Refuses a size under 1 now, in the core's words."""
    if nbest is None:
        return None
    count = _checks.integer("nbest", nbest)
    Decoder([""]).decode_batch_nbest([], count)
    return count


def spelled_out(hotword: Any) -> Any:
    """Turns a Hotword into the string that stands for it. The rest passes."""
    if not isinstance(hotword, Hotword):
        return hotword
    (row,) = _hotword.hotword_rows([hotword])
    if not row[0].strip():
        raise ValueError("a hotword's written form is empty")
    return _text_of(row)


def _text_of(row: _hotword.HotwordRow) -> str:
    if isinstance(row, str):
        return row
    phrase, weight, alikes = row
    more = [] if alikes is None else alikes or [""]
    fields = [phrase, "" if weight is None else repr(weight), *more]
    return "\t".join(field.replace("\t", " ") for field in fields)


def has_language(file: bytes | memoryview) -> bool:
    """If not, a Reader's copy of the model is spared."""
    return _native.Container.has_section(file, b"language")


class Reader:
    """Reads the numbers of a call's hotwords aloud, as the decoder in a file does."""

    def __init__(self, file: bytes) -> None:
        container = _native.Container.from_bytes(file, b"the stored decoder")
        spec = _native.Decoder.read(container).spec()
        spec.lm = None
        self._spoken = _for_labels.of_spec(spec)

    def read_aloud(self, hotwords: Any) -> Any:
        """All but a list of strings and Hotwords passes, for the host to check."""
        if self._spoken is None or not is_listed(hotwords):
            return hotwords
        texts = list(map(spelled_out, hotwords))
        try:
            "".join(texts).encode()
            rows = _native.parse_hotwords(texts)
        except (TypeError, ValueError):
            return hotwords
        return list(map(_text_of, self._spoken.hotwords(rows)))


def is_listed(hotwords: Any) -> bool:
    """Whether there are any, in one of Python's own collections."""
    return isinstance(hotwords, (list, tuple, set, frozenset)) and len(hotwords) > 0
