"""Hotwords, as users give them and as the core takes them."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

from tensorflow_addons_like.ctc import _checks, _native


@dataclasses.dataclass(frozen=True)
class Hotword:
    """A phrase to favour, which comes out as it is written here.

    A plain string among the hotwords comes out as the labels write it.

    Attributes:
        phrase: The written form. It is also listened for, if the labels can spell it.
        weight: None is the decoder's `hotword_weight`.
        sounds_like: Other ways in which the model may spell it.
    """

    phrase: str
    weight: float | None = None
    sounds_like: Sequence[str] = ()

    def __post_init__(self) -> None:
        alikes: Any = self.sounds_like
        if isinstance(alikes, str | bytes) or not isinstance(alikes, Iterable):
            raise TypeError(
                f"sounds_like must be a list of strings, not {type(alikes).__name__}"
            )
        object.__setattr__(self, "sounds_like", tuple(alikes))


# In a mapping, a weight that is not None replaces a Hotword's own.
Hotwords = Iterable[str | Hotword] | Mapping[Any, float | None]
# As the core takes a hotword.
HotwordRow = str | tuple[str, float | None, list[str] | None]


def _hotword_row(hotword: Any, weight: Any) -> HotwordRow:
    alikes = None
    if isinstance(hotword, Hotword):
        weight = hotword.weight if weight is None else weight
        hotword, alikes = (
            hotword.phrase,
            _checks.strings("sounds_like", hotword.sounds_like),
        )
    weight = None if weight is None else _checks.real("a hotword's weight", weight)
    return _checks.string("each of hotwords", hotword), weight, alikes


def hotword_rows(hotwords: Hotwords | None) -> list[HotwordRow]:
    if hotwords is None:
        return []
    given = _checks.listed("hotwords", hotwords, _native.MAX_HOTWORDS)
    if isinstance(hotwords, Mapping):
        return list(map(_hotword_row, given, hotwords.values()))
    try:  # A server passes long lists of plain phrases on every call.
        "".join(given).encode()
    except (TypeError, UnicodeEncodeError):
        return [_hotword_row(hotword, None) for hotword in given]
    return given


def item_hotword_lists(item_hotwords: Any) -> list[Any]:
    """Returns each item's hotwords, which are yet to be checked."""
    is_list = not isinstance(item_hotwords, str | bytes | Mapping | Set)
    if not is_list or not isinstance(item_hotwords, Iterable):
        raise _checks.wrong_type("item_hotwords", "a list for each item", item_hotwords)
    lists = list(item_hotwords)
    for own in lists:
        if isinstance(own, str | bytes) or not isinstance(own, Iterable | None):
            raise _checks.wrong_type("each of item_hotwords", "a list or None", own)
    return lists
