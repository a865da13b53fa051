"""What the hosts share when they take a decoder."""

from typing import Any

from tensorflow_addons_like.ctc import _checks, _hotword
from tensorflow_addons_like.ctc._decoder import Decoder
from tensorflow_addons_like.ctc._hotword import Hotword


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
    rows: Any = _hotword.hotword_rows([hotword])
    ((phrase, weight, alikes),) = rows
    if not phrase.strip():
        raise ValueError("a hotword's written form is empty")
    fields = [phrase, "" if weight is None else repr(weight), *(alikes or [""])]
    return "\t".join(field.replace("\t", " ") for field in fields)
